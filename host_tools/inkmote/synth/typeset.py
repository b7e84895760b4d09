"""Sets a line of text as ink, and cuts it out of its page."""

import unicodedata
from dataclasses import dataclass

import cv2
import numpy as np

from inkmote.lines import Pixels
from inkmote.synth.artwork import Rectangle
from inkmote.synth.dice import Dice
from inkmote.synth.faults import Field
from inkmote.synth.fonts import CAP_HEIGHT, Face, merge

# Leads a right-to-left line. After this mark, bidi keeps together just what the C decoder does.
RIGHT_TO_LEFT = "\u061c"
NO_INK = [(np.zeros((1, 1), np.uint8), 0, 0)]
WIDEST_TAB = 200  # spaces; over a gap longer than it has seen, an LSTM drifts and loses letters


@dataclass(frozen=True)
class Setting:
    """Distances are in cap heights."""

    tracking: float = 0.0
    word_space: float = 1.0
    jitter: float = 0.0
    uneven_ink: float = 0.0
    tabs: float = 0.03  # the chance that a space is a wide gap


def _set_words(dice: Dice, face: Face, text: str, setting: Setting) -> tuple[Pixels, int]:
    """Letters that join, or carry marks, can only be placed a word at a time."""
    lead = RIGHT_TO_LEFT * text.startswith(RIGHT_TO_LEFT)
    pieces, pen = [], 0.0
    for word in text.removeprefix(lead).split()[:: -1 if lead else 1]:
        shaped = face.shape_word(lead + word)
        if shaped.ink.size:
            strength = 1 - dice.random() ** 2 * setting.uneven_ink
            y = shaped.top + dice.gauss(0, setting.jitter * CAP_HEIGHT)
            pieces.append(((shaped.ink * strength).astype(np.uint8), round(pen), round(y)))
        gap = 0.3 * setting.word_space + dice.gauss(0, setting.jitter)
        pen += shaped.ink.shape[1] + gap * CAP_HEIGHT
    ink, _, top = merge(pieces or NO_INK)
    return ink, -top


def set_line(dice: Dice, face: Face, text: str, setting: Setting | None) -> tuple[Pixels, int]:
    """The ink and its baseline's row. Without a setting, the face spaces the letters itself."""
    if text.startswith(RIGHT_TO_LEFT) or any(unicodedata.category(c)[0] == "M" for c in text):
        return _set_words(dice, face, text, setting or Setting())
    glyphs = [glyph for glyph in map(face.glyph, text) if glyph]
    if setting is None and not any(glyph.composed for glyph in glyphs):
        shaped = face.shape(text)
        return shaped.ink, -shaped.top
    setting = setting or Setting()
    pieces, pen, jitter = [], 0.0, setting.jitter * CAP_HEIGHT
    for char, glyph in zip(text, glyphs, strict=True):
        if char == " ":
            gap = max(glyph.advance, 0.3 * CAP_HEIGHT) * setting.word_space
            pen += (gap + 2 * abs(setting.tracking) * CAP_HEIGHT) * (
                dice.scale(1.5, WIDEST_TAB) if dice.chance(setting.tabs) else 1
            )
            continue
        ink, x, y = glyph.ink, pen + glyph.left, float(glyph.top)
        if jitter:
            x, y = x + dice.gauss(0, jitter), y + dice.gauss(0, jitter)
        if setting.uneven_ink:
            ink = (ink * (1 - dice.random() ** 2 * setting.uneven_ink)).astype(np.uint8)
        pieces.append((ink, round(x), round(y)))
        pen += glyph.advance + setting.tracking * CAP_HEIGHT
    ink, _, top = merge(pieces or NO_INK)
    return ink, -top


@dataclass(frozen=True)
class Framing:
    """How the crop lies around the text. Margins are in cap heights."""

    margin: float
    stretch: float = 1.0
    slant: float = 0.0
    tilt: float = 0.0  # rise for each pixel of width
    perspective: float = 0.0
    curve: float = 0.0
    neighbours: float = 0.0  # chance of a line above, and of one below
    beside: float = 0.0  # chance of a scrap of the word before, and of the word after
    rules: float = 0.0  # chance of an underline, and of a table's borders


def _surround(dice: Dice, ink: Pixels, baseline: int, framing: Framing, pad: int) -> Pixels:
    height, width = ink.shape
    page = cv2.copyMakeBorder(ink, pad, pad, pad, pad, cv2.BORDER_CONSTANT, value=(0,))
    pitch = max(round(CAP_HEIGHT * dice.uniform(1.35, 2.1)), height + 2)
    for top in (pad - pitch, pad + pitch):
        if dice.chance(framing.neighbours):
            first, end = max(top, 0), min(top + height, page.shape[0])
            if first < end:
                other = np.roll(ink[first - top : end - top], dice.randrange(width), axis=1)
                page[first:end, pad : pad + width] = other
    scrap = min(pad - dice.randint(3, 8), width)
    if dice.chance(framing.beside):
        page[pad : pad + height, :scrap] = ink[:, -scrap:]
    if dice.chance(framing.beside):
        page[pad : pad + height, -scrap:] = ink[:, :scrap]
    if dice.chance(framing.rules):
        y = pad + baseline + dice.randint(3, 9)
        page[y : y + dice.randint(1, 3), pad : pad + width] = 255
    if dice.chance(framing.rules):
        y = dice.choice((pad - dice.randint(5, 12), pad + height + dice.randint(3, 10)))
        page[y : y + dice.randint(1, 3), :: dice.choice((1, 1, 2))] = 255
    return np.asarray(page, np.uint8)


def frame_line(dice: Dice, ink: Pixels, baseline: int, framing: Framing) -> tuple[Pixels, Field]:
    """The crop, and the outline of the capitals in it."""
    height, width = ink.shape
    pad = round(CAP_HEIGHT * (1.5 * framing.margin + 0.5))
    capitals = Rectangle(0, baseline - CAP_HEIGHT, width, baseline).stations() + pad
    page = _surround(dice, ink, baseline, framing, pad)
    if framing.curve:
        bend = (
            framing.curve
            * CAP_HEIGHT
            * np.cos(np.linspace(-1.6, 1.6, page.shape[1], dtype=np.float32))
        )
        columns, rows = np.meshgrid(
            *(np.arange(side, dtype=np.float32) for side in page.shape[::-1])
        )
        page = np.asarray(
            cv2.remap(page, columns, rows + bend - bend.mean(), cv2.INTER_LINEAR), np.uint8
        )
        capitals[:, 1] -= (bend - bend.mean())[capitals[:, 0].astype(int)]
    # A lone dash or a row of short letters is still cut out with the height of its type.
    top, bottom = min(0, baseline - round(0.75 * CAP_HEIGHT)), max(height, baseline)
    source = np.array([(0, top), (width, top), (width, bottom), (0, bottom)], np.float32)
    target = source * (framing.stretch, 1)
    target[:, 0] -= framing.slant * target[:, 1]
    target[1:3, 1] += np.array((1, -1)) * framing.perspective * (bottom - top) / 2
    cos, sin = np.array((1, framing.tilt)) / np.hypot(1, framing.tilt)
    target = target @ np.array([(cos, -sin), (sin, cos)])
    margins = [
        CAP_HEIGHT * (framing.margin * dice.uniform(0.4, 1.4) - 0.02) + abs(framing.curve) * 8
        for _ in range(4)
    ]
    target += margins[:2] - target.min(axis=0)
    size = np.maximum(target.max(axis=0) + margins[2:], 4).round().astype(int)
    transform = cv2.getPerspectiveTransform(source + pad, target.astype(np.float32))
    crop = np.asarray(cv2.warpPerspective(page, transform, tuple(size)), np.uint8)
    return crop, cv2.perspectiveTransform(capitals[None], transform)[0]

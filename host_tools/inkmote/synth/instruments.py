"""The faces of meters. Only the reading is labelled, not the units and legends around it."""

import functools
import math
import re
from collections.abc import Callable

import cv2
import numpy as np

from inkmote.lines import UNKNOWN, Pixels
from inkmote.synth import faults, things
from inkmote.synth.artwork import Artwork, Rectangle, Tones
from inkmote.synth.backgrounds import Backgrounds
from inkmote.synth.dice import Dice
from inkmote.synth.fonts import CAP_HEIGHT as CAP
from inkmote.synth.fonts import Face
from inkmote.synth.segments import ROOM, Segments
from inkmote.synth.texts import fill

Instrument = Callable[[Dice, Face, str, Backgrounds], Artwork]
UNITS = ("kWh", "kWh", "kW h", "kW", "CkW h", "m3", "kvarh", "k", "V", "A", "kg", "L", "%", "Hz")
LEGENDS = ("CUM", "R Y B", "MD", "TOTAL", "T1", "L1 L2", "Energy", "AUTO", "1.8.0", "o o", "> +P")
SIGNS = ("R", "Y", "B", "L1", "L2", "T", "+", "IM", "DC", "M")
RATINGS = ("###V ##Hz", "Qn #.#", "Type ??###", "#(##)A", "Nr. ?#####", "### imp/kWh", "Cl. #")
HIDDEN_SHARE = 0.03  # of readings with a digit that glare hides, which must not just be left out


@functools.cache
def _lettering(word: str, weight: int) -> Pixels:
    canvas = np.zeros((40, 200), np.uint8)
    cv2.putText(canvas, word, (2, 30), cv2.FONT_HERSHEY_SIMPLEX, 1, (255,), weight)
    x, y, width, height = cv2.boundingRect(canvas)
    return canvas[y : y + height, x : x + width]


def _legend(dice: Dice, words: tuple[str, ...], most: float = 0.42) -> Pixels:
    ink = _lettering(dice.choice(words), dice.choice((2, 2, 3, 3, 4)))
    return np.asarray(faults.resize(ink, dice.uniform(0.17, most) * CAP / len(ink)), np.uint8)


def printed_unit(dice: Dice, face: Face) -> Pixels | None:
    """As on a dial, where it may be nearly as large as the digits."""
    word = dice.choice(("m³", "m³", "m³", "kWh", "kWh", "ft³", "gal", "km", "h", "L"))
    if not face.covers(word):
        return None
    return np.asarray(faults.resize(face.shape(word).ink, dice.uniform(0.35, 0.9)), np.uint8)


def add_legends(
    dice: Dice, art: Artwork, row: Rectangle, tone: float, unit: Pixels | None = None
) -> None:
    """A unit after the row, and signs on its other sides."""
    if unit is None and dice.chance(0.55):
        unit = _legend(dice, UNITS, 0.55)
    if unit is not None:
        y = row.top + (row.bottom - row.top - len(unit)) * dice.choice(
            (0, 0.5, 0.5, 1, dice.random())
        )
        art.paint(unit, row.right + dice.uniform(2, 12), y, tone)
    for above in (True, False) * 2:
        if dice.chance(0.22):
            legend, gap = _legend(dice, LEGENDS + UNITS), dice.uniform(2, 5)
            legend = 255 - np.pad(legend, 1) if dice.chance(0.15) else legend
            y = row.top - gap - len(legend) if above else row.bottom + gap
            art.paint(legend, dice.uniform(row.left - CAP, row.right), y, tone)
    for y in (row.top, (row.top + row.bottom) / 2) * dice.chance(0.18):
        sign = _legend(dice, SIGNS)
        boxed = 255 - np.pad(sign, 1) if dice.chance(0.4) else sign
        art.paint(boxed, row.left - boxed.shape[1] - dice.uniform(4, 14), y, tone)


def _spot(art: Artwork, x: float, y: float, across: float, down: float) -> faults.Field:
    """Falls from 1 at a place to a third at these distances."""
    rows, columns = (np.arange(side, dtype=np.float32) for side in art.grey.shape)
    return np.outer(
        np.exp(-(((rows + art.origin[1] - y) / down) ** 2)),
        np.exp(-(((columns + art.origin[0] - x) / across) ** 2)),
    )


def hide_a_digit(dice: Dice, art: Artwork, text: str, middles: list[float]) -> str:
    """Returns the label. `middles` has a place for each character."""
    digits = [index for index, char in enumerate(text) if char.isdigit()]
    if len(digits) < 3 or not dice.chance(HIDDEN_SHARE):
        return text
    index = dice.choice(digits[1:-1])
    reach = min(abs(middles[other] - middles[index]) for other in digits if other != index)
    blot = _spot(art, middles[index], -CAP / 2, reach * 0.4, CAP * dice.uniform(0.4, 0.8))
    art.grey += (dice.uniform(0.85, 1.1) - art.grey) * np.minimum(blot * 4, 1)
    return text[:index] + UNKNOWN + text[index + 1 :]


def behind_glass(
    dice: Dice, art: Artwork, row: Rectangle, contrast: float, backgrounds: Backgrounds
) -> None:
    """Reflections, glare, shadows and dirt, in proportion to the digits' contrast."""
    grey, shape = art.grey, art.grey.shape
    if dice.chance(0.5):
        mirrored = faults.blur(backgrounds.cut(dice, shape, (0.2, 1.5)), dice.scale(0.4, 3))
        strength = contrast * dice.scale(0.04, 0.35) / (float(mirrored.std()) + 0.02)
        grey += (mirrored - float(mirrored.mean())) * strength
    if dice.chance(0.5):
        grey += faults.noise(dice, shape, dice.scale(12, 50), dice.scale(20, 150)) * (
            contrast * dice.scale(0.05, 0.9)
        )
    if dice.chance(0.3):  # the sharp image of a window, or of the hand that holds the camera
        corners = dice.arrays.uniform(-0.1, 1.1, 2) * shape[::-1] + dice.arrays.normal(
            0, CAP, (5, 2)
        )
        pane = np.zeros(shape, np.float32)
        cv2.fillConvexPoly(pane, cv2.convexHull(corners.astype(np.int32)), (1,))
        grey += faults.blur(pane, dice.scale(0.5, 3)) * contrast * dice.uniform(-0.8, 2)
    for _ in range(dice.choice((0, 0, 0, 0, 1, 1, 3))):
        size, x = dice.scale(1, 30), dice.uniform(row.left - CAP, row.right + CAP)
        glare = _spot(art, x, dice.uniform(-1.3, 0.3) * CAP, size * dice.scale(1, 2), size)
        grey += (1 - grey) * np.minimum(glare * dice.uniform(0.2, 1.5 if size < 4 else 0.7), 1)
    if dice.chance(0.3):
        grey += faults.strokes(dice, shape, dice.randint(1, 4)) * contrast * dice.uniform(-0.4, 0.7)
    if dice.chance(0.25):
        grey += faults.specks(dice, np.zeros_like(grey)) * contrast * dice.uniform(-0.5, 1.5)
    grey *= faults.shade(dice, np.ones_like(grey), dice.uniform(0, 0.6) * dice.chance(0.5))
    art.contrast = contrast


def _point(dice: Dice, size: float) -> faults.Field:
    """Square, round, or a comma."""
    side, tail = max(round(4 * size), 5), dice.chance(0.15)
    mask = np.zeros((side * (1 + tail), side), np.uint8)
    if dice.chance(0.5):
        mask[:side] = 255
    else:
        cv2.circle(mask, (side // 2, side // 2), side // 2, (255,), -1)
    if tail:
        cv2.line(mask, (side * 2 // 3, side), (side // 4, len(mask)), (255,), side // 2)
    return faults.resize(mask, 0.25) * np.float32(1 / 255)


def _set_segments(dice: Dice, text: str, blanks: int) -> tuple[Artwork, list[float], Rectangle]:
    """The ink, each character's middle, and the cells. Blank cells come first, as ghosts."""
    design, size, pen = Segments(dice), 1.0, 0.0
    dot = min(max(design.stroke * dice.scale(0.8, 1.35), 1.6), 4.6)
    gap = max(design.width * dice.scale(0.15, 0.65), dot * dice.uniform(0.6, 1.3))
    ghost, uneven = dice.scale(0.03, 0.28) * dice.chance(0.3), dice.scale(0.03, 0.5)
    decimals = dice.uniform(0.36, 0.8) if dice.chance(0.4 if text[-2:-1] == "." else 0.15) else 1
    shows_point = decimals > 0.75 or dice.chance(0.6)  # small digits say it on their own
    pitch, point = design.width + gap, _point(dice, dot)
    ink = Artwork(Rectangle(-blanks * pitch, -CAP, (len(text) + 1) * pitch, 0).grown(ROOM, ROOM))
    middles, extra, bolder = [], dice.uniform(1, 5) * dice.chance(0.25), dice.uniform(0, 0.8)
    for blank in range(blanks):
        ink.paint(design.sign(dice, " ", ghost, 0), -(blank + 1) * pitch - ROOM, -CAP - ROOM, 1)
    for char in text:
        if char in ".:":
            pen += extra / 2 + (char == ":") * 2
            middles.append(pen - gap * size / 2)
            low = dice.uniform(-0.5, 1.5) - dot
            for y in (low,) if char == "." else (-0.72 * CAP - dot / 2, -0.28 * CAP - dot / 2):
                x = middles[-1] - design.slant * (y + CAP / 2) - dot / 2
                ink.paint(
                    point * (1 - uneven * dice.random()) * (shows_point or char == ":"), x, y, 1
                )
            pen += extra / 2 + (char == ":") * 2
            size = decimals if char == "." else size
            continue
        mask = faults.resize(
            faults.reweigh(design.sign(dice, char, ghost, uneven), bolder * (size < 1)), size
        )
        lean = design.slant * CAP * (1 - size) / 2
        ink.paint(mask, pen - ROOM * size - lean, -(CAP + ROOM) * size, 1)
        middles.append(pen + design.width * size / 2)
        pen += pitch * size
    right = pen - gap * size
    ink.note(text, Rectangle(design.left_of(text[0]), -CAP, right, 0), False)
    if decimals < 0.62 and "." in text and dice.chance(0.65):
        ink.paint(_legend(dice, UNITS[:5], 0.9 - decimals), middles[text.index(".")] + 2, -CAP, 1)
    return ink, middles, Rectangle(-blanks * pitch, -CAP, right, 0)


def _display(dice: Dice, text: str, backgrounds: Backgrounds, tones: Tones) -> Artwork:
    ink, middles, cells = _set_segments(dice, text, dice.choice((0, 0, 0, 0, 1, 1, 2, 3)))
    across = [CAP * dice.scale(0.1, 1.3) for _ in range(2)]
    down = [CAP * dice.scale(0.06, 0.55) for _ in range(2)]
    glass = Rectangle(cells.left - across[0], -CAP - down[0], cells.right + across[1], down[1])
    crop = glass.grown(*(dice.uniform(-2, 5) for _ in range(2)))
    if dice.chance(0.5):
        crop = things.around(dice, cells, 0.04, 0.3).grown(CAP * dice.scale(0.05, 1), 0)
    art = Artwork(things.around(dice, glass, 0.3, 1.2), crop)
    art.fill(art.extent, tones.ground)
    mask = faults.fade(dice, ink.grey, dice.uniform(0.1, 0.7) * dice.chance(0.3))
    if tones.light and dice.chance(0.7):
        halo = faults.blur(mask, dice.scale(1, 3.5)) * dice.uniform(0.4, 2)
        art.paint(np.minimum(halo, 0.8), *ink.origin, tones.ink)
    elif dice.chance(0.35):  # the segments' shadow on the reflector behind them
        x, y = ink.origin[0] + dice.gauss(0, 1.3), ink.origin[1] + dice.gauss(0.5, 1.3)
        art.paint(faults.blur(mask, 0.8) * dice.uniform(0.15, 0.5), x, y, tones.ink)
    art.paint(mask, *ink.origin, tones.ink)
    add_legends(dice, art, cells, tones.mixed(dice.uniform(0.6, 1.6)))
    if dice.chance(0.4):
        y, depth = dice.choice((glass.top, glass.top, 0)), dice.uniform(0.1, 0.6)
        art.grey *= 1 - depth * _spot(art, 0, y, 1e4, dice.scale(3, 16))
    # Thin strokes lose contrast to any blur.
    contrast = abs(tones.ink - tones.ground) * float(faults.blur(mask, 1.5).max())
    behind_glass(dice, art, cells, contrast, backgrounds)
    label = hide_a_digit(dice, art, text, middles)
    if dice.chance(0.3):
        art.outline(glass, dice.uniform(1, 3), tones.mixed(dice.uniform(-1, 1.5)))
    bezel = dice.choice((dice.random(), dice.uniform(0.6, 1), tones.mixed(dice.uniform(-1, 2))))
    art.surround(glass, bezel)
    art.note(label, ink.lines[0].capitals, tones.light)
    return art


def lcd(dice: Dice, face: Face, text: str, backgrounds: Backgrounds) -> Artwork:
    """Often far darker than its casing, and faint."""
    ground = dice.uniform(0.12, 0.9)
    ink = ground - max(ground * dice.uniform(0.15, 0.95), 0.06)
    return _display(dice, text, backgrounds, Tones(ground, ink))


def lamps(dice: Dice, face: Face, text: str, backgrounds: Backgrounds) -> Artwork:
    """LEDs, or an LCD in negative."""
    ground = dice.scale(0.02, 0.5)
    return _display(dice, text, backgrounds, Tones(ground, ground + dice.uniform(0.15, 0.9)))


def legend(dice: Dice, face: Face, text: str, backgrounds: Backgrounds) -> Artwork:
    """What else is printed on a meter, which is no reading."""
    word = things.scrap(dice, face, math.ceil(dice.scale(3, 12)))[0]
    rating = fill(dice, dice.choice(RATINGS))
    words = dice.choice((word, word, word.upper(), rating, dice.choice(UNITS)))
    if not (face.covers(words) and re.search("[^0-9OoIlSBZ .,-]", words)):
        words = "kWh" if face.covers("kWh") else text
    art = things.sign(dice, face, words)
    art.lines[0] = art.lines[0]._replace(text=text if words == text else UNKNOWN)
    return art

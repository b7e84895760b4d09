"""The kinds of source that a recipe can mix: what each says, in which faces, and how it looks."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from inkmote.lines import Pixels
from inkmote.recipe import FontGroup, StyleName
from inkmote.synth import faults, pen
from inkmote.synth.dice import Dice
from inkmote.synth.faults import Field
from inkmote.synth.fonts import CAP_HEIGHT, Face
from inkmote.synth.meter import draw_meter
from inkmote.synth.texts import Writer
from inkmote.synth.typeset import Framing, Setting, frame_line, set_line

Texts = dict[Callable[[Writer, int], str], float]


@dataclass(frozen=True)
class Style:
    texts: Texts
    lengths: tuple[int, int]
    fonts: dict[FontGroup, float]
    draw: Callable[[Dice, Face, str], Pixels]
    bold: bool = False


def _ink(dice: Dice, face: Face, text: str, setting: Setting | None, framing: Framing) -> Field:
    ink = frame_line(dice, *set_line(dice, face, text, setting), framing)
    return ink.astype(np.float32) / 255


def _document_ink(dice: Dice, face: Face, text: str, tilt: float) -> Field:
    spacing = Setting(
        max(dice.gauss(0, 0.025), -0.05),
        dice.scale(0.85, 2.2) if dice.chance(0.4) else dice.uniform(0.75, 1),
    )
    framing = Framing(
        margin=dice.scale(0.1, 0.7),
        stretch=dice.scale(0.85, 1.15),
        slant=dice.uniform(-0.1, 0.25) * dice.chance(0.06),
        tilt=dice.gauss(0, tilt) / (1 + len(text) / 25),
        perspective=dice.gauss(0, 2 * tilt),
        curve=dice.gauss(0, 5 * tilt) * dice.chance(0.12),
        neighbours=0.25,
        rules=0.04,
    )
    return _ink(dice, face, text, None if dice.chance(0.25) else spacing, framing)


def _on_paper(dice: Dice, ink: Field, least_contrast: float, inverted: float) -> Field:
    contrast = dice.uniform(least_contrast, 1)
    paper = dice.uniform(contrast, 1.03)
    image = paper - ink * contrast
    return 1 - image if dice.chance(inverted) else image


def _capture(dice: Dice, image: Field, cap_pixels: float, defocus: float, grain: float) -> Pixels:
    """Photograph an image with capitals `cap_pixels` high. Defocus is in those pixels."""
    contrast = min(float(image.max() - image.min()), 1)
    image = faults.resize(image, min(cap_pixels / CAP_HEIGHT, 1))
    if defocus > 0.25:
        shaken = dice.chance(0.15)
        image = (
            faults.shake(dice, image, min(3 * defocus, 6))
            if shaken
            else faults.blur(image, defocus)
        )
    image = image + faults.noise(dice, image.shape, 1 if dice.chance(0.8) else 1.6) * (
        grain * contrast
    )
    if dice.chance(0.1):
        image = faults.sharpen(image, dice.uniform(0.3, 1.5))
    pixels = faults.to_pixels(image)
    return faults.jpeg(pixels, dice.randint(25, 92)) if dice.chance(0.65) else pixels


def _print(dice: Dice, face: Face, text: str) -> Pixels:
    ink = _document_ink(dice, face, text, 0.002)
    if dice.chance(0.3):
        ink = faults.reweigh(ink, dice.uniform(-0.5, 0.4))
    image = _on_paper(dice, ink, 0.4, 0.05)
    return faults.to_pixels(faults.resize(image, dice.scale(0.3, 1)) if dice.chance(0.4) else image)


def _worn(dice: Dice, ink: Field, wear: float) -> Field:
    if dice.chance(0.4):
        ink = faults.reweigh(ink, dice.uniform(-0.5, 0.8))
    if dice.chance(wear):
        ink = faults.bleed(dice, ink, dice.uniform(0.03, 0.3))
    if dice.chance(0.6 * wear):
        ink = faults.fade(dice, ink, dice.uniform(0.2, 0.8))
    if dice.chance(0.3 * wear):
        ink = faults.specks(dice, ink)
    if dice.chance(0.2 * wear):
        ink = faults.show_through(dice, ink)
    if dice.chance(0.05):
        ink = np.maximum(ink, faults.strokes(dice, ink.shape, 1) * 0.7)
    return ink


def _scanned(dice: Dice, ink: Field, smallest: float) -> Pixels:
    if dice.chance(0.12):
        small = faults.resize(ink, dice.uniform(0.65, 1))
        return faults.to_pixels(small < small.max() * dice.uniform(0.2, 0.42))
    image = _on_paper(dice, ink, 0.3, 0.02)
    if dice.chance(0.2):
        image = faults.shade(dice, image, dice.uniform(0.1, 0.5))
    cap_pixels = dice.scale(smallest, 32)
    return _capture(
        dice, image, cap_pixels, dice.uniform(0, cap_pixels / 24), dice.scale(0.005, 0.08)
    )


def _scan(dice: Dice, face: Face, text: str) -> Pixels:
    return _scanned(dice, _worn(dice, _document_ink(dice, face, text, 0.012), 0.6), 11)


def _camera(dice: Dice, face: Face, text: str) -> Pixels:
    ink = _document_ink(dice, face, text, 0.025)
    if dice.chance(0.25):
        ink = _worn(dice, ink, 0.2)
    image = faults.shade(dice, _on_paper(dice, ink, 0.25, 0.06), dice.uniform(0, 0.6))
    cap_pixels = dice.scale(8.5, 22)
    return _capture(
        dice, image, cap_pixels, cap_pixels * dice.uniform(0.01, 0.085), dice.scale(0.015, 0.09)
    )


def _typewriter(dice: Dice, face: Face, text: str) -> Pixels:
    setting = Setting(dice.uniform(-0.08, 0.06), 1, dice.uniform(0, 0.035), dice.uniform(0, 0.6))
    framing = Framing(
        dice.uniform(0.2, 0.9),
        dice.scale(0.75, 1.1),
        tilt=dice.gauss(0, 0.006),
        neighbours=0.5,
        rules=0.06,
    )
    ink = faults.reweigh(_ink(dice, face, text, setting, framing), dice.uniform(0, 1))
    return _scanned(dice, _worn(dice, ink, 0.8), 13)


def _receipt(dice: Dice, face: Face, text: str) -> Pixels:
    narrow = dice.chance(0.6)
    framing = Framing(
        margin=dice.scale(0.05, 0.45),
        stretch=dice.scale(0.55, 1) if narrow else dice.scale(0.85, 1.5),
        tilt=dice.gauss(0, 0.008),
        neighbours=0.2,
        rules=0.05,
    )
    ink = _ink(dice, face, text, Setting(dice.uniform(-0.03, 0.12), tabs=0.1), framing)
    if dice.chance(0.45):
        ink = faults.dots(dice, ink)
    if dice.chance(0.25):
        ink = faults.dead_pins(dice, ink)
    return _scanned(dice, _worn(dice, ink, 0.55), 10)


def _in_scene(dice: Dice, ink: Field, smallest: float) -> Pixels:
    if dice.chance(0.45):
        ink = ink + faults.texture(dice, ink.shape) * (1 - ink.clip(0, 1)) * dice.scale(0.03, 0.28)
    if dice.chance(0.15):
        ink = ink + faults.strokes(dice, ink.shape, dice.randint(1, 3)) * dice.uniform(-0.6, 0.6)
    if dice.chance(0.2):
        edge = dice.randint(1, 4)
        ink[slice(edge) if dice.chance(0.5) else slice(-edge, None)] = dice.uniform(-0.6, 1.2)
    image = faults.shade(dice, _on_paper(dice, ink, 0.15, 0.45), dice.uniform(0, 0.5))
    cap_pixels = dice.scale(smallest, 40)
    defocus = min(cap_pixels, CAP_HEIGHT) * dice.scale(0.012, 0.085)
    return _capture(dice, image, cap_pixels, defocus, dice.scale(0.005, 0.06))


def _sign(dice: Dice, face: Face, text: str) -> Pixels:
    tracking = dice.uniform(0.1, 0.45) if dice.chance(0.12) else dice.uniform(-0.07, 0.1)
    framing = Framing(
        margin=dice.scale(0.04, 0.45),
        stretch=dice.scale(0.65, 1.35) if dice.chance(0.75) else dice.scale(0.5, 1.7),
        slant=dice.gauss(0.03, 0.15) * dice.chance(0.35),
        tilt=dice.gauss(0, 0.2 if dice.chance(0.15) else 0.07) * dice.chance(0.5),
        perspective=dice.gauss(0, 0.12) * dice.chance(0.4),
        curve=dice.gauss(0, 0.4) * dice.chance(0.14),
        neighbours=0.15,
        beside=0.04,
        rules=0.06,
    )
    ink = _ink(
        dice,
        face,
        text,
        Setting(
            tracking,
            dice.scale(0.7, 1.3),
            jitter=0.04 * dice.chance(0.1),
            uneven_ink=0.6 * dice.chance(0.1),
        ),
        framing,
    )
    if dice.chance(0.25):
        ink = faults.reweigh(ink, dice.uniform(0, 1))
    if dice.chance(0.12):  # letters filled with a gradient
        ink = (
            ink
            * np.linspace(1, dice.uniform(0.25, 0.7), len(ink), dtype=np.float32)[
                :: dice.choice((1, -1)), None
            ]
        )
    if dice.chance(0.25):
        ink = faults.fade(dice, ink, dice.uniform(0.2, 0.7))
    return _in_scene(dice, faults.relief(dice, ink) if dice.chance(0.28) else ink, 9)


def _display(dice: Dice, face: Face, text: str) -> Pixels:
    framing = Framing(
        margin=dice.scale(0.08, 0.6),
        stretch=dice.scale(0.65, 1.9),
        slant=dice.gauss(0.03, 0.12),
        tilt=dice.gauss(0, 0.025),
        perspective=dice.gauss(0, 0.08),
        rules=0.15,
    )
    return _in_scene(dice, _ink(dice, face, text, Setting(dice.uniform(0, 0.2)), framing), 12)


def _handwritten(dice: Dice, face: Face, text: str, word_space: float, neighbours: float) -> Field:
    setting = Setting(0, word_space, dice.uniform(0, 0.09), dice.uniform(0, 0.4), tabs=0)
    framing = Framing(
        margin=dice.uniform(0.15, 0.5),
        stretch=dice.scale(0.75, 1.35),
        slant=dice.gauss(0, 0.16),
        tilt=dice.gauss(0, 0.012),
        neighbours=neighbours,
    )
    ink = _ink(dice, face, text, setting, framing)
    return pen.wobble(dice, ink, CAP_HEIGHT, dice.uniform(0.3, 1.15))


def _pen(dice: Dice, face: Face, text: str) -> Pixels:
    ink = _handwritten(dice, face, text, dice.scale(0.8, 2.2), 0.1)
    if dice.chance(0.8):
        ink = pen.ballpoint(dice, ink)
    image = _on_paper(dice, _worn(dice, ink, 0.2), 0.5, 0)
    return _capture(
        dice, image, dice.uniform(20, 34), dice.uniform(0, 0.7), dice.scale(0.003, 0.03)
    )


def _manuscript(dice: Dice, face: Face, text: str) -> Pixels:
    ink = _handwritten(dice, face, text, dice.scale(0.6, 1.7), 0.4)
    # One or the other: both together blot out the vowel marks, and the label would be a guess.
    if dice.chance(0.5):
        ink = pen.broad_nib(dice, pen.ballpoint(dice, ink))
    elif dice.chance(0.5):
        ink = faults.bleed(dice, ink, dice.uniform(0.03, 0.2))
    if dice.chance(0.5):
        ink = faults.fade(dice, ink, dice.uniform(0.2, 0.6))
    if dice.chance(0.3):
        ink = faults.show_through(dice, ink)
    if dice.chance(0.15):
        ink = faults.specks(dice, ink)
    stains = faults.noise(dice, ink.shape, dice.scale(8, 50)).clip(0) * dice.scale(0.02, 0.16)
    image = faults.shade(dice, _on_paper(dice, ink + stains, 0.35, 0), dice.uniform(0, 0.35))
    return _capture(dice, image, dice.uniform(19, 34), dice.uniform(0, 0.8), dice.scale(0.01, 0.05))


def _blank(dice: Dice, face: Face, text: str) -> Pixels:
    shape = (round(dice.scale(10, 120)), round(dice.scale(3, 400)))
    ink = faults.texture(dice, shape) * dice.scale(0.01, 0.5) * dice.chance(0.5)
    if dice.chance(0.2):
        ink = faults.specks(dice, ink)
    if dice.chance(0.15):
        ink[dice.randrange(shape[0]) :][: dice.randint(1, 3)] = 1
    image = faults.shade(dice, _on_paper(dice, ink, 0.2, 0.3), dice.uniform(0, 0.5))
    pixels = faults.to_pixels(image + faults.noise(dice, shape) * dice.scale(0.003, 0.4))
    return faults.jpeg(pixels, dice.randint(25, 92)) if dice.chance(0.4) else pixels


_PROSE: Texts = {
    Writer.prose: 80.0,
    Writer.label: 45,
    Writer.contact: 3,
    Writer.sales: 5,
    Writer.scramble: 7,
}
_BOOK_FONTS: dict[FontGroup, float] = {"common": 50, "text": 42, "mono": 5, "decorative": 3}

STYLES: dict[StyleName, Style] = {
    "print": Style(_PROSE, (4, 70), _BOOK_FONTS, _print),
    "scan": Style(_PROSE, (5, 55), _BOOK_FONTS, _scan),
    "camera": Style(_PROSE, (6, 60), _BOOK_FONTS, _camera),
    "typewriter": Style(_PROSE, (8, 45), {"typewriter": 85, "mono": 15}, _typewriter),
    "receipt": Style(
        {
            Writer.sales: 66,
            Writer.contact: 13,
            Writer.prose: 8,
            Writer.label: 7,
            Writer.scramble: 6,
        },
        (3, 32),
        {"mono": 40, "pixel": 20, "common": 25, "typewriter": 8, "text": 7},
        _receipt,
    ),
    "sign": Style(
        {Writer.word: 78, Writer.label: 14, Writer.scramble: 4, Writer.sales: 4},
        (2, 12),
        {"common": 22, "text": 42, "decorative": 34, "mono": 2},
        _sign,
        bold=True,
    ),
    "display": Style({Writer.reading: 1}, (4, 8), {"segment": 85, "pixel": 8, "mono": 7}, _display),
    "meter": Style({Writer.counter: 1}, (4, 8), {"segment": 1}, draw_meter),
    "pen": Style(
        {Writer.passage: 1}, (12, 44), {"handwriting": 55, "common": 20, "text": 25}, _pen
    ),
    "manuscript": Style(
        {Writer.passage: 1}, (12, 44), {"handwriting": 25, "common": 55, "text": 20}, _manuscript
    ),
    "blank": Style({}, (1, 1), _BOOK_FONTS, _blank),
}

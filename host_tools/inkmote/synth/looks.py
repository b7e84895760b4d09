"""How a line looks once it has been printed or written, and then scanned or photographed."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from inkmote.lines import Outline, Pixels
from inkmote.synth import faults, pen
from inkmote.synth.backgrounds import Backgrounds, add_clutter
from inkmote.synth.dice import Dice
from inkmote.synth.faults import Field
from inkmote.synth.fonts import CAP_HEIGHT, Face
from inkmote.synth.instruments import Instrument
from inkmote.synth.photographs import pick_pose, surround, weather
from inkmote.synth.things import Thing
from inkmote.synth.typeset import Framing, Setting, frame_line, set_line

Inked = tuple[Field, Field]  # the ink, and the outline of its capitals


class Drawn(NamedTuple):
    pixels: Pixels
    outline: Outline | None = None  # in shares of the picture's width and height
    text: str | None = None  # if the picture does not show just what it was given


Draw = Callable[[Dice, Face, str, Backgrounds], Drawn]


def _ink(dice: Dice, face: Face, text: str, setting: Setting | None, framing: Framing) -> Inked:
    ink, capitals = frame_line(dice, *set_line(dice, face, text, setting), framing)
    return ink.astype(np.float32) / 255, capitals


def _drawn(pixels: Pixels, ink: Field, capitals: Field) -> Drawn:
    """`pixels` are a picture of `ink`, at some other size."""
    shown = cv2.resize(ink, pixels.shape[::-1], interpolation=cv2.INTER_NEAREST)
    light = float(np.vdot(shown - shown.mean(), pixels)) > 0
    return Drawn(pixels, Outline(capitals / ink.shape[::-1], light))


def _document_ink(dice: Dice, face: Face, text: str, tilt: float) -> Inked:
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


def _capture(
    dice: Dice, image: Field, cap_pixels: float, defocus: float, grain: float, contrast: float = 0
) -> Pixels:
    """Photograph an image with capitals `cap_pixels` high. Defocus is in those pixels."""
    contrast = contrast or min(float(image.max() - image.min()), 1)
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


def draw_print(dice: Dice, face: Face, text: str, backgrounds: Backgrounds) -> Drawn:
    ink, capitals = _document_ink(dice, face, text, 0.002)
    if dice.chance(0.3):
        ink = faults.reweigh(ink, dice.uniform(-0.5, 0.4))
    image = _on_paper(dice, ink, 0.4, 0.05)
    image = faults.resize(image, dice.scale(0.3, 1)) if dice.chance(0.4) else image
    return _drawn(faults.to_pixels(image), ink, capitals)


def _worn(dice: Dice, ink: Field, wear: float, is_printed: bool = True) -> Field:
    if dice.chance(0.4):
        ink = faults.reweigh(ink, dice.uniform(-0.5, 0.8))
    if dice.chance(wear):
        ink = faults.bleed(dice, ink, dice.uniform(0.03, 0.3))
    if dice.chance(0.6 * wear):
        ink = faults.fade(dice, ink, dice.uniform(0.2, 0.8))
    elif is_printed and dice.chance(0.7 * wear):
        ink = faults.starve(dice, ink)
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


def draw_scan(dice: Dice, face: Face, text: str, backgrounds: Backgrounds) -> Drawn:
    ink, capitals = _document_ink(dice, face, text, 0.012)
    return _drawn(_scanned(dice, _worn(dice, ink, 0.6), 11), ink, capitals)


def draw_camera(dice: Dice, face: Face, text: str, backgrounds: Backgrounds) -> Drawn:
    ink, capitals = _document_ink(dice, face, text, 0.025)
    if dice.chance(0.25):
        ink = _worn(dice, ink, 0.2)
    image = faults.shade(dice, _on_paper(dice, ink, 0.25, 0.06), dice.uniform(0, 0.6))
    cap_pixels = dice.scale(8.5, 22)
    defocus, grain = cap_pixels * dice.uniform(0.02, 0.095), dice.scale(0.015, 0.09)
    return _drawn(_capture(dice, image, cap_pixels, defocus, grain), ink, capitals)


def draw_typewriter(dice: Dice, face: Face, text: str, backgrounds: Backgrounds) -> Drawn:
    setting = Setting(dice.uniform(-0.08, 0.06), 1, dice.uniform(0, 0.035), dice.uniform(0, 0.6))
    framing = Framing(
        dice.uniform(0.2, 0.9),
        dice.scale(0.75, 1.1),
        tilt=dice.gauss(0, 0.006),
        neighbours=0.5,
        rules=0.06,
    )
    ink, capitals = _ink(dice, face, text, setting, framing)
    ink = faults.reweigh(ink, dice.uniform(0, 1))
    return _drawn(_scanned(dice, _worn(dice, ink, 0.8), 13), ink, capitals)


def draw_receipt(dice: Dice, face: Face, text: str, backgrounds: Backgrounds) -> Drawn:
    narrow = dice.chance(0.6)
    framing = Framing(
        margin=-0.03 if dice.chance(0.1) else dice.scale(0.05, 0.45),  # some crops cut the ink
        stretch=dice.scale(0.55, 1) if narrow else dice.scale(0.85, 1.5),
        tilt=dice.gauss(0, 0.008),
        neighbours=0.2,
        rules=0.05,
    )
    ink, capitals = _ink(dice, face, text, Setting(dice.uniform(-0.03, 0.12), tabs=0.1), framing)
    if dice.chance(0.45):
        ink = faults.dots(dice, ink)
    if dice.chance(0.25):
        ink = faults.dead_pins(dice, ink)
    return _drawn(_scanned(dice, _worn(dice, ink, 0.55), 10), ink, capitals)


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


def draw_sign(dice: Dice, face: Face, text: str, backgrounds: Backgrounds) -> Drawn:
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
    ink, capitals = _ink(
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
    pixels = _in_scene(dice, faults.relief(dice, ink) if dice.chance(0.28) else ink, 9)
    return _drawn(pixels, ink, capitals)


def draw_display(dice: Dice, face: Face, text: str, backgrounds: Backgrounds) -> Drawn:
    framing = Framing(
        margin=dice.scale(0.08, 0.6),
        stretch=dice.scale(0.65, 1.9),
        slant=dice.gauss(0.03, 0.12),
        tilt=dice.gauss(0, 0.025),
        perspective=dice.gauss(0, 0.08),
        rules=0.15,
    )
    ink, capitals = _ink(dice, face, text, Setting(dice.uniform(0, 0.2)), framing)
    return _drawn(_in_scene(dice, ink, 12), ink, capitals)


def _handwritten(dice: Dice, face: Face, text: str, word_space: float, neighbours: float) -> Inked:
    setting = Setting(0, word_space, dice.uniform(0, 0.09), dice.uniform(0, 0.4), tabs=0)
    framing = Framing(
        margin=dice.uniform(0.15, 0.5),
        stretch=dice.scale(0.75, 1.35),
        slant=dice.gauss(0, 0.16),
        tilt=dice.gauss(0, 0.012),
        neighbours=neighbours,
    )
    ink, capitals = _ink(dice, face, text, setting, framing)
    return pen.wobble(dice, ink, CAP_HEIGHT, dice.uniform(0.3, 1.15)), capitals


def draw_pen(dice: Dice, face: Face, text: str, backgrounds: Backgrounds) -> Drawn:
    ink, capitals = _handwritten(dice, face, text, dice.scale(0.8, 2.2), 0.1)
    if dice.chance(0.8):
        ink = pen.ballpoint(dice, ink)
    image = _on_paper(dice, _worn(dice, ink, 0.2, is_printed=False), 0.5, 0)
    lens = dice.uniform(20, 34), dice.uniform(0, 0.7), dice.scale(0.003, 0.03)
    return _drawn(_capture(dice, image, *lens), ink, capitals)


def draw_manuscript(dice: Dice, face: Face, text: str, backgrounds: Backgrounds) -> Drawn:
    ink, capitals = _handwritten(dice, face, text, dice.scale(0.6, 1.7), 0.4)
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
    lens = dice.uniform(19, 34), dice.uniform(0, 0.8), dice.scale(0.01, 0.05)
    return _drawn(_capture(dice, image, *lens), ink, capitals)


def draw_blank(dice: Dice, face: Face, text: str, backgrounds: Backgrounds) -> Drawn:
    if dice.chance(0.6):
        shape = (dice.randint(16, 50), round(dice.scale(16, 240)))
        ground = backgrounds.cut(dice, shape, (0.5, 2))
        return Drawn(faults.to_pixels(add_clutter(dice, ground, dice.choice((0, 0, 3, 6)))))
    shape = (round(dice.scale(10, 120)), round(dice.scale(3, 400)))
    ink = faults.texture(dice, shape) * dice.scale(0.01, 0.5) * dice.chance(0.5)
    if dice.chance(0.2):
        ink = faults.specks(dice, ink)
    if dice.chance(0.15):
        ink[dice.randrange(shape[0]) :][: dice.randint(1, 3)] = 1
    image = faults.shade(dice, _on_paper(dice, ink, 0.2, 0.3), dice.uniform(0, 0.5))
    pixels = faults.to_pixels(image + faults.noise(dice, shape) * dice.scale(0.003, 0.4))
    return Drawn(faults.jpeg(pixels, dice.randint(25, 92)) if dice.chance(0.4) else pixels)


def photo_of(thing: Thing, boldness: float, arcs: float = 0, smallest: float = 9) -> Draw:
    """`boldness` is the share of pictures that are taken in poor conditions."""

    def draw(dice: Dice, face: Face, text: str, backgrounds: Backgrounds) -> Drawn:
        pose = pick_pose(dice, boldness, arcs * (len(text) > 3))
        image, outline = surround(dice, thing(dice, face, text), pose, backgrounds)
        outline = outline._replace(points=outline.points / image.shape[::-1])
        if dice.chance(0.15 * boldness):
            grain = CAP_HEIGHT * dice.scale(0.5, 1.5)
            image = faults.ripple(dice, image, grain, grain * dice.uniform(0.02, 0.07))
        if dice.chance(boldness):
            image = weather(dice, image, backgrounds, min(3 * float(image.std()), 0.8))
            cap_pixels, softness = dice.scale(smallest, 40), dice.scale(0.012, 0.08)
        else:
            cap_pixels, softness = dice.scale(smallest + 4, 45), dice.scale(0.005, 0.04)
        defocus = min(cap_pixels, CAP_HEIGHT) * softness
        return Drawn(_capture(dice, image, cap_pixels, defocus, dice.scale(0.004, 0.05)), outline)

    return draw


def close_up_of(instrument: Instrument, widest: float = 1) -> Draw:
    """A region with four corners comes out level, but may be stretched up to `widest` times."""

    def draw(dice: Dice, face: Face, text: str, backgrounds: Backgrounds) -> Drawn:
        art, pose = instrument(dice, face, text, backgrounds), pick_pose(dice, 0.5, 0)
        stretch = pose.stretch * (dice.scale(1, widest) if dice.chance(0.5) else 1)
        pose = replace(pose, stretch=stretch, turn=min(max(pose.turn, -0.12), 0.12))
        image, outline = surround(dice, art, pose, backgrounds)
        outline = outline._replace(points=outline.points / image.shape[::-1])
        cap_pixels, contrast = dice.scale(15, 50), art.contrast
        if dice.chance(0.25):  # by night, or through a misty cover
            gain = dice.uniform(max(0.2, min(0.05 / (contrast or 1), 1)), 1)
            image, contrast = image * gain + (1 - gain) * dice.uniform(0, 0.8), contrast * gain
        defocus = min(cap_pixels, CAP_HEIGHT) * dice.scale(0.01, 0.06)
        grain = dice.scale(0.01, 0.12)
        if dice.chance(0.25):  # a phone's: blurred, but cleared of noise
            image, defocus, grain = (
                faults.blur(image, dice.uniform(0.5, 1.5)),
                0,
                dice.scale(0.005, 0.04),
            )
        pixels = _capture(dice, image, cap_pixels, defocus, grain, contrast)
        return Drawn(pixels, outline, outline.text)

    return draw

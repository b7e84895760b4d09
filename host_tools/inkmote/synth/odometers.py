"""Rows of number wheels at true positions: a wheel turns only while those after it pass 9 to 0."""

import cv2
import numpy as np

from inkmote.lines import Pixels
from inkmote.synth import faults, things
from inkmote.synth.artwork import Artwork, Rectangle, Tones, pick_tones
from inkmote.synth.backgrounds import Backgrounds
from inkmote.synth.dice import Dice
from inkmote.synth.faults import Field
from inkmote.synth.fonts import CAP_HEIGHT as CAP
from inkmote.synth.fonts import Face
from inkmote.synth.instruments import add_legends, behind_glass, hide_a_digit, printed_unit

# A wheel reads as the lower digit until it looks settled. Between the two either is right, and none
# is drawn, so that the reader does not learn to doubt there.
LAST_LOWER, FIRST_SETTLED = 0.74, -0.11
TIPPING = 0.815  # but a carry is drawn right up to here, for all of its wheels to tip together
PHOTO_SHARE = 0.62
DIGIT_OF_PHOTO = 0.58  # of its height


def positions_for(dice: Dice, text: str, turn: float) -> list[float]:
    """Each wheel's, when the last is `turn` of a step past its digit. Gears have some play."""
    carry = "0" if turn < 0 else "9"
    moving = min(len(text) - len(text.rstrip(carry)) + 1, len(text))
    play = dice.uniform(0, 0.08)
    turns = [float(np.clip(dice.gauss(0, play), FIRST_SETTLED, 0.2)) for _ in text[moving:]]
    turns += [turn + dice.gauss(0, play / 2) for _ in range(moving - 1)] + [turn]
    return [int(digit) + each for digit, each in zip(text, turns, strict=True)]


def _bloom(wheel: Field, amount: float) -> Field:
    """Light spreads into dark, or dark into light for a negative amount."""
    return faults.reweigh(wheel, amount) if amount > 0 else -faults.reweigh(-wheel, -amount)


def _drawn_wheel(
    face: Face, position: float, shape: tuple[int, int], step: float, tones: Tones
) -> Field:
    wheel = Artwork(Rectangle(1, 1, shape[1] - 2, shape[0] - 2))
    wheel.grey += tones.ground
    for digit in range(round(position) - 1, round(position) + 2):
        baseline = (shape[0] + CAP) / 2 + (digit - position) * step
        things.centre(wheel, face, str(digit % 10), shape[1] / 2, baseline, tones.ink)
    return wheel.grey


def drawn_wheels(dice: Dice, face: Face, positions: list[float]) -> list[Field]:
    step, widest = CAP * dice.uniform(1.15, 1.55), face.shape("0").ink.shape[1]
    shape = round(CAP * dice.uniform(1.3, 1.95)), round(widest + CAP * dice.uniform(0.15, 0.6))
    tones = pick_tones(dice, 0.6, 0.3)
    red_from = len(positions) - dice.choice((0, 0, 1, 2, 3))
    red = pick_tones(dice, 0.9 if tones.light else 0.3, 0.2)
    curve = 1 - dice.uniform(0, 0.6) * np.linspace(-1, 1, shape[0], dtype=np.float32)[:, None] ** 2
    wheels = [
        _drawn_wheel(face, position, shape, step, red if index >= red_from else tones)
        for index, position in enumerate(positions)
    ]
    for wheel in wheels if dice.chance(0.15) else wheels[-1:] * dice.chance(0.4):
        wheel[round(positions[-1] * step) % 4 :: 4, -3:] = red.ink  # a scale, or a gear's teeth
    narrow, weight = dice.scale(0.6, 1.05), dice.uniform(-1, 1)
    return [faults.stretch(_bloom(wheel, weight) * curve, narrow) for wheel in wheels]


def _photographed_wheels(dice: Dice, photos: list[Field]) -> list[Field]:
    height = round(CAP / DIGIT_OF_PHOTO)
    width = round(height * photos[0].shape[1] / len(photos[0]) * dice.scale(0.75, 1.2))
    negative, red_from = dice.chance(0.25), len(photos) - dice.choice((0, 0, 0, 1, 2, 3))
    side, end, wheels = dice.choice((0, 0, 1, 2)), dice.choice((0, 0, 2, 4)), []
    weight, gamma = dice.uniform(-1, 1) * dice.chance(0.5), dice.scale(0.6, 1.6)
    for index, photo in enumerate(photos):
        wheel = cv2.resize(photo, (width, height), interpolation=cv2.INTER_AREA) / np.float32(255)
        wheel = _bloom(wheel, weight) ** gamma
        wheel = 1 - wheel if negative != (index >= red_from) else wheel
        wheels.append(wheel[end : height - end, side : width - side])
    return wheels


def counter(
    dice: Dice, wheels: list[Field], text: str, unit: Pixels | None = None
) -> tuple[Artwork, list[float]]:
    """Wheels in their casing, and each one's middle."""
    height, width = wheels[0].shape
    gap = dice.scale(1, 0.8 * width) * dice.chance(0.85)
    row = Rectangle(0, -(height + CAP) / 2, len(wheels) * (width + gap) - gap, (height - CAP) / 2)
    shown = row if unit is None else row._replace(right=row.right + unit.shape[1] + 10)
    art = Artwork(things.around(dice, shown, 0.3, 1), things.around(dice, shown, 0.01, 0.3))
    middle, ground = float(np.mean(wheels)), float(np.median(wheels))
    casing = dice.choice((dice.random(), dice.random(), ground))
    art.fill(art.extent, casing)
    if dice.chance(0.4):  # one window for all
        art.fill(row.grown(*(dice.uniform(0, 3) for _ in range(2))), dice.uniform(0, ground))
    uneven = dice.uniform(0, 0.15)
    for index, wheel in enumerate(wheels):
        art.lay(wheel * (1 + dice.gauss(0, uneven)), index * (width + gap), row.top)
    print_tone = dice.uniform(0, 0.2) + 0.8 * (casing < 0.5)
    add_legends(dice, art, row, print_tone, unit)
    if dice.chance(0.3):  # a comma before the red wheels, which is no part of the text
        x = dice.randint(max(len(text) - 3, 1), len(text)) * (width + gap) - gap / 2
        art.disc(x, row.bottom + dice.uniform(-4, 3), 2, print_tone)
    inset = width * 0.18
    art.note(text, Rectangle(inset, -CAP, row.right - inset, 0), middle > ground)
    return art, [index * (width + gap) + width / 2 for index in range(len(wheels))]


def settled(dice: Dice, face: Face, text: str) -> Artwork:
    positions = positions_for(dice, text, dice.uniform(-0.1, 0.1))
    return counter(dice, drawn_wheels(dice, face, positions), text)[0]


def odometer(dice: Dice, face: Face, text: str, backgrounds: Backgrounds) -> Artwork:
    turn = dice.uniform(FIRST_SETTLED, LAST_LOWER if dice.chance(0.5) else 0.15)
    if tips := text[-1] in "90" and dice.chance(0.2):
        near = dice.uniform(0.01, 0.12)
        turn = TIPPING - near if text[-1] == "9" else TIPPING + near - 1
    positions = positions_for(dice, text, turn)
    from_photos = dice.chance(PHOTO_SHARE) and not tips  # their positions are too coarse
    photos = backgrounds.wheels.row(dice, positions) if from_photos else None
    wheels = _photographed_wheels(dice, photos) if photos else drawn_wheels(dice, face, positions)
    art, middles = counter(
        dice, wheels, text, printed_unit(dice, face) if dice.chance(0.3) else None
    )
    art.contrast = 2 * float(np.min(np.std(wheels, axis=(1, 2))))
    if dice.chance(0.15 if photos else 0.6):
        behind_glass(dice, art, art.lines[0].capitals, art.contrast, backgrounds)
    art.lines[0] = art.lines[0]._replace(text=hide_a_digit(dice, art, text, middles))
    return art

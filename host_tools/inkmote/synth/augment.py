"""Varies a real line, so that a few hundred of them go a long way."""

import cv2
import numpy as np

from inkmote.lines import Pixels
from inkmote.synth import faults, pen
from inkmote.synth.backgrounds import add_clutter
from inkmote.synth.dice import Dice
from inkmote.synth.faults import Field


def _reshape(dice: Dice, pixels: Pixels, boldness: float) -> Field:
    height, width = pixels.shape
    stretch, slant = dice.scale(0.8, 1.2) ** boldness**0.5, dice.gauss(0, 0.08 * boldness)
    rise = dice.gauss(0, 0.1) * height
    above, below = (dice.uniform(-0.04, 0.1) * height for _ in range(2))
    warp = np.array(
        [(stretch, slant, max(-slant * height, 0)), (rise / width, 1, above + max(-rise, 0))]
    )
    size = (
        max(round(width * stretch + abs(slant) * height), 1),
        max(round(height + above + below + abs(rise)), 1),
    )
    return cv2.warpAffine(
        pixels.astype(np.float32) / 255, warp, size, borderMode=cv2.BORDER_REPLICATE
    )


def _degrade(dice: Dice, image: Field, blur: float, fewest_rows: int) -> Pixels:
    height, contrast = len(image), float(image.max() - image.min())
    if dice.chance(0.3):
        change = cv2.erode if dice.chance(0.5) else cv2.dilate
        image += (change(image, np.ones((2, 2), np.uint8)) - image) * dice.random()
    if dice.chance(0.5):
        image = image.clip(0) ** dice.scale(0.6, 1.6)
    if dice.chance(0.3):
        image = faults.shade(dice, image, dice.uniform(0, 0.5))
    if dice.chance(0.3):
        image = image + faults.texture(dice, image.shape) * contrast * dice.scale(0.02, 0.12)
    if dice.chance(0.3):
        image = faults.blur(image, height * blur * dice.uniform(0.3, 1))
    if dice.chance(0.3):
        image = faults.resize(image, dice.uniform(min(fewest_rows / height, 1), 1))
    return faults.to_pixels(
        image + faults.noise(dice, image.shape) * contrast * dice.scale(0.003, 0.05)
    )


def loosen(dice: Dice, pixels: Pixels) -> Pixels:
    """As if it were cut out with room to spare, from paper or from other surroundings."""
    height, width = pixels.shape
    rows = [round(height * dice.uniform(0.02, 0.3)) for _ in range(2)]
    columns = [round(min(width, 4 * height) * dice.uniform(0, 0.16)) for _ in range(2)]
    shape = height + sum(rows), width + sum(columns)
    if dice.chance(0.4):
        rim = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
        ground = np.full(shape, np.median(rim) / 255, np.float32)
    else:
        ground = dice.random() + faults.texture(dice, shape) * dice.scale(0.01, 0.3)
        ground = add_clutter(dice, ground, dice.randint(0, 4))
    loose = faults.to_pixels(ground)
    loose[rows[0] :, columns[0] :][:height, :width] = pixels
    return loose


def vary_print(dice: Dice, pixels: Pixels) -> Pixels:
    return pixels if dice.chance(0.1) else _degrade(dice, _reshape(dice, pixels, 1), 0.025, 24)


def vary_handwriting(dice: Dice, pixels: Pixels) -> Pixels:
    """Hands differ in shape more than in wear, and their dots do not survive much blur."""
    if dice.chance(0.05):
        return pixels
    image = pen.wobble(dice, _reshape(dice, pixels, 2.2), len(pixels) / 2, dice.uniform(0.2, 1.1))
    return _degrade(dice, image, 0.012, 48)

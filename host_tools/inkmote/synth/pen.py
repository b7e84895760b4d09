"""Makes type look written: a wandering line, an unsteady hand and another nib."""

import cv2
import numpy as np

from inkmote.synth import faults
from inkmote.synth.dice import Dice
from inkmote.synth.faults import Field


def wobble(dice: Dice, image: Field, unit: float, strength: float) -> Field:
    """Bend strokes, stretch letters and let the baseline wander. `unit` is a letter's height."""
    height, width = image.shape
    columns = np.arange(width, dtype=np.float32) + strength * unit * (
        0.045 * faults.noise(dice, image.shape, 0.6 * unit)
        + 0.08 * faults.noise(dice, (1, width), 1, 1.2 * unit)
    )
    rows = np.arange(height, dtype=np.float32)[:, None] + strength * unit * (
        0.045 * faults.noise(dice, image.shape, 0.7 * unit)
        + 0.07 * faults.noise(dice, (1, width), 1, 4 * unit)
    )
    return cv2.remap(image, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def ballpoint(dice: Dice, ink: Field) -> Field:
    """Keep the ridge of each stroke, so that thick and thin ones come out alike."""
    soft = faults.blur(ink, dice.uniform(1, 1.5))
    ridge = soft / (cv2.dilate(soft, np.ones((3, 3), np.uint8)) + 0.02)
    return np.clip((ridge - dice.uniform(0.55, 0.74)) * 6, 0, 1) * np.minimum(soft * 5, 1)


def broad_nib(dice: Dice, ink: Field) -> Field:
    """A cut reed, which draws thick in one direction and thin across it."""
    nib = dice.choice(
        (np.eye(2), np.eye(2)[::-1], np.eye(3)[::-1], np.ones((2, 1)), np.ones((2, 2)))
    )
    return cv2.dilate(ink, nib.astype(np.uint8), borderType=cv2.BORDER_REPLICATE)

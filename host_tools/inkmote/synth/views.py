"""Eight fixed views of a real line: each depends only on the line's pixels and its own name."""

import zlib
from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image

from inkmote.lines import Pixels
from inkmote.synth import faults
from inkmote.synth.dice import Dice
from inkmote.synth.faults import Field


def _relight(dice: Dice, image: Field, strength: float = 1) -> Field:
    middle = image.mean()
    contrast, brightness = dice.scale(0.7, 1.3) ** strength, dice.uniform(-0.12, 0.12) * strength
    return (image - middle) * contrast + middle + brightness


def _reweigh(dice: Dice, image: Field) -> Field:
    changed = dice.choice((cv2.erode, cv2.dilate))(image, np.ones((2, 2), np.uint8))
    return image + (changed - image) * dice.uniform(0.5, 0.9)


def _coarsen(dice: Dice, image: Field) -> Field:
    return cv2.resize(faults.resize(image, dice.uniform(0.5, 0.75)), image.shape[::-1])


def _blur(dice: Dice, image: Field, strength: float = 1) -> Field:
    return faults.blur(image, len(image) * dice.uniform(0.007, 0.014) * strength)


def _rotate(dice: Dice, image: Field, strength: float = 1) -> Field:
    """The canvas grows, so that no ink is cut off."""
    degrees = dice.choice((-1, 1)) * dice.uniform(0.5, 2) * strength
    paper = float(np.median(image))
    turned = Image.fromarray(image).rotate(
        degrees, Image.Resampling.BILINEAR, True, fillcolor=paper
    )
    return np.asarray(turned)


def _rescale(dice: Dice, image: Field) -> Field:
    """Width and height apart, since preparation would undo an even scale."""
    size = [max(round(side * dice.scale(0.87, 1.15)), 2) for side in image.shape[::-1]]
    return cv2.resize(image, size)


def _mix(dice: Dice, image: Field) -> Field:
    return _relight(dice, _blur(dice, _rotate(dice, image, 0.5), 0.6), 0.5)


VIEWS: dict[str, Callable[[Dice, Field], Field]] = {
    "original": lambda _, image: image,
    "brightness and contrast": _relight,
    "ink thickness": _reweigh,
    "low resolution": _coarsen,
    "blur": _blur,
    "rotation": _rotate,
    "scaling": _rescale,
    "mild mix": _mix,
}


def view(name: str, pixels: Pixels) -> Pixels:
    dice = Dice(f"{name}/{zlib.crc32(pixels.tobytes())}")
    return faults.to_pixels(VIEWS[name](dice, pixels.astype(np.float32) / 255))


def one_of_eight(dice: Dice, pixels: Pixels) -> Pixels:
    return view(dice.choice(list(VIEWS)), pixels)

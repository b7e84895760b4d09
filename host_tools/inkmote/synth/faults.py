"""What printers, paper, light and cameras do to a line. Images here are floats from 0 to 1."""

import functools
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from inkmote.lines import Pixels
from inkmote.synth.dice import Dice

Field = NDArray[Any]


@functools.cache
def _noise_bank() -> Field:
    return np.random.default_rng(0).standard_normal(1 << 20, np.float32)


def noise(
    dice: Dice, shape: tuple[int, ...], grain: float = 1, across: float | None = None
) -> Field:
    """Noise of spread about 1, in blobs `grain` pixels high and `across` wide."""
    if grain == 1 and across is None:
        size, bank = shape[0] * shape[1], _noise_bank()
        if size > len(bank) // 2:
            return dice.arrays.standard_normal(shape, np.float32)
        start = dice.randrange(len(bank) - size)
        return bank[start : start + size].reshape(shape)
    coarse = noise(dice, (int(shape[0] / grain) + 2, int(shape[1] / (across or grain)) + 2))
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_LINEAR) * np.float32(1.4)


def blur(image: Field, radius: float) -> Field:
    return cv2.GaussianBlur(image, (0, 0), radius)


def resize(image: Field, factor: float) -> Field:
    size = [max(round(side * factor), 2) for side in image.shape[::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_LINEAR)


def stretch(image: Field, factor: float) -> Field:
    size = max(round(image.shape[1] * factor), 1), len(image)
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)


def reweigh(ink: Field, amount: float) -> Field:
    """Thicken the strokes, or thin them for a negative amount, by about that many pixels."""
    if amount > 0:
        grown = cv2.dilate(ink, np.ones((3, 3), np.uint8))
        return ink + (grown - ink) * min(amount, 1)
    return ink + (cv2.erode(ink, np.ones((2, 2), np.uint8)) - ink) * min(-amount, 0.7)


def bleed(dice: Dice, ink: Field, roughness: float) -> Field:
    """Ragged edges, filled counters and broken hairlines."""
    soft = blur(ink, dice.uniform(0.6, 1.3))
    soft /= max(float(soft.max()), 0.2)
    soft *= 1 + roughness * noise(dice, ink.shape, dice.uniform(1.5, 4))
    return np.clip((soft - dice.uniform(0.2, 0.48)) * dice.uniform(2, 7) + 0.5, 0, 1) * np.minimum(
        soft * 8, 1
    ).clip(0)


def fade(dice: Dice, ink: Field, depth: float) -> Field:
    return ink * np.clip(
        1 - depth * (0.5 + 0.5 * noise(dice, ink.shape, dice.scale(3, 40))), 0.3, 1
    )


def starve(dice: Dice, ink: Field) -> Field:
    """A cool print head or a bright scan: points and hairlines come out paler than stems."""
    around = blur(ink, dice.uniform(2.5, 4))
    share = around / max(0.8 * float(around.max()), 0.05)
    return ink * np.clip(share ** dice.uniform(0.8, 2), 0.22, 1)


def dots(dice: Dice, ink: Field) -> Field:
    """Redraw the ink as the square or round dots of a thermal or pin printer."""
    tall = dice.uniform(1.5, 3.3)
    wide = dice.uniform(1.4, min(tall + 0.3, 2.6))
    height, width = ink.shape
    grid = cv2.resize(
        ink,
        (max(round(width / wide), 1), max(round(height / tall), 1)),
        interpolation=cv2.INTER_AREA,
    )
    on = (grid > grid.max() * dice.uniform(0.3, 0.5)).astype(np.float32)
    printed = cv2.resize(on, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
    if tall > 2.3 and dice.chance(0.6):
        phase = (np.arange(height, dtype=np.float32) + 0.5) * len(grid) / height
        printed *= np.abs(np.sin(np.pi * phase))[:, None] ** dice.uniform(0.5, 2)
    return printed


def dead_pins(dice: Dice, ink: Field) -> Field:
    """Pale streaks down the paper, where a print head has failed."""
    strength = np.ones(ink.shape[1], np.float32)
    for _ in range(1 + int(len(strength) / dice.scale(15, 150))):
        x = dice.randrange(len(strength))
        strength[x : x + dice.randint(1, 2)] = dice.uniform(0, 0.6)
    return ink * strength


def specks(dice: Dice, ink: Field) -> Field:
    return np.maximum(
        ink,
        np.clip(
            (noise(dice, ink.shape, dice.uniform(1.2, 2.5)) - dice.uniform(2.3, 3.4)) * 2, 0, 1
        ),
    )


def show_through(dice: Dice, ink: Field) -> Field:
    back = np.roll(ink[:, ::-1], dice.randrange(len(ink)), axis=0)
    return np.maximum(ink, blur(back, dice.uniform(1, 2)) * dice.uniform(0.08, 0.3))


def strokes(dice: Dice, shape: tuple[int, ...], count: int) -> Field:
    """Scratches, pen marks and the edges of things behind a sign."""
    canvas = np.zeros(shape, np.uint8)
    for _ in range(count):
        ends = [
            (dice.randint(-20, shape[1] + 20), dice.randint(-20, shape[0] + 20)) for _ in range(2)
        ]
        cv2.line(
            canvas, ends[0], ends[1], (dice.randint(80, 255),), dice.randint(1, 3), cv2.LINE_AA
        )
    return canvas.astype(np.float32) / 255


def relief(dice: Dice, ink: Field) -> Field:
    """An outline or a drop shadow, darker or lighter than the ground."""
    if dice.chance(0.5):
        rim = cv2.dilate(
            ink, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (dice.choice((3, 3, 5, 5, 7)),) * 2)
        )
        if dice.chance(0.2):
            return rim - ink * dice.uniform(0.6, 1)
    else:
        rim = blur(
            np.roll(ink, (dice.randint(-1, 3), dice.randint(-3, 3)), (0, 1)), dice.uniform(0.4, 1.5)
        )
    return ink + np.maximum(rim - ink, 0) * dice.uniform(-1, 0.5)


def texture(dice: Dice, shape: tuple[int, ...]) -> Field:
    pattern = noise(dice, shape, dice.scale(2, 40), dice.scale(2, 60))
    return np.tanh(pattern * dice.scale(0.6, 8))


def shade(dice: Dice, image: Field, depth: float) -> Field:
    """Uneven light, and sometimes the shadow of a gutter or a hand."""
    across: Field = np.linspace(0, 1, image.shape[1], dtype=np.float32)[:: dice.choice((1, -1))]
    if dice.chance(0.3):
        across = 0.5 + 0.5 * np.tanh((across - dice.random()) * dice.scale(4, 60))
    light = (1 - depth * across) * (
        1 + 0.12 * depth * noise(dice, image.shape, 40, dice.scale(40, 300))
    )
    return image * light


def ripple(dice: Dice, image: Field, grain: float, depth: float) -> Field:
    """Cloth, crumpled wrapping or a painter's hand. It moves things by about `depth` pixels."""
    rows, columns = (
        steps + noise(dice, image.shape, grain) * np.float32(depth)
        for steps in np.indices(image.shape, np.float32)
    )
    return cv2.remap(image, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def glare(dice: Dice, image: Field, radius: float) -> Field:
    """A lamp's reflection, through which the text stays faintly legible."""
    rows, columns = (
        np.exp(-(((np.arange(side) - dice.uniform(0, side)) / radius / dice.scale(0.5, 2)) ** 2))
        for side in image.shape
    )
    return image + (1 - image) * np.outer(rows, columns * dice.uniform(0.4, 0.9)).astype(np.float32)


def shake(dice: Dice, image: Field, length: float) -> Field:
    kernel = np.zeros((7, 7), np.float32)
    angle = dice.uniform(0, np.pi)
    for step in np.linspace(-length / 2, length / 2, 7):
        kernel[round(3 + step * np.sin(angle)), round(3 + step * np.cos(angle))] += 1 / 7
    return cv2.filter2D(image, -1, kernel)


def sharpen(image: Field, amount: float) -> Field:
    return image + (image - blur(image, 1.2)) * amount


def to_pixels(image: Field) -> Pixels:
    return np.asarray(np.clip(image * 255 + 0.5, 0, 255), np.uint8)


def jpeg(pixels: Pixels, quality: int) -> Pixels:
    _, data = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, quality))
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_GRAYSCALE), np.uint8)

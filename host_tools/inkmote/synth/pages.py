"""Renders pages with the faults that page reading must handle, for measuring it."""

from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from inkmote.lines import Pixels
from inkmote.synth import faults
from inkmote.synth.dice import Dice
from inkmote.synth.fonts import Face

MOST_SKEW = 5  # degrees


class RenderedPage(NamedTuple):
    pixels: Pixels
    texts: list[str]  # in reading order
    crops: list[Pixels]  # each line, cut level from the faulted page


def _take_line(words: list[str], font: ImageFont.FreeTypeFont, width: float) -> str:
    line = words.pop()
    while font.getlength(f"{line} {words[-1]}") <= width:
        line += f" {words.pop()}"
    return line


def render_page(
    dice: Dice, face: Face, words: list[str], size: tuple[int, int], type_size: int, columns: int
) -> RenderedPage:
    """A heading over columns, turned, unevenly lit, blurred and grainy. `words` must fill it."""
    width, height = size
    canvas, words = Image.new("L", size), words[::-1]
    pen, texts, boxes = ImageDraw.Draw(canvas), [], []
    left, top = (
        max(2 * type_size // 3, side // 20) + other // 22 for side, other in (size, size[::-1])
    )

    def write(text: str, font: ImageFont.FreeTypeFont, x: float, y: float) -> None:
        pen.text((x, y), text, 255, font, anchor="ls")
        texts.append(text)
        boxes.append(pen.textbbox((x, y), text, font, anchor="ls"))

    body, heading = (
        ImageFont.truetype(face.path, type_size * scale) for scale in (1, dice.uniform(1.2, 1.8))
    )
    title = _take_line(words, heading, (width - 2 * left) * dice.uniform(0.25, 1))
    indent = (width - 2 * left - heading.getlength(title)) / 2 * dice.chance(0.6)
    write(title, heading, left + indent, top + heading.size * 0.8)
    gutter, pitch = type_size * dice.uniform(1.3, 3), type_size * dice.uniform(1.2, 1.6)
    column_width = (width - 2 * left + gutter) / columns - gutter
    for column in range(columns):
        y = top + heading.size + pitch * (1.3 + dice.uniform(0, 0.5) * dice.chance(0.3))
        while y < height - top:
            ends_paragraph = dice.chance(0.12)
            text = _take_line(
                words, body, column_width * (dice.uniform(0.2, 1) if ends_paragraph else 1)
            )
            write(text, body, left + column * (column_width + gutter), y)
            y += pitch * (1.6 if ends_paragraph and dice.chance(0.5) else 1)

    turn = cv2.getRotationMatrix2D((width / 2, height / 2), dice.uniform(-MOST_SKEW, MOST_SKEW), 1)
    ink = cv2.warpAffine(np.asarray(canvas, np.float32) / 255, turn, size, flags=cv2.INTER_CUBIC)
    image = faults.shade(dice, 0.92 - ink * dice.uniform(0.5, 0.85), dice.uniform(0.1, 0.6))
    image = faults.blur(image, type_size * dice.uniform(0.015, 0.035))
    pixels = faults.to_pixels(image + faults.noise(dice, image.shape) * dice.uniform(0.003, 0.02))
    level = cv2.warpAffine(
        pixels,
        turn,
        size,
        flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    pad = type_size // 5
    crops = [
        np.asarray(level[int(y0) - pad : int(y1) + pad, int(x0) - pad : int(x1) + pad], np.uint8)
        for x0, y0, x1, y1 in boxes
    ]
    return RenderedPage(pixels, texts, crops)

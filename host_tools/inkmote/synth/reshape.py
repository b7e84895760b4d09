"""Invents a typeface from an installed one, for scripts that have only a few."""

import functools
from dataclasses import replace

import cv2
import numpy as np

from inkmote.lines import Pixels
from inkmote.synth import faults
from inkmote.synth.dice import Dice
from inkmote.synth.fonts import Face, Glyph
from inkmote.synth.joined import JoinedHand

ROOM = 4  # pixels around a glyph, for it to grow into
ROUND = "OQCGSUoce03689"


def _squared(ink: Pixels, amount: float) -> Pixels:
    """Pushes a round figure out towards the corners of its box, as the faces of plates do."""
    height, width = ink.shape
    y, x = np.meshgrid(*(np.linspace(-1, 1, side) for side in ink.shape), indexing="ij")
    rows = (y * np.sqrt(1 - amount * x**2 / 2) + 1) * (height - 1) / 2
    columns = (x * np.sqrt(1 - amount * y**2 / 2) + 1) * (width - 1) / 2
    maps = columns.astype(np.float32), rows.astype(np.float32)
    return np.asarray(cv2.remap(ink, *maps, cv2.INTER_LINEAR), np.uint8)


class ReshapedFace(Face):
    """Gives each letter its own proportions and bends, and all of them a new pen."""

    def __init__(self, dice: Dice, face: Face) -> None:
        super().__init__(face.path, face.family, face.style)
        self._dice, self._face = dice, face
        self._bend, self._variety = dice.uniform(0.3, 1.3), dice.uniform(0.03, 0.13)
        self._squareness = dice.uniform(0.2, 0.7) * dice.chance(0.4)
        self._thicken = np.ones((dice.choice((1, 1, 2)), dice.choice((1, 1, 2, 3))), np.uint8)
        self._thin = np.ones((dice.choice((1, 1, 2, 3)), dice.choice((1, 1, 2))), np.uint8)

    def shape(self, text: str) -> Glyph:
        return self._face.shape(text)

    @functools.cached_property
    def _hand(self) -> JoinedHand:
        return JoinedHand(self._dice)

    def shape_word(self, word: str) -> Glyph:
        return self._hand.write(self._face.shape_word(word))

    def glyph(self, char: str) -> Glyph | None:
        if char not in self._glyphs:
            plain = self._face.glyph(char)
            if plain and self._squareness and char in ROUND:
                plain = replace(plain, ink=_squared(plain.ink, self._squareness))
            self._glyphs[char] = self._reshape(plain) if plain and char.isalnum() else plain
        return self._glyphs[char]

    def _reshape(self, glyph: Glyph) -> Glyph:
        dice, ink = self._dice, np.pad(glyph.ink, ROOM)
        thinner = cv2.erode(ink, self._thin)
        penned = cv2.dilate(thinner if thinner.sum() > 0.55 * ink.sum() else ink, self._thicken)
        wide, tall = np.exp(dice.gauss(0, self._variety)), np.exp(dice.gauss(0, self._variety / 4))
        shape = round(ink.shape[0] * tall), round(ink.shape[1] * wide)
        rows, columns = (
            (steps / np.float32(stretch) + faults.noise(dice, shape, 14) * self._bend).astype(
                np.float32
            )
            for steps, stretch in zip(np.indices(shape), (tall, wide), strict=True)
        )
        bent = np.asarray(cv2.remap(penned, columns, rows, cv2.INTER_LINEAR), np.uint8)
        x, y, width, height = cv2.boundingRect(bent)
        if not width:
            return glyph
        left, top = round((glyph.left - ROOM) * wide) + x, round((glyph.top - ROOM) * tall) + y
        advance = (glyph.advance + self._thicken.shape[1] - 1) * wide
        return Glyph(bent[y : y + height, x : x + width], left, top, advance, composed=True)

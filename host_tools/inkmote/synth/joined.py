"""Invents a hand for a joined script, whose words can only be drawn whole."""

import cv2
import numpy as np

from inkmote.lines import Pixels
from inkmote.synth.dice import Dice
from inkmote.synth.fonts import CAP_HEIGHT, Glyph, merge

LARGEST_MARK = 0.6 * CAP_HEIGHT

Piece = tuple[Pixels, int, int]  # ink, with its left and top


def _pieces(glyph: Glyph) -> list[Piece]:
    """Its ink, in the parts that do not touch."""
    _, parts, boxes, _ = cv2.connectedComponentsWithStats(glyph.ink)
    pieces = []
    for number, (x, y, width, height, _) in enumerate(boxes.tolist()[1:], 1):
        area = slice(y, y + height), slice(x, x + width)
        pieces.append((glyph.ink[area] * (parts[area] == number), glyph.left + x, glyph.top + y))
    return pieces


class JoinedHand:
    """How one writer of a joined script proportions words, and places their dots and vowels."""

    def __init__(self, dice: Dice) -> None:
        self._dice, self._mark_size = dice, dice.scale(0.62, 1.2)
        self._teeth, self._tails = dice.scale(0.75, 1.35), dice.scale(0.7, 1.25)
        self._lift, self._care = dice.uniform(-0.1, 0.04), dice.uniform(0.2, 1)

    def _proportion(self, glyph: Glyph) -> Glyph:
        """Teeth and tails grow or shrink, while tall strokes keep their height."""
        old = np.array((-4, -1, -0.4, 0, 4)) * CAP_HEIGHT
        new = old * (1, 1, self._teeth, 1, self._tails)
        ends = np.interp((glyph.top, glyph.top + len(glyph.ink)), old, new)
        rows = np.arange(np.floor(ends[0]), np.ceil(ends[1]))
        x, y = np.meshgrid(np.arange(glyph.ink.shape[1]), np.interp(rows, new, old) - glyph.top)
        ink = cv2.remap(glyph.ink, x.astype(np.float32), y.astype(np.float32), cv2.INTER_LINEAR)
        return Glyph(np.asarray(ink, np.uint8), glyph.left, int(rows[0]), glyph.advance)

    def _place(self, ink: Pixels, left: int, top: int) -> Piece:
        dice, (height, width) = self._dice, ink.shape
        if max(ink.shape) > LARGEST_MARK or top <= -3 <= top + height:  # a letter, on the line
            return ink, left, top
        wide, tall = (
            max(round(side * self._mark_size * dice.scale(0.85, 1.15)), min(side, 3))
            for side in (width, height)
        )
        x = left + (width - wide) / 2 + dice.gauss(0, self._care)
        y = (top + height / 2) * (1 + self._lift) - tall / 2 + dice.gauss(0, self._care / 2)
        resized = cv2.resize(ink, (wide, tall), interpolation=cv2.INTER_AREA)
        return np.asarray(resized, np.uint8), round(x), round(y)

    def write(self, word: Glyph) -> Glyph:
        pieces = _pieces(self._proportion(word)) if word.ink.size else []
        if not pieces:
            return word
        return Glyph(*merge([self._place(*piece) for piece in pieces]), word.advance)

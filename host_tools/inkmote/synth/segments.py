"""Seven-segment digits, in a new design each time."""

import numpy as np

from inkmote.synth.dice import Dice
from inkmote.synth.faults import Field
from inkmote.synth.fonts import CAP_HEIGHT as CAP

NAMES = "abcdefg"  # clockwise from the top, and then the middle
LIT = {
    "0": ("abcdef",), "1": ("bc",), "2": ("abdeg",), "3": ("abcdg",), "4": ("bcfg",),
    "5": ("acdfg",), "6": ("acdefg",) * 7 + ("cdefg",), "7": ("abc", "abc", "abcf"),
    "8": (NAMES,), "9": ("abcdfg",) * 5 + ("abcfg",), "-": ("g",), " ": ("",),
}  # fmt: skip
ROOM = 5  # pixels around a digit, for its slant


class Segments:
    def __init__(self, dice: Dice) -> None:
        self.width, self.slant = CAP * dice.scale(0.4, 0.72), dice.uniform(-0.02, 0.3)
        self.slant *= dice.chance(0.75)
        self.stroke = min(CAP * dice.scale(0.05, 0.19), self.width * 0.3)
        self._bar = self.stroke * dice.scale(0.7, 1.2)
        self._gap, self._blunt = dice.scale(0.2, 1.3), self.stroke * dice.uniform(0, 0.4)
        # From -1 for pointed ends to 1 for mitred ones.
        self._corner, self._waist = dice.uniform(-1, 1), dice.uniform(-1, 0)
        self._lit = {sign: dice.choice(forms) for sign, forms in LIT.items()}
        self._masks = self._draw(dice.gauss(0, 0.4))

    def _segment(
        self, along: Field, outward: Field, half: float, width: float, ends: Field
    ) -> Field:
        reach = half - self._gap + np.where(outward > 0, ends * outward, outward)
        inside = np.minimum(reach, half - self._blunt + width * (ends > 0)) - np.abs(along)
        return np.clip(np.minimum(inside, width / 2 - np.abs(outward)) + 0.5, 0, 1)

    def _draw(self, waist: float) -> Field:
        y, x = np.indices((CAP + 2 * ROOM, round(self.width) + 2 * ROOM), np.float32)
        y -= ROOM + CAP / 2 - 0.5
        x += self.slant * y - ROOM - self.width / 2 + 0.5
        side, top = (self.width - self.stroke) / 2, (CAP - self._bar) / 2
        corner = np.array(self._corner, np.float32)

        def upright(across: int, down: int) -> Field:
            half = (top - down * waist) / 2
            along = down * (y - waist) - half
            ends = np.where(along > 0, corner, np.float32(self._waist))
            return self._segment(along, across * x - side, half, self.stroke, ends)

        a, d = (self._segment(x, way * y - top, side, self._bar, corner) for way in (-1, 1))
        g = self._segment(x, y - waist, side, self._bar, -np.ones_like(corner))
        return np.stack([a, upright(1, -1), upright(1, 1), d, upright(-1, 1), upright(-1, -1), g])

    def sign(self, dice: Dice, char: str, ghost: float, uneven: float) -> Field:
        """Its ink, with ROOM on each side. Segments that are off show as strongly as `ghost`."""
        strengths = [
            1 - uneven * dice.random() if name in self._lit[char] else ghost for name in NAMES
        ]
        return (self._masks * np.array(strengths, np.float32)[:, None, None]).max(axis=0)

    def left_of(self, char: str) -> float:
        return self.width - self.stroke if char == "1" else 0

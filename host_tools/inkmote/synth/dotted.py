"""Invents the face of an inkjet coder, a pin printer or a matrix display."""

import cv2
import numpy as np

from inkmote.synth.dice import Dice
from inkmote.synth.faults import Field
from inkmote.synth.fonts import CAP_HEIGHT, Face, Glyph

ROWS, COLUMNS = 7, 5
PITCH = CAP_HEIGHT // ROWS
# A row of five dots is one digit in base 32. Where a sign has several forms, a face takes one.
FORMS = {
    "0": "ehhhhhe ehjlphe 4ahhha4", "1": "4c4444e 4c44444 26a2222", "2": "eh1248v eh1eggv",
    "3": "v2421he eh161he u11e11u", "4": "26aiv22 hhhv111", "5": "vgu11he vggu11u",
    "6": "68guhhe ehguhhe", "7": "v124888 v112444 v1248gg", "8": "ehhehhe",
    "9": "ehhf12c ehhf1he", "A": "ehhvhhh 4ahhvhh ehhhvhh", "B": "uhhuhhu u99e99u",
    "C": "ehggghe", "D": "uhhhhhu sihhhis u99999u", "E": "vgguggv", "F": "vgguggg",
    "G": "ehgnhhf ehgjhhe", "H": "hhhvhhh", "I": "e44444e", "J": "72222ic 1111hhe",
    "K": "hikokih", "L": "ggggggv", "M": "hrllhhh hrlhhhh", "N": "hhpljhh hpljhhh",
    "O": "ehhhhhe", "P": "uhhuggg", "Q": "ehhhlid", "R": "uhhukih uhhuhhh",
    "S": "fgge11u ehge1he", "T": "v444444", "U": "hhhhhhe", "V": "hhhhha4 hhhaa44",
    "W": "hhhllla hhhllrh", "X": "hha4ahh", "Y": "hhha444 hha4444", "Z": "v1248gv",
    "/": "01248g0 11248gg", "-": "000v000 000e000", ".": "00000cc 0000004",
    ":": "0cc0cc0 0040040",
}  # fmt: skip


class DottedFace(Face):
    """Signs without a form of their own are those of `face`, reduced to the grid."""

    def __init__(self, dice: Dice, face: Face) -> None:
        super().__init__(face.path, face.family, face.style)
        self._dice, self._face, self._own_forms = dice, face, dice.chance(0.7)
        self._gap, self._scatter = dice.choice((1, 1, 2, 2, 3)), 0.15 * dice.chance(0.4)
        offsets = np.hypot(*(np.indices((PITCH, PITCH)) - (PITCH - 1) / 2))
        radius = 9 if dice.chance(0.1) else dice.uniform(1, 2.3)
        self._dot = np.clip(radius + 0.4 - offsets, 0, 1)

    def _grid(self, char: str, plain: Glyph) -> tuple[Field, int]:
        """The dots, and the row of the first above the baseline."""
        if self._own_forms and char in FORMS:
            rows = [int(row, 32) for row in self._dice.choice(FORMS[char].split())]
            return np.array(rows)[:, None] >> np.arange(COLUMNS)[::-1] & 1, -ROWS
        size = [max(round(side / PITCH), 1) for side in plain.ink.shape[::-1]]
        coarse = cv2.resize(plain.ink, size, interpolation=cv2.INTER_AREA)
        return coarse > 0.45 * coarse.max(), round(plain.top / PITCH)

    def glyph(self, char: str) -> Glyph | None:
        plain = self._face.glyph(char)
        if not plain or char == " ":
            return plain and Glyph(plain.ink, 0, 0, (COLUMNS + self._gap) * PITCH, composed=True)
        if char not in self._glyphs:
            grid, top = self._grid(char, plain)
            strength = 1 - np.abs(self._dice.arrays.normal(0, 2 * self._scatter, grid.shape))
            ink = (np.kron(grid * strength.clip(0), self._dot) * 255).astype(np.uint8)
            cell = max(grid.shape[1], COLUMNS)
            left = (cell - grid.shape[1]) // 2 * PITCH
            self._glyphs[char] = Glyph(ink, left, top * PITCH, (cell + self._gap) * PITCH, True)
        return self._glyphs[char]

"""Installed typefaces and their glyphs."""

import functools
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
from fontTools.ttLib import TTFont
from PIL import ImageFont

from inkmote.errors import InkmoteError
from inkmote.lines import Pixels
from inkmote.synth.dice import Dice

CAP_HEIGHT = 28  # pixels; every face is drawn at the size that gives this
ALEF_HEIGHT = 26
ARABIC_LETTER = re.compile("[\u0620-\u064a\u066e-\u06d3\u0750-\u077f\u08a0-\u08c9]")
USUAL_CAP_PERCENT = 71  # of the type size, for a face without digits to measure
FONT_FOLDERS = (
    "/usr/share/fonts", "/usr/local/share/fonts", "/usr/share/texmf/fonts/opentype",
    "/usr/share/wine/fonts", "~/.local/share/fonts", "~/.fonts", "/Library/Fonts",
    "/System/Library/Fonts", "~/Library/Fonts", "$WINDIR/Fonts",
    "$LOCALAPPDATA/Microsoft/Windows/Fonts",
)  # fmt: skip
# A combining mark, the character that lends its shape, and whether it goes above the letter.
MARKS = {
    "\u0323": (".", False),
    "\u0327": ("¸", False),
    "\u0307": (".", True),
    "\u0306": ("˘", True),
    "\u030c": ("ˇ", True),
}


@dataclass(frozen=True)
class Glyph:
    """Ink coverage, placed from the pen's position on the baseline."""

    ink: Pixels
    left: int
    top: int
    advance: float
    composed: bool = False


def merge(pieces: list[tuple[Pixels, int, int]]) -> tuple[Pixels, int, int]:
    """Join pieces of ink, each with its left and top, into one."""
    left, top = min(x for _, x, _ in pieces), min(y for _, _, y in pieces)
    width = max(x + ink.shape[1] for ink, x, _ in pieces) - left
    merged = np.zeros((max(y + ink.shape[0] for ink, _, y in pieces) - top, width), np.uint8)
    for ink, x, y in pieces:
        area = merged[y - top : y - top + ink.shape[0], x - left : x - left + ink.shape[1]]
        np.maximum(area, ink, out=area)
    return merged, left, top


def _draw(font: ImageFont.FreeTypeFont, text: str) -> Glyph:
    mask, (left, top) = font.getmask2(text, "L", anchor="ls")
    ink = np.frombuffer(bytes(mask), np.uint8).reshape(mask.size[::-1])
    rows = np.flatnonzero(ink.any(axis=1))
    first, end = (rows[0], rows[-1] + 1) if rows.size else (0, 0)
    advance = font.getlength(text) if len(text) == 1 else ink.shape[1]
    return Glyph(ink[first:end], left, top + int(first), advance)


class Face:
    def __init__(self, path: Path, family: str, style: str) -> None:
        self.path, self.family, self.style = path, family, style
        self._glyphs: dict[str, Glyph | None] = {}

    @functools.cached_property
    def font(self) -> ImageFont.FreeTypeFont:
        _, top, _, bottom = ImageFont.truetype(self.path, 100).getbbox("8")
        height = max(bottom - top, 40) if ord("8") in self._code_points else USUAL_CAP_PERCENT
        return ImageFont.truetype(self.path, 100 * CAP_HEIGHT / height)

    @functools.cached_property
    def _unshaped(self) -> ImageFont.FreeTypeFont:
        """A shaper makes up a missing letter from a loose mark, often in the wrong place."""
        return ImageFont.truetype(self.path, self.font.size, layout_engine=ImageFont.Layout.BASIC)

    @functools.cached_property
    def capitals_only(self) -> bool:
        """Whether its small letters are drawn as capitals, which would make their labels wrong."""
        short, tall = self.glyph("n"), self.glyph("h")
        return bool(short and tall and short.top - tall.top < 2)

    @functools.cached_property
    def _code_points(self) -> frozenset[int]:
        with TTFont(self.path, lazy=True) as font:
            return frozenset(font.getBestCmap() or ())

    def shape(self, text: str) -> Glyph:
        """Draw text in one piece, with the face's own kerning and ligatures."""
        return _draw(self.font if len(text) > 1 else self._unshaped, text)

    def shape_word(self, word: str) -> Glyph:
        """Draw a word of a script that cannot do without a shaper."""
        if self.font.layout_engine != ImageFont.Layout.RAQM:
            raise InkmoteError(
                "Pillow cannot shape this script here; install FriBiDi (libfribidi0 on Debian)"
            )
        return _draw(self._arabic_font if ARABIC_LETTER.search(word) else self.font, word)

    @functools.cached_property
    def _arabic_font(self) -> ImageFont.FreeTypeFont:
        """Arabic faces differ in size far more than their digits do, so the alef sets it."""
        alef = self.glyph("\u0627")
        height = max(len(alef.ink), CAP_HEIGHT // 2) if alef else CAP_HEIGHT
        return self.font.font_variant(size=self.font.size * ALEF_HEIGHT / height)

    def glyph(self, char: str) -> Glyph | None:
        """None if the face can neither draw nor compose the character."""
        if char not in self._glyphs:
            glyph = self.shape(char)
            drawn = glyph.ink.size and ord(char) in self._code_points
            self._glyphs[char] = glyph if drawn or char == " " else self._compose(char)
        return self._glyphs[char]

    def covers(self, text: str) -> bool:
        return all(map(self.glyph, text))

    def _compose(self, char: str) -> Glyph | None:
        letter, *marks = tuple(unicodedata.normalize("NFD", char))
        if len(marks) != 1 or marks[0] not in MARKS:
            return None
        lender, above = MARKS[marks[0]]
        base, mark = self.glyph(letter), self.glyph(lender)
        if not base or not mark:
            return None
        x = base.left + (base.ink.shape[1] - mark.ink.shape[1]) // 2
        y = base.top - 3 - mark.ink.shape[0] if above else 3 if lender == "." else 0
        return Glyph(
            *merge([(base.ink, base.left, base.top), (mark.ink, x, y)]), base.advance, True
        )


@functools.cache
def installed_families() -> dict[str, list[Face]]:
    faces: dict[tuple[str, str], Face] = {}
    for folder in FONT_FOLDERS:
        files = sorted(Path(os.path.expandvars(folder)).expanduser().rglob("*"))
        for path in (file for file in files if file.suffix.lower() in (".ttf", ".otf", ".woff")):
            try:
                family, style = map(str, ImageFont.FreeTypeFont(path).getname())
            except OSError:  # bitmap-only and broken files are no concern of ours
                continue
            # The first found wins: a web font later on may be a subset of the same face.
            faces.setdefault((family, style), Face(path, family, style))
    families = defaultdict(list)
    for (family, _), face in sorted(faces.items()):
        families[family].append(face)
    return families


def matching_families(patterns: Iterable[str]) -> list[str]:
    patterns = [pattern.casefold() for pattern in patterns]
    return [
        family
        for family in installed_families()
        if any(fnmatchcase(family.casefold(), pattern) for pattern in patterns)
    ]


def pick_face(dice: Dice, families: list[str], bold: bool) -> Face:
    """Families are equally likely, whatever their number of faces; most print is upright."""

    def weight(face: Face) -> float:
        style = face.style.lower()
        slanted = "ital" in style or "obli" in style
        heavy = any(word in style for word in ("bold", "black", "heavy"))
        thin = any(word in style for word in ("thin", "hair", "light"))
        return (
            (0.2 if slanted else 1) * (0.2 if thin else 1) * ((2 if bold else 0.35) if heavy else 1)
        )

    return dice.pick({face: weight(face) for face in installed_families()[dice.choice(families)]})

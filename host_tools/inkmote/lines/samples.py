"""What label files hold, whatever their format: lines, and boxes on whole pictures."""

import contextlib
import logging
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from inkmote.errors import InkmoteError

Point = tuple[float, float]
Corners = tuple[Point, Point, Point, Point]  # from the text's top left, clockwise
# Editors slip these into right-to-left text, and they leave no ink.
DIRECTION_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
log = logging.getLogger(__name__)


def normalize(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", DIRECTION_MARKS.sub("", text)).split())


@dataclass(frozen=True)
class Sample:
    """One line of text: a whole image, or the part of it within `corners`."""

    path: Path
    text: str
    group: str
    corners: Corners | None = None

    @property
    def place(self) -> str:
        """What tells it from the other lines of its picture."""
        return " at {:.0f},{:.0f}".format(*self.corners[0]) if self.corners else ""

    @property
    def name(self) -> str:
        return f"{self.path}{self.place}"

    def explain(self, error: InkmoteError) -> str:
        return f"{self.name}: {str(error).removeprefix(f'{self.path}: ')}"


class Box(NamedTuple):
    text: str | None  # None where there is text that is illegible or not transcribed
    corners: Corners


class Picture(NamedTuple):
    """A whole picture with all of its text. One without boxes is known to hold none."""

    path: Path
    boxes: list[Box]
    group: str


def _group_of(path: Path) -> str:
    """`GROUP__ITEM.png` names it; any other image is its own."""
    return path.name.split("__")[0] if "__" in path.name else str(path)


@dataclass
class Dataset:
    samples: list[Sample] = field(default_factory=list)  # with each legible box of `pictures`
    problems: list[str] = field(default_factory=list)  # one line for each file that cannot be used
    pictures: list[Picture] = field(default_factory=list)

    def add_line(self, path: Path, text: str, group: str = "") -> None:
        self.samples.append(Sample(path, normalize(text), group.strip() or _group_of(path)))

    def add_picture(self, path: Path, boxes: list[Box], group: str = "") -> None:
        boxes = [Box(normalize(text or "") or None, corners) for text, corners in boxes]
        group = group.strip() or _group_of(path)
        self.pictures.append(Picture(path, boxes, group))
        self.samples += [Sample(path, text, group, corners) for text, corners in boxes if text]

    @contextlib.contextmanager
    def noting_problems(self) -> Iterator[None]:
        """One faulty label does not cost the others."""
        try:
            yield
        except InkmoteError as error:
            self.problems.append(str(error))

    def report_problems(self) -> None:
        for problem in self.problems:
            log.warning("skipped %s", problem)

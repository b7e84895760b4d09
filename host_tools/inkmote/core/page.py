"""Pages: finding their lines with the C core, and putting the readings together."""

from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

from PIL import Image

from inkmote.core._c import ffi, lib
from inkmote.core.decoding import Char, Reading, total_cost
from inkmote.core.prepare import Frame, Prepared, Settings, check, prepare_line

USUAL_LINES = 512


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int


class PageLine(NamedTuple):
    box: Box
    reading: Reading


class Page(NamedTuple):
    """`reading` is the whole page, its lines joined by newlines."""

    reading: Reading
    lines: list[PageLine]

    @property
    def text(self) -> str:
        return self.reading.text


def box_of(line: Any) -> Box:
    return Box(line.x, line.y, line.width, line.height)


class Layout:
    """A page's lines, in reading order."""

    def __init__(self, grey: Image.Image, settings: Settings) -> None:
        self.frame, self._settings = Frame(grey), settings
        scratch = ffi.new("int32_t[]", lib.inkmote_page_bytes(*grey.size) // 4 + 1)
        count, status = ffi.new("int32_t *", USUAL_LINES), lib.INKMOTE_TOO_MANY_LINES
        while status == lib.INKMOTE_TOO_MANY_LINES:
            self._lines = ffi.new("inkmote_line[]", count[0])
            status = lib.inkmote_split_page(
                self.frame.image, settings.mirrored, scratch, self._lines, count[0], count
            )
        check(status)
        self.boxes = [box_of(line) for line in self._lines[0 : count[0]]]

    def prepare(self, index: int) -> Prepared:
        return prepare_line(self.frame, self._lines + index, self._settings)

    def clear_of_edges(self) -> list[int]:
        """The lines that have paper between them and the image's top and bottom."""

        def clearance(line: Any) -> float:
            top = line.top + (line.width * line.slope >> 17)
            return float(min(top, self.frame.size[1] - line.rows - top) / line.rows)

        return [index for index in range(len(self.boxes)) if clearance(self._lines[index]) > 0.05]


def make_page(found: Sequence[PageLine]) -> Page:
    """What was found but reads as nothing, such as a smudge, is no line."""
    lines = [line for line in found if line.reading.text]
    chars = [char for line in lines for char in (Char("\n", 1.0, line.box.x), *line.reading.chars)]
    costs = [line.reading.cost for line in found if line.reading.cost]
    confidence = round(prod(line.reading.confidence for line in lines), 4)
    text = "\n".join(line.reading.text for line in lines)
    return Page(
        Reading(
            text,
            float(confidence),
            chars[1:],
            cost=total_cost(costs[0].unit, costs) if costs else None,
        ),
        lines,
    )

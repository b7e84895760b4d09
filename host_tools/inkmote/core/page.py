"""What was read in a picture, line by line."""

from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

from inkmote.core.decoding import Char, Reading, reading_of, total_cost
from inkmote.core.prepare import Strip, strip_of

Corners = tuple[tuple[int, int], ...]  # four, from the text's top left on to its top right


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int


class PageLine(NamedTuple):
    box: Box
    reading: Reading
    corners: Corners
    page: int = 1  # of a file that has several


class Page(NamedTuple):
    """`reading` is the whole page, its lines joined by newlines."""

    reading: Reading
    lines: list[PageLine]
    crowded: bool = False  # more looked like text than the limit allows

    @property
    def text(self) -> str:
        return self.reading.text


class Found(NamedTuple):
    """A page, and how it was read."""

    page: Page
    is_crop: bool  # it was one line, and so the finder's box is not known
    bands: Sequence[tuple[Strip, int]] = ()  # each line's, with its ink


def corners_of(points: Any) -> Corners:
    return tuple((point.x, point.y) for point in points)


def box_around(corners: Corners) -> Box:
    xs, ys = zip(*corners, strict=True)
    return Box(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))


def found_in_crop(reading: Reading, corners: Corners, bands: Sequence[tuple[Strip, int]]) -> Found:
    lines = [PageLine(box_around(corners), reading, corners)] if reading.text else []
    return Found(Page(reading, lines), True, bands)


def found_in_page(page: Any) -> Found:
    lines = page.lines[0 : page.line_count] if page.line_count else []
    listed = [
        PageLine(
            Box(line.x, line.y, line.width, line.height),
            reading_of(line.result),
            corners_of(line.corners),
        )
        for line in lines
    ]
    bands = [(strip_of(line.band), line.ink) for line in lines]
    return Found(Page(reading_of(page.result), listed, page.crowded), False, bands)


def join_pages(pages: Sequence[Page]) -> Page:
    """The pages of one file, one after the other."""
    if len(pages) == 1:
        return pages[0]
    readings = [page.reading for page in pages]
    chars = [char for each in readings if each.text for char in (Char("\n", 1.0, 0), *each.chars)]
    matched = any(reading.matched for reading in readings)
    costs = [reading.cost for reading in readings if reading.cost]
    whole = Reading(
        "\n".join(reading.text for reading in readings if reading.text),
        float(
            round(prod(reading.confidence for reading in readings if reading.matched == matched), 4)
        ),
        chars[1:],
        matched=matched,
        cost=total_cost(costs[0].unit, costs) if costs else None,
    )
    lines = [line._replace(page=n) for n, page in enumerate(pages, 1) for line in page.lines]
    return Page(whole, lines, any(page.crowded for page in pages))

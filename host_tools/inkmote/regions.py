"""A part of a picture, as people give it."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

from inkmote.core.page import Corners
from inkmote.errors import InkmoteError

Region = str | Sequence[float] | Sequence[Sequence[float]]
FORMS = "give X,Y,WIDTH,HEIGHT, or four corners from the text's top left on to its top right"


def _numbers(region: Region) -> list[int]:
    parts: list[Any] = region.replace(",", " ").split() if isinstance(region, str) else list(region)
    try:
        in_pairs = not isinstance(region, str) and len(parts) == 4 and hasattr(parts[0], "__len__")
        flat = list(map(float, itertools.chain(*parts) if in_pairs else parts))
    except (TypeError, ValueError):
        flat = []
    if len(flat) not in (4, 8) or not all(map(math.isfinite, flat)):
        raise InkmoteError(f"the region {region!r} is not 4 or 8 numbers; {FORMS}")
    return list(map(round, flat))


def parse_region(region: Region) -> Corners:
    numbers = _numbers(region)
    if len(numbers) == 8:
        return tuple(zip(numbers[::2], numbers[1::2], strict=True))
    x, y, width, height = numbers
    if width < 1 or height < 1:
        raise InkmoteError(f"the region is {width} by {height} pixels, and so empty; {FORMS}")
    return (x, y), (x + width, y), (x + width, y + height), (x, y + height)


def corners_in(region: Region, size: tuple[int, int]) -> Corners:
    """A corner may lie a little outside, as those of a turned line near the edge do."""
    corners, slack = parse_region(region), max(size) // 4
    xs, ys = zip(*corners, strict=True)
    for values, side in ((xs, size[0]), (ys, size[1])):
        if min(values) < -slack or max(values) > side + slack or not 0 < sum(values) / 4 < side:
            raise InkmoteError(
                f"the region lies outside the picture's {size[0]} x {size[1]} pixels; {FORMS}"
            )
    return corners

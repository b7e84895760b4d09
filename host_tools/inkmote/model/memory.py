"""A reader's memory for a line's width, taken from the C core's own size query."""

import bisect
from typing import Any, NamedTuple

from inkmote.core._c import lib
from inkmote.core.image import ModelImage


class Slope(NamedTuple):
    """bytes = fixed + per_frame * ceil(columns / stride)"""

    fixed: int
    per_frame: int


class MemoryFormula(NamedTuple):
    """Up to `window` columns, the larger of `least` and `short`; past that, `long`."""

    least: int
    window: int
    short: Slope
    long: Slope


def memory_formula(image: ModelImage, engine: Any) -> MemoryFormula:
    stride = image.header.stride

    def slope(frames: int) -> Slope:
        narrower, wider = (image.memory_bytes(engine, n * stride) for n in (frames - 1, frames))
        return Slope(wider - (wider - narrower) * frames, wider - narrower)

    frames = lib.INKMOTE_WINDOW_FRAMES - 2 * lib.INKMOTE_MARGIN_FRAMES
    return MemoryFormula(
        image.memory_bytes(engine, 0), frames * stride, slope(frames), slope(2 * frames)
    )


def widest_line(image: ModelImage, engine: Any, memory_bytes: int) -> int:
    widths = range(1, lib.INKMOTE_MAX_COLUMNS + 1)
    return bisect.bisect(widths, memory_bytes, key=lambda width: image.memory_bytes(engine, width))

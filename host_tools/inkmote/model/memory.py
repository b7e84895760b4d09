"""A reader's memory as a formula of the line's width, taken from the C core's own size query."""

from typing import Any, NamedTuple

from inkmote.core.image import ModelImage

WIDE = 16384  # columns; far past where the smallest size matters


class MemoryFormula(NamedTuple):
    """bytes = max(least, fixed + per_frame * ceil(columns / stride))"""

    least: int
    fixed: int
    per_frame: int
    stride: int

    def widest(self, memory_bytes: int) -> int:
        if memory_bytes < self.least:
            return 0
        return (memory_bytes - self.fixed) // self.per_frame * self.stride


def memory_formula(image: ModelImage, engine: Any) -> MemoryFormula:
    stride = image.header.stride
    wide = image.memory_bytes(engine, WIDE)
    per_frame = image.memory_bytes(engine, WIDE + stride) - wide
    return MemoryFormula(
        image.memory_bytes(engine, 0), wide - per_frame * -(-WIDE // stride), per_frame, stride
    )

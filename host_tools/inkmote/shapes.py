"""A layer's geometry, which recipes, graphs and model images all take from here."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from inkmote.core._c import lib


class Shape(NamedTuple):
    """The C core's inkmote_layer without its numbers. A max pool has no weights."""

    rows: int
    channels: int
    outputs: int
    kernel_rows: int = 1
    kernel_columns: int = 1
    stride_rows: int = 1
    stride_columns: int = 1
    pad_rows: int = 0

    @property
    def depth(self) -> int:
        """Inputs to one output."""
        return self.kernel_rows * self.kernel_columns * self.channels

    @property
    def output_rows(self) -> int:
        return (self.rows + 2 * self.pad_rows - self.kernel_rows) // self.stride_rows + 1

    def output_columns(self, columns: int) -> int:
        return (columns - self.kernel_columns) // self.stride_columns + 1

    def input_columns(self, output_columns: int) -> int:
        return (output_columns - 1) * self.stride_columns + self.kernel_columns


class Block(NamedTuple):
    convolution: Shape
    pool: Shape | None = None

    @property
    def shapes(self) -> list[Shape]:
        return [self.convolution, *filter(None, [self.pool])]


def stride_of(blocks: Sequence[Block]) -> int:
    """Columns from one output to the next."""
    return math.prod(shape.stride_columns for block in blocks for shape in block.shapes)


def input_columns(blocks: Sequence[Block], outputs: int) -> int:
    for shape in reversed([shape for block in blocks for shape in block.shapes]):
        outputs = shape.input_columns(outputs)
    return outputs


def padded_frames(frames: int) -> int:
    """The next of a few sizes: oneDNN and XLA are slow on a shape that they have not seen."""
    step = 1 << max(frames.bit_length() - 2, 3)
    return -(-frames // step) * step


def check_block(block: Block, name: str) -> None:
    """Raises ValueError for what the C core could not run."""
    shape = block.convolution
    if shape.stride_columns > shape.kernel_columns:
        raise ValueError(f"{name} skips columns: its stride passes its kernel")
    if min(each.output_rows for each in block.shapes) < 1:
        raise ValueError(f"{name} is taller than its input")
    if shape.rows > 2 * lib.INKMOTE_MAX_HEIGHT or shape.output_rows > 2 * lib.INKMOTE_MAX_HEIGHT:
        raise ValueError(f"{name} has more than {2 * lib.INKMOTE_MAX_HEIGHT} rows; pad it less")
    if shape.depth > lib.INKMOTE_MAX_DEPTH:
        raise ValueError(
            f"{name} has {shape.depth:,} inputs to each output, and a board takes "
            f"{lib.INKMOTE_MAX_DEPTH:,}; give it a smaller kernel, or fewer filters before it"
        )

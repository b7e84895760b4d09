"""What the finder's network is given, and the scales of what it says."""

from PIL import Image

from inkmote.core._c import ffi, lib
from inkmote.core.prepare import Frame

CELL: int = lib.INKMOTE_CELL
BLOCK: int = lib.INKMOTE_LEVEL_BLOCK
MIDDLE_HEIGHT: int = lib.INKMOTE_MIDDLE_HEIGHT
SPREAD: int = lib.INKMOTE_LEVEL_SPREAD
OUTPUTS: int = ffi.sizeof("inkmote_cell")
UNIT: int = lib.INKMOTE_CELL_UNIT
FINE_GAIN: float = lib.INKMOTE_CELL_FINE / lib.INKMOTE_CELL_UNIT
LEVEL_SCALE = 1.5  # pixels of a picture in one of its first level


def first_level(grey: Image.Image) -> tuple[bytes, tuple[int, int]]:
    """Its int8 rows, and its width and height."""
    frame = Frame(grey)
    memory = ffi.new("int32_t[]", lib.inkmote_level_bytes(grey.width, 0) // 4)
    level = ffi.new("inkmote_level *", lib.inkmote_open_level(frame.view, 0, False, memory))
    rows = ffi.new("int8_t[]", level.width * level.height)
    lib.inkmote_level_rows(level, level.height, rows)
    return ffi.buffer(rows)[:], (level.width, level.height)

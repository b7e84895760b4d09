"""Image preparation, exactly as a board does it."""

from typing import Any, NamedTuple

from PIL import Image

from inkmote.core._c import ffi, lib
from inkmote.errors import InkmoteError

PAPER: int = lib.INKMOTE_PAPER
INK_RANGE: int = lib.INKMOTE_INK_RANGE
MARGIN_FRAMES: int = lib.INKMOTE_MARGIN_FRAMES


def frame_count(columns: int, stride: int) -> int:
    return int(lib.inkmote_frame_count(columns, stride))


def paper_columns(count: int, height: int) -> bytes:
    return bytes([PAPER & 255]) * (count * height)


class Settings(NamedTuple):
    """How a model wants its lines: the C core's inkmote_settings."""

    height: int
    mirrored: bool = False
    whole_image: bool = False
    ink: int = 0


class Prepared(NamedTuple):
    """A line as the model sees it: int8 columns from top to bottom, and where they came from."""

    columns: bytes
    height: int
    x: int
    step: int
    image_width: int

    @property
    def width(self) -> int:
        return len(self.columns) // self.height

    def picture(self) -> Image.Image:
        """Dark ink on light paper, losslessly."""
        turned = Image.frombytes(
            "L", (self.height, max(self.width, 1)), self.columns or paper_columns(1, self.height)
        )
        return turned.transpose(Image.Transpose.TRANSPOSE).point(lambda value: (127 - value) % 256)


def explain(status: int) -> str:
    return str(ffi.string(lib.inkmote_explain(status)).decode())


def check(status: int, subject: object = None) -> None:
    if status != lib.INKMOTE_OK:
        raise InkmoteError(f"{subject}: {explain(status)}" if subject else explain(status))


class Frame:
    """A grey image, as the C core takes it."""

    def __init__(self, grey: Image.Image) -> None:
        self.pixels, self.size = grey.tobytes(), grey.size
        self._buffer = ffi.from_buffer("uint8_t[]", self.pixels)
        self.image = ffi.new(
            "inkmote_image *", [self._buffer, *grey.size, grey.width, lib.INKMOTE_GREY]
        )


def prepare(grey: Image.Image, settings: Settings) -> Prepared:
    return prepare_line(Frame(grey), ffi.NULL, settings)


def prepare_line(frame: Frame, line: Any, settings: Settings) -> Prepared:
    plan: Any = ffi.new("inkmote_plan *")
    scratch = ffi.new("int32_t[]", lib.INKMOTE_PLAN_SCRATCH // 4)
    height, wanted = settings.height, ffi.new("inkmote_settings *", tuple(settings))
    check(lib.inkmote_plan_line(frame.image, line, wanted, scratch, plan))
    place = plan.placement
    columns = ffi.new("int8_t[]", place.columns * height)
    lib.inkmote_prepare(plan, 0, place.columns, columns)
    return Prepared(ffi.buffer(columns)[:], height, place.x, place.step, place.image_width)


def add_ink_map(columns: bytes, height: int) -> bytes:
    """Interleave the second channel, taking the line to lie on endless paper."""
    margin = paper_columns(lib.inkmote_ink_map_reach(height), height)
    padded = ffi.from_buffer("int8_t[]", margin + columns + margin)
    both = ffi.new("int8_t[]", 2 * len(columns))
    lib.inkmote_add_ink_map(padded + len(margin), height, len(columns) // height, both)
    return bytes(ffi.buffer(both))

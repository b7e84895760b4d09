"""Image preparation, exactly as a board does it."""

from typing import Any, NamedTuple

from PIL import Image

from inkmote.core._c import ffi, lib
from inkmote.errors import InkmoteError

PAPER: int = lib.INKMOTE_PAPER
INK_RANGE: int = lib.INKMOTE_INK_RANGE
MARGIN_FRAMES: int = lib.INKMOTE_MARGIN_FRAMES
EITHER, DARK, LIGHT = lib.INKMOTE_EITHER_INK, lib.INKMOTE_DARK_INK, lib.INKMOTE_LIGHT_INK
INKS = ("either", "dark", "light")
SUBPIXELS = 256
# In pixels: the start, middle and end of the top edge, and then of the bottom edge.
Strip = list[tuple[float, float]]


def strip_of(strip: Any) -> Strip:
    return [(point.x / SUBPIXELS, point.y / SUBPIXELS) for point in (*strip.top, *strip.bottom)]


def _c_strip(strip: Strip) -> Any:
    points = [(round(x * SUBPIXELS), round(y * SUBPIXELS)) for x, y in strip]
    return ffi.new("inkmote_strip *", [points[:3], points[3:]])


def frame_count(columns: int, stride: int) -> int:
    return int(lib.inkmote_frame_count(columns, stride))


def lead_columns(stride: int, halo: int) -> int:
    return int(lib.inkmote_lead_columns(stride, halo))


def paper_columns(count: int, height: int) -> bytes:
    return bytes([PAPER & 255]) * (count * height)


class Settings(NamedTuple):
    """How a model wants its lines: the C core's inkmote_settings, and its tuning's band."""

    height: int
    mirrored: bool = False
    whole_image: bool = False
    ink: int = EITHER
    band_percent: int = 0

    def for_core(self) -> tuple[int, ...]:
        return self.height, self.mirrored, self.whole_image, self.ink

    def band_around(self, capitals: Strip) -> Strip:
        return strip_of(lib.inkmote_band_around(_c_strip(capitals), self.band_percent))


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
        self.view = ffi.new("inkmote_view *")
        check(lib.inkmote_view_of(self.image, ffi.NULL, self.view))

    @property
    def whole(self) -> Strip:
        return strip_of(self.view.region)

    def locate(self) -> Strip | None:
        """The first guess at a crop's band. None if it is flat."""
        location = ffi.new("inkmote_location *")
        found = lib.inkmote_locate(self.view, _scratch(), location)
        return strip_of(location.band) if found else None

    def prepare(self, band: Strip, ink: int, settings: Settings) -> Prepared:
        plan: Any = ffi.new("inkmote_plan *")
        wanted = ffi.new("inkmote_settings *", settings.for_core())
        check(lib.inkmote_plan_band(self.view, _c_strip(band), ink, wanted, _scratch(), plan))
        return prepared_by(plan)


def _scratch() -> Any:
    return ffi.new("int32_t[]", lib.INKMOTE_PLAN_SCRATCH // 4)


def prepared_by(plan: Any) -> Prepared:
    place = plan.placement
    columns = ffi.new("int8_t[]", place.columns * plan.height)
    lib.inkmote_prepare(plan, 0, place.columns, columns)
    return Prepared(ffi.buffer(columns)[:], plan.height, place.x, place.step, place.image_width)


def prepare(grey: Image.Image, settings: Settings) -> Prepared:
    """A crop, as the core first tries it."""
    frame = Frame(grey)
    if (band := frame.locate()) is None:
        return Prepared(b"", settings.height, 0, 0, grey.width)
    return frame.prepare(frame.whole if settings.whole_image else band, settings.ink, settings)


def add_ink_map(columns: bytes, height: int) -> bytes:
    """Interleave the second channel, taking the line to lie on endless paper."""
    margin = paper_columns(lib.inkmote_ink_map_reach(height), height)
    padded = ffi.from_buffer("int8_t[]", margin + columns + margin)
    both = ffi.new("int8_t[]", 2 * len(columns))
    lib.inkmote_add_ink_map(padded + len(margin), height, len(columns) // height, both)
    return bytes(ffi.buffer(both))

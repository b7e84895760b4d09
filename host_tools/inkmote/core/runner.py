"""Runs the C core on the host. One runner serves one thread at a time."""

import contextlib
import zlib
from collections.abc import Callable, Iterator
from typing import Any

from inkmote.core._c import ffi, lib
from inkmote.core.decoding import Reading, placement_of, reading_of, result_of
from inkmote.core.engines import NATIVE, TFLM, Interpreters
from inkmote.core.image import ModelImage
from inkmote.core.options import Options
from inkmote.core.page import Corners, Found, found_in_crop, found_in_page
from inkmote.core.prepare import (
    Frame,
    Prepared,
    Settings,
    Strip,
    check,
    prepared_by,
    strip_of,
)

# Memory that is not touched costs nothing, so the host's never runs short.
LINE_BYTES, BYTES_A_PIXEL = 8 << 20, 2
LineReader = Callable[[Prepared], Reading]
PlanReader = Callable[[Any, Any], int]  # as the core's delegate


@ffi.def_extern()  # type: ignore[untyped-decorator]
def collect_logits(context: Any, logits: Any, classes: int) -> None:
    ffi.from_handle(context).append(ffi.buffer(logits, classes)[:])


class _Delegation:
    """Stands between the core and Python, through which no exception may pass."""

    def __init__(self, read: PlanReader) -> None:
        self.read, self.handle = read, ffi.new_handle(self)
        self.failure: BaseException | None = None


class _FromColumns:
    def __init__(self, read: LineReader) -> None:
        self._read, self._chars = read, None

    def __call__(self, plan: Any, result: Any) -> int:
        result[0], self._chars = result_of(self._read(prepared_by(plan)))
        return int(lib.INKMOTE_OK)


@ffi.def_extern()  # type: ignore[untyped-decorator]
def read_elsewhere(context: Any, plan: Any, result: Any) -> int:
    delegation = ffi.from_handle(context)
    try:
        return int(delegation.read(plan, result))
    except BaseException as error:
        delegation.failure = error
        return int(lib.INKMOTE_ENGINE_FAILED)


class Runner:
    def __init__(
        self, image: ModelImage, options: Options | None = None, tflm: bool = False
    ) -> None:
        self._image, self._engine = image, TFLM if tflm else NATIVE
        self._options, self.settings = options or Options(), image.settings
        self._interpreters = ffi.new_handle(
            Interpreters(image.header, image.finder) if tflm else None
        )
        self._pattern = self._options.compiled_pattern()
        self.reader = ffi.new("inkmote_reader *")
        self._make_room(LINE_BYTES)

    def _make_room(self, size: int) -> None:
        image, reader = self._image, self.reader
        self._memory = ffi.new("char[]", size)
        arguments = image.start, len(image.content), self._engine, self._memory, size
        status = lib.inkmote_init(reader, *arguments)
        if status == lib.INKMOTE_NO_MEMORY:
            return self._make_room(2 * size)
        check(status)
        self._least_bytes: int = reader.peak_bytes
        ffi.cast("void **", reader.engine_memory)[0] = self._interpreters
        check(lib.inkmote_allow(reader, self._options.allowed_text(image.alphabet)))
        check(lib.inkmote_use_pattern(reader, self._pattern))
        self.prepare_as(self.settings)
        return None

    def prepare_as(self, settings: Settings) -> None:
        """Other settings than the image's, for lines that something else will read."""
        self.settings = settings
        self.reader.settings = settings._replace(ink=self._options.ink or settings.ink).for_core()
        self.reader.tuning.band_percent = settings.band_percent

    @property
    def extra_bytes(self) -> int:
        """What the last read of a picture took, beyond a reader's least memory."""
        return int(self.reader.peak_bytes - self._least_bytes)

    @contextlib.contextmanager
    def reading(
        self,
        frame: Frame | None,
        corners: Corners | None = None,
        *,
        logits: list[bytes] | None = None,
        lines: LineReader | None = None,
        crew: PlanReader | None = None,
    ) -> Iterator[Any]:
        """Gives the inkmote_reader, with room for the frame. `lines` or `crew` stands in for the
        engine."""
        if frame:
            self._fit(frame, corners)
        elsewhere = _FromColumns(lines) if lines else crew
        handle, delegation = ffi.new_handle(logits), _Delegation(elsewhere) if elsewhere else None
        observer = ffi.new("inkmote_observer *", [ffi.NULL, lib.collect_logits, handle])
        lib.inkmote_observe(self.reader, ffi.NULL if logits is None else observer)
        self.reader.delegate = lib.read_elsewhere if delegation else ffi.NULL
        self.reader.delegate_context = delegation.handle if delegation else ffi.NULL
        self.reader.delegate_looks_ahead = bool(crew)
        self.reader.peak_bytes = self._least_bytes
        try:
            yield self.reader
        finally:
            self.reader.observer = self.reader.delegate = ffi.NULL
            self.reader.delegate_looks_ahead = False
            if delegation and delegation.failure:
                raise delegation.failure

    def read(self, line: Prepared, logits: list[bytes] | None = None) -> Reading:
        """Given a list, appends each window's logits to it, from its last frame to its first."""
        result, columns = ffi.new("inkmote_result *"), ffi.from_buffer("int8_t[]", line.columns)
        with self.reading(None, logits=logits):
            check(lib.inkmote_begin(self.reader, placement_of(line)))
            check(lib.inkmote_feed(self.reader, columns, line.width))
            check(lib.inkmote_finish(self.reader, result))
        return _with_checksum(reading_of(result), logits)

    def _read_crop(self, frame: Frame, region: Any) -> Found | None:
        line = ffi.new("inkmote_line *")
        status = lib.inkmote_read_crop(self.reader, frame.image, region, line)
        if status == lib.INKMOTE_SEVERAL_LINES:
            return None
        check(status)
        band = strip_of(line.band)
        corners = tuple((round(band[at][0]), round(band[at][1])) for at in (0, 2, 5, 3))
        return found_in_crop(reading_of(line.result), corners, [(band, line.ink)] * bool(line.ink))

    def _fit(self, frame: Frame, corners: Corners | None) -> None:
        # A region may reach past the picture by its size on each side.
        pixels = frame.size[0] * frame.size[1] * (9 if corners else 1)
        size = LINE_BYTES // 2 + lib.inkmote_page_bytes(*frame.size) + BYTES_A_PIXEL * pixels
        if size > len(self._memory):
            self._make_room(size + self._least_bytes)

    def read_picture(
        self,
        frame: Frame,
        as_page: bool = False,
        corners: Corners | None = None,
        *,
        logits: list[bytes] | None = None,
        lines: LineReader | None = None,
        crew: PlanReader | None = None,
    ) -> Found:
        """A crop with several lines is read as a page."""
        region = ffi.new("inkmote_point[4]", list(corners)) if corners else ffi.NULL
        with self.reading(frame, corners, logits=logits, lines=lines, crew=crew):
            found = None if as_page else self._read_crop(frame, region)
            if not found:
                page = ffi.new("inkmote_page *")
                check(lib.inkmote_read_page(self.reader, frame.image, region, page))
                found = found_in_page(page)
        whole = _with_checksum(found.page.reading, logits)
        return found._replace(page=found.page._replace(reading=whole))

    def find(self, frame: Frame, most: int = 32) -> list[tuple[Strip, bool]]:
        """The finder's own answer: each candidate's capitals, and whether its ink is light."""
        self._fit(frame, None)
        items = ffi.new("inkmote_candidate[]", most)
        found = ffi.new("inkmote_candidates *", [items, 0, most])
        check(lib.inkmote_find(self.reader, frame.view, 0, found))
        return [
            (strip_of(lib.inkmote_capitals_of(items + index)), items[index].light > 0)
            for index in range(found.count)
        ]

    def self_test_answer(self, network: str) -> int:
        checksum = ffi.new("uint32_t *")
        check(getattr(lib, f"inkmote_test_{network}")(self.reader, checksum))
        return int(checksum[0])


def _with_checksum(reading: Reading, logits: list[bytes] | None) -> Reading:
    if logits is None:
        return reading
    return reading._replace(logits_checksum=zlib.crc32(b"".join(logits)))

"""Reads lines on a device."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from inkmote.core._c import ffi, lib
from inkmote.core.decoding import (
    Cost,
    Reading,
    make_reading,
    placement_of,
    total_cost,
)
from inkmote.core.image import ModelImage
from inkmote.core.options import Options
from inkmote.core.page import Box, Corners, Found, Page, PageLine, corners_of
from inkmote.core.prepare import Frame, Prepared, explain
from inkmote.core.runner import Runner
from inkmote.device.link import Link
from inkmote.device.wire import WORD, data_chunks
from inkmote.errors import DeviceError, InkmoteError

T = TypeVar("T")
STAGES = ("prepare", "convolution", "lstm", "head", "decode", "find")
ATTEMPTS = 8  # at one line, on a board that keeps resetting
SLOWEST_MACS_A_SECOND = 3e6
SIZES_DIFFER = 2048  # bytes by which a board's needs may be less than the host's


class Greeting(NamedTuple):
    board: str
    engine: str
    unit: str
    clock_hz: int | None
    flash_bytes: int | None
    max_columns: int
    model_checksum: int


class LostTrack(Exception):
    """The device no longer knows the line, as after a reset."""


class Client:
    def __init__(self, link: Link, image: ModelImage, options: Options | None = None) -> None:
        self._link, self._image, self._options = link, image, options or Options()
        self.greeting = self._greet()

    def _unpack(self, ctype: str, payload: bytes) -> Any:
        if len(payload) != ffi.sizeof(ctype):
            raise DeviceError(
                f"{self._link.name}: a reply of the wrong size; "
                "flash the board again with `inkmote flash`"
            )
        struct = ffi.new(f"{ctype} *")
        ffi.memmove(struct, payload, len(payload))
        return struct

    def _greet(self) -> Greeting:
        name, hello = self._link.name, self._unpack("link_hello", self._link.greet())
        if hello.self_test != lib.INKMOTE_OK:
            raise DeviceError(f"{name}: {explain(hello.self_test)}")
        if hello.model_checksum != self._image.checksum:
            raise DeviceError(
                f"{name}: the board holds another model ({hello.model_checksum:08x}, not "
                f"{self._image.checksum:08x}); "
                "name that one with --model, or flash this one with `inkmote flash`"
            )
        return Greeting(
            ffi.string(hello.board).decode(errors="replace"),
            ffi.string(hello.engine).decode(errors="replace"),
            "instructions" if hello.counts_instructions else "cycles",
            None if hello.counts_instructions else hello.clock_hz,
            hello.flash_bytes or None,
            hello.max_columns,
            hello.model_checksum,
        )

    def _ask(self, kind: int, payload: bytes = b"", macs: int = 0) -> bytes | None:
        """None if the device has no room for the image."""
        reply = self._link.request(kind, payload, macs / SLOWEST_MACS_A_SECOND)
        if reply.status == lib.INKMOTE_TOO_WIDE:
            raise InkmoteError(
                f"the line is too wide for {self.greeting.board}, even in parts; "
                "crop it, or read it on the host"
            )
        if reply.status == lib.INKMOTE_OUT_OF_ORDER:
            raise LostTrack
        if reply.status < 0:
            raise DeviceError(f"{self._link.name}: {explain(reply.status)}")
        if reply.status not in (lib.LINK_OK, lib.LINK_NO_ROOM):
            raise LostTrack
        return reply.payload if reply.status == lib.LINK_OK else None

    def _run(
        self, fields: dict[str, Any], data: bytes, macs: int, options: Options
    ) -> tuple[Reading, Any] | None:
        """Has the device read it. Also returns its link_result. None if it has no room."""
        allow = options.allowed_text(self._image.alphabet) + b"\0"
        pattern = (options.expression + b"\0") * options.matches
        sizes = {"allow_bytes": len(allow), "pattern_bytes": len(pattern)}
        chosen = {
            "model_checksum": self._image.checksum,
            "check": options.check_number,
            "ink": options.ink,
        }
        begin = ffi.new("link_begin *", fields | sizes | chosen)
        if self._ask(lib.LINK_BEGIN, ffi.buffer(begin)[:]) is None:
            return None
        a_window = self._image.frame_macs * lib.INKMOTE_WINDOW_FRAMES  # which any chunk may fill
        streams = begin.task == lib.LINK_COLUMNS
        for chunk in data_chunks(allow + pattern + data):
            self._ask(lib.LINK_DATA, chunk, min(a_window, macs) * streams)
        if (reply := self._ask(lib.LINK_READ, b"", macs)) is None:
            return None
        result = self._unpack("link_result", reply)
        text_start, content = result.char_count * ffi.sizeof("inkmote_char"), b""
        while len(content) < text_start + result.text_bytes:
            if not (part := self._ask(lib.LINK_FETCH, WORD.pack(len(content)))):
                raise LostTrack
            content += part
        chars = ffi.from_buffer("inkmote_char[]", content[:text_start])
        stages = dict(zip(STAGES, result.ticks, strict=True))
        cost = Cost(self.greeting.unit, stages, result.macs, result.ram_bytes, streams)
        reading = make_reading(content[text_start:], result.confidence, chars, result.evidence)
        return reading._replace(
            logits_checksum=result.logits_checksum, cost=cost, matched=bool(result.matched)
        ), result

    def _line_of(self, page: Reading, index: int) -> PageLine:
        line = self._unpack("link_line", self._ask(lib.LINK_LINE, WORD.pack(index)) or b"")
        chars = page.chars[line.first_char :][: line.char_count]
        reading = make_reading("".join(each.char for each in chars).encode(), line.confidence, [])
        return PageLine(
            Box(*line.box),
            reading._replace(chars=chars, matched=page.matched),
            corners_of(line.corners),
        )

    def _persist(self, transfer: Callable[[], T]) -> T:
        for _ in range(ATTEMPTS):
            try:
                return transfer()
            except LostTrack:
                self.greeting = self._greet()
        raise DeviceError(
            f"{self._link.name}: the board lost the line {ATTEMPTS} times, as if it kept "
            "resetting; check its power supply"
        )

    def read(
        self, line: Prepared, logits_checksum: int = 0, options: Options | None = None
    ) -> Reading:
        fields = {"placement": placement_of(line)[0], "logits_checksum": logits_checksum}
        macs = self._image.macs(line.width)
        done = self._persist(
            lambda: self._run(fields, line.columns, macs, options or self._options)
        )
        if not done:
            raise DeviceError(f"{self._link.name}: no room for a line; allow fewer characters")
        return done[0]

    def _read_line_by_line(self, host: Runner, *picture: Any) -> Found:
        """The host finds and prepares the lines, with the same code, and the device reads them."""
        readings = [Reading("", 1.0, [], 0)]

        def read(line: Prepared) -> Reading:
            readings.append(self.read(line, readings[-1].logits_checksum or 0))
            return readings[-1]

        found = host.read_picture(*picture, lines=read)
        cost = total_cost(self.greeting.unit, [each.cost for each in readings if each.cost])
        whole = found.page.reading._replace(
            logits_checksum=readings[-1].logits_checksum, cost=cost._replace(prepared_on_host=True)
        )
        return found._replace(page=found.page._replace(reading=whole))

    def read_picture(
        self, host: Runner, frame: Frame, as_page: bool, corners: Corners | None
    ) -> Found:
        """The host reads it first, to learn what time and memory the device will need."""
        macs = host.reader.macs
        expected = host.read_picture(frame, as_page, corners)
        macs = host.reader.macs - macs
        fields = {
            "task": lib.LINK_PAGE if as_page else lib.LINK_CROP,
            "placement": {"image_width": frame.size[0]},
            "image_height": frame.size[1],
            "extra_bytes": min(max(host.extra_bytes - SIZES_DIFFER, 0), 1 << 31),
            "has_region": bool(corners),
            "corners": list(corners or ()),
        }

        def transfer() -> Found | None:
            if not (done := self._run(fields, frame.pixels, macs, self._options)):
                return None
            reading, result = done
            if result.line_count < 0:
                lines = [line._replace(reading=reading) for line in expected.page.lines]
            else:
                lines = [self._line_of(reading, index) for index in range(result.line_count)]
            return Found(
                Page(reading, lines, bool(result.crowded)), result.line_count < 0, expected.bands
            )

        return self._persist(transfer) or self._read_line_by_line(host, frame, as_page, corners)

"""Reads lines on a device."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from PIL import Image

from inkmote.core._c import ffi, lib
from inkmote.core.decoding import Cost, Reading, make_reading, placement_of
from inkmote.core.image import ModelImage
from inkmote.core.page import PageLine, box_of
from inkmote.core.prepare import Frame, Prepared, explain
from inkmote.core.runner import decoder_for
from inkmote.device.link import Link
from inkmote.device.wire import WORD, data_chunks
from inkmote.errors import DeviceError, InkmoteError

T = TypeVar("T")
STAGES = ("prepare", "convolution", "lstm", "head", "decode")
ATTEMPTS = 8  # at one line, on a board that keeps resetting
SLOWEST_MACS_A_SECOND = 3e6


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
    def __init__(self, link: Link, image: ModelImage, allow: str | None = None) -> None:
        self._link, self._image, self._decoder = link, image, decoder_for(image, allow)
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
        name, payload = self._link.name, self._link.request(lib.LINK_HELLO).payload
        if (version := int.from_bytes(payload[:4], "little")) != lib.LINK_VERSION:
            raise DeviceError(
                f"{name}: the board speaks protocol {version} and this inkmote {lib.LINK_VERSION}; "
                "flash it again with `inkmote flash`"
            )
        hello = self._unpack("link_hello", payload)
        if hello.self_test != lib.INKMOTE_OK:
            raise DeviceError(f"{name}: {explain(hello.self_test)}")
        if hello.model_checksum != self._image.header.checksum:
            raise DeviceError(
                f"{name}: the board holds another model ({hello.model_checksum:08x}, not "
                f"{self._image.header.checksum:08x}); "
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
        if reply.status < 0:
            raise DeviceError(f"{self._link.name}: {explain(reply.status)}")
        if reply.status not in (lib.LINK_OK, lib.LINK_NO_ROOM):
            raise LostTrack
        return reply.payload if reply.status == lib.LINK_OK else None

    def _send(self, pixels: bytes, line: Prepared, image_height: int, is_page: bool) -> bool:
        """False if the device has no room for them."""
        fields = [self._image.header.checksum, image_height, is_page, placement_of(line)[0]]
        begin = ffi.new("link_begin *", [*fields, list(self._decoder.allowed)])
        if self._ask(lib.LINK_BEGIN, ffi.buffer(begin)[:]) is None:
            return False
        a_window = self._image.frame_macs * lib.INKMOTE_WINDOW_FRAMES  # which any chunk may fill
        for chunk in data_chunks(pixels):
            self._ask(lib.LINK_DATA, chunk, min(a_window, self._image.macs(line.width)))
        return True

    def _collect(self, index: int, columns: int, on_host: bool) -> tuple[Reading, Any]:
        """Has the device read what it was sent. Also returns its link_result."""
        reply = self._ask(lib.LINK_READ, WORD.pack(index), self._image.macs(columns))
        result = self._unpack("link_result", reply or b"")
        text_start, content = result.char_count * ffi.sizeof("inkmote_char"), b""
        while len(content) < text_start + result.text_bytes:
            if not (part := self._ask(lib.LINK_FETCH, WORD.pack(len(content)))):
                raise LostTrack
            content += part
        chars = ffi.from_buffer("inkmote_char[]", content[:text_start])
        stages = dict(zip(STAGES, result.ticks, strict=True))
        cost = Cost(self.greeting.unit, stages, result.macs, result.ram_bytes, on_host)
        reading = make_reading(content[text_start:], result.confidence, chars)
        return reading._replace(logits_checksum=result.logits_checksum, cost=cost), result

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

    def read(self, grey: Image.Image | None, line: Prepared) -> Reading:
        """Sends the image, or the line prepared from it if the device has no room for that."""

        def transfer() -> Reading:
            on_host = not (grey and self._send(grey.tobytes(), line, grey.height, False))
            if on_host:
                self._send(line.columns, line, 0, False)
            return self._collect(0, line.width, on_host)[0]

        return self._persist(transfer)

    def read_page(self, frame: Frame, lines: list[Prepared]) -> list[PageLine] | None:
        """The device finds and reads the lines itself. None if it has no room for the page."""
        width, height = frame.size
        widest = max(lines, key=lambda line: line.width, default=Prepared(b"", 1, 0, 0, width))

        def transfer() -> list[PageLine] | None:
            if not self._send(frame.pixels, widest, height, True):
                return None
            found: list[PageLine] = []
            while True:
                reading, result = self._collect(len(found), widest.width, False)
                found.append(PageLine(box_of(result.line), reading))
                if len(found) >= result.line_count:
                    return found

        return self._persist(transfer) if len(lines) <= lib.LINK_PAGE_LINES else None

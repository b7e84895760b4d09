"""Reads lines on a device."""

from typing import Any, NamedTuple

from PIL import Image

from inkmote.core._c import ffi, lib
from inkmote.core.decoding import Cost, Reading, make_reading, placement_of
from inkmote.core.image import ModelImage
from inkmote.core.prepare import Prepared, explain
from inkmote.core.runner import decoder_for
from inkmote.device.link import Link
from inkmote.device.wire import WORD, data_chunks
from inkmote.errors import DeviceError, InkmoteError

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
                f"{self._link.name}: a reply of the wrong size; flash the board again with `inkmote flash`"
            )
        struct = ffi.new(f"{ctype} *")
        ffi.memmove(struct, payload, len(payload))
        return struct

    def _greet(self) -> Greeting:
        name, payload = self._link.name, self._link.request(lib.LINK_HELLO).payload
        if (version := int.from_bytes(payload[:4], "little")) != lib.LINK_VERSION:
            raise DeviceError(
                f"{name}: the board speaks protocol {version} and this inkmote {lib.LINK_VERSION}; flash it again with `inkmote flash`"
            )
        hello = self._unpack("link_hello", payload)
        if hello.self_test != lib.INKMOTE_OK:
            raise DeviceError(f"{name}: {explain(hello.self_test)}")
        if hello.model_checksum != self._image.header.checksum:
            raise DeviceError(
                f"{name}: the board holds another model ({hello.model_checksum:08x}, not {self._image.header.checksum:08x}); "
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
        if reply.status < 0:
            raise DeviceError(f"{self._link.name}: {explain(reply.status)}")
        if reply.status not in (lib.LINK_OK, lib.LINK_NO_ROOM):
            raise LostTrack
        return reply.payload if reply.status == lib.LINK_OK else None

    def _begin(self, line: Prepared, image_height: int) -> bool:
        begin = ffi.new(
            "link_begin *",
            [
                self._image.header.checksum,
                image_height,
                placement_of(line)[0],
                list(self._decoder.allowed),
            ],
        )
        return self._ask(lib.LINK_BEGIN, ffi.buffer(begin)[:]) is not None

    def _transfer(self, grey: Image.Image, line: Prepared) -> Reading:
        on_host = not self._begin(line, grey.height)
        if on_host:
            self._begin(line, 0)
        macs = self._image.macs(line.width)
        for chunk in data_chunks(line.columns if on_host else grey.tobytes()):
            self._ask(lib.LINK_DATA, chunk, self._image.macs(64))
        result = self._unpack("link_result", self._ask(lib.LINK_READ, macs=macs) or b"")
        text_start, content = result.char_count * ffi.sizeof("inkmote_char"), b""
        while len(content) < text_start + result.text_bytes:
            if not (part := self._ask(lib.LINK_FETCH, WORD.pack(len(content)))):
                raise LostTrack
            content += part
        chars = ffi.from_buffer("inkmote_char[]", content[:text_start])
        cost = Cost(
            self.greeting.unit,
            dict(zip(STAGES, result.ticks, strict=True)),
            result.macs,
            result.ram_bytes,
            on_host,
        )
        return make_reading(content[text_start:], result.confidence, chars)._replace(
            logits_checksum=result.logits_checksum, cost=cost
        )

    def read(self, grey: Image.Image, line: Prepared) -> Reading:
        """Sends the image, or the line prepared from it if the device has no room for that."""
        if line.width > self.greeting.max_columns:
            raise InkmoteError(
                f"the line takes {line.width:,} columns and {self.greeting.board} holds {self.greeting.max_columns:,}; crop it into parts, or read it on the host"
            )
        for _ in range(ATTEMPTS):
            try:
                return self._transfer(grey, line)
            except LostTrack:
                self.greeting = self._greet()
        raise DeviceError(
            f"{self._link.name}: the board lost the line {ATTEMPTS} times, as if it kept resetting; check its power supply"
        )

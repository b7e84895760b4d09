"""Runs prepared lines through the C core on the host."""

import zlib
from typing import Any

from inkmote.core._c import ffi, lib
from inkmote.core.decoding import Decoder, Reading, placement_of, reading_of
from inkmote.core.engines import NATIVE, TFLM, Interpreters
from inkmote.core.image import ModelImage
from inkmote.core.prepare import Prepared, check

FIRST_COLUMNS = 2048


@ffi.def_extern()  # type: ignore[untyped-decorator]
def collect_logits(context: Any, logits: Any, classes: int) -> None:
    ffi.from_handle(context).append(ffi.buffer(logits, classes)[:])


def decoder_for(image: ModelImage, allow: str | None) -> Decoder:
    return Decoder(image.alphabet, image.header.stride, image.settings.mirrored, allow)


class Runner:
    def __init__(self, image: ModelImage, tflm: bool = False, allow: str | None = None) -> None:
        self._image, self._engine = image, TFLM if tflm else NATIVE
        self.settings = image.settings
        self._interpreters = ffi.new_handle(Interpreters(image) if tflm else None)
        self._decoder = decoder_for(image, allow)
        self.reader = ffi.new("inkmote_reader *")
        self._make_room(FIRST_COLUMNS)

    def _make_room(self, columns: int) -> None:
        image, size = self._image, self._image.memory_bytes(self._engine, columns)
        self._memory = ffi.new("char[]", size)
        check(
            lib.inkmote_init(
                self.reader, image.start, len(image.content), self._engine, self._memory, size
            )
        )
        ffi.memmove(self.reader.allowed, self._decoder.allowed, lib.INKMOTE_ALLOWED_BYTES)
        ffi.cast("void **", self.reader.engine_memory)[0] = self._interpreters

    def read(self, line: Prepared, logits: list[bytes] | None = None) -> Reading:
        """Given a list, appends each window's logits to it, from its last frame to its first."""
        if line.width > lib.inkmote_max_columns(self.reader):
            self._make_room(2 * line.width)
        handle = ffi.new_handle(logits)
        observer = ffi.new("inkmote_observer *", [ffi.NULL, lib.collect_logits, handle])
        self.reader.observer = ffi.NULL if logits is None else observer
        result = ffi.new("inkmote_result *")
        check(lib.inkmote_begin(self.reader, placement_of(line)))
        check(lib.inkmote_feed(self.reader, ffi.from_buffer("int8_t[]", line.columns), line.width))
        check(lib.inkmote_finish(self.reader, result))
        self.reader.observer = ffi.NULL
        checksum = None if logits is None else zlib.crc32(b"".join(logits))
        return reading_of(result)._replace(logits_checksum=checksum)

    def pattern_checksum(self) -> int:
        checksum = ffi.new("uint32_t *")
        check(lib.inkmote_pattern_checksum(self.reader, checksum))
        return int(checksum[0])

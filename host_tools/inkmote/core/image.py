"""A model image in memory, checked by the C core."""

import zlib
from collections.abc import Sequence
from typing import Any

from inkmote.core._c import ffi, lib
from inkmote.core.prepare import Settings, check

ALIGNMENT = 16


def seal(content: bytes | bytearray, version: int) -> bytes:
    """Fills in the inkmote_seal that `content` starts with."""
    rest = bytes(content[ffi.sizeof("inkmote_seal") :])
    fields = [lib.INKMOTE_MODEL_MAGIC, version, len(content), zlib.crc32(rest)]
    return bytes(ffi.buffer(ffi.new("inkmote_seal *", fields))) + rest


def bundle(
    networks: dict[str, bytes], band_percent: int = 0, calibration: Sequence[int] = ()
) -> "ModelImage":
    header = ffi.new("inkmote_image_header *", {"networks": len(networks)})
    header.tuning = [band_percent, list(calibration)]
    entries = ffi.new("inkmote_entry[]", len(networks))
    body, start = b"", ffi.sizeof(header[0]) + ffi.sizeof(entries)
    for index, (name, network) in enumerate(networks.items()):
        body += bytes(-(start + len(body)) % ALIGNMENT)
        entries[index] = [name.encode(), start + len(body), len(network)]
        body += network
    content = bytes(ffi.buffer(header)) + bytes(ffi.buffer(entries)) + body
    return ModelImage(seal(content, lib.INKMOTE_IMAGE_FORMAT))


def _bytes_of(network: Any) -> bytes:
    return bytes(ffi.buffer(network, network.seal.bytes)) if network else b""


def graphs_of(network: Any) -> list[bytes]:
    """The .tflite files: a reader's CNN tile, LSTM steps and head, or each layer of a finder."""
    content = _bytes_of(network)
    table = ffi.cast("inkmote_graph *", ffi.cast("char *", network) + network.graphs)
    count = 2 * network.lstm_layers + 2 if network.lstm_layers else network.conv_layers
    return [content[entry.offset : entry.offset + entry.bytes] for entry in table[0:count]]


class ModelImage:
    """`header` and `finder` point to its networks; either may be NULL."""

    def __init__(self, content: bytes, name: object = "the model") -> None:
        self.content = content
        self._storage = ffi.new("char[]", len(content) + ALIGNMENT - 1)
        self.start = self._storage + -int(ffi.cast("uintptr_t", self._storage)) % ALIGNMENT
        ffi.memmove(self.start, content, len(content))
        self._contents = ffi.new("inkmote_contents *")
        check(lib.inkmote_open_image(self.start, len(content), self._contents), name)
        self.header: Any = self._contents.reader
        self.finder: Any = self._contents.finder
        self.checksum: int = self._contents.checksum
        self.format: int = ffi.cast("inkmote_seal *", self.start).format

    @property
    def networks(self) -> dict[str, bytes]:
        found = {"reader": _bytes_of(self.header), "finder": _bytes_of(self.finder)}
        return {name: content for name, content in found.items() if content}

    @property
    def calibration(self) -> list[int]:
        return list(self._contents.tuning.calibration)

    @property
    def settings(self) -> Settings:
        wanted = self.header.input
        mirrored, whole = bool(wanted.mirrored), bool(wanted.whole_image)
        band_percent = self._contents.tuning.band_percent
        return Settings(wanted.height, mirrored, whole, wanted.ink, band_percent)

    @property
    def alphabet(self) -> str:
        code_points = ffi.cast("uint32_t *", ffi.cast("char *", self.header) + self.header.alphabet)
        return "".join(map(chr, code_points[1 : self.header.classes]))

    @property
    def frame_macs(self) -> int:
        return int(lib.inkmote_frame_macs(self.header))

    @property
    def filter_copies(self) -> int:
        """TFLM's further memory where its kernels rearrange filters."""
        return max(int(each.tflm_filter_copies) for each in (self.header, self.finder) if each)

    def with_finder(self, finder: bytes) -> "ModelImage":
        networks = self.networks | {"finder": finder}
        return bundle(networks, self.settings.band_percent, self.calibration)

    def memory_bytes(self, engine: Any, columns: int) -> int:
        return int(lib.inkmote_memory_bytes(self.start, len(self.content), engine, columns))

    def macs(self, columns: int) -> int:
        return int(self.frame_macs * lib.inkmote_frame_count(columns, self.header.stride))

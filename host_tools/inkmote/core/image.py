"""A model image in memory, checked by the C core."""

from typing import Any

from inkmote.core._c import ffi, lib
from inkmote.core.prepare import Settings, check


class ModelImage:
    def __init__(self, content: bytes, name: object = "the model") -> None:
        self.content = content
        self._storage = ffi.new("char[]", len(content) + 15)
        self.start = self._storage + -int(ffi.cast("uintptr_t", self._storage)) % 16
        ffi.memmove(self.start, content, len(content))
        check(lib.inkmote_check_model(self.start, len(content)), name)
        self.header: Any = ffi.cast("inkmote_model *", self.start)
        self.settings = Settings(*(getattr(self.header.input, name) for name in Settings._fields))
        code_points = ffi.cast("uint32_t *", self.start + self.header.alphabet)
        self.alphabet = "".join(map(chr, code_points[1 : self.header.classes]))
        self.frame_macs: int = lib.inkmote_frame_macs(self.header)

    def graphs(self) -> list[bytes]:
        """The .tflite files: the CNN tile, each LSTM step, the head."""
        table = ffi.cast("inkmote_graph *", self.start + self.header.graphs)
        entries = table[0 : 2 * self.header.lstm_layers + 2]
        return [self.content[entry.offset : entry.offset + entry.bytes] for entry in entries]

    def memory_bytes(self, engine: Any, columns: int) -> int:
        return int(lib.inkmote_memory_bytes(self.start, len(self.content), engine, columns))

    def macs(self, columns: int) -> int:
        return int(self.frame_macs * lib.inkmote_frame_count(columns, self.header.stride))

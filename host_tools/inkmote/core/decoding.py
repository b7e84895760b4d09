"""Readings, and the C decoder for logits that come from elsewhere."""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from inkmote.core._c import ffi, lib
from inkmote.core.prepare import Prepared, check
from inkmote.errors import InkmoteError

FLOAT_LOGIT_STEP = 1 / 16


class Char(NamedTuple):
    char: str
    confidence: float
    x: int


class Cost(NamedTuple):
    """What a line took on a device. `unit` is "instructions" (emulated) or "cycles" (a board)."""

    unit: str
    stages: dict[str, int]
    macs: int
    ram_bytes: int
    prepared_on_host: bool


def total_cost(unit: str, costs: Sequence[Cost]) -> Cost:
    stages: Counter[str] = Counter()
    for cost in costs:
        stages.update(cost.stages)
    return Cost(
        unit,
        dict(stages),
        sum(cost.macs for cost in costs),
        max((cost.ram_bytes for cost in costs), default=0),
        any(cost.prepared_on_host for cost in costs),
    )


class Reading(NamedTuple):
    text: str
    confidence: float
    chars: list[Char]
    logits_checksum: int | None = None  # CRC-32 of the int8 logits, last frame first
    cost: Cost | None = None


def make_reading(text: bytes, confidence: int, chars: Any) -> Reading:
    def chance(value: int) -> float:
        return float(round(value / lib.INKMOTE_CERTAIN, 4))

    return Reading(
        text.decode(),
        chance(confidence),
        [Char(chr(char.code_point), chance(char.confidence), char.x) for char in chars],
    )


def reading_of(result: Any) -> Reading:
    return make_reading(
        ffi.string(result.text), result.confidence, result.chars[0 : result.char_count]
    )


def placement_of(line: Prepared) -> Any:
    return ffi.new("inkmote_placement *", [line.x, line.step, line.image_width, line.width])


def odds_table(logit_step: float) -> list[int]:
    return [round(32768 * math.exp(-steps * logit_step)) for steps in range(256)]


class Decoder:
    """An alphabet, and which of its characters may be read."""

    def __init__(self, alphabet: str, stride: int, mirrored: bool, allow: str | None) -> None:
        self._alphabet = ffi.new("uint32_t[]", [0, *map(ord, alphabet)])
        self._odds = ffi.new("uint16_t[]", odds_table(FLOAT_LOGIT_STEP))
        self.allowed = ffi.new("uint8_t[]", lib.INKMOTE_ALLOWED_BYTES)
        self._decoder = ffi.new(
            "inkmote_decoder *",
            [self._alphabet, self._odds, self.allowed, len(alphabet) + 1, stride, mirrored],
        )
        allow = unicodedata.normalize("NFC", allow or "")
        if unknown := "".join(sorted(set(allow) - set(alphabet))):
            raise InkmoteError(
                f"cannot allow {unknown!r}: not in the model's alphabet, which `inkmote info` lists"
            )
        lib.inkmote_parse_allowed(self._decoder, allow.encode(), self.allowed)

    def decode_floats(self, logits: Any, placement: Any) -> Reading:
        """Takes a NumPy array of (frame, class). Rounding never changes a frame's best class."""
        import numpy as np

        allowed = np.unpackbits(
            np.frombuffer(ffi.buffer(self.allowed), np.uint8), bitorder="little"
        )
        allowed[0] = 1
        choices = np.where(allowed[: logits.shape[1]], logits, -np.inf)
        below = np.floor((logits - choices.max(axis=1, keepdims=True)) / FLOAT_LOGIT_STEP)
        rows = np.ascontiguousarray((below + 32).clip(-128, 127), np.int8)
        size = lib.INKMOTE_DECODE_BYTES
        records = ffi.new("char[]", size * (len(rows) + 1))
        for frame, row in enumerate(rows):
            lib.inkmote_judge(
                self._decoder, ffi.from_buffer("int8_t[]", row), records + frame * size
            )
        result = ffi.new("inkmote_result *")
        verdicts = ffi.new("inkmote_verdicts *", [records, size, 0, len(rows)])
        spelling = ffi.new("inkmote_spelling *", lib.inkmote_start_spelling(records))
        lib.inkmote_spell(self._decoder, verdicts, len(rows), placement, spelling)
        check(lib.inkmote_conclude(self._decoder, spelling, len(records), result))
        return reading_of(result)

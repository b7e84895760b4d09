"""Readings, and the C decoder for logits that come from elsewhere."""

import functools
import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from inkmote.core._c import ffi, lib
from inkmote.core.options import Options
from inkmote.core.prepare import Prepared, check

FLOAT_LOGIT_STEP = 1 / 16
CERTAIN: int = lib.INKMOTE_CERTAIN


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
    matched: bool = False  # with a pattern
    evidence: tuple[int, ...] = (0, 0, 0)  # an inkmote_evidence, for comparing readings


@functools.cache
def _chance(confidence: int) -> float:
    """With enough digits to give the core's number back."""
    return round(confidence / CERTAIN, 5)


def make_reading(text: bytes, confidence: int, chars: Any, evidence: Any = None) -> Reading:
    return Reading(
        text.decode(),
        _chance(confidence),
        [Char(chr(char.code_point), _chance(char.confidence), char.x) for char in chars],
        evidence=(evidence.signs, evidence.unknown, evidence.doubt) if evidence else (0, 0, 0),
    )


def reading_of(result: Any) -> Reading:
    chars = result.chars[0 : result.char_count] if result.char_count else []
    reading = make_reading(ffi.string(result.text), result.confidence, chars, result.evidence)
    return reading._replace(matched=result.matched)


def result_of(reading: Reading) -> tuple[dict[str, Any], Any]:
    """The fields of an inkmote_result but its text, and the array that it points to."""
    chars = ffi.new(
        "inkmote_char[]",
        [(ord(char), round(confidence * CERTAIN), x) for char, confidence, x in reading.chars],
    )
    fields = {"chars": chars, "char_count": len(chars), "evidence": reading.evidence}
    return fields | {"confidence": round(reading.confidence * CERTAIN)}, chars


def turn_numbers(text: str) -> str:
    """Between the logical order of right-to-left text and the order of its frames."""
    chars = ffi.new("inkmote_char[]", [[ord(char)] for char in text])
    lib.inkmote_turn_numbers(chars, len(text))
    return "".join(chr(char.code_point) for char in chars)


def placement_of(line: Prepared) -> Any:
    return ffi.new("inkmote_placement *", [line.x, line.step, line.image_width, line.width])


def odds_table(logit_step: float) -> list[int]:
    return [round(32768 * math.exp(-steps * logit_step)) for steps in range(256)]


class Decoder:
    """An alphabet, and which of its characters may be read."""

    def __init__(
        self, alphabet: str, stride: int, mirrored: bool, options: Options | None = None
    ) -> None:
        options = options or Options()
        self._pattern = options.compiled_pattern()
        self._alphabet = ffi.new("uint32_t[]", [0, *map(ord, alphabet)])
        self._odds = ffi.new("uint16_t[]", odds_table(FLOAT_LOGIT_STEP))
        self._allowed = ffi.new("uint8_t[]", lib.INKMOTE_ALLOWED_BYTES)
        allowed = self._allowed if options.allow else ffi.NULL
        self._decoder = ffi.new(
            "inkmote_decoder *",
            [
                self._alphabet,
                self._odds,
                allowed,
                len(alphabet) + 1,
                stride,
                mirrored,
                self._pattern,
            ],
        )
        lib.inkmote_parse_allowed(self._decoder, options.allowed_text(alphabet), self._allowed)
        if self._pattern:
            check(lib.inkmote_check_pattern(self._decoder, self._pattern))

    def decode_floats(self, logits: Any, placement: Any) -> Reading:
        """Takes a NumPy array of (frame, class). Rounding never changes a frame's best class."""
        import numpy as np

        below = np.floor((logits - logits.max(axis=1, keepdims=True)) / FLOAT_LOGIT_STEP)
        rows = np.ascontiguousarray((below + 127).clip(-128), np.int8)
        size = lib.INKMOTE_DECODE_BYTES
        records = ffi.new("char[]", size * (len(rows) + 1))
        for frame, row in enumerate(rows):
            lib.inkmote_rank_classes(
                self._decoder, ffi.from_buffer("int8_t[]", row), records + frame * size
            )
        result = ffi.new("inkmote_result *")
        rankings = ffi.new("inkmote_rankings *", [records, size, 0, len(rows)])
        transcript = ffi.new("inkmote_transcript *", lib.inkmote_start_transcript(records))
        check(
            lib.inkmote_end_transcript(
                self._decoder, rankings, placement, transcript, len(records), result
            )
        )
        return reading_of(result)

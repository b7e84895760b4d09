"""Reads a page's lines on several threads. The core still takes them in its own order, and makes
every decision, so the text is that of one thread."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import Any

from inkmote.core._c import ffi, lib
from inkmote.core.runner import Runner

Answer = tuple[int, Any, Any]  # a status, an inkmote_result, and the characters that it points to


class Crew:
    def __init__(self, borrow: Callable[[], AbstractContextManager[Runner]], threads: int) -> None:
        self._borrow, self._pool = borrow, ThreadPoolExecutor(threads)
        self._begun: dict[tuple[bytes, int], Future[Answer]] = {}
        self._last: Answer | None = None  # the core copies from it after the call

    def _read(self, plan: Any) -> Answer:
        result = ffi.new("inkmote_result *")
        with self._borrow() as runner:
            status = lib.inkmote_read_plan(runner.reader, plan, result)
            chars = ffi.new("inkmote_char[]", result.char_count)
            ffi.memmove(chars, result.chars, ffi.sizeof(chars))
        result.chars, result.text = chars, ffi.NULL
        return status, result, chars

    def __call__(self, plan: Any, result: Any) -> int:
        """Without a result, the plan is one that the core expects to ask for."""
        key = ffi.buffer(ffi.addressof(plan, "strip"))[:], plan.ink
        if result == ffi.NULL:
            self._begun[key] = self._pool.submit(self._read, ffi.new("inkmote_plan *", plan[0]))
            return int(lib.INKMOTE_OK)
        begun = self._begun.pop(key, None)
        self._last = begun.result() if begun else self._read(plan)
        result[0] = self._last[1][0]
        return self._last[0]

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

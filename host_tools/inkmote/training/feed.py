"""An endless supply of batches, rendered by other processes while the network trains."""

import multiprocessing
import os
import random
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any, Protocol

import cv2

from inkmote.errors import InkmoteError

CHUNKS_WAITING = 20  # among which the uses of one picture are spread


class Source(Protocol):
    chunk: int  # how many pictures to make at a time

    def examples(self, seed: str, count: int) -> list[Any]: ...
    def batches(self, examples: list[Any]) -> Iterator[list[Any]]: ...


_source: Source


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def _start_worker(source: Source) -> None:
    global _source
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    cv2.setNumThreads(0)
    _source = source


def _render_chunk(seed: str) -> list[Any]:
    return _source.examples(seed, _source.chunk)


def batches(source: Source, seed: str) -> Generator[list[Any], None, None]:
    """`source` is sent to the workers, so it must not have loaded its fonts yet."""
    workers = max((os.cpu_count() or 1) // 3, 1)
    shuffler, waiting = random.Random(seed), list[Any]()
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(workers, context, _start_worker, (source,)) as pool:
        pending = deque(
            pool.submit(_render_chunk, f"{seed}/{number}") for number in range(workers + 1)
        )
        number = len(pending)
        while True:
            fresh = pending.popleft().result()
            if not fresh:
                raise InkmoteError(
                    "no rendered line has enough frames for its text; use smaller column strides"
                )
            pending.append(pool.submit(_render_chunk, f"{seed}/{number}"))
            number += 1
            waiting += fresh
            shuffler.shuffle(waiting)
            is_full = len(waiting) > CHUNKS_WAITING * len(fresh)
            taken = len(fresh) if is_full else len(fresh) - len(fresh) // 5
            round_ = list(source.batches(waiting[-taken:]))
            del waiting[-taken:]
            shuffler.shuffle(round_)
            yield from round_

"""An endless supply of batches, rendered by other processes while the network trains."""

import contextlib
import itertools
import multiprocessing
import os
import random
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any, Protocol

import cv2

from inkmote.errors import InkmoteError
from inkmote.training.pool import Pool

CHUNKS_WAITING = 20  # among which the uses of one picture are spread
MOST_WORKERS = 16  # each loads its own fonts, words and photos


class Source(Protocol):
    chunk: int  # how many pictures to make at a time

    def examples(self, seed: str, count: int) -> list[Any]: ...
    def batch_shape(self, widest: Any) -> tuple[int, ...]: ...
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
    if examples := _source.examples(seed, _source.chunk):
        return examples
    raise InkmoteError(
        "no rendered line has enough frames for its text; use smaller column strides"
    )


def _chunks(source: Source, seed: str, workers: int) -> Generator[Future[list[Any]], None, None]:
    """`source` is sent to the workers, so it must not have loaded its fonts yet."""
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(workers, context, _start_worker, (source,)) as executor:
        started = (executor.submit(_render_chunk, f"{seed}/{n}") for n in itertools.count())
        pending = deque(itertools.islice(started, workers + workers // 2))
        for newest in started:
            pending.append(newest)
            yield pending.popleft()


def batches(source: Source, seed: str) -> Generator[list[Any], None, None]:
    """Each example once, with others of its width."""
    workers = max((os.cpu_count() or 1) // 3, 1)
    shuffler, waiting = random.Random(seed), list[Any]()
    with contextlib.closing(_chunks(source, seed, workers)) as chunks:
        for chunk in chunks:
            waiting += (fresh := chunk.result())
            shuffler.shuffle(waiting)
            is_full = len(waiting) > CHUNKS_WAITING * len(fresh)
            taken = len(fresh) if is_full else len(fresh) - len(fresh) // 5
            round_ = list(source.batches(waiting[-taken:]))
            del waiting[-taken:]
            shuffler.shuffle(round_)
            yield from round_


def pooled_batches(source: Source, seed: str) -> Generator[list[Any], None, None]:
    """Full batches that never wait for the workers, which a GPU outruns."""
    workers = min(max((os.cpu_count() or 1) - 2, 1), MOST_WORKERS)
    pool = Pool(source.batch_shape, seed)
    with contextlib.closing(_chunks(source, seed, workers)) as chunks:
        for chunk in chunks:
            while pool.added and (pool.is_ahead or not chunk.done()):
                yield pool.draw()
            pool.add(chunk.result())

"""An endless supply of batches, rendered by other processes while the network trains."""

import functools
import multiprocessing
import os
import random
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import cv2

from inkmote.errors import InkmoteError
from inkmote.lines import Line
from inkmote.recipe import Recipe
from inkmote.synth.augment import vary_handwriting, vary_print
from inkmote.synth.dice import Dice
from inkmote.synth.renderer import Renderer
from inkmote.synth.views import one_of_eight
from inkmote.training.examples import Example, make_example

CHUNK_LINES = 400
CHUNKS_KEPT = 100
VARIATIONS = {"print": vary_print, "handwriting": vary_handwriting, "eight-views": one_of_eight}


@dataclass
class Source:
    """Rendered lines mixed with variations of real ones."""

    recipe: Recipe
    corpus: Path | None
    real: list[Line]
    real_share: float

    @functools.cached_property
    def _renderer(self) -> Renderer:
        return Renderer(self.recipe, "train", self.corpus)

    def line(self, seed: str) -> Line:
        dice = Dice(seed)
        if not dice.chance(self.real_share):
            return self._renderer.render(seed)
        line, vary = dice.choice(self.real), VARIATIONS[self.recipe.training.augment]
        return line._replace(pixels=vary(dice, line.pixels))

    def examples(self, seed: str, count: int) -> list[Example]:
        made = (make_example(self.recipe, self.line(f"{seed}/{index}")) for index in range(count))
        return [example for example in made if example]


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


def _render_chunk(seed: str) -> list[Example]:
    return _source.examples(seed, CHUNK_LINES)


def by_width(examples: list[Example], columns: int) -> Iterator[list[Example]]:
    """Batches of lines of similar width, each of about `columns` in all."""
    batch: list[Example] = []
    for example in sorted(examples, key=lambda example: -example.line.width):
        if batch and (len(batch) + 1) * batch[0].line.width > columns:
            yield batch
            batch = []
        batch.append(example)
    if batch:
        yield batch


def batches(source: Source, seed: str) -> Generator[list[Example], None, None]:
    workers = max((os.cpu_count() or 1) // 3, 1)
    shuffler, kept = random.Random(seed), deque[Example](maxlen=CHUNKS_KEPT * CHUNK_LINES)
    reuses = source.recipe.training.uses_a_line - 1
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(workers, context, _start_worker, (replace(source),)) as pool:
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
            # A small network cannot memorise lines, and rendering one costs half a step on it.
            older = shuffler.choices(kept, k=reuses * len(fresh)) if kept else []
            kept.extend(fresh if reuses else [])
            round_ = list(by_width(fresh + older, source.recipe.training.batch_columns))
            shuffler.shuffle(round_)
            yield from round_

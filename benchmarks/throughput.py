"""Training's speed with `latin`: lines of 160 columns a CPU-second, rendering included."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
from inkmote.model.folder import ModelFolder, choose_finder
from inkmote.recipe import load_recipe
from inkmote.training.examples import Example
from inkmote.training.feed import batches

WARM_UP_SECONDS, SECONDS = 20, 30


def cpu_seconds() -> float:
    process = psutil.Process()
    return sum(sum(each.cpu_times()[:2]) for each in (process, *process.children(recursive=True)))


def training_row(uses_a_line: int, scratch: Path) -> str:
    # Not in the workers, which import this module too.
    from inkmote.training.line_job import LineJob
    from inkmote.training.loop import Trainer

    recipe, columns = load_recipe("latin"), 0
    recipe.training.uses_a_line = uses_a_line
    job = LineJob(recipe, [], None, None, 0, choose_finder())
    trainer = Trainer(job, recipe.training, ModelFolder(scratch), {})

    def counted(feed: Iterator[list[Example]]) -> Iterator[list[Example]]:
        nonlocal columns
        for batch in feed:
            columns += sum(example.line.width for example in batch)
            yield batch

    with contextlib.closing(batches(job.source(recipe.training), "throughput")) as feed:
        for seconds in (WARM_UP_SECONDS, SECONDS):
            trainer.progress.budget, trainer.progress.spent, columns = seconds, 0, 0
            wall, cpu = time.monotonic(), cpu_seconds()
            trainer.run(recipe.stage(), counted(feed), [])
            wall, cpu = time.monotonic() - wall, cpu_seconds() - cpu
    return f"| {uses_a_line} | {columns / 160 / cpu:.0f} | {cpu / wall:.2f} |"

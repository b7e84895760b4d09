"""The training loop: a time budget, a running average of the weights, checkpoints and resume."""

import contextlib
import itertools
import json
import logging
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein
from tqdm import tqdm

from inkmote.errors import InkmoteError
from inkmote.recipe import Recipe
from inkmote.training.backend import keras, ops
from inkmote.training.examples import Example
from inkmote.training.feed import by_width
from inkmote.training.network import (
    build_network,
    ctc_loss,
    get_weights,
    network_input,
    set_weights,
)
from inkmote.training.schedule import learning_rate, make_optimizer
from inkmote.training.weights import Arrays, load_arrays, save_arrays

SETTLING_SHARE = 0.25  # of the budget, over which batch norm's statistics stay fixed
AVERAGE_EVERY = 8  # steps
SECONDS_BETWEEN_CHECKS = 180
STATUS = "{minutes:6.1f} min {lines:>11,} lines  loss {loss:.4f}  validation CER {cer:.2f}%"
log = logging.getLogger(__name__)


@dataclass
class Progress:
    """`spent` and `budget` are seconds of the current run; the history spans all runs."""

    budget: float = 0
    spent: float = 0
    steps: int = 0
    lines: int = 0
    real_lines: int = 0
    seconds: float = 0
    history: list[dict[str, float]] = field(default_factory=list)

    @property
    def checks(self) -> list[dict[str, float]]:
        """The current run's part of the history."""
        start = self.seconds - self.spent + 1e-3
        return [check for check in self.history if 60 * check["minutes"] > start]


class Trainer:
    def __init__(self, recipe: Recipe, checkpoint: Path, best: Path) -> None:
        self._recipe, self._checkpoint, self._best = recipe, checkpoint, best
        self.network, self._judge = build_network(recipe), build_network(recipe)
        self._optimizer = make_optimizer(recipe.training)
        self.network.compile(self._optimizer, ctc_loss, jit_compile=False)
        self._optimizer.build(self.network.trainable_variables)
        self._judge.compile(jit_compile=False)
        self.progress = Progress()
        self._average: Arrays = get_weights(self.network)

    def start_from(self, weights: Arrays) -> None:
        set_weights(self.network, weights)
        self._average = weights

    def resume(self) -> None:
        saved = load_arrays(self._checkpoint)
        set_weights(self.network, saved)
        self._average = {name: saved[f"average.{name}"] for name in self._average}
        for number, variable in enumerate(self._optimizer.variables):
            variable.assign(saved[f"optimizer.{number}"])
        self.progress = Progress(**json.loads(str(saved["progress"])))

    def _save(self) -> None:
        state = {
            f"optimizer.{n}": ops.convert_to_numpy(v)
            for n, v in enumerate(self._optimizer.variables)
        }
        average = {f"average.{name}": value for name, value in self._average.items()}
        progress = {"progress": np.array(json.dumps(asdict(self.progress)))}
        save_arrays(self._checkpoint, get_weights(self.network) | state | average | progress)

    def error_rate(self, weights: Arrays, examples: list[Example]) -> float:
        set_weights(self._judge, weights)
        errors = 0
        for batch in by_width(examples, self._recipe.training.batch_columns):
            logits = self._judge.predict_on_batch(
                network_input(self._recipe, [example.line for example in batch])
            )
            for example, best in zip(batch, logits.argmax(axis=2).tolist(), strict=True):
                errors += Levenshtein.distance(
                    example.classes, [c for c, _ in itertools.groupby(best) if c]
                )
        return 100 * errors / max(sum(len(example.classes) for example in examples), 1)

    def _settle_norms(self) -> None:
        """A batch holds lines of one width, so its statistics are not those that reading uses."""
        for layer in self.network.layers:
            if isinstance(layer, keras.layers.BatchNormalization) and layer.trainable:
                layer.trainable = False
                layer.gamma.trainable = layer.beta.trainable = True
                self.network.train_function = None

    def _step(self, batch: list[Example], step: int) -> float:
        progress = self.progress
        self._optimizer.learning_rate = learning_rate(
            self._recipe.training, step, progress.spent / progress.budget, progress.checks
        )
        labels = np.zeros(
            (len(batch), max(len(example.classes) for example in batch) + 1), np.int32
        )
        for row, example in zip(labels, batch, strict=True):
            row[: len(example.classes)] = example.classes
        self.network.reset_metrics()
        loss = float(
            self.network.train_on_batch(
                network_input(self._recipe, [example.line for example in batch]), labels
            )
        )
        if not np.isfinite(loss):
            raise InkmoteError(
                "training diverged; lower `learning_rate` in the recipe and run it again"
            )
        progress.steps += 1
        progress.lines += len(batch)
        if progress.steps % AVERAGE_EVERY == 0:
            pull = max(0.015, min(10 * AVERAGE_EVERY / progress.steps, 1))
            self._average = {
                name: self._average[name] + pull * (value - self._average[name])
                for name, value in get_weights(self.network).items()
            }
        return loss

    def run(self, batches: Iterator[list[Example]], validation: list[Example]) -> float:
        """Train for what is left of the budget, keeping the best weights. Returns their CER."""
        progress = self.progress
        best = (
            self.error_rate(load_arrays(self._best), validation) if self._best.exists() else np.inf
        )
        checks = 30 if self._recipe.training.schedule == "plateau" else 10
        interval = min(progress.budget / checks, SECONDS_BETWEEN_CHECKS)
        counter = itertools.count(1)
        bar_format = "training {percentage:3.0f}%|{bar}| {remaining} left{postfix}"
        with contextlib.closing(
            tqdm(total=progress.budget, initial=progress.spent, bar_format=bar_format, disable=None)
        ) as bar:
            clock = time.monotonic()
            while progress.spent < progress.budget:
                if progress.spent >= (1 - SETTLING_SHARE) * progress.budget:
                    self._settle_norms()
                losses, check_at = [], min(progress.spent + interval, progress.budget)
                while progress.spent < check_at:
                    losses.append(self._step(next(batches), next(counter)))
                    elapsed = time.monotonic() - clock
                    clock += elapsed
                    bar.update(min(elapsed, progress.budget - progress.spent))
                    progress.spent += elapsed
                    progress.seconds += elapsed
                cer = self.error_rate(self._average, validation)
                point = {
                    "minutes": progress.seconds / 60,
                    "lines": progress.lines,
                    "loss": float(np.mean(losses)),
                    "cer": cer,
                }
                progress.history.append(point)
                self._save()
                if cer <= best:
                    best = cer
                    save_arrays(self._best, self._average)
                log.info(STATUS.format_map(point) + "  best so far" * (cer == best))
        return best

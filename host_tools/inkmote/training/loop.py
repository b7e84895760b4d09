"""The training loop: a time budget, a running average of the weights, checkpoints and resume."""

import contextlib
import itertools
import json
import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Protocol

import numpy as np
from tqdm import tqdm

from inkmote.errors import InkmoteError
from inkmote.model.folder import ModelFolder
from inkmote.recipe import Stage, Training
from inkmote.training.backend import COMPILES_EACH_SHAPE, keras, ops
from inkmote.training.network import Floats, Tensor, get_weights, set_weights
from inkmote.training.schedule import learning_rate, make_optimizer
from inkmote.training.weights import Arrays, load_arrays, save_arrays

SETTLING_SHARE = 0.25  # of the budget, over which batch norm's statistics stay fixed
AVERAGE_EVERY = 8  # steps
SECONDS_BETWEEN_CHECKS = 180
STATUS = "{minutes:6.1f} min {lines:>11,} {unit}  loss {loss:.4f}  validation {error} {cer:.2f}%"
log = logging.getLogger(__name__)
Batch = list[Any]


class Task(Protocol):
    """A network, and how it is fed and judged."""

    unit: str  # what a batch is made of
    error: str  # the name of its measure

    def build(self) -> keras.Model: ...
    def arrays(self, batch: Batch) -> tuple[Any, Any]: ...
    def loss(self, targets: Tensor, outputs: Tensor) -> Tensor: ...
    def error_rate(self, results: Iterable[tuple[Batch, Floats]]) -> float: ...


@dataclass
class Progress:
    """`spent` and `budget` are seconds of the current stage; the history spans all runs."""

    budget: float = 0
    spent: float = 0
    steps: int = 0
    lines: int = 0
    real_lines: int = 0
    seconds: float = 0
    history: list[dict[str, float]] = field(default_factory=list)
    origin: str | None = None  # names the weights that it began from; "" for none
    staged: bool = False
    stage: int = 0
    stage_lines: int = 0
    finished: bool = True  # with the budget spent and the model written

    def begin(self, stage: int) -> None:
        self.stage, self.spent, self.stage_lines = stage, 0, 0

    def expect(self, lines: int | None) -> None:
        """A budget of lines takes as long as the pace so far says."""
        if lines and self.stage_lines:
            self.budget = self.spent * (lines / self.stage_lines)

    @property
    def checks(self) -> list[dict[str, float]]:
        """The current run's part of the history."""
        start = self.seconds - self.spent + 1e-3
        return [check for check in self.history if 60 * check["minutes"] > start]


class Trainer:
    def __init__(self, task: Task, training: Training, folder: ModelFolder, stamp: Arrays) -> None:
        """`stamp` is saved with the weights."""
        self._task, self._training, self._stamp = task, training, stamp
        self._checkpoint, self._best = folder.checkpoint, folder.weights
        self.network, self._checker = task.build(), task.build()
        self._optimizer = make_optimizer(training)
        self.network.compile(self._optimizer, task.loss, jit_compile=COMPILES_EACH_SHAPE)
        self._optimizer.build(self.network.trainable_variables)
        self._checker.compile(jit_compile=COMPILES_EACH_SHAPE)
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
        record = json.loads(str(saved["progress"]))
        self.progress = Progress(**{"finished": record["spent"] >= record["budget"]} | record)

    def finish(self) -> None:
        self.progress.finished = True
        self._save()

    def _save(self) -> None:
        state = {
            f"optimizer.{n}": ops.convert_to_numpy(v)
            for n, v in enumerate(self._optimizer.variables)
        }
        average = {f"average.{name}": value for name, value in self._average.items()}
        progress = {"progress": np.array(json.dumps(asdict(self.progress)))}
        save_arrays(self._checkpoint, get_weights(self.network) | state | average | progress)

    def error_rate(self, weights: Arrays, validation: Sequence[Batch]) -> float:
        set_weights(self._checker, weights)
        predict, arrays = self._checker.predict_on_batch, self._task.arrays
        return self._task.error_rate((batch, predict(arrays(batch)[0])) for batch in validation)

    def _settle_norms(self, settled: bool) -> None:
        """A batch holds lines of one width, so its statistics are not those that reading uses."""
        for layer in self.network.layers:
            if isinstance(layer, keras.layers.BatchNormalization) and layer.trainable == settled:
                layer.trainable = not settled
                layer.gamma.trainable = layer.beta.trainable = True
                self.network.train_function = None

    def _step(self, batch: Batch, step: int) -> float:
        progress = self.progress
        self._optimizer.learning_rate = learning_rate(
            self._training, step, progress.spent / progress.budget, progress.checks
        )
        self.network.reset_metrics()
        loss = float(self.network.train_on_batch(*self._task.arrays(batch)))
        if not np.isfinite(loss):
            raise InkmoteError(
                "training diverged; lower `learning_rate` in the recipe and run it again"
            )
        progress.steps += 1
        progress.lines += len(batch)
        progress.stage_lines += len(batch)
        if progress.steps % AVERAGE_EVERY == 0:
            pull = max(0.015, min(10 * AVERAGE_EVERY / progress.steps, 1))
            self._average = {
                name: self._average[name] + pull * (value - self._average[name])
                for name, value in get_weights(self.network).items()
            }
        return loss

    def run(self, stage: Stage, batches: Iterator[Batch], validation: Sequence[Batch]) -> float:
        """Train for what is left of the budget, keeping the best weights. Returns their CER."""
        progress, self._training = self.progress, stage
        progress.expect(stage.lines)
        # A later stage has its own aims, which the validation may hardly show.
        competes = self._best.exists() and not (progress.stage and progress.spent == 0)
        best = self.error_rate(load_arrays(self._best), validation) if competes else np.inf
        checks = 30 if self._training.schedule == "plateau" else 10
        counter = itertools.count(1)
        bar_format = "training {percentage:3.0f}%|{bar}| {remaining} left{postfix}"
        with contextlib.closing(
            tqdm(total=progress.budget, initial=progress.spent, bar_format=bar_format, disable=None)
        ) as bar:
            clock = time.monotonic()
            while progress.spent < progress.budget:
                settling = min(SETTLING_SHARE, self._training.cooling)
                self._settle_norms(progress.spent >= (1 - settling) * progress.budget)
                losses, last_check = [], progress.spent
                while progress.spent < min(
                    last_check + min(progress.budget / checks, SECONDS_BETWEEN_CHECKS),
                    progress.budget,
                ):
                    losses.append(self._step(next(batches), next(counter)))
                    elapsed = time.monotonic() - clock
                    clock += elapsed
                    progress.spent += elapsed
                    progress.seconds += elapsed
                    progress.expect(stage.lines)
                    bar.total = progress.budget
                    bar.update(min(progress.spent, progress.budget) - bar.n)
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
                    save_arrays(self._best, self._average | self._stamp)
                log.info(
                    STATUS.format(unit=self._task.unit, error=self._task.error, **point)
                    + "  best so far" * (cer == best)
                )
        return best

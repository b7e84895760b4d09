"""`train`: from a recipe and lines to a quantized model folder."""

import contextlib
import logging
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from inkmote.defaults import FINE_TUNING_MINUTES, REAL_SHARE
from inkmote.errors import InkmoteError
from inkmote.files import PathLike
from inkmote.lines import Line
from inkmote.model.folder import ModelFolder, find_model
from inkmote.quantization.command import (
    CALIBRATION_LINES,
    Quantization,
    convert,
    prepare_labelled,
    quantized_files,
    write_model,
)
from inkmote.recipe import Recipe, find_recipe, load_recipe
from inkmote.synth.renderer import Renderer
from inkmote.training.curves import plot_curves
from inkmote.training.examples import Example, load_real_lines, make_example
from inkmote.training.feed import Source, batches
from inkmote.training.loop import Trainer
from inkmote.training.network import get_weights
from inkmote.training.weights import adapt_alphabet, load_arrays

VALIDATION_LINES_A_MINUTE, MOST_VALIDATION_LINES = 100, 2500
log = logging.getLogger(__name__)


class Training(NamedTuple):
    model: str
    minutes: float
    lines: int
    validation_cer: float
    skipped: list[str]
    quantization: Quantization

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"quantization": self.quantization.as_json()}


def _shape(recipe: Recipe) -> tuple[object, ...]:
    """What weights depend on. They carry over to another column stride, as to narrower writing."""
    blocks = [replace(block, stride=(block.stride[0], 1)) for block in recipe.network.conv]
    return recipe.height, recipe.channels, blocks, recipe.network.lstm


def _run_identity(recipe: Recipe) -> tuple[object, ...]:
    network = replace(recipe.network, dropout=0.0)
    return network, recipe.channels, recipe.alphabet, recipe.settings, recipe.training.optimizer


def _check_folder(folder: ModelFolder, recipe: Recipe) -> None:
    folder.refuse_foreign([folder.checkpoint])
    if folder.checkpoint.exists():
        before = load_recipe(folder.recipe)
        if _run_identity(before) != _run_identity(recipe):
            raise InkmoteError(
                f"{folder.path} holds a run with another network, alphabet or optimizer; "
                "choose another --out"
            )
    elif folder.weights.exists() or folder.image.exists():
        raise InkmoteError(
            f"{folder.path} holds a model with no run to resume; "
            f"choose another --out, and add --from {folder.path} to build on it"
        )
    elif folder.recipe.exists() and load_recipe(folder.recipe) != recipe:
        raise InkmoteError(f"{folder.recipe} is another recipe; choose another --out")
    folder.refuse_foreign([folder.curves, *quantized_files(folder, recipe)])


def _validation(source: Source, real: list[Line], minutes: float) -> list[Example]:
    """Real lines alone judge a model that is mostly for them."""
    lines = list(real)
    if source.real_share < REAL_SHARE or (not real and source.real_share < 1):
        renderer = Renderer(source.recipe, "validation", source.corpus)
        count = min(math.ceil(VALIDATION_LINES_A_MINUTE * max(minutes, 1)), MOST_VALIDATION_LINES)
        lines += [renderer.render(str(number)) for number in range(count)]
    if not lines:
        raise InkmoteError(
            "the lines are all of one group, which leaves none for validation; "
            "add lines from another document, or drop the group names"
        )
    return [example for line in lines if (example := make_example(source.recipe, line))]


def _start(trainer: Trainer, recipe: Recipe, base: ModelFolder) -> None:
    learnt = load_recipe(base.recipe)
    if _shape(learnt) != _shape(recipe):
        raise InkmoteError(
            f"the recipe's height, channels or network differ from those of {base.path}; "
            f"copy them from {base.recipe}"
        )
    trainer.start_from(
        adapt_alphabet(
            get_weights(trainer.network),
            load_arrays(base.weights),
            learnt.alphabet,
            recipe.alphabet,
        )
    )


def train(
    recipe: PathLike | None = None,
    *,
    out: PathLike,
    data: Sequence[PathLike] = (),
    start_from: PathLike | None = None,
    minutes: float | None = None,
    corpus: PathLike | None = None,
    real_share: float = REAL_SHARE,
) -> Training:
    """Train, or resume the run in `out`. A cut run uses up its budget, unless that changes."""
    folder, base = ModelFolder(Path(out)), find_model(start_from) if start_from else None
    if recipe is None and not (base or folder.recipe.exists()):
        raise InkmoteError("nothing to train; give a RECIPE, or --from a model")
    if not 0 < real_share <= 1 or (minutes is not None and not 0 < minutes < math.inf):
        raise InkmoteError("--minutes must be above 0, and --real-share above 0 and at most 1")
    recipe_file = find_recipe(
        recipe or (base.recipe if base and not folder.checkpoint.exists() else folder.recipe)
    )
    settings = load_recipe(recipe_file)
    _check_folder(folder, settings)
    real = load_real_lines(settings, data)
    share = 0 if not data else real_share if settings.data else 1
    source = Source(settings, Path(corpus) if corpus else None, real.train, share)
    if data:
        log.info(
            "%d real lines to train on, %d to validate on", len(real.train), len(real.validation)
        )

    trainer = Trainer(settings, folder.checkpoint, folder.weights)
    if folder.checkpoint.exists():
        trainer.resume()
        if trainer.progress.real_lines and not data:
            raise InkmoteError(f"the run in {out} trains on real lines; give its --data again")
        log.info("resuming after %.1f minutes of training", trainer.progress.seconds / 60)
    elif base:
        _start(trainer, settings, base)
    progress = trainer.progress
    progress.real_lines = len(real.train)
    if (minutes and 60 * minutes != progress.budget) or progress.spent >= progress.budget:
        progress.budget = 60 * (
            minutes or (FINE_TUNING_MINUTES if base else settings.training.minutes)
        )
        progress.spent = 0
    validation = _validation(source, real.validation, progress.budget / 60)
    count = min(CALIBRATION_LINES, 4 * len(validation))
    calibration = [source.line(f"calibration/{number}") for number in range(count)]

    if not folder.recipe.exists() or load_recipe(folder.recipe) != settings:
        folder.write({folder.recipe: recipe_file.read_bytes()})
    with contextlib.closing(batches(source, f"steps/{progress.steps}")) as feed:
        cer = trainer.run(feed, validation)
    record = {"minutes": progress.seconds / 60, "lines": progress.lines, "validation_cer": cer}
    manifest = folder.manifest_with(training=record)
    folder.write({folder.manifest: manifest, folder.curves: plot_curves(progress.history)})
    lines = prepare_labelled(settings, [(line.pixels, line.text) for line in calibration])
    quantization = write_model(folder, *convert(folder, lines, math.inf))
    return Training(
        str(folder.path), progress.seconds / 60, progress.lines, cer, real.problems, quantization
    )

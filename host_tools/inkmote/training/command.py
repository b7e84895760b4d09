"""`train`: from a recipe and labelled pictures to a model folder. It ends by calling `quantize`."""

import contextlib
import logging
import math
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from inkmote import recipe as recipes
from inkmote.defaults import FINE_TUNING_MINUTES, MAX_LOSS, REAL_SHARE
from inkmote.errors import InkmoteError
from inkmote.files import PathLike
from inkmote.model.folder import ModelFolder, choose_finder, find_model
from inkmote.quantization.command import (
    CALIBRATION_LINES,
    Quantization,
    convert,
    convert_finder,
    prepare_labelled,
    quantized_files,
    write_model,
)
from inkmote.recipe import AnyRecipe, FinderRecipe, Recipe, find_recipe, load_any_recipe
from inkmote.training.backend import COMPILES_EACH_SHAPE
from inkmote.training.curves import plot_curves
from inkmote.training.feed import batches, pooled_batches
from inkmote.training.finder_job import FinderJob
from inkmote.training.line_job import LineJob
from inkmote.training.loop import Progress, Trainer
from inkmote.training.network import get_weights
from inkmote.training.weights import stamp_of

log = logging.getLogger(__name__)


class Training(NamedTuple):
    """For a finder, `lines` counts pictures and `validation_cer` is its cell error."""

    model: str
    minutes: float
    lines: int
    validation_cer: float
    skipped: list[str]
    quantization: Quantization

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"quantization": self.quantization.as_json()}


def _run_identity(recipe: AnyRecipe) -> tuple[object, ...]:
    if isinstance(recipe, FinderRecipe):
        return recipe.finder.conv, recipe.training.optimizer
    network, settings = replace(recipe.network, dropout=0.0), recipe.settings
    shared = network, recipe.channels, recipe.alphabet, recipe.training.optimizer
    return *shared, settings._replace(band_percent=0)


def _check_folder(folder: ModelFolder, recipe: AnyRecipe) -> None:
    folder.refuse_foreign([folder.checkpoint])
    if folder.checkpoint.exists():
        if _run_identity(load_any_recipe(folder.recipe)) != _run_identity(recipe):
            raise InkmoteError(
                f"{folder.path} holds a run with another network, alphabet or optimizer; "
                "choose another --out"
            )
    elif folder.weights.exists() or folder.image.exists():
        raise InkmoteError(
            f"{folder.path} holds a model with no run to resume; "
            f"choose another --out, and add --from {folder.path} to build on it"
        )
    elif folder.recipe.exists() and load_any_recipe(folder.recipe) != recipe:
        raise InkmoteError(f"{folder.recipe} is another recipe; choose another --out")
    folder.refuse_foreign([folder.curves, *quantized_files(folder, recipe)])


def _origin(base: ModelFolder | None) -> str:
    if base is None:
        return ""
    return base.path.name if base.shipped else f"{zlib.crc32(base.weights.read_bytes()):08x}"


def _check_origin(folder: ModelFolder, progress: Progress, base: ModelFolder) -> None:
    """A run of the first release did not record where it began, so its alphabet must tell."""
    if progress.origin is None:
        ours, theirs = (getattr(load_any_recipe(f.recipe), "alphabet", "") for f in (folder, base))
        began_there = set(ours) <= set(theirs) or set(theirs) <= set(ours)
    else:
        began_there = progress.origin == _origin(base)
    if not began_there and not base.path.samefile(folder.path):
        raise InkmoteError(
            f"the run in {folder.path} did not begin from {base.path}; "
            "leave out --from to resume it, or choose another --out"
        )


def _plan(
    progress: Progress, recipe: AnyRecipe, minutes: float | None, fine_tunes: bool
) -> list[recipes.Stage]:
    """The stages that are left, with the progress set to the first of them. A cut run uses up its
    budget, unless that changes."""
    if progress.finished or (minutes and (progress.staged or 60 * minutes != progress.budget)):
        usual = FINE_TUNING_MINUTES if fine_tunes else recipe.training.minutes
        progress.begin(0)
        progress.budget = 60 * (minutes or usual)
        progress.staged = bool(recipe.stages) and not (minutes or fine_tunes or progress.steps)
        progress.finished = False
    if progress.staged:
        return recipe.training_stages[progress.stage :]
    return [recipe.stage(minutes=progress.budget / 60)]


def train(
    recipe: PathLike | None = None,
    *,
    out: PathLike,
    data: Sequence[PathLike] = (),
    start_from: PathLike | None = None,
    minutes: float | None = None,
    corpus: PathLike | None = None,
    photos: PathLike | None = None,
    finder: PathLike | None = None,
    real_share: float = REAL_SHARE,
    max_loss: float = MAX_LOSS,
) -> Training:
    """Train, or resume the run in `out`."""
    folder, base = ModelFolder(Path(out)), find_model(start_from) if start_from else None
    if recipe is None and not (base or folder.recipe.exists()):
        raise InkmoteError("nothing to train; give a RECIPE, or --from a model")
    if not 0 < real_share <= 1 or not (minutes is None or 0 < minutes < math.inf):
        raise InkmoteError("--minutes must be above 0, and --real-share above 0 and at most 1")
    resumes = folder.checkpoint.exists()
    recipe_file = find_recipe(recipe or (base.recipe if base and not resumes else folder.recipe))
    settings = load_any_recipe(recipe_file)
    _check_folder(folder, settings)
    sources = data, Path(corpus) if corpus else None, Path(photos) if photos else None
    job: LineJob | FinderJob
    if isinstance(settings, Recipe):
        job = LineJob(settings, *sources, real_share, choose_finder(finder, folder, base))
    else:
        job = FinderJob(settings, *sources, real_share)

    trainer = Trainer(job, settings.training, folder, stamp_of(settings))
    if resumes:
        trainer.resume()
        if base:
            _check_origin(folder, trainer.progress, base)
        if trainer.progress.real_lines and not data:
            raise InkmoteError(f"the run in {out} trains on real {job.unit}; give its --data again")
        log.info("resuming after %.1f minutes of training", trainer.progress.seconds / 60)
    else:
        named = settings.training.start_from
        parent = base or (find_model(recipes.shipped_first(named)) if named else None)
        trainer.progress.origin = _origin(parent)
        if parent:
            trainer.start_from(job.inherit(get_weights(trainer.network), parent))
    progress = trainer.progress
    progress.real_lines = job.real_count
    stages = _plan(progress, settings, minutes, fine_tunes=bool(base))
    validation = job.validation(sum(stage.minutes for stage in stages))
    count = min(CALIBRATION_LINES, 4 * max(sum(map(len, validation)), job.real_count))

    if not folder.recipe.exists() or load_any_recipe(folder.recipe) != settings:
        folder.write({folder.recipe: recipe_file.read_bytes()})
    supply = pooled_batches if COMPILES_EACH_SHAPE else batches
    for number, stage in enumerate(stages):
        if number:
            progress.begin(progress.stage + 1)
        progress.budget = 60 * stage.minutes if progress.staged else progress.budget
        with contextlib.closing(supply(job.source(stage), f"steps/{progress.steps}")) as feed:
            cer = trainer.run(stage, feed, validation)
    record = {"minutes": progress.seconds / 60, "lines": progress.lines, "validation_cer": cer}
    curves = plot_curves(progress.history, job.error)
    folder.write({folder.manifest: folder.manifest_with(training=record), folder.curves: curves})
    if isinstance(job, LineJob):
        lines = prepare_labelled(
            job.recipe, [(line.pixels, line.text) for line in job.calibration(count)]
        )
        converted = convert(folder, lines, max_loss, job.finder, job.validation_lines)
    else:
        converted = convert_finder(folder, job.calibration(count), max_loss)
    quantization = write_model(folder, *converted)
    trainer.finish()
    return Training(
        str(folder.path), progress.seconds / 60, progress.lines, cer, job.problems, quantization
    )

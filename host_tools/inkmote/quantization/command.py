"""`quantize`: calibrate, measure the loss, and write the graphs and the image."""

import json
import logging
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from inkmote.core.image import ModelImage, bundle, graphs_of
from inkmote.core.prepare import Prepared, prepare
from inkmote.core.runner import Runner
from inkmote.defaults import MAX_LOSS
from inkmote.errors import InkmoteError
from inkmote.files import PathLike
from inkmote.lines import Line
from inkmote.lines.cutting import open_sample
from inkmote.lines.datasets import load_dataset
from inkmote.lines.images import open_grey
from inkmote.lines.metrics import score
from inkmote.lines.samples import Sample
from inkmote.model.folder import ModelFolder, choose_finder, find_model
from inkmote.quantization.calibrate import LayerReport, calibrate, step_names
from inkmote.quantization.confidence import calibrate_confidence
from inkmote.quantization.finder import calibrate_finder
from inkmote.quantization.pack import pack, pack_finder
from inkmote.recipe import AnyRecipe, FinderRecipe, Recipe, load_any_recipe
from inkmote.synth.renderer import Renderer
from inkmote.training.finder_examples import Example
from inkmote.training.finder_job import FinderJob
from inkmote.training.finder_network import build_finder, cell_error, finder_arrays
from inkmote.training.float_reader import FloatRunner
from inkmote.training.network import set_weights
from inkmote.training.weights import load_arrays, load_trained

CALIBRATION_LINES = 600
TOLERATED_EDITS = 3  # on a handful of lines, so few are chance
CELLS_A_PICTURE = 8  # about so many come near the threshold
log = logging.getLogger(__name__)
Labelled = list[tuple[Prepared, str]]


class Quantization(NamedTuple):
    layers: list[LayerReport]
    lines: int
    float_cer: float
    int8_cer: float
    model_bytes: int
    written_to: str | None = None

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"layers": [layer._asdict() for layer in self.layers]}


def prepare_labelled(recipe: Recipe, lines: list[tuple[Any, str]]) -> Labelled:
    """Takes images or samples, and goes on past one that cannot be used."""
    usable = []
    for image, text in lines:
        try:
            grey = open_sample(image) if isinstance(image, Sample) else open_grey(image)
            usable.append((prepare(grey, recipe.settings), text))
        except InkmoteError as error:
            log.warning("skipped %s", image.explain(error) if isinstance(image, Sample) else error)
    if not any(line.width for line, _ in usable):
        raise InkmoteError("every calibration image is blank or unreadable; give lines with text")
    return [(line, text) for line, text in usable if line.width]


def _refuse_loss(report: Quantization, max_loss: float, tolerated: float) -> None:
    loss = report.int8_cer - report.float_cer
    if loss > max_loss and (max_loss < 0 or loss > tolerated):
        worst = max(report.layers, key=lambda layer: layer.weight_error + layer.output_error)
        raise InkmoteError(
            f"int8 errs at {report.int8_cer:.2f}% and float at {report.float_cer:.2f}%, a loss "
            f"above {max_loss} points, most of all in {worst.name}; no int8 model was written: "
            "train longer, calibrate on more typical lines, or raise --max-loss"
        )


def convert(
    source: ModelFolder,
    lines: Labelled,
    max_loss: float,
    finder: bytes | None = None,
    validation: Sequence[Line] = (),
) -> tuple[ModelImage, Quantization]:
    recipe, weights = load_trained(source)
    layers, reports = calibrate(recipe, weights, [line for line, _ in lines])
    image = pack(recipe, layers, finder or choose_finder(None, source))
    exact, rounded = (
        score(
            (text, runner.read(line).text)
            for line, text in tqdm(lines, "comparing", unit=" lines", disable=None, leave=False)
        )
        for runner in (FloatRunner(recipe, weights), Runner(image))
    )
    report = Quantization(reports, len(lines), exact.cer, rounded.cer, len(image.content))
    # Where float errs often, many signs are near a tie, and rounding tips them either way.
    by_chance = max(TOLERATED_EDITS, 2 * (exact.cer / 100 * exact.characters) ** 0.5)
    _refuse_loss(report, max_loss, 100 * by_chance / max(exact.characters, 1))
    if validation:
        return calibrate_confidence(image, validation), report
    # The weights are the same, so what was measured about them still holds.
    known = source.stored_image().calibration if source.image.is_file() else []
    return bundle(image.networks, recipe.settings.band_percent, known), report


def convert_finder(
    source: ModelFolder, examples: list[Example], max_loss: float
) -> tuple[ModelImage, Quantization]:
    recipe, weights = load_any_recipe(source.recipe), load_arrays(source.weights)
    assert isinstance(recipe, FinderRecipe)
    layers, reports, rounded = calibrate_finder(recipe, weights, examples)
    network = build_finder(recipe)
    set_weights(network, weights)
    exact = cell_error([(examples, network.predict(finder_arrays(examples)[0], verbose=0))])
    image = pack_finder(layers)
    report = Quantization(reports, len(examples), exact, rounded, len(image.content))
    _refuse_loss(report, max_loss, 100 * TOLERATED_EDITS / len(examples) / CELLS_A_PICTURE)
    return image, report


def _graph_files(folder: ModelFolder, recipe: AnyRecipe) -> list[Path]:
    names = (
        ["cnn", *step_names(recipe), "head"] if isinstance(recipe, Recipe) else recipe.named_blocks
    )
    return [folder.graphs / f"{name}.tflite" for name in names]


def quantized_files(folder: ModelFolder, recipe: AnyRecipe) -> list[Path]:
    """What `write_model` replaces."""
    alphabet = [folder.alphabet] if isinstance(recipe, Recipe) else []
    return [folder.manifest, *_graph_files(folder, recipe), *alphabet, folder.image]


def write_model(
    folder: ModelFolder, image: ModelImage, report: Quantization, source: ModelFolder | None = None
) -> Quantization:
    """With the recipe and weights of `source`. The manifest vouches for the other files, so it goes
    first. Reading and exporting use only the image, so it goes last and changes in one step."""
    graphs = _graph_files(folder, load_any_recipe((source or folder).recipe))
    copies = {folder.recipe: source.recipe, folder.weights: source.weights} if source else {}
    files: dict[Path, bytes | str] = {
        folder.manifest: folder.manifest_with(quantization=report.as_json()),
        **{copy: original.read_bytes() for copy, original in copies.items()},
        **dict(zip(graphs, graphs_of(image.header or image.finder), strict=True)),
    }
    if image.header:
        files[folder.alphabet] = json.dumps({"alphabet": image.alphabet}, ensure_ascii=False) + "\n"
    folder.write(files | {folder.image: image.content})
    return report._replace(written_to=str(folder.path))


def calibration_lines(
    recipe: Recipe, data: PathLike | None, corpus: Path | None = None, photos: Path | None = None
) -> Labelled:
    if data is None:
        renderer = Renderer(recipe, "train", corpus, photos)
        rendered = (renderer.render(f"calibration/{number}") for number in range(CALIBRATION_LINES))
        return prepare_labelled(recipe, [(line.pixels, line.text) for line in rendered])
    dataset = load_dataset(data)
    dataset.report_problems()
    chosen = random.Random(0).sample(dataset.samples, min(len(dataset.samples), CALIBRATION_LINES))
    chosen.sort(key=lambda sample: sample.path)  # so that each picture is decoded once
    return prepare_labelled(recipe, [(sample, sample.text) for sample in chosen])


def quantize(
    model: PathLike,
    *,
    calibration: PathLike | None = None,
    corpus: PathLike | None = None,
    photos: PathLike | None = None,
    finder: PathLike | None = None,
    out: PathLike | None = None,
    max_loss: float = MAX_LOSS,
) -> Quantization:
    """Quantize a folder in place, or into a new folder `out`. A shipped model never changes."""
    source = find_model(model)
    target = ModelFolder(Path(out)) if out else source
    if out and (target.weights.exists() or target.image.exists() or target.recipe.exists()):
        raise InkmoteError(f"{out} already holds a model or a recipe; choose another --out")
    recipe = load_any_recipe(source.recipe)
    if not target.shipped:
        target.refuse_foreign(quantized_files(target, recipe))
    folders = Path(corpus) if corpus else None, Path(photos) if photos else None
    if isinstance(recipe, Recipe):
        load_trained(source)  # to refuse a changed recipe before any slow work
        lines = calibration_lines(recipe, calibration, *folders)
        image, report = convert(source, lines, max_loss, choose_finder(finder, source))
    else:
        job = FinderJob(recipe, [calibration] if calibration else [], *folders, real_share=1)
        image, report = convert_finder(source, job.calibration(CALIBRATION_LINES), max_loss)
    return report if target.shipped else write_model(target, image, report, source if out else None)

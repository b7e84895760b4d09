"""`quantize`: calibrate, measure the loss, and write the graphs and the image."""

import json
import logging
import random
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from inkmote.core.image import ModelImage
from inkmote.core.prepare import Prepared, prepare
from inkmote.core.runner import Runner
from inkmote.defaults import MAX_LOSS
from inkmote.errors import InkmoteError
from inkmote.files import PathLike
from inkmote.lines.cutting import open_sample
from inkmote.lines.datasets import load_dataset
from inkmote.lines.images import open_grey
from inkmote.lines.metrics import score
from inkmote.lines.samples import Sample
from inkmote.model.folder import ModelFolder, find_model
from inkmote.quantization.calibrate import LayerReport, calibrate, step_names
from inkmote.quantization.pack import pack
from inkmote.recipe import Recipe, load_recipe
from inkmote.synth.renderer import Renderer
from inkmote.training.float_reader import FloatRunner
from inkmote.training.weights import load_arrays

CALIBRATION_LINES = 600
TOLERATED_EDITS = 3  # on a handful of lines, so few are chance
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


def convert(
    source: ModelFolder, lines: Labelled, max_loss: float
) -> tuple[ModelImage, Quantization]:
    recipe, weights = load_recipe(source.recipe), load_arrays(source.weights)
    layers, reports = calibrate(recipe, weights, [line for line, _ in lines])
    image = pack(recipe, layers)
    exact, rounded = (
        score(
            (text, runner.read(line).text)
            for line, text in tqdm(lines, "comparing", unit=" lines", disable=None, leave=False)
        )
        for runner in (FloatRunner(recipe, weights), Runner(image))
    )
    loss = rounded.cer - exact.cer
    if loss > max_loss and (max_loss < 0 or loss * exact.characters / 100 > TOLERATED_EDITS):
        worst = max(reports, key=lambda report: report.weight_error + report.output_error)
        raise InkmoteError(
            f"int8 reads at {rounded.cer:.2f}% CER and float at {exact.cer:.2f}%, a loss above "
            f"{max_loss} points, most of all in {worst.name}; "
            "nothing was written: train longer, calibrate on more typical lines, or raise "
            "--max-loss"
        )
    return image, Quantization(reports, len(lines), exact.cer, rounded.cer, len(image.content))


def _graph_files(folder: ModelFolder, recipe: Recipe) -> list[Path]:
    return [folder.graphs / f"{name}.tflite" for name in ("cnn", *step_names(recipe), "head")]


def quantized_files(folder: ModelFolder, recipe: Recipe) -> list[Path]:
    """What `write_model` replaces."""
    return [folder.manifest, *_graph_files(folder, recipe), folder.alphabet, folder.image]


def write_model(
    folder: ModelFolder, image: ModelImage, report: Quantization, source: ModelFolder | None = None
) -> Quantization:
    """With the recipe and weights of `source`. The manifest vouches for the other files, so it goes
    first. Reading and exporting use only the image, so it goes last and changes in one step."""
    graphs = _graph_files(folder, load_recipe((source or folder).recipe))
    copies = {folder.recipe: source.recipe, folder.weights: source.weights} if source else {}
    folder.write(
        {
            folder.manifest: folder.manifest_with(quantization=report.as_json()),
            **{copy: original.read_bytes() for copy, original in copies.items()},
            **dict(zip(graphs, image.graphs(), strict=True)),
            folder.alphabet: json.dumps({"alphabet": image.alphabet}, ensure_ascii=False) + "\n",
            folder.image: image.content,
        }
    )
    return report._replace(written_to=str(folder.path))


def calibration_lines(recipe: Recipe, data: PathLike | None, corpus: PathLike | None) -> Labelled:
    if data is None:
        renderer = Renderer(recipe, "train", Path(corpus) if corpus else None)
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
    out: PathLike | None = None,
    max_loss: float = MAX_LOSS,
) -> Quantization:
    """Quantize a folder in place, or into a new folder `out`. A shipped model never changes."""
    source = find_model(model)
    target = ModelFolder(Path(out)) if out else source
    if out and (target.weights.exists() or target.image.exists() or target.recipe.exists()):
        raise InkmoteError(f"{out} already holds a model or a recipe; choose another --out")
    recipe = load_recipe(source.recipe)
    if not target.shipped:
        target.refuse_foreign(quantized_files(target, recipe))
    image, report = convert(source, calibration_lines(recipe, calibration, corpus), max_loss)
    return report if target.shipped else write_model(target, image, report, source if out else None)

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
from inkmote.files import PathLike, write_together
from inkmote.lines.datasets import load_dataset
from inkmote.lines.images import open_grey
from inkmote.lines.metrics import score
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
    """Goes on past an image that cannot be used."""
    usable = []
    for image, text in lines:
        try:
            usable.append((prepare(open_grey(image), recipe.settings), text))
        except InkmoteError as error:
            log.warning("skipped %s", error.about(image))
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


def write_model(folder: ModelFolder, image: ModelImage, report: Quantization) -> Quantization:
    """Reading and exporting use only the image, so it goes last and changes in one step."""
    names = ["cnn", *step_names(load_recipe(folder.recipe)), "head"]
    graphs = zip(names, image.graphs(), strict=True)
    alphabet = json.dumps({"alphabet": image.alphabet}, ensure_ascii=False) + "\n"
    write_together(
        {
            **{folder.graphs / f"{name}.tflite": graph for name, graph in graphs},
            folder.alphabet: alphabet,
            folder.manifest: folder.manifest_with(quantization=report.as_json()),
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
    return prepare_labelled(recipe, [(sample.path, sample.text) for sample in chosen])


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
    image, report = convert(
        source, calibration_lines(load_recipe(source.recipe), calibration, corpus), max_loss
    )
    if target.shipped:
        return report
    if out:
        write_together(
            {target.recipe: source.recipe.read_bytes(), target.weights: source.weights.read_bytes()}
        )
    return write_model(target, image, report)

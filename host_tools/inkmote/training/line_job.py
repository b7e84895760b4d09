"""Training a reader: what the loop needs to know of it."""

import itertools
import logging
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from rapidfuzz.distance import Levenshtein

from inkmote.defaults import REAL_SHARE
from inkmote.errors import InkmoteError
from inkmote.files import PathLike
from inkmote.lines import Line
from inkmote.model.folder import ModelFolder
from inkmote.recipe import Recipe, Training, load_recipe
from inkmote.synth.dice import Dice
from inkmote.synth.renderer import Renderer, has_fonts
from inkmote.training.backend import COMPILES_EACH_SHAPE, keras
from inkmote.training.examples import Example, load_real_lines, make_example, vary_example
from inkmote.training.growth import can_grow, grow
from inkmote.training.line_source import LineSource, batch_shape
from inkmote.training.network import Floats, build_network, ctc_loss, network_input, padded_inputs
from inkmote.training.weights import Arrays, adapt_alphabet, load_arrays, trained_as

VALIDATION_LINES_A_MINUTE, MOST_VALIDATION_LINES = 100, 2500
log = logging.getLogger(__name__)


class LineJob:
    unit, error = "lines", "CER"
    loss = staticmethod(ctc_loss)

    def __init__(
        self,
        recipe: Recipe,
        data: Sequence[PathLike],
        corpus: Path | None,
        photos: Path | None,
        real_share: float,
        finder: bytes,
    ) -> None:
        self.recipe, self._corpus, self._photos, self.finder = recipe, corpus, photos, finder
        self._real = load_real_lines(recipe, data)
        self._share = 0 if not data else real_share if has_fonts(recipe) else 1
        if data and recipe.data and real_share < self._share:
            log.warning("none of the recipe's fonts is installed, so it learns from --data alone")
        self.problems, self.real_count = self._real.problems, len(self._real.train)
        self.validation_lines: list[Line] = []
        if data:
            counts = self.real_count, len(self._real.validation)
            log.info("%d real lines to train on, %d to validate on", *counts)

    def build(self) -> keras.Model:
        return build_network(self.recipe, padded=COMPILES_EACH_SHAPE)

    def inherit(self, fresh: Arrays, base: ModelFolder) -> Arrays:
        if not can_grow(old := load_recipe(base.recipe), self.recipe):
            raise InkmoteError(
                f"the recipe's height, channels or network differ from those of {base.path} in "
                f"more than wider or added layers; copy them from {base.recipe}"
            )
        learnt = load_arrays(base.weights)
        alphabet = trained_as(base, learnt)["alphabet"]
        return grow(fresh, adapt_alphabet(learnt, alphabet, self.recipe.alphabet), old, self.recipe)

    def source(self, training: Training) -> LineSource:
        recipe = replace(self.recipe, training=training)
        return LineSource(
            recipe,
            self._corpus,
            self._photos,
            self._real,
            self._share,
            self.finder,
            COMPILES_EACH_SHAPE,
        )

    def validation(self, minutes: float) -> list[list[Example]]:
        """Real lines alone judge a model that is mostly for them."""
        recipe, real, dice = self.recipe, self._real.validation, Dice("")
        self.validation_lines = list(real)
        if self._share < REAL_SHARE or (not real and self._share < 1):
            renderer = Renderer(recipe, "validation", self._corpus, self._photos)
            count = min(
                math.ceil(VALIDATION_LINES_A_MINUTE * max(minutes, 1)), MOST_VALIDATION_LINES
            )
            self.validation_lines += [renderer.render(str(number)) for number in range(count)]
        examples = [make_example(recipe, line) for line in real]
        for line in self.validation_lines[len(real) :]:
            examples += vary_example(dice, recipe, line, uses=1)
        if not examples:
            raise InkmoteError(
                "the lines are all of one group, which leaves none for validation; "
                "add lines from another document, or drop the group names"
            )
        return list(self.source(recipe.training).batches(list(filter(None, examples))))

    def calibration(self, count: int) -> list[Line]:
        source = self.source(self.recipe.training)
        return [source.line(f"calibration/{number}") for number in range(count)]

    def arrays(self, batch: list[Example]) -> tuple[object, object]:
        """Where shapes must be few, a short batch is filled up with its own lines again."""
        lines, frames = batch_shape(self.recipe, batch[0], COMPILES_EACH_SHAPE)
        longest = max(len(example.classes) for example in batch)
        if COMPILES_EACH_SHAPE:
            batch = list(itertools.islice(itertools.cycle(batch), max(lines, len(batch))))
            longest = frames
        labels = np.zeros((len(batch), longest + 1), np.int32)
        for row, example in zip(labels, batch, strict=True):
            row[: len(example.classes)] = example.classes
        inputs = padded_inputs if COMPILES_EACH_SHAPE else network_input
        return inputs(self.recipe, [example.line for example in batch], frames), labels

    def error_rate(self, results: Iterable[tuple[list[Example], Floats]]) -> float:
        errors = characters = 0
        for batch, logits in results:
            for example, best in zip(batch, logits.argmax(axis=2).tolist(), strict=False):
                read = [each for each, _ in itertools.groupby(best) if each]
                errors += Levenshtein.distance(example.classes, read)
                characters += len(example.classes)
        return 100 * errors / max(characters, 1)

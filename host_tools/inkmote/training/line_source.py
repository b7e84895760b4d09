"""The reader's supply of examples."""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from inkmote.core.image import bundle
from inkmote.core.prepare import frame_count
from inkmote.core.runner import Runner
from inkmote.lines import Line
from inkmote.model.folder import shipped_network
from inkmote.recipe import Recipe
from inkmote.synth.augment import loosen, vary_handwriting, vary_print
from inkmote.synth.dice import Dice
from inkmote.synth.renderer import Renderer
from inkmote.synth.views import one_of_eight
from inkmote.training.bands import as_finder_sees
from inkmote.training.examples import Example, RealLines, vary_example

LOOSE_SHARE = 0.3  # of real lines, whose crops are all as tight as one person drew them
FEWEST_FRAMES = 24  # and twice that, and so on: a GPU takes many seconds to compile for each
VARIATIONS = {"print": vary_print, "handwriting": vary_handwriting, "eight-views": one_of_eight}


def batch_shape(recipe: Recipe, widest: Example, few_shapes: bool) -> tuple[int, int]:
    """The most lines, and the frames."""
    frames = frame_count(widest.line.width, recipe.stride)
    frames = FEWEST_FRAMES << ((frames - 1) // FEWEST_FRAMES).bit_length() if few_shapes else frames
    columns = frames * recipe.stride if few_shapes else widest.line.width
    return max(recipe.training.batch_columns // columns, 1), frames


@dataclass
class LineSource:
    """Rendered lines mixed with variations of real ones."""

    recipe: Recipe
    corpus: Path | None
    photos: Path | None
    real: RealLines
    real_share: float
    finder: bytes
    few_shapes: bool = False
    chunk = 400

    @functools.cached_property
    def _renderer(self) -> Renderer:
        return Renderer(self.recipe, "train", self.corpus, self.photos)

    @functools.cached_property
    def _odds(self) -> list[float]:
        return list(itertools.accumulate(self.real.odds))

    @functools.cached_property
    def _finder(self) -> Runner:
        return Runner(bundle({"reader": shipped_network("reader"), "finder": self.finder}))

    def _found(self, dice: Dice, line: Line) -> Line:
        """A line without an outline of its own gets one only in this way."""
        odds = self.recipe.training.finder_share * (1 if line.outline else 2)
        return (
            as_finder_sees(self._finder, line) if self.recipe.band and dice.chance(odds) else line
        )

    def line(self, seed: str) -> Line:
        dice = Dice(seed)
        if not dice.chance(self.real_share):
            return self._renderer.render(seed)
        line = dice.choices(self.real.train, cum_weights=self._odds)[0]
        augment, pixels = self.recipe.training.augment, line.pixels
        if augment == "print" and self.recipe.framing == "find" and dice.chance(LOOSE_SHARE):
            pixels = loosen(dice, pixels)
        return line._replace(pixels=VARIATIONS[augment](dice, pixels))

    def examples(self, seed: str, count: int) -> list[Example]:
        """Rendering a line costs more than a step on it, so each is prepared in several ways."""
        dice, uses = Dice(seed), self.recipe.training.uses_a_line
        lines = (self._found(dice, self.line(f"{seed}/{index}")) for index in range(count))
        return [made for line in lines for made in vary_example(dice, self.recipe, line, uses)]

    def batch_shape(self, widest: Example) -> tuple[int, ...]:
        return batch_shape(self.recipe, widest, self.few_shapes)

    def batches(self, examples: list[Example]) -> Iterator[list[Example]]:
        """Lines of similar width, with about the recipe's number of columns in all."""
        batch = list[Example]()
        for example in sorted(examples, key=lambda example: -example.line.width):
            if batch and len(batch) == self.batch_shape(batch[0])[0]:
                yield batch
                batch = []
            batch.append(example)
        if batch:
            yield batch

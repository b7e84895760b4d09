"""The finder's supply of examples."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from inkmote.lines.samples import Picture
from inkmote.recipe import FinderRecipe
from inkmote.synth.dice import Dice
from inkmote.synth.language import Split
from inkmote.synth.scenes import SceneRenderer
from inkmote.training.finder_examples import LEVEL_SIDE, Example, cut_scene, make_example, vary

CROP_SHARE = 0.16
CROPS_A_PICTURE = 6


@dataclass
class FinderSource:
    """Rendered scenes mixed with pieces of real pictures."""

    recipe: FinderRecipe
    corpus: Path | None
    photos: Path | None
    real: list[Picture]
    real_share: float
    split: Split = "train"
    chunk = 60

    @functools.cached_property
    def _renderer(self) -> SceneRenderer:
        return SceneRenderer(self.recipe, self.split, self.corpus, self.photos)

    def example(self, seed: str) -> Example:
        dice = Dice(seed)
        if dice.chance(self.real_share):
            return make_example([cut_scene(dice, dice.choice(self.real))])
        if dice.chance(CROP_SHARE):
            return make_example(
                [self._renderer.crop(f"{seed}/{n}") for n in range(CROPS_A_PICTURE)]
            )
        return make_example([self._renderer.render(seed)])

    def examples(self, seed: str, count: int) -> list[Example]:
        dice, uses = Dice(seed), range(self.recipe.training.uses_a_line)
        made = (self.example(f"{seed}/{index}") for index in range(count))
        return [vary(dice, example) for example in made for _ in uses]

    def batch_shape(self, widest: Example) -> tuple[int, ...]:
        return (max(self.recipe.training.batch_columns // LEVEL_SIDE, 1),)

    def batches(self, examples: list[Example]) -> Iterator[list[Example]]:
        [size] = self.batch_shape(examples[0])
        return (examples[start : start + size] for start in range(0, len(examples), size))

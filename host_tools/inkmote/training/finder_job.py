"""Training a finder: what the loop needs to know of it."""

import logging
import zlib
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from inkmote.errors import InkmoteError
from inkmote.files import PathLike
from inkmote.lines.cutting import open_labelled
from inkmote.lines.datasets import load_pictures
from inkmote.lines.samples import Picture
from inkmote.model.folder import ModelFolder
from inkmote.recipe import FinderRecipe, Training, load_any_recipe
from inkmote.training.backend import keras
from inkmote.training.finder_examples import Example
from inkmote.training.finder_network import build_finder, cell_error, finder_arrays, finder_loss
from inkmote.training.finder_source import FinderSource
from inkmote.training.weights import Arrays, load_arrays

VALIDATION_PICTURES_A_MINUTE, MOST_VALIDATION_PICTURES = 40, 500
log = logging.getLogger(__name__)


def _usable_pictures(data: PathLike, problems: list[str]) -> list[Picture]:
    dataset, usable = load_pictures(data), []
    for picture in dataset.pictures:
        with dataset.noting_problems():
            open_labelled(picture.path)
            usable.append(picture)
    dataset.report_problems()
    problems += dataset.problems
    if not usable:
        raise InkmoteError(f"{data}: no picture can be used; correct the files listed above")
    return usable


class FinderJob:
    unit, error = "pictures", "cell error"
    loss = staticmethod(finder_loss)
    error_rate = staticmethod(cell_error)
    arrays = staticmethod(finder_arrays)

    def __init__(
        self,
        recipe: FinderRecipe,
        data: Sequence[PathLike],
        corpus: Path | None,
        photos: Path | None,
        real_share: float,
    ) -> None:
        self.recipe, self._corpus, self._photos, self.problems = recipe, corpus, photos, list[str]()
        pictures = [each for source in data for each in _usable_pictures(source, self.problems)]
        groups = sorted(
            {p.group for p in pictures}, key=lambda g: zlib.crc32(Path(g).name.encode())
        )
        held = set(groups[1::10])
        self._train = [picture for picture in pictures if picture.group not in held]
        self._held = [picture for picture in pictures if picture.group in held]
        self._share = 0 if not data else real_share if recipe.finder.texts else 1
        self.real_count = len(self._train)
        if not self._held and (self._share == 1 or not recipe.finder.texts):
            raise InkmoteError(
                "nothing is left for validation; give --data with pictures of two groups or more"
            )
        if data:
            log.info("%d pictures to train on, %d to validate on", self.real_count, len(self._held))

    def build(self) -> keras.Model:
        return build_finder(self.recipe)

    def inherit(self, fresh: Arrays, base: ModelFolder) -> Arrays:
        learnt = load_any_recipe(base.recipe)
        if not isinstance(learnt, FinderRecipe) or learnt.finder.conv != self.recipe.finder.conv:
            raise InkmoteError(
                f"{base.path} is not a finder with this recipe's network; "
                "start --from finder, or from a folder that it trained"
            )
        return load_arrays(base.weights)

    def source(self, training: Training) -> FinderSource:
        recipe = replace(self.recipe, training=training)
        return FinderSource(recipe, self._corpus, self._photos, self._train, self._share)

    def validation(self, minutes: float) -> list[list[Example]]:
        share = self._share * bool(self._held)
        source = FinderSource(
            self.recipe, self._corpus, self._photos, self._held, share, "validation"
        )
        count = min(round(VALIDATION_PICTURES_A_MINUTE * max(minutes, 1)), MOST_VALIDATION_PICTURES)
        return list(source.batches([source.example(f"validation/{n}") for n in range(count)]))

    def calibration(self, count: int) -> list[Example]:
        source = self.source(self.recipe.training)
        return [source.example(f"calibration/{number}") for number in range(count // 4 + 1)]

"""The finder in Keras. Its input is (picture, row, column, 1)."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from inkmote.core.finder import BLOCK, CELL, FINE_GAIN, OUTPUTS, SPREAD
from inkmote.recipe import FINDER_HEAD, FinderRecipe
from inkmote.training import finder_examples as fields
from inkmote.training.backend import keras, ops
from inkmote.training.finder_examples import Example
from inkmote.training.network import Convolution, Floats, Tensor, add_block

CELLS = BLOCK // CELL  # each way, for one position of the last layer
MISS_WEIGHT = 2.5  # the reader drops what is not text, but cannot read what was not found


def build_finder(recipe: FinderRecipe) -> keras.Model:
    level = keras.Input((None, None, 1), dtype="int8")
    x = keras.layers.Rescaling(1 / SPREAD)(level)
    for number, block in enumerate(recipe.finder.conv):
        x = add_block(x, number, block, padding="same")
    return keras.Model(level, Convolution(FINDER_HEAD, "head")(x))


def finder_arrays(batch: list[Example]) -> tuple[NDArray[np.int8], NDArray[np.float16]]:
    """Targets come a block at a time, as the network gives them."""
    levels, targets = (np.stack(parts) for parts in zip(*batch, strict=True))
    count, rows, columns, _ = targets.shape
    blocks = targets.reshape(count, rows // CELLS, CELLS, columns // CELLS, -1).swapaxes(2, 3)
    return levels[..., None], blocks.reshape(*blocks.shape[:3], -1)


def finder_loss(targets: Tensor, outputs: Tensor) -> Tensor:
    wanted = ops.unstack(ops.reshape(targets, (-1, OUTPUTS + 2)), axis=1)
    said = ops.unstack(ops.reshape(outputs, (-1, OUTPUTS)), axis=1)

    def surprise(field: int) -> Tensor:
        return ops.softplus(said[field]) - said[field] * wanted[field]

    def miss(field: int, gain: float = 1) -> Tensor:
        return ops.sqrt(ops.square(said[field] / gain - wanted[field]) + 0.002)

    shape = (
        0.3 * (miss(fields.TO_X) + miss(fields.TO_Y))
        + 1.5 * miss(fields.HEIGHT, FINE_GAIN)
        + 0.7 * (miss(fields.COSINE, FINE_GAIN) + miss(fields.SINE, FINE_GAIN))
        + 0.3 * surprise(fields.LIGHT)
    )
    weight = wanted[fields.TEXT_WEIGHT] * (1 + (MISS_WEIGHT - 1) * wanted[fields.IS_TEXT])
    return 10 * ops.mean(weight * surprise(fields.IS_TEXT) + wanted[fields.SHAPE_WEIGHT] * shape)


def cell_error(results: Iterable[tuple[list[Example], Floats]]) -> float:
    """100 less the F1 of the cells that a line passes through."""
    both = either = 0.0
    for batch, outputs in results:
        targets = finder_arrays(batch)[1].reshape(-1, OUTPUTS + 2).astype(np.float32)
        logits = outputs.reshape(-1, OUTPUTS)[:, fields.IS_TEXT]
        # Even odds, once the loss's leaning towards text is taken off.
        said = (logits > np.log(MISS_WEIGHT)) * targets[:, fields.TEXT_WEIGHT]
        both += float(said @ targets[:, fields.IS_TEXT])
        either += float(said.sum() + targets[:, fields.IS_TEXT].sum())
    return 100 - 200 * both / max(either, 1)

"""Float weights on disk: plain arrays, so that loading them runs no code."""

import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkmote.errors import InkmoteError
from inkmote.files import write_atomically
from inkmote.model.folder import ModelFolder
from inkmote.recipe import AnyRecipe, FinderRecipe, Recipe, load_recipe

Arrays = dict[str, NDArray[Any]]


def save_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    content = io.BytesIO()
    np.savez(content, **arrays)
    write_atomically(path, content.getvalue())


def load_arrays(path: Path) -> Arrays:
    try:
        with np.load(path, allow_pickle=False) as archive:
            return dict(archive)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise InkmoteError(
            f"{path}: missing or damaged; restore it or train the model again"
        ) from error


def _description(recipe: Recipe) -> dict[str, Any]:
    """What the arrays' shapes do not show, though they are useless without it."""
    return {
        "alphabet": recipe.alphabet,
        "direction": recipe.direction,
        "network": [recipe.height, recipe.stride, recipe.halo],
    }


def stamp_of(recipe: AnyRecipe) -> Arrays:
    if isinstance(recipe, FinderRecipe):
        return {}
    return {"trained_as": np.array(json.dumps(_description(recipe)))}


def trained_as(folder: ModelFolder, weights: Arrays) -> dict[str, Any]:
    """Weights of the first release have no stamp, but the image that was made of them tells."""
    if "trained_as" in weights:
        return json.loads(str(weights["trained_as"]))
    if not folder.image.is_file():
        return _description(load_recipe(folder.recipe))
    image = folder.stored_image()
    return {
        "alphabet": image.alphabet,
        "direction": "rtl" if image.settings.mirrored else "ltr",
        "network": [image.settings.height, image.header.stride, image.header.halo],
    }


def load_trained(folder: ModelFolder) -> tuple[Recipe, Arrays]:
    recipe, weights = load_recipe(folder.recipe), load_arrays(folder.weights)
    then, now = trained_as(folder, weights), _description(recipe)
    if changed := next((key for key in now if now[key] != then[key]), None):
        raise InkmoteError(
            f"{folder.recipe}: `{changed}` has changed since the weights were trained; put it "
            f"back, or train it in with `inkmote train --from {folder.path} --out NEW`"
        )
    return recipe, weights


def adapt_alphabet(learnt: Arrays, old: str, new: str) -> Arrays:
    """Keep all that was learnt. A new letter starts unlikely, so the old ones still read."""
    # Logits drift together as they train, so only one below their mean is sure to lose.
    kernel = learnt["head.kernel"].mean(axis=1, keepdims=True).repeat(len(new) + 1, axis=1)
    bias = np.full(len(new) + 1, learnt["head.bias"].min() - 2)
    for index, source in enumerate([0, *(old.find(char) + 1 or None for char in new)]):
        if source is not None:
            kernel[:, index], bias[index] = (
                learnt["head.kernel"][:, source],
                learnt["head.bias"][source],
            )
    return learnt | {"head.kernel": kernel, "head.bias": bias}

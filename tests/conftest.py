import math

import inkmote
import pytest
from helpers import ODD_RECIPE, SENTENCE, draw, random_weights
from hypothesis import settings
from inkmote.model.folder import ModelFolder, load_image

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def latin():
    return load_image("latin")


@pytest.fixture(scope="session")
def reader():
    return inkmote.Reader()


@pytest.fixture(scope="session")
def held_out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("held_out")
    inkmote.synthesize("latin", out=folder, count=40, held_out=True)
    return folder


@pytest.fixture(scope="session")
def odd_model(tmp_path_factory):
    """A folder with random weights in ODD_RECIPE's shape."""
    from inkmote.quantization.command import convert, prepare_labelled, write_model
    from inkmote.recipe import load_recipe
    from inkmote.training.weights import save_arrays

    folder = ModelFolder(tmp_path_factory.mktemp("odd"))
    folder.recipe.write_text(ODD_RECIPE, encoding="utf-8")
    recipe = load_recipe(folder.recipe)
    save_arrays(folder.weights, random_weights(recipe))
    lines = prepare_labelled(recipe, [(draw(SENTENCE, size), "ab") for size in range(20, 30)])
    write_model(folder, *convert(folder, lines, math.inf))
    return folder.path


@pytest.fixture
def line_file(tmp_path):
    path = tmp_path / "line.png"
    draw(SENTENCE).save(path)
    return path

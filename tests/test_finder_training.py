"""Rendering scenes, and training a finder on them and on a user's boxes."""

import inkmote
import numpy as np
import pytest
from helpers import ROOT, draw
from inkmote.core.finder import CELL, LEVEL_SCALE, MIDDLE_HEIGHT
from inkmote.lines import Outline
from inkmote.lines.cutting import open_sample
from inkmote.lines.datasets import load_dataset
from inkmote.model.folder import load_image, shipped_network
from inkmote.recipe import load_any_recipe
from inkmote.synth.dice import Dice
from inkmote.synth.scenes import SIDE, Scene
from inkmote.training import finder_examples as fields


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scenes")
    inkmote.synthesize("finder", out=folder, count=40)
    return folder


def test_rendered_boxes_hold_their_text(scenes, reader):
    samples = [s for s in load_dataset(scenes).samples if s.text.isascii() and len(s.text) > 3]
    right = [reader.read(open_sample(sample)).text == sample.text for sample in samples]
    assert len(right) > 20
    assert np.mean(right) > 0.3


@pytest.mark.parametrize("seed", "abcdefgh")
def test_targets_follow_the_picture_through_every_variation(seed):
    rows, columns = np.indices((SIDE, SIDE)) + 0.5
    bar = (np.abs(rows - 0.5 * columns - 40) < 2) & (np.abs(columns - 100) < 60)
    middle = np.array([(x, 0.5 * x + 40) for x in (45, 100, 155)])
    down = np.array((-1, 2)) / 5**0.5 * MIDDLE_HEIGHT * LEVEL_SCALE / 2
    scene = Scene(np.uint8(bar * 200), [Outline(np.vstack([middle - down, middle + down]), True)])
    level, targets = fields.vary(Dice(seed), fields.make_example([scene]))
    said = targets[targets[..., fields.IS_TEXT] > 0].astype(float)
    y, x = (np.argwhere(targets[..., fields.IS_TEXT]) + 0.5).T * CELL
    x, y = x + said[:, fields.TO_X], y + said[:, fields.TO_Y]
    sign = 2 * said[0, fields.LIGHT] - 1
    assert (sign * level[y.astype(int), x.astype(int)] > 30).all()
    way = complex(x[-1] - x[0], y[-1] - y[0])
    twice = said[:, fields.COSINE] + 1j * said[:, fields.SINE]
    np.testing.assert_allclose(twice, (way / abs(way)) ** 2, atol=0.01)
    np.testing.assert_allclose(said[:, fields.HEIGHT], 0, atol=0.01)


def test_a_fine_tuned_finder_reads_and_joins_another_model(scenes, tmp_path):
    mine = tmp_path / "mine"
    result = inkmote.train(out=mine, start_from="finder", data=[scenes], minutes=0.02, max_loss=3)
    assert result.validation_cer < 50
    assert inkmote.Reader(mine).read_page(draw("Gate 12", margin=40)).text == "Gate 12"
    finder = load_image(mine).networks["finder"]
    assert finder != shipped_network("finder")
    assert len(finder) == len(shipped_network("finder")) <= 40 * 1024
    joined = tmp_path / "joined"
    options = {"calibration": scenes, "max_loss": np.inf}
    inkmote.quantize(ROOT / "tests/samples/folder-1", out=joined, finder=mine, **options)
    inkmote.quantize(joined, **options)
    assert load_image(joined).networks["finder"] == finder


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[4, 4], stride = [2, 2]", "[4, 4]", "multiply to 8"),
        ("[4, 4]", "[4, 3]", "must be square"),
    ],
)
def test_a_finder_that_the_core_cannot_run_is_refused(tmp_path, old, new, cause):
    recipe = (ROOT / "models/finder/recipe.toml").read_text()
    (tmp_path / "recipe.toml").write_text(recipe.replace(old, new))
    with pytest.raises(inkmote.InkmoteError, match=cause):
        load_any_recipe(tmp_path)

"""What V11 does for a few real lines: fixed views, AdamW and a plateau schedule."""

import inkmote
import numpy as np
import pytest
from helpers import SENTENCE, draw, write_lines
from inkmote.lines import Line
from inkmote.recipe import Training, load_recipe
from inkmote.synth.views import VIEWS, view
from inkmote.training.examples import RealLines, make_example
from inkmote.training.line_job import LineJob
from inkmote.training.line_source import LineSource
from inkmote.training.schedule import learning_rate, make_optimizer

PIXELS = np.asarray(draw(SENTENCE, 60, margin=1))


def test_a_line_has_exactly_eight_views_and_each_still_reads(reader):
    source = LineSource(
        load_recipe("ajami-v11"),
        None,
        None,
        RealLines([Line(PIXELS, "a", "", "")], odds=[1]),
        1,
        b"",
    )
    seen = {source.line(str(seed)).pixels.tobytes() for seed in range(200)}
    assert seen == {view(name, PIXELS).tobytes() for name in VIEWS}
    assert len(seen) == 8
    assert PIXELS.tobytes() in seen
    assert {reader.read(view(name, PIXELS)).text for name in VIEWS} == {SENTENCE}


def test_rotation_cuts_off_no_ink():
    turned = view("rotation", PIXELS)
    assert len(turned) > len(PIXELS) + 4
    assert (255.0 - turned).sum() == pytest.approx((255.0 - PIXELS).sum(), rel=0.005)


def test_real_validation_lines_are_never_varied(tmp_path):
    recipe = load_recipe("ajami-v11")
    job = LineJob(recipe, [write_lines(tmp_path, ["da", "na"], groups=2)], None, None, 1, b"")
    [[example]], [line] = job.validation(1), job.validation_lines
    assert example == make_example(recipe, line)


def test_the_rate_halves_on_each_plateau_but_not_before_the_network_reads():
    def rate(*cers):
        checks = [{"cer": cer, "loss": 1 / (1 + number)} for number, cer in enumerate(cers)]
        return learning_rate(Training(learning_rate=1, schedule="plateau"), 999, 0.99, checks)

    assert rate(100, 100, 100, 100, 50, 40, 41, 39) == 1
    assert rate(50, 40, 41, 40) == rate(50, 40, 41, 40, 45, 30) == 0.5
    assert rate(50, 40, 41, 40, 45, 42) == 0.25


def test_the_v11_recipe_has_the_published_shape_and_exports(tmp_path):
    recipe = load_recipe("ajami-v11")
    assert (recipe.height, recipe.channels, recipe.network.lstm) == (96, 2, (256, 256))
    optimizer = make_optimizer(recipe.training)
    assert (type(optimizer).__name__, optimizer.global_clipnorm) == ("AdamW", 5)
    lines = write_lines(tmp_path / "lines", ["da", "na", "ba", "ka"], groups=4)
    model = tmp_path / "model"
    result = inkmote.train(
        "ajami-v11", out=model, data=[lines], real_share=1, minutes=0.01, max_loss=np.inf
    )
    assert result.lines > 0
    line = draw("ba")
    assert inkmote.Reader(model).read(line) == inkmote.Reader(model, engine="tflm").read(line)
    assert (tmp_path / "c/inkmote_model.c") in inkmote.export(model, out=tmp_path / "c")

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter

import inkmote
import numpy as np
import pytest
from helpers import ROOT, SENTENCE, draw, json_lines, random_weights, run_cli, write_lines
from inkmote.core.prepare import prepare
from inkmote.lines import Line
from inkmote.model.folder import choose_finder, find_model
from inkmote.recipe import load_recipe
from inkmote.shapes import padded_frames
from inkmote.training.backend import keras
from inkmote.training.examples import load_real_lines, make_example
from inkmote.training.float_reader import FloatRunner
from inkmote.training.line_job import LineJob
from inkmote.training.network import (
    Lstm,
    Probe,
    build_network,
    ctc_loss,
    network_input,
    padded_inputs,
    set_weights,
)
from inkmote.training.pool import Pool
from inkmote.training.weights import adapt_alphabet, load_arrays, load_trained

DIGITS_RECIPE = """
alphabet = "0123"
height = 16
[network]
conv = [
  { filters = 12, kernel = [4, 4], stride = [4, 2] },
  { filters = 24, kernel = [4, 4], batch_norm = true },
]
lstm = [12]
[training]
learning_rate = 0.01
batch_columns = 600
"""


@pytest.fixture(scope="module")
def digits(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("digits"), random.Random(0)
    (folder / "digits.toml").write_text(DIGITS_RECIPE)
    write_lines(
        folder / "lines", ["".join(rng.choices("0123", k=4)) for _ in range(100)], groups=10
    )
    return folder


def test_a_killed_run_resumes_and_learns_to_read(digits, tmp_path):
    arguments = ["train", digits / "digits.toml", "--data", digits / "lines", "--out", tmp_path]
    with subprocess.Popen([sys.executable, "-m", "inkmote", *arguments, "--minutes", "0.6"]) as run:
        while not (tmp_path / "weights.npz").exists():
            assert run.poll() is None
            time.sleep(0.1)
        run.send_signal(signal.SIGKILL)
    resumed = run_cli(*arguments, "--json")
    assert "resuming after" in resumed.stderr
    [result] = json_lines(resumed.stdout)
    assert result["minutes"] == pytest.approx(0.6, abs=0.15)
    assert inkmote.Reader(tmp_path).read(draw("3102")).text == "3102"
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(inkmote.InkmoteError, match="another network, alphabet or optimizer"):
        inkmote.train("latin", out=tmp_path)


def test_fine_tuning_to_a_changed_alphabet_keeps_what_was_learnt(tmp_path):
    recipe = (ROOT / "models/latin/recipe.toml").read_text(encoding="utf-8")
    (tmp_path / "new.toml").write_text(
        recipe.replace("àáã", "").replace('""" !', '"""ŋ !'), encoding="utf-8"
    )
    inkmote.train(tmp_path / "new.toml", out=tmp_path / "model", start_from="latin", minutes=0.02)
    assert inkmote.info(tmp_path / "model")["alphabet"].startswith("ŋ !")
    assert inkmote.Reader(tmp_path / "model").read(draw(SENTENCE)).text == SENTENCE


def test_weights_carry_over_to_another_column_stride_but_not_to_a_smaller_network(tmp_path):
    recipe = (ROOT / "models/latin/recipe.toml").read_text(encoding="utf-8")
    finer = recipe.replace("[4, 4], stride = [2, 2]", "[4, 4], stride = [2, 1]")
    (tmp_path / "finer.toml").write_text(finer, encoding="utf-8")
    (tmp_path / "less.toml").write_text(recipe.replace("lstm = [64]", "lstm = [48]"), "utf-8")
    options = {"out": tmp_path / "model", "start_from": "latin", "minutes": 0.001}
    with pytest.raises(inkmote.InkmoteError, match="height, channels or network differ"):
        inkmote.train(tmp_path / "less.toml", **options)
    inkmote.train(tmp_path / "finer.toml", **options)
    text = "narrow writing takes a finer stride"
    line = draw(text, 60)
    narrow = line.resize((line.width * 4 // 10, line.height))
    assert inkmote.Reader(tmp_path / "model").read(narrow).text == text


@pytest.mark.parametrize(
    ("old", "new", "is_exact"),
    [
        ("lstm = [64]", "lstm = [80]", True),
        ("filters = 40", "filters = 56", True),
        ("filters = 80", "filters = 88", True),
        ("]\nlstm", "{ filters = 96, kernel = [1, 3] }]\nlstm", True),
        ("lstm = [64]", "lstm = [72, 80]", False),
    ],
)
def test_a_larger_network_starts_by_reading_as_the_smaller_did(tmp_path, old, new, is_exact):
    small, learnt = load_trained(latin := find_model("latin"))
    recipe = latin.recipe.read_text(encoding="utf-8").replace(old, new)
    (tmp_path / "larger.toml").write_text(recipe, encoding="utf-8")
    large = load_recipe(tmp_path / "larger.toml")
    job = LineJob(large, [], None, None, 0, choose_finder())
    grown = job.inherit(random_weights(large), latin)
    assert sum(map(np.size, grown.values())) > sum(map(np.size, learnt.values()))
    line = prepare(draw("Net weight 250 g"), small.settings)
    before, after = FloatRunner(small, learnt).read(line), FloatRunner(large, grown).read(line)
    assert after.text == before.text == "Net weight 250 g"
    assert not is_exact or after.confidence == pytest.approx(before.confidence, abs=0.002)


def quick(digits, out, **options):
    options = {"data": [digits / "lines"], "minutes": 0.01, "max_loss": np.inf} | options
    return inkmote.train(digits / "digits.toml", out=out, **options)


def test_a_run_keeps_to_the_model_that_it_began_from(digits, tmp_path):
    for name in ("first", "second"):
        quick(digits, tmp_path / name)
    quick(digits, tmp_path / "child", start_from=tmp_path / "first")
    with pytest.raises(inkmote.InkmoteError, match=r"did not begin from .*second"):
        quick(digits, tmp_path / "child", start_from=tmp_path / "second")
    quick(digits, tmp_path / "child", start_from=tmp_path / "first")


def test_a_run_that_is_cut_or_refused_while_quantizing_trains_no_further(
    digits, tmp_path, monkeypatch
):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("inkmote.training.command.convert", interrupt)
        quick(digits, tmp_path)
    lines = json.loads((tmp_path / "model.json").read_text())["training"]["lines"]
    with pytest.raises(inkmote.InkmoteError, match="no int8 model was written"):
        quick(digits, tmp_path, max_loss=-1000)
    assert not (tmp_path / "model.inkm").exists()
    assert quick(digits, tmp_path).lines == lines
    assert quick(digits, tmp_path).lines > lines


def test_stages_run_in_turn_unless_a_budget_is_given(digits, tmp_path):
    stages = "[[stages]]\nminutes = 0.01\ncooling = 0\n[[stages]]\nminutes = 0.02\n"
    (tmp_path / "staged.toml").write_text(DIGITS_RECIPE + stages)
    for minutes, expected in ((None, [True, 1, 1.2]), (0.01, [False, 0, 0.6])):
        out = tmp_path / str(minutes)
        inkmote.train(
            tmp_path / "staged.toml",
            out=out,
            data=[digits / "lines"],
            minutes=minutes,
            max_loss=np.inf,
        )
        progress = json.loads(str(load_arrays(out / "checkpoint.npz")["progress"]))
        assert [progress[key] for key in ("staged", "stage", "budget")] == expected


def test_a_stage_of_lines_takes_as_long_as_they_need(digits, tmp_path):
    stages = "[[stages]]\nlines = 300\nminutes = 0.0001\n[[stages]]\nlines = 100\n"
    (tmp_path / "staged.toml").write_text(DIGITS_RECIPE + stages)
    data, out = [digits / "lines"], tmp_path / "model"
    lines = inkmote.train(tmp_path / "staged.toml", out=out, data=data, max_loss=np.inf).lines
    last = json.loads(str(load_arrays(out / "checkpoint.npz")["progress"]))["stage_lines"]
    a_batch = 30  # lines, at most
    assert 300 <= lines - last < 300 + a_batch
    assert 100 <= last < 100 + a_batch


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("filters = 12, kernel = [4, 4]", "filters = 1024, kernel = [4, 4]", "20,480 inputs"),
        ("[training]", "[[stages]]\nminute = 1\n[training]", "unknown field `minute`"),
        ("[training]", '[[stages]]\noptimizer = "adamw"\n[training]', "cannot change `optimizer`"),
    ],
)
def test_a_recipe_that_cannot_work_is_refused_before_training(tmp_path, old, new, cause):
    recipe = DIGITS_RECIPE.replace(old, new).replace("24, kernel = [4, 4]", "24, kernel = [4, 5]")
    (tmp_path / "bad.toml").write_text(recipe)
    with pytest.raises(inkmote.InkmoteError, match=cause):
        inkmote.train(tmp_path / "bad.toml", out=tmp_path / "model")
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize("model", ["tests/samples/folder-1", "models/latin"])
@pytest.mark.parametrize(
    ("old", "new", "key"),
    [("0123", "3210", "alphabet"), ("height =", 'direction = "rtl"\nheight =', "direction")],
)
def test_a_recipe_that_no_longer_fits_its_weights_ruins_nothing(tmp_path, model, old, new, key):
    folder = shutil.copytree(ROOT / model, tmp_path / "model")
    recipe = (folder / "recipe.toml").read_text(encoding="utf-8").replace('direction = "ltr"', "")
    (folder / "recipe.toml").write_text(recipe.replace(old, new), encoding="utf-8")
    with pytest.raises(inkmote.InkmoteError, match=f"`{key}` has changed"):
        inkmote.quantize(folder)
    assert (folder / "model.inkm").read_bytes() == (ROOT / model / "model.inkm").read_bytes()


def test_padding_to_a_few_widths_changes_nothing(odd_model):
    recipe, weights = load_trained(find_model(odd_model))
    network, line = build_network(recipe), prepare(draw("ab 12"), recipe.settings)
    set_weights(network, weights)
    padded = Probe(recipe, weights, lambda network: {"logits": network.output}).run(line)["logits"]
    assert padded_frames(len(padded)) > len(padded)
    np.testing.assert_allclose(padded, network(network_input(recipe, [line]))[0], atol=1e-4)


def test_a_padded_batch_has_the_loss_of_its_lines_alone(odd_model):
    recipe, weights = load_trained(find_model(odd_model))
    plain, padded = build_network(recipe), build_network(recipe, padded=True)
    set_weights(plain, weights)
    set_weights(padded, weights)
    lines = [prepare(draw(text), recipe.settings) for text in ("ab", "ab 12 ab")]
    alone = [plain(network_input(recipe, [line])) for line in lines]
    frames, labels = padded_frames(alone[1].shape[1] + 1), np.array([[1, 2, 0], [2, 2, 0]])
    together = frames * ctc_loss(labels, padded(padded_inputs(recipe, lines, frames)))
    for row, logits, loss in zip(labels, alone, together, strict=True):
        np.testing.assert_allclose(loss, logits.shape[1] * ctc_loss(row[None], logits)[0], 1e-4)


def test_a_pool_draws_full_batches_evenly_and_stays_bounded(monkeypatch):
    monkeypatch.setattr("inkmote.training.pool.BATCHES_KEPT", 40)
    pool = Pool(lambda number: (10, "odd") if number % 2 else (2, "even"), "seed")
    pool.add(range(100))
    batches = [pool.draw() for _ in range(3000)]
    assert {(len(batch), sum(n % 2 for n in batch)) for batch in batches} == {(10, 10), (2, 0)}
    seen = Counter(number for batch in batches for number in batch)
    assert len(seen) == 100 and 60 < min(seen.values()) <= max(seen.values()) < 140
    assert not pool.is_ahead
    pool.add(range(100, 20000))
    assert pool.is_ahead
    kept = {number for _ in range(3000) for number in pool.draw()}
    assert len(kept) < 140 and min(kept) > 15000


def test_jax_gives_tensorflows_values_and_trains(digits, tmp_path):
    program = """
import sys, numpy as np, inkmote
from helpers import random_weights
from inkmote.model.folder import choose_finder
from inkmote.training.line_job import LineJob
from inkmote.recipe import load_recipe
from inkmote.training.backend import keras
from inkmote.training.network import build_network, ctc_loss, get_weights, set_weights
if __name__ == "__main__":
    recipe, out, lines = sys.argv[1:]
    network = build_network(load_recipe(recipe))
    set_weights(network, random_weights(load_recipe(recipe)))
    network.compile(keras.optimizers.SGD(1.0), ctc_loss)
    x = np.random.default_rng(0).integers(-100, 100, (3, 40, 16, 1), np.int8)
    loss = network.train_on_batch(x, np.array([[1, 2, 2, 0], [4, 0, 0, 0], [0, 0, 0, 0]]))
    np.savez(out, loss=loss, **get_weights(network))
    if keras.backend.backend() == "jax":
        inkmote.train(recipe, out=out + "-model", data=[lines], minutes=0.05, max_loss=np.inf)
"""
    (tmp_path / "step.py").write_text(program)
    paths = os.pathsep.join([str(ROOT / "tests"), *sys.path])
    for backend in ("jax", "tensorflow"):
        arguments = (
            tmp_path / "step.py",
            digits / "digits.toml",
            tmp_path / backend,
            digits / "lines",
        )
        environment = os.environ | {"KERAS_BACKEND": backend, "PYTHONPATH": paths}
        subprocess.run([sys.executable, *arguments], env=environment, check=True)
    ours, theirs = (load_arrays(tmp_path / f"{name}.npz") for name in ("jax", "tensorflow"))
    for name in theirs:
        np.testing.assert_allclose(ours[name], theirs[name], atol=1e-4, err_msg=name)
    assert inkmote.info(tmp_path / "jax-model")["alphabet"] == "0123"


def test_head_columns_follow_their_characters():
    learnt = {"head.kernel": np.array([[10.0, 11, 15]]), "head.bias": np.array([0.0, 1, 2])}
    # The new letter gets the mean of the old ones.
    assert adapt_alphabet(learnt, "ab", "bxa")["head.kernel"].tolist() == [[10, 15, 12, 11]]


def test_training_never_replaces_a_finished_model(tmp_path):
    shutil.copytree(ROOT / "models/latin", tmp_path / "mine")
    with pytest.raises(inkmote.InkmoteError, match="no run to resume"):
        inkmote.train("latin", out=tmp_path / "mine")


def test_unusable_lines_are_reported_by_file_and_groups_stay_whole(digits, tmp_path):
    lines = shutil.copytree(digits / "lines", tmp_path / "lines")
    (lines / "doc0__000.gt.txt").unlink()
    (lines / "doc1__001.gt.txt").write_text("12x")
    (lines / "doc2__002.gt.txt").write_text("0123" * 20)
    (lines / "doc3__003.png").write_bytes(b"")
    real = load_real_lines(load_recipe(digits / "digits.toml"), [lines])
    causes = [
        "000.png: no label",
        "001.png: the alphabet lacks 'x'",
        "002.png: the image is blank, or too narrow",
        "003.png: not an image",
    ]
    assert all(cause in problem for cause, problem in zip(causes, real.problems, strict=True))
    assert (len(real.train) + len(real.validation), bool(real.validation)) == (96, True)
    assert not {line.group for line in real.train} & {line.group for line in real.validation}


def test_numbers_in_right_to_left_labels_are_learnt_as_the_mirror_shows_them(odd_model):
    recipe = load_recipe(odd_model)
    example = make_example(recipe, Line(np.asarray(draw(SENTENCE)), "a 12.0 b.", "", ""))
    assert "".join(recipe.alphabet[number - 1] for number in example.classes) == "a 0.21 b."


def test_the_fused_kernels_give_keras_own_values_and_gradients():
    import tensorflow as tf

    layer, x = Lstm(5, "lstm"), tf.random.stateless_normal((3, 9, 4), (1, 2))
    labels, lengths = np.array([[1, 2, 2], [4, 0, 0], [0, 0, 0]]), np.array([3, 1, 0])
    layer(x)

    def outcome(loss):
        with tf.GradientTape() as tape:
            tape.watch(x)
            value = loss()
        return [value, *tape.gradient(value, [x, *(weight.value for weight in layer.weights)])]

    fused = outcome(lambda: ctc_loss(labels, layer.call(x)))
    plain = outcome(
        lambda: (
            keras.ops.ctc_loss(labels, keras.layers.LSTM.call(layer, x), lengths, np.full(3, 9)) / 9
        )
    )
    for ours, theirs in zip(fused, plain, strict=True):
        np.testing.assert_allclose(tf.convert_to_tensor(ours), theirs, atol=1e-4)


def test_quantize_reports_each_layer_and_holds_its_bound(held_out, tmp_path):
    before = (ROOT / "models/latin/model.inkm").read_bytes()
    report = inkmote.quantize("latin", calibration=held_out, out=tmp_path / "new")
    assert [layer.name for layer in report.layers][-3:] == ["forward0", "backward0", "head"]
    assert all(0 < layer.weight_error < 6 and layer.clipped < 2 for layer in report.layers)
    assert (ROOT / "models/latin/model.inkm").read_bytes() == before

    # One huge weight leaves the others of its layer no precision.
    weights, image = (
        load_arrays(tmp_path / "new/weights.npz"),
        (tmp_path / "new/model.inkm").read_bytes(),
    )
    weights["forward0.recurrent_kernel"][0, 0] = weights["backward0.recurrent_kernel"][0, 0] = 450
    np.savez(tmp_path / "new/weights.npz", **weights)
    with pytest.raises(
        inkmote.InkmoteError, match=r"loss above 0\.5 points, most of all in \w+ward0"
    ):
        inkmote.quantize(tmp_path / "new", calibration=held_out)
    assert (tmp_path / "new/model.inkm").read_bytes() == image


def test_the_erdem_recipe_has_the_published_size_and_exports(tmp_path):
    recipe = load_recipe("erdem")
    assert build_network(recipe).count_params() == 631_226
    shutil.copy(ROOT / "models/erdem/recipe.toml", tmp_path)
    np.savez(tmp_path / "weights.npz", **random_weights(recipe))
    inkmote.quantize(
        tmp_path,
        calibration=write_lines(tmp_path / "lines", ["bir iki", "üç dört"]),
        max_loss=np.inf,
    )
    line = draw("bir")
    assert inkmote.Reader(tmp_path).read(line) == inkmote.Reader(tmp_path, engine="tflm").read(line)
    inkmote.export(tmp_path, out=tmp_path / "c")
    refusal = run_cli("flash", "nucleo_f446re", "--model", tmp_path, "--port", "loop://")
    assert "does not fit nucleo_f446re" in refusal.stderr
    assert "of 524,288 bytes of flash" in refusal.stderr


@pytest.fixture(scope="module")
def whole_line(tmp_path_factory, held_out):
    folder = tmp_path_factory.mktemp("whole_line")
    return inkmote.export_whole_line("latin", out=folder, width=240, calibration=held_out)


def test_a_whole_line_file_reads_and_never_squeezes(whole_line):
    reader = inkmote.Reader(whole_line[0])
    assert reader.read(draw("Çiçek 42")).text == "Çiçek 42"
    with pytest.raises(inkmote.InkmoteError, match="export it wider"):
        reader.read(draw(SENTENCE * 2))


def test_a_file_made_elsewhere_is_squeezed_and_starts_each_line_afresh(whole_line, latin, tmp_path):
    shutil.copy(whole_line[0], tmp_path)
    (tmp_path / "alphabet.json").write_text(json.dumps({"alphabet": latin.alphabet}))
    reader, line = inkmote.Reader(tmp_path / "model.tflite"), draw("Kapı numarası 15", margin=4)
    first = reader.read(line)
    assert first.text == "Kapı numarası 15"
    reader.read(draw("WWW MMM 888 ###", margin=0))
    assert reader.read(line) == first
    (tmp_path / "alphabet.json").write_text('{"alphabet": "abc"}')
    with pytest.raises(inkmote.InkmoteError, match="use the alphabet that it was trained with"):
        inkmote.Reader(tmp_path / "model.tflite")


def test_fine_tuning_needs_no_fonts(digits, monkeypatch):
    monkeypatch.setattr("inkmote.synth.fonts.installed_families", dict)
    job = LineJob(load_recipe("latin"), [digits / "lines"], None, None, 0.5, choose_finder())
    assert job.validation(1)
    assert all(line.text.replace(" ", "").isdigit() for line in job.calibration(30))
    with pytest.raises(inkmote.InkmoteError, match="make fonts"):
        LineJob(load_recipe("latin"), [], None, None, 0.5, choose_finder()).validation(1)

"""The native engine, real TFLM and the float network must agree."""

import json

import inkmote
import numpy as np
import pytest
from helpers import ROOT, SENTENCE, draw
from hypothesis import given
from hypothesis import strategies as st
from inkmote.core._c import ffi, lib
from inkmote.core.image import ModelImage, graphs_of
from inkmote.core.prepare import Frame, Prepared, prepare
from inkmote.core.runner import Runner
from inkmote.lines.images import open_grey
from inkmote.model.folder import find_model, load_image, shipped_network
from inkmote.quantization.flatbuffer import Graph
from inkmote.quantization.graphs import Q15, WIDE_GATE
from inkmote.quantization.tables import gate_tables
from inkmote.recipe import load_recipe
from inkmote.training.network import build_network, network_input, set_weights
from inkmote.training.weights import load_arrays
from PIL import Image

SHIPPED = sorted(path.parent.name for path in ROOT.glob("models/*/alphabet.json"))


def logits_of(runner, line):
    frames = []
    runner.read(line, frames)
    return np.array([np.frombuffer(frame, np.int8) for frame in reversed(frames)])


@pytest.mark.parametrize("name", SHIPPED)
def test_native_logits_equal_tflm_on_held_out_lines(name, held_out):
    image = load_image(name)
    native, tflm = Runner(image), Runner(image, tflm=True)
    for path in sorted(held_out.glob("*.png")):
        line = prepare(open_grey(path), image.settings)
        np.testing.assert_array_equal(logits_of(native, line), logits_of(tflm, line))


@given(odd=st.booleans(), width=st.integers(1, 200), seed=st.integers(0, 99), extreme=st.booleans())
def test_native_logits_equal_tflm_on_noise_of_any_width(odd_model, odd, width, seed, extreme):
    image = load_image(odd_model if odd else "latin")
    values = np.random.default_rng(seed).choice(
        [-128, 127] if extreme else range(-128, 128), width * image.header.input.height
    )
    line = Prepared(values.astype(np.int8).tobytes(), image.header.input.height, 0, 65536, width)
    native = logits_of(Runner(image), line)
    assert len(native) == -(-width // image.header.stride) + 2
    np.testing.assert_array_equal(native, logits_of(Runner(image, tflm=True), line))


def test_gate_tables_equal_tflm_for_every_gate():
    from tflite_micro.python.tflite_micro import runtime

    for name, table in zip(("LOGISTIC", "TANH"), gate_tables(), strict=True):
        graph = Graph("probe")
        gates = graph.tensor((1, 256), WIDE_GATE, "int16")
        output = graph.operator(name, [gates], graph.tensor((1, 256), Q15, "int16"))
        interpreter = runtime.Interpreter.from_bytes(
            graph.finish([gates], [output]), arena_size=9999
        )
        interpreter.set_input(np.arange(-128, 128, dtype=np.int16)[None] * 256, 0)
        interpreter.invoke()
        np.testing.assert_array_equal(table, interpreter.get_output(0)[0])


def test_tiled_int8_follows_the_whole_line_in_float(odd_model):
    folder = find_model(odd_model)
    recipe = load_recipe(folder.recipe)
    network = build_network(recipe)
    set_weights(network, load_arrays(folder.weights))
    line = prepare(draw(SENTENCE), recipe.settings)
    exact = np.asarray(network(network_input(recipe, [line])))[0]
    rounded = logits_of(Runner(folder.load_image()), line).astype(float)
    centred = [(logits - logits.mean(axis=0)).ravel() for logits in (exact, rounded)]
    assert np.corrcoef(*centred)[0, 1] > 0.97


@pytest.mark.parametrize("engine", ["native", "tflm", "float"])
def test_every_engine_reads_and_obeys_allow(engine):
    assert inkmote.Reader(engine=engine).read(draw(SENTENCE)).text == SENTENCE
    digits = inkmote.Reader(engine=engine, allow="0123456789.")
    assert digits.read(draw("105.20")).text == "105.20"
    forced = digits.read(draw("1O5.2O kg"))
    assert set(forced.text) <= set("0123456789.")
    assert forced.confidence < 0.5


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_folder_agrees_with_its_image(name):
    folder, image = find_model(name), load_image(name)
    assert sorted(path.read_bytes() for path in folder.graphs.iterdir()) == sorted(
        graphs_of(image.header)
    )
    assert json.loads(folder.alphabet.read_bytes()) == {"alphabet": image.alphabet}
    assert load_recipe(name).alphabet == image.alphabet
    assert load_recipe(name).settings == image.settings
    assert folder.stored_image().networks["finder"] == shipped_network("finder")
    assert len(image.content) <= {"ajami": 400_000, "latin-large": 1_000_000}.get(name, 250_000)


def test_the_large_model_learns_what_latin_does_and_fits_an_esp32s3_with_tflm(latin):
    info = inkmote.info("latin-large")
    assert info["alphabet"] == latin.alphabet
    assert load_recipe("latin-large").data == load_recipe("latin").data
    fits = {(fit["board"], fit["engine"]) for fit in info["boards"] if fit["fits"]}
    assert fits >= {("esp32s3", "tflm"), ("xiao_esp32s3", "tflm"), ("nucleo_h743zi", "tflm")}


def test_the_default_alphabet(latin):
    assert json.loads((ROOT / "alphabet.json").read_bytes()) == {"alphabet": latin.alphabet}
    assert set(map(chr, range(32, 127))) | set("çğıöşüİâîûéñß’“”–°€£₺") <= set(latin.alphabet)
    of_the_union = "ăąćċčďđēėęěġģħīįķĺļľłńņňőŕřśšșťțūůűųýÿźżžāåæøœõ"
    assert set(of_the_union + of_the_union.upper() + "²³½¼¾±×µΩ¥₹§©®\ufffd") <= set(latin.alphabet)


@pytest.mark.parametrize("size", [(97, 61), (250, 130), (700, 40)])
def test_both_engines_find_the_same(latin, size):
    picture = Image.new("L", size, 200)
    picture.paste(draw(SENTENCE, 18), (3, 4))
    native, tflm = (Runner(latin, tflm=tflm).find(Frame(picture)) for tflm in (False, True))
    assert native == tflm != []


@pytest.mark.parametrize("network", ["header", "finder"])
def test_the_self_test_notices_a_wrong_kernel(latin, network):
    image = ModelImage(latin.content)
    runner = Runner(image)
    assert lib.inkmote_self_test(runner.reader) == lib.INKMOTE_OK
    start = ffi.cast("char *", getattr(image, network))
    first_layer = ffi.cast("inkmote_layer *", start + getattr(image, network).layers)
    ffi.cast("inkmote_scaling *", start + first_layer.scalings).shift += 1
    assert lib.inkmote_self_test(runner.reader) == lib.INKMOTE_SELF_TEST_FAILED

import inkmote
import numpy as np
import pytest
from helpers import ODD_RECIPE
from inkmote.recipe import load_recipe
from inkmote.synth.fonts import installed_families
from inkmote.synth.language import Language
from inkmote.synth.renderer import Renderer, respell
from inkmote.synth.styles import STYLES


@pytest.fixture(scope="module")
def renderer():
    return Renderer(load_recipe("latin"), "train")


@pytest.mark.parametrize("style", STYLES)
def test_each_style_is_reproducible_and_labelled_within_the_alphabet(renderer, latin, style):
    for seed in map(str, range(40)):
        line, again = renderer.render(seed, style), renderer.render(seed, style)
        assert line.text == again.text == " ".join(line.text.split())
        np.testing.assert_array_equal(line.pixels, again.pixels)
        assert set(line.text) <= set(latin.alphabet)
        assert bool(line.text) == (style != "blank")


def test_held_out_faces_and_sentences_are_never_trained_on(renderer, held_out, tmp_path):
    held = {path.name.split("__")[0] for path in held_out.iterdir()}
    assert {"Carlito", "Charis-SIL"} <= held
    assert not held & {renderer.render(str(seed)).group for seed in range(400)}
    (tmp_path / "en.txt").write_text("".join(f"Sentence {n}.\n" for n in range(500)))
    splits = [
        Language("en", tmp_path, split).sentences for split in ("train", "validation", "held-out")
    ]
    assert all(splits)
    assert sum(map(len, splits)) == len(set().union(*splits)) == 500


def test_a_missing_glyph_is_composed_or_refused_but_never_drawn():
    face = installed_families()["Liberation Serif"][0]
    assert not face.covers("a漢")
    dotted, plain = face._compose("ẓ"), face.glyph("z")
    assert dotted.top + len(dotted.ink) > plain.top + len(plain.ink) + 3
    assert dotted.ink.shape[1] == plain.ink.shape[1]


def test_turkish_casing():
    assert Language("tr", None, "train").upper("ılık içecek") == "ILIK İÇECEK"
    assert Language("en", None, "train").title("in ink") == "In Ink"


def test_synth_does_not_mix_with_earlier_lines(held_out):
    with pytest.raises(inkmote.InkmoteError, match="not empty"):
        inkmote.synthesize("latin", out=held_out, count=1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("height", "heigth", "unknown field `heigth`"),
        ("filters = 7", "filter = 7", "unknown field `filter`"),
        ("height = 21", "height = 40", "leave 4 rows"),
        ('"ab ', '"abb ', "lists 'b' more than once"),
        ('"rtl"', '"up"', "direction"),
    ],
)
def test_a_mistaken_recipe_is_named(tmp_path, old, new, message):
    (tmp_path / "recipe.toml").write_text(ODD_RECIPE.replace(old, new), encoding="utf-8")
    with pytest.raises(inkmote.InkmoteError, match=message):
        load_recipe(tmp_path)


def test_kabyle_spellings(tmp_path):
    (tmp_path / "kab.txt").write_text(
        "".join(f"Yettu aɣrum {n} tiččit.\n" for n in range(99)), encoding="utf-8"
    )
    recipe = load_recipe("kabyle")
    assert respell("Tiččit aɣ", recipe.data.respell[-1]) == "ⵜⵉⵜⵛⵜⵛⵉⵜ ⴰⵖ"
    renderer = Renderer(recipe, "train", tmp_path)
    labels = " ".join(renderer.render(str(seed), "print").text for seed in range(150))
    assert all(word in labels for word in ("Yeţţu", "aɣrum", "ⴰⵖⵔⵓⵎ"))
    assert not set("γΓεΣ") & set(labels)

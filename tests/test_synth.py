import cv2
import inkmote
import numpy as np
import pytest
from helpers import ODD_RECIPE
from inkmote.recipe import load_recipe
from inkmote.synth import faults
from inkmote.synth.backgrounds import Backgrounds
from inkmote.synth.dice import Dice
from inkmote.synth.fonts import Glyph, installed_families
from inkmote.synth.joined import JoinedHand
from inkmote.synth.language import Language
from inkmote.synth.odometers import positions_for
from inkmote.synth.penned import PennedFace
from inkmote.synth.renderer import Renderer, respell
from inkmote.synth.skeletons import SKELETONS
from inkmote.synth.styles import STYLES
from PIL import Image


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


def test_a_joined_hand_varies_the_marks_of_a_word_and_loses_none():
    ink = np.zeros((40, 60), np.uint8)
    ink[24:28] = ink[:8, 10:18] = ink[35:, 40:45] = 255  # a stroke, a vowel above, a dot below
    vowels = set()
    for seed in map(str, range(30)):
        word = JoinedHand(Dice(seed)).write(Glyph(ink, 0, -28, 60))
        vowel, stroke, dot = cv2.connectedComponentsWithStats(word.ink)[2][1:]
        assert stroke[2] == 60 and vowel[1] < stroke[1] < dot[1]
        vowels.add(tuple(vowel[:4]))
    assert len(vowels) > 10


def test_starved_print_pales_a_point_more_than_a_stem():
    ink = np.zeros((40, 60), np.float32)
    ink[6:34, 10:14] = ink[31:34, 40:43] = 1
    for seed in map(str, range(10)):
        printed = faults.starve(Dice(seed), ink)
        assert printed[20, 12] == 1 and 0.2 < printed[32, 41] < 0.7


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
    assert respell("Tiččit aɣ", next(s for s in recipe.data.respell if s.fonts)) == "ⵜⵉⵜⵛⵜⵛⵉⵜ ⴰⵖ"
    renderer = Renderer(recipe, "train", tmp_path)
    labels = " ".join(renderer.render(str(seed), "print").text for seed in range(150))
    assert all(word in labels for word in ("Yeţţu", "aɣrum", "ⴰⵖⵔⵓⵎ"))
    assert not set("γΓεΣ") & set(labels)


def test_every_tifinagh_letter_of_the_recipe_gets_endless_faces():
    letters = {char for char in load_recipe("kabyle").alphabet if "\u2d30" <= char <= "\u2d7f"}
    assert letters == set(SKELETONS) - {"-"}
    plain = installed_families()["Liberation Serif"][0]
    faces = [PennedFace(Dice(str(seed)), plain) for seed in range(30)]
    for char in letters:
        assert len({face.glyph(char).ink.tobytes() for face in faces}) > 25
    for face in faces:
        assert face.glyph("ⵊ").ink.shape[1] > face.glyph("ⵏ").ink.shape[1]
        assert face.glyph("7") is plain.glyph("7")


@pytest.mark.parametrize(
    ("text", "turn", "positions"),
    [
        ("0199", 0.6, [0, 1.6, 9.6, 9.6]),
        ("0918", 0.6, [0, 9, 1, 8.6]),
        ("0200", -0.1, [0, 1.9, -0.1, -0.1]),
        ("999", 0.5, [9.5, 9.5, 9.5]),
    ],
)
def test_wheels_turn_only_with_a_carry(text, turn, positions):
    drawn = [positions_for(Dice(str(seed)), text, turn) for seed in range(200)]
    np.testing.assert_allclose(np.mean(drawn, axis=0), positions, atol=0.02)


def test_photos_of_wheels_make_rows_and_no_backgrounds(tmp_path):
    (meter := tmp_path / "wheels/cellar").mkdir(parents=True)
    for tenths in range(100):
        Image.new("L", (20, 32), tenths).save(meter / f"{tenths / 10}_photo.png")
    Image.new("L", (99, 99), 255).save(tmp_path / "wall.png")
    backgrounds = Backgrounds(tmp_path, "train")
    assert [p[0, 0] for p in backgrounds.wheels.row(Dice(""), [-0.1, 5.8])] == [99, 58]
    assert all(backgrounds.cut(Dice(str(n)), (9, 9), (1, 1)).min() == 1 for n in range(20))
    Image.new("L", (20, 32)).save(meter / "photo.png")
    with pytest.raises(inkmote.InkmoteError, match="the wheel's position"):
        Backgrounds(tmp_path, "train")

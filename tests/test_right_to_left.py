"""Joined scripts, Hausa in Ajami, and the shipped model for it."""

import itertools
import unicodedata

import inkmote
import numpy as np
import pytest
from helpers import ROOT, json_lines, run_cli
from inkmote.lines.datasets import normalize
from inkmote.recipe import load_recipe
from inkmote.synth import ajami
from inkmote.synth.dice import Dice
from inkmote.synth.fonts import installed_families
from inkmote.synth.renderer import Renderer
from inkmote.synth.typeset import RIGHT_TO_LEFT, set_line
from PIL import Image, ImageDraw, ImageFont, ImageOps


def written(text):
    """By Pillow's own layout, which owes nothing to our renderer."""
    font = ImageFont.truetype("Harmattan-Regular.ttf", 56)
    left, top, right, bottom = font.getbbox(text, direction="rtl")
    image = Image.new("L", (right - left + 20, bottom - top + 20), 255)
    ImageDraw.Draw(image).text((10 - left, 10 - top), text, 0, font, direction="rtl")
    return image


@pytest.mark.parametrize(
    ("boko", "letters", "count", "spelling"),
    [
        ("gida", ajami.WARSH, 4, "غِدَا"),
        ("ɗaki", ajami.WARSH, 4, "طَاکِى"),
        ("sallah", ajami.HAFS, 4, "سَلَّهْ"),  # doubled, and both syllables closed
        ("aure", ajami.WARSH, 2, "أَوْرٜىٰ"),
        ("uku", ajami.HAFS, 2, "عُكُو"),
        ("ƙwai", ajami.WARSH, 2, "ࣄَیْ"),
        ("ƙwai", ajami.HAFS, 2, "قْوَيْ"),
        ("tsoro", ajami.WARSH, 6, "ڟُورُواْ"),
        ("sassha", ajami.WARSH, 2, "سَشَّا"),
    ],
)
def test_the_spelling_rules(boko, letters, count, spelling):
    ways = map("".join, itertools.product(*ajami.choices(boko, letters)))
    spellings = {unicodedata.normalize("NFC", way) for way in ways}
    assert unicodedata.normalize("NFC", spelling) in spellings
    assert len(spellings) == count


def test_every_letter_of_the_alphabet_has_a_spelling():
    text = " ".join(f"a{char}a" for char in load_recipe("ajami").alphabet)
    for seed in "abcdef":
        assert not [c for c in ajami.spell(Dice(seed), text) if unicodedata.category(c) == "Ll"]


def test_words_are_joined_and_set_from_the_right():
    face = installed_families()["Lateef"][0]
    ink, _ = set_line(Dice(""), face, RIGHT_TO_LEFT + "ا سلسلة", None)
    edges = np.flatnonzero(np.diff(np.pad(ink.max(axis=0) > 100, 1)))
    long_word, alef = np.diff(edges)[::2]
    assert long_word > 5 * alef


@pytest.mark.parametrize("name", ["ajami", "ajami-v11", "arabic"])
def test_the_recipes_render_labels_in_their_own_alphabet(name):
    recipe = load_recipe(name)
    renderer = Renderer(recipe, "train")
    lines = [renderer.render(str(seed)) for seed in range(60)]
    assert len(set("".join(line.text for line in lines))) > 20
    assert all(set(line.text) <= set(recipe.alphabet) for line in lines)
    assert "Harmattan" not in {line.group for line in lines}


def test_a_right_to_left_alphabet_needs_its_direction(tmp_path):
    for name in ("arabic", "ajami"):
        recipe = (ROOT / f"models/{name}/recipe.toml").read_text(encoding="utf-8")
        (tmp_path / "recipe.toml").write_text(recipe.replace('direction = "rtl"', ""), "utf-8")
        with pytest.raises(inkmote.InkmoteError, match='set `direction = "rtl"`'):
            load_recipe(tmp_path)


def test_direction_marks_in_a_label_are_not_text():
    assert normalize("\u202bباب\u200f 12\u200e\u202c") == "باب 12"


@pytest.fixture(scope="module")
def unseen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ajami")
    inkmote.synthesize("ajami", out=folder, count=150, held_out=True)
    return folder


def test_unseen_sentences_in_an_unseen_face(unseen):
    assert {path.name.split("__")[0] for path in unseen.iterdir()} == {"Harmattan"}
    evaluation = inkmote.evaluate(unseen, inkmote.Reader("ajami"))
    assert not evaluation.errors
    assert evaluation.scores.cer < 5
    assert set("ɓɗƙƴ") <= set("".join(row.text for row in evaluation.rows))


def test_a_board_gives_the_hosts_text(unseen):
    arguments = "read", "--json", "--model", "ajami", *sorted(unseen.glob("*.png"))[:5]
    on_host, on_board = (
        json_lines(run_cli(*arguments, *device).stdout)
        for device in ([], ["--emulate", "stm32f405"])
    )
    assert len(on_host) == 5
    assert all(b.items() >= h.items() for b, h in zip(on_board, on_host, strict=True))


def test_text_is_in_logical_order_and_numbers_come_out_right():
    line, reader = written("تَا غَ مَاتَا ١٩٣ دَ سَافٜىٰ"), inkmote.Reader("ajami")
    reading = reader.read(line)
    assert reading.text == reader.read(ImageOps.invert(line)).text == "ta ga mata 193 da safe"
    letters, digits = (
        [char.x for char in reading.chars if char.char.isdigit() == kind] for kind in (False, True)
    )
    assert letters == sorted(letters, reverse=True)
    assert digits == sorted(digits)
    assert letters[0] > 0.85 * line.width


def test_a_page_of_vowelled_lines():
    lines = [written("یَا سَیِ شَانُو دَ سَافٜىٰ"), written("مُوتَا تَا ڟَیَا أَ کَاسُوَا")] * 2
    page = Image.new("L", (700, 420), 255)
    for number, line in enumerate(lines):
        page.paste(line, (680 - line.width, 20 + 95 * number))
    reader = inkmote.Reader("ajami")
    assert reader.read_page(page).text.splitlines() == [reader.read(line).text for line in lines]

import inkmote
import numpy as np
import pytest
from helpers import draw, json_lines, run_cli
from inkmote.core.page import Layout
from inkmote.core.prepare import Settings
from inkmote.lines.metrics import score
from inkmote.synth.dice import Dice
from inkmote.synth.fonts import installed_families
from inkmote.synth.language import Language
from inkmote.synth.pages import render_page
from PIL import Image, ImageDraw, ImageFont, ImageOps

LABEL = ["İÇİNDEKİLER", "şeker, süt tozu", "Net 250 g", "Parti 4471"]


def label(lines=LABEL, size=26, pitch=40, canvas=(320, 240), face="DejaVuSans.ttf"):
    image = Image.new("L", canvas, 235)
    for number, text in enumerate(lines):
        ImageDraw.Draw(image).text(
            (30, 35 + pitch * number), text, 20, ImageFont.truetype(face, size)
        )
    return image


def turned(image, degrees):
    return image.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=235)


def framed(image):
    ImageDraw.Draw(image).rectangle((12, 12, 305, 225), outline=20, width=2)
    return image


@pytest.mark.parametrize(
    "change",
    [
        lambda image: image,
        ImageOps.invert,
        framed,
        lambda image: turned(framed(image), 5),
        lambda image: turned(image, -5),
    ],
)
def test_a_label_is_read_in_order(reader, change):
    assert reader.read_page(change(label())).text == "\n".join(LABEL)


def test_boxes_hold_their_lines(reader):
    image = label()
    for line, text in zip(reader.read_page(image).lines, LABEL, strict=True):
        x, y, width, height = line.box
        assert reader.read(image.crop((x, y, x + width, y + height))).text == text
        assert all(x <= char.x <= x + width for char in line.reading.chars)


def test_dots_in_a_band_of_their_own_stay_with_their_line():
    lines = ["ÖĞÜT İÇİN", "ṣaṛ ẓaṛ ṛuṣ", "üzüm önü", "aman ṣṣeṛ"]
    assert len(Layout(label(lines, pitch=44), Settings(32, False)).boxes) == 4


def test_prices_stay_in_their_rows(reader):
    rows = [
        f"{item:18}{price}"
        for item, price in (("Bread roll", "1.25"), ("Green tea", "3.40"), ("Olive oil", "9.75"))
    ] * 2
    page = reader.read_page(label(rows, 18, 26, face="DejaVuSansMono.ttf"))
    assert page.text.splitlines() == [" ".join(row.split()) for row in rows]


@pytest.mark.parametrize("grain", [0, 3, 15])
def test_an_empty_page_has_no_lines(reader, grain):
    paper = np.linspace(90, 220, 640) + np.random.default_rng(0).normal(0, grain, (480, 640))
    page = reader.read_page(paper.clip(0, 255).astype(np.uint8))
    assert (page.text, page.lines) == ("", [])


def test_columns_under_a_heading_read_as_well_as_their_cropped_lines(reader):
    language, whole, cropped = Language("tr", None, "held-out"), [], []
    for seed in range(9):
        dice = Dice(str(seed))
        words = [language.word(dice) for _ in range(900)]
        face = dice.choice(installed_families()["Liberation Serif"])
        page = render_page(dice, face, words, (1200, 600), 22, 1 + seed % 3)
        whole.append((" ".join(page.texts), " ".join(reader.read_page(page.pixels).text.split())))
        cropped.append(
            (" ".join(page.texts), " ".join(reader.read(crop).text for crop in page.crops))
        )
    assert score(whole).cer < min(score(cropped).cer + 0.5, 2)


def test_right_to_left_pages_start_from_the_right():
    image = Image.new("L", (900, 300), 235)
    for left in (0, 450):
        image.paste(label(["some words in a column"] * 5, 24, 34, (450, 300)), (left, 0))
    assert [box.x > 400 for box in Layout(image, Settings(32, True)).boxes] == [True] * 5 + [
        False
    ] * 5


@pytest.mark.parametrize(("count", "size"), [(2, 26), (3, 26), (4, 26), (30, 14)])
def test_several_lines_without_page_are_refused(reader, count, size):
    image = label(
        ["a line of plain words"] * count, size, 1.4 * size, (400, int(70 + 1.4 * size * count))
    )
    with pytest.raises(inkmote.InkmoteError, match="several lines; read it with --page"):
        reader.read(image)


def test_a_camera_frame_is_read_on_the_board_itself(tmp_path):
    turned(label(), 3).save(tmp_path / "frame.png")
    label([], canvas=(100, 80)).save(tmp_path / "empty.png")
    label(canvas=(800, 600)).save(tmp_path / "large.png")
    arguments = "read", "--page", "--json", "frame.png", "empty.png", "large.png"
    on_host, on_board = (
        json_lines(run_cli(*arguments, *device, cwd=tmp_path).stdout)
        for device in ([], ["--emulate", "stm32f405"])
    )
    assert [page["text"] for page in on_board] == ["\n".join(LABEL), "", "\n".join(LABEL)]
    assert [page["prepared_on_host"] for page in on_board] == [False, False, True]
    assert 320 * 240 < on_board[0]["ram_bytes"] < 128 * 1024
    for expected, page in zip(on_host, on_board, strict=True):
        assert all(
            line.items() >= wanted.items()
            for line, wanted in zip(page["lines"], expected["lines"], strict=True)
        )


def test_one_line_is_a_page_too(reader):
    assert reader.read_page(draw("Tek satır")).text == "Tek satır"

import itertools
import math
import threading

import inkmote
import numpy as np
import pytest
from helpers import draw, json_lines, run_cli
from hypothesis import given
from hypothesis import strategies as st
from inkmote.core._c import ffi, lib
from inkmote.core.crew import Crew
from inkmote.core.engines import NATIVE
from inkmote.core.prepare import Frame
from inkmote.core.runner import Runner
from inkmote.lines.metrics import score
from inkmote.model.folder import load_image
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
    lines = ["ḌḌAW ṚUḤ", "ṣaṛ ẓaṛ ṛuṣ", "aman ṣṣeṛ"]
    assert inkmote.Reader("kabyle").read_page(label(lines, pitch=44)).text.splitlines() == lines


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


def test_right_to_left_pages_start_from_the_right(latin):
    image = Image.new("L", (900, 300), 235)
    for left in (0, 450):
        image.paste(label(["some words in a column"] * 5, 24, 34, (450, 300)), (left, 0))
    runner, plain = Runner(latin), Runner(latin)
    runner.prepare_as(latin.settings._replace(mirrored=True))

    def unmirrored(line):
        columns = np.frombuffer(line.columns, np.int8).reshape(-1, line.height)[::-1]
        return plain.read(line._replace(columns=columns.tobytes()))

    lines = runner.read_picture(Frame(image), as_page=True, lines=unmirrored).page.lines
    assert [line.box.x > 400 for line in lines] == [True] * 5 + [False] * 5


@pytest.mark.parametrize(("count", "size"), [(2, 26), (3, 26), (4, 26), (30, 14)])
def test_plain_read_drops_no_line(reader, count, size):
    lines = ["a line of plain words"] * count
    image = label(lines, size, 1.4 * size, (400, int(70 + 1.4 * size * count)))
    assert reader.read(image).text.splitlines() == lines


@pytest.mark.parametrize(
    "lines",
    [["Unit 7", "42 Dock Street", "Hull"], ["Serial number 88231", "12"], ["A7", "Loading bay"]],
)
@pytest.mark.parametrize("pitch", [30, 44])
@pytest.mark.parametrize("model", ["latin", "kabyle"])
def test_plain_read_drops_no_line_of_a_tight_crop(model, lines, pitch):
    image = label(lines, 26, pitch, (400, 240))
    image = image.crop(image.point(lambda grey: grey < 128).getbbox())
    assert inkmote.Reader(model).read(image).text.splitlines() == lines
    runner, frame, result = Runner(load_image(model)), Frame(image), ffi.new("inkmote_result *")
    assert lib.inkmote_read(runner.reader, frame.image, result) == lib.INKMOTE_SEVERAL_LINES


def captioned(caption, canvas_height=110):
    image = Image.new("L", (420, canvas_height), 255)
    image.paste(small := draw(caption, 20, margin=0), (210 - small.width // 2, 6))
    image.paste(draw("KT 4827", 88, margin=0), (24, 36))
    return image


@pytest.mark.parametrize("caption", ["NORTH RIVER", "Department of motor vehicles"])
def test_a_caption_counts_unless_its_line_fills_the_crop(reader, caption):
    assert reader.read(captioned(caption)).text == "KT 4827"
    assert reader.read_page(captioned(caption)).text == f"{caption}\nKT 4827"
    assert reader.read(captioned(caption, 240)).text == f"{caption}\nKT 4827"


@pytest.mark.parametrize("period", [170, 260])
def test_a_wavy_line_is_one_line(reader, period):
    flat = np.asarray(draw(text := "the paper was folded and then laid out again", 30, margin=14))
    rises = (4 * np.sin(2 * np.pi * np.arange(flat.shape[1]) / period)).round().astype(int)
    wavy = np.stack([np.roll(*pair) for pair in zip(flat.T, rises, strict=True)], axis=1)
    assert reader.read(wavy).text == text


@pytest.mark.parametrize("degrees", [20, 45, 90, 133, 180, 217, 270, 301])
def test_a_label_turned_by_any_angle(reader, degrees):
    image = label().rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=235)
    page = reader.read_page(image)
    assert page.text == "\n".join(LABEL)
    (x0, y0), (x1, y1) = page.lines[0].corners[:2]
    assert (math.degrees(math.atan2(y0 - y1, x1 - x0)) - degrees + 3) % 360 < 6


@pytest.mark.parametrize("size", [13, 20, 47, 110, 230])
def test_capitals_from_9_pixels_to_the_whole_frame(reader, size):
    image = Image.new("L", (640, 240), 255)
    image.paste(draw("HALT", size, margin=0), (20, 30))
    assert reader.read_page(image).text == "HALT"


def test_a_table_keeps_its_rows_whole(reader):
    rows = [
        f"2027-03-{day} Payment to supplier     1{day}.75 EUR  paid in full"
        for day in range(11, 20)
    ]
    page = reader.read_page(label(rows, 22, 38, (900, 420), "DejaVuSansMono.ttf"))
    assert page.text.splitlines() == [" ".join(row.split()) for row in rows]


def test_a_tall_page_gives_each_line_once(reader):
    lines = [f"Line number {number} of the report" for number in range(200)]
    assert reader.read_page(label(lines, 26, 45, (600, 9100))).text.splitlines() == lines


def test_a_caption_beside_a_plot_is_kept(reader):
    image = label(["Figure 3", "Pressure", "over time"], 20, 30, (640, 300))
    pen = ImageDraw.Draw(image)
    pen.rectangle((200, 20, 620, 280), outline=20, width=2)
    pen.line([(200 + x, 150 + 100 * math.sin(x / 17)) for x in range(420)], 20, 3)
    assert reader.read_page(image).text == "Figure 3\nPressure\nover time"


def test_a_frame_with_too_much_says_so(reader):
    image, word = Image.new("L", (640, 480), 255), draw("478", 16, margin=0)
    for x, y in itertools.product(range(3, 600, 66), range(3, 460, 24)):
        image.paste(word, (x, y))
    page = reader.read_page(image)
    assert page.crowded
    assert page.reading.confidence == 0
    assert not reader.read_page(label()).crowded


def test_what_allow_excludes_lowers_a_pages_confidence():
    image = label(["4711", "Warning", "2058"])
    page = inkmote.Reader(allow="0123456789").read_page(image)
    assert {"4711", "2058"} <= set(page.text.splitlines())
    assert page.reading.confidence < 0.05


@given(st.integers(1, 1500), st.integers(1, 700))
def test_the_stated_memory_holds_the_finder_at_any_size(latin, width, height):
    runner = Runner(latin)
    runner.read_picture(Frame(Image.new("L", (width, height))), as_page=True)
    assert runner.extra_bytes <= lib.inkmote_page_bytes(width, height)


@pytest.mark.parametrize(("size", "status"), [(30, "SEVERAL_LINES"), (13, "NO_MEMORY")])
def test_a_reader_with_memory_for_a_line_alone_drops_none(latin, size, status):
    memory, small = ffi.new("char[]", latin.memory_bytes(NATIVE, 600)), ffi.new("inkmote_reader *")
    assert not lib.inkmote_init(small, latin.start, len(latin.content), NATIVE, memory, len(memory))
    frame = Frame(label(["Serial 88231", "Hull"], size, 1.6 * size, (460, 140)))
    read = lib.inkmote_read(small, frame.image, ffi.new("inkmote_result *"))
    assert read == getattr(lib, f"INKMOTE_{status}")


@pytest.mark.parametrize("size", [(320, 240), (640, 480), (480, 640), (1500, 300), (40, 40)])
def test_the_stated_memory_finds_and_reads_a_frame(latin, reader, size):
    need = latin.memory_bytes(NATIVE, 0) + lib.inkmote_page_bytes(*size)
    assert size != (640, 480) or need <= 64 * 1024
    frame, memory = Frame(image := label(canvas=size)), ffi.new("char[]", need)
    small, result = ffi.new("inkmote_reader *"), ffi.new("inkmote_result *")
    assert not lib.inkmote_init(small, latin.start, len(latin.content), NATIVE, memory, need)
    lines, count = ffi.new("inkmote_line[8]"), ffi.new("int32_t *")
    assert not lib.inkmote_find_lines(small, frame.image, lines, 8, count)
    texts = []
    for index in range(count[0]):
        assert not lib.inkmote_read_line(small, frame.image, lines + index, result)
        texts.append(ffi.string(result.text).decode())
    assert texts == reader.read_page(image).text.splitlines()
    if texts:
        assert (
            lib.inkmote_find_lines(small, frame.image, lines, 1, count)
            == lib.INKMOTE_TOO_MANY_LINES
        )
        assert count[0] == len(texts)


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


@pytest.mark.parametrize(("model", "turn"), [("latin", 0), ("latin", 180), ("ajami", 0)])
def test_threads_read_a_large_page_as_one_does(model, turn, monkeypatch):
    texts = [f"Line {number} of the yearly report" for number in range(12)]
    image, readers = label(texts, 30, 70, (1100, 1000)).rotate(turn), set()
    read = Crew._read
    monkeypatch.setattr(Crew, "_read", lambda *a: readers.add(threading.get_ident()) or read(*a))
    alone = inkmote.Reader(model, threads=1).read_page(image)
    assert not readers
    assert inkmote.Reader(model, threads=3).read_page(image) == alone
    assert readers - {threading.get_ident()}


def test_close_columns_of_small_print_are_read_one_by_one(reader):
    words = ("the quick brown foxes jump over seven lazy dogs and then run home " * 40).split()
    image, font = Image.new("L", (640, 300), 255), ImageFont.truetype("DejaVuSans.ttf", 14)
    pen, texts = ImageDraw.Draw(image), []
    for column, row in itertools.product(range(3), range(12)):
        line = [words.pop() for _ in range(4)]
        space = (170 - sum(map(font.getlength, line))) / 3
        while space > 9:
            line.append("a")
            space = (170 - sum(map(font.getlength, line))) / (len(line) - 1)
        x = 30 + column * (170 + 19)  # a gutter of under two capitals
        for word in line:
            pen.text((x, 20 + 21 * row), word, 0, font)
            x += font.getlength(word) + space
        texts.append(" ".join(line))
    lines = reader.read_page(image).lines
    assert [line.box.x // 189 for line in lines] == [0] * 12 + [1] * 12 + [2] * 12
    assert score([("\n".join(texts), "\n".join(line.reading.text for line in lines))]).cer < 2

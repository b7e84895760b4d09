"""Lines wider than the LSTM's window, or than a board's memory."""

import random

import inkmote
import numpy as np
import pytest
from helpers import draw
from inkmote.core._c import ffi, lib
from inkmote.core.decoding import reading_of
from inkmote.core.engines import NATIVE
from inkmote.core.prepare import Frame, Prepared
from inkmote.core.runner import Runner
from inkmote.model.folder import load_image
from PIL import Image

WORDS = " ".join(f"number {n}" for n in range(100, 240))


def read_within(image, grey, memory_bytes):
    reader, result = ffi.new("inkmote_reader *"), ffi.new("inkmote_result *")
    memory, frame = ffi.new("char[]", memory_bytes), Frame(grey)
    assert not lib.inkmote_init(
        reader, image.start, len(image.content), NATIVE, memory, len(memory)
    )
    status = lib.inkmote_read(reader, frame.image, result)
    return status or reading_of(result).text


def test_20000_columns_are_read_whole_and_the_same_on_a_board(reader):
    line = draw(WORDS, 26, "LiberationSans-Regular.ttf")
    assert reader.prepared(line).width > 20000
    on_host = reader.read(line)
    assert on_host.text == WORDS
    assert [char.x for char in on_host.chars] == sorted(char.x for char in on_host.chars)
    with inkmote.Reader(emulate="stm32f405") as board:
        assert board.read(line)[:3] == on_host[:3]


def test_a_line_without_gaps_loses_and_gains_nothing(reader):
    digits = "".join(random.Random(0).choices("0123456789", k=900))
    assert reader.read(draw(digits, 26)).text == digits


@pytest.mark.parametrize("gap", [120, 330, 1076, 1700])
def test_a_wide_gap_at_a_cut_is_one_space(reader, gap):
    word = draw("Depot 58", 26)
    line = Image.new("L", (14 * (word.width + gap), word.height), 255)
    for number in range(14):
        line.paste(word, (number * (word.width + gap), 0))
    assert reader.read(line).text == " ".join(["Depot 58"] * 14)


def test_less_memory_reads_in_shorter_parts_until_nothing_fits(latin):
    text = WORDS[:428]
    line = draw(text, 26, "LiberationSans-Regular.ttf")
    assert read_within(latin, line, latin.memory_bytes(NATIVE, 800)) == text
    # The first cannot hold the text, and the second not even the shortest window.
    for columns in (560, 400):
        assert read_within(latin, line, latin.memory_bytes(NATIVE, columns)) == lib.INKMOTE_TOO_WIDE


@pytest.mark.parametrize("frames", [383, 384, 385, 720, 721, 1100])
def test_both_engines_cut_at_the_same_places(odd_model, frames):
    image = load_image(odd_model)
    width, height = (frames - 2) * image.header.stride, image.settings.height
    noise = np.random.default_rng(frames).integers(-128, 128, width * height, np.int8)
    line = Prepared(noise.tobytes(), height, 0, 65536, width)
    assert Runner(image).read(line, []) == Runner(image, tflm=True).read(line, [])

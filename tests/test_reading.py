"""Preparation and decoding, through the shipped model."""

import itertools

import inkmote
import numpy as np
import pytest
from helpers import SENTENCE, draw
from hypothesis import given
from hypothesis import strategies as st
from inkmote.core._c import ffi, lib
from inkmote.core.decoding import Decoder, reading_of
from inkmote.core.prepare import DARK, PAPER, Settings, add_ink_map, prepare
from inkmote.core.runner import Runner
from inkmote.lines.images import open_grey
from PIL import Image, ImageOps


@pytest.mark.parametrize("text", ["In the box", "lot 55 sold", "Item 3 total"])
@pytest.mark.parametrize("size", [32, 60, 260])
def test_a_narrow_first_letter_is_kept(reader, text, size):
    assert reader.read(draw(text, size)).text == text


@pytest.mark.parametrize("spread", [0, 1, 6, 30, 90])
@pytest.mark.parametrize("shape", [(1, 1), (32, 160), (48, 600), (200, 300), (64, 3)])
def test_flat_and_noisy_crops_are_empty(reader, shape, spread):
    noise = np.random.default_rng(spread).normal(140, spread, shape)
    assert reader.read(noise.clip(0, 255).astype(np.uint8)).text == ""


@pytest.mark.parametrize("face", ["DejaVuSans.ttf", "LiberationSans-Regular.ttf"])
def test_short_labels_keep_their_spaces(reader, face):
    parts = ["Cat", "Net", "Set", "Lot", "at"], ["5", "250", "4", "7"], ["e", "g", "a", "pm"]
    labels = list(map(" ".join, itertools.product(*parts)))
    assert [text for text in labels if reader.read(draw(text, 32, face)).text.count(" ") != 2] == []


@pytest.mark.parametrize("shown", [0.4, 0.5, 0.6])
@pytest.mark.parametrize("size", [28, 40])
def test_what_shows_of_the_line_above_is_no_line(reader, size, shown):
    texts = "that little train left Station 12", "nobody was home in the evening"
    above, line = (draw(text, size, "LiberationMono-Regular.ttf", margin=0) for text in texts)
    rows = round(above.height * shown)
    crop = Image.new("L", (above.width + 20, rows + line.height + size), 255)
    crop.paste(above, (10, rows - above.height))
    crop.paste(line, (10, rows + size * 2 // 3))
    assert reader.read(crop).text == texts[1]


def test_positions_refer_to_the_original_image(reader):
    image = Image.new("L", (900, 120), 255)
    boxes = []
    for char, left in zip("AK47", (200, 250, 300, 350), strict=True):
        image.paste(glyph := draw(char, 60, margin=0), (left, 30))
        boxes.append((left - 12, left + glyph.width + 12))
    chars = [char for char in reader.read(image).chars if char.char != " "]
    assert [char.char for char in chars] == list("AK47")
    assert all(left <= char.x <= right for char, (left, right) in zip(chars, boxes, strict=True))


def test_confidence_sorts_right_lines_from_wrong(held_out):
    rows = inkmote.evaluate(held_out).rows
    right, wrong = (
        [row.reading.confidence for row in rows if (row.text == row.label) == kind]
        for kind in (True, False)
    )
    assert np.mean(right) > np.mean(wrong) + 0.25


def as_rgb565(grey, byte_order):
    grey = grey.astype(np.uint16)
    return (
        ((grey >> 3) << 11 | (grey >> 2) << 5 | grey >> 3).astype(f"{byte_order}u2").view(np.uint8)
    )


@pytest.mark.parametrize(
    ("pixel_format", "encode"),
    [
        (lib.INKMOTE_GREY, lambda grey: grey),
        (lib.INKMOTE_RGB565, lambda grey: as_rgb565(grey, "<")),
        (lib.INKMOTE_RGB565_BE, lambda grey: as_rgb565(grey, ">")),
        (lib.INKMOTE_YUYV, lambda grey: np.dstack([grey, grey[::-1]]).reshape(len(grey), -1)),
    ],
)
def test_a_region_of_a_camera_frame_in_each_format(latin, reader, pixel_format, encode):
    line, frame = draw(SENTENCE), np.random.default_rng(1).integers(0, 256, (240, 640), np.uint8)
    frame[101 : 101 + line.height, 33 : 33 + line.width] = line
    rows = np.pad(encode(frame), ((0, 0), (0, 7)))
    image = ffi.new(
        "inkmote_image *",
        [ffi.from_buffer("uint8_t[]", rows), 640, 240, rows.shape[1], pixel_format],
    )
    assert lib.inkmote_crop(image, 600, 0, 41, 10) == lib.INKMOTE_BAD_IMAGE
    assert lib.inkmote_crop(image, 33, 101, *line.size) == lib.INKMOTE_OK
    runner, result = Runner(latin), ffi.new("inkmote_result *")
    assert lib.inkmote_read(runner.reader, image, result) == lib.INKMOTE_OK
    assert reading_of(result).text == SENTENCE
    if pixel_format in (lib.INKMOTE_GREY, lib.INKMOTE_YUYV):
        assert reading_of(result) == reader.read(line)


@given(st.integers(2, 300), st.integers(2, 100), st.integers(0, 99))
def test_a_mirrored_line_is_prepared_like_its_mirror_image(width, height, seed):
    coarse = open_grey(np.random.default_rng(seed).integers(0, 256, (9, 9), np.uint8))
    image = coarse.resize((width, height))
    mirrored = prepare(image, Settings(32, True, whole_image=True, ink=DARK))
    plain = prepare(ImageOps.mirror(image), Settings(32, False, whole_image=True, ink=DARK))
    assert (mirrored.x, mirrored.width) == (width - plain.x, plain.width)
    assert mirrored.step == -plain.step
    ours, theirs = (np.frombuffer(line.columns, np.int8).astype(int) for line in (mirrored, plain))
    assert np.abs(ours - theirs).mean() < 2  # positions are rounded from the other end


def test_a_recipe_can_fix_the_framing_and_the_ink():
    image = ImageOps.expand(draw("1234", margin=2), (20, 5), 255)
    dark, light = (prepare(image, Settings(32, whole_image=True, ink=ink)) for ink in (1, 2))
    assert (dark.x, dark.width) == (0, pytest.approx(image.width * 32 / image.height, abs=1))
    assert np.frombuffer(dark.columns, np.int8).min() >= PAPER - 1
    assert np.frombuffer(light.columns, np.int8).min() == -128


def test_the_ink_map_keeps_strokes_and_drops_stains():
    line = np.full((60, 96), PAPER, np.int8)
    line[5], line[25:55] = PAPER + 100, PAPER + 100
    both = np.frombuffer(add_ink_map(line.tobytes(), 96), np.int8).reshape(60, 96, 2)
    np.testing.assert_array_equal(both[..., 0], line)
    assert both[5, 48, 1] == PAPER + int(1.6 * (100 - 100 / 17))
    assert both[40, 48, 1] == both[15, 48, 1] == PAPER


def decode(frames, mirrored=False, alphabet="ab 12.𝄞"):
    logits = np.eye(len(alphabet) + 1)[[alphabet.find(char) + 1 for char in frames]] * 12
    placement = ffi.new("inkmote_placement *", [0, 65536, 999, 4 * len(frames)])
    return Decoder(alphabet, 4, mirrored).decode_floats(logits, placement).text


def test_greedy_ctc():
    assert decode("_ aa_abb _ 𝄞_ ") == "aab 𝄞"
    assert decode("a 2.21 b.", mirrored=True) == "a 12.2 b."

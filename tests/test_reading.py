"""Preparation and decoding, through the shipped model."""

import inkmote
import numpy as np
import pytest
from helpers import SENTENCE, draw
from hypothesis import given
from hypothesis import strategies as st
from inkmote.core._c import ffi, lib
from inkmote.core.decoding import Decoder, reading_of
from inkmote.core.prepare import PAPER, Settings, add_ink_map, prepare
from inkmote.core.runner import Runner
from inkmote.lines.images import open_grey
from PIL import Image, ImageOps


def transparent(image, ink):
    return Image.merge(
        "RGBA", (*Image.new("RGB", image.size, (ink,) * 3).split(), ImageOps.invert(image))
    )


def shaded(image):
    return Image.fromarray((np.asarray(image) * np.linspace(1, 0.35, image.width)).astype(np.uint8))


def on_grain(image):
    wide = np.asarray(ImageOps.expand(image, (150, 250), 255)) * 0.7 + 30
    return Image.fromarray(
        (wide + np.random.default_rng(0).normal(0, 4, wide.shape)).astype(np.uint8)
    )


def between_neighbours(image):
    page = Image.new("L", (image.width, image.height + 24), 255)
    for top in (-image.height + 18, image.height + 6):
        page.paste(draw("quietly dropping by the gymnasium"), (0, top))
    page.paste(image, (0, 12))
    return page


VARIANTS = {
    "inverted.png": ImageOps.invert,
    "low contrast.png": lambda image: image.point(lambda value: 120 + value // 12),
    "wide margins.png": lambda image: ImageOps.expand(image, (900, 400), 255),
    "grainy margins.png": on_grain,
    "300 px high.png": lambda image: draw(SENTENCE, 260),
    "small.png": lambda image: draw(SENTENCE, 15, margin=2),
    "tilted.png": lambda image: image.rotate(4, Image.Resampling.BILINEAR, True, fillcolor=255),
    "shaded.png": shaded,
    "neighbours.png": between_neighbours,
    "dark on clear.png": lambda image: transparent(image, 0),
    "light on clear.png": lambda image: transparent(image, 255),
    "palette.gif": lambda image: image.convert("P"),
    "1-bit.tiff": lambda image: draw(SENTENCE, 48).point(lambda value: 255 * (value > 127), "1"),
    "16-bit.png": lambda image: Image.fromarray(np.asarray(image).astype(np.uint16) * 257),
    "cmyk.JPG": lambda image: image.convert("CMYK"),
    "çığ ş.webp": lambda image: image.convert("RGB"),
    "colour.BMP": lambda image: ImageOps.colorize(image, "navy", "yellow"),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_ordinary_images_read_like_a_clean_one(reader, tmp_path, name):
    VARIANTS[name](draw(SENTENCE)).save(tmp_path / name)
    assert reader.read(tmp_path / name).text == SENTENCE


@pytest.mark.parametrize("text", ["In the box", "lot 55 sold", "Item 3 total"])
@pytest.mark.parametrize("size", [32, 60, 260])
def test_a_narrow_first_letter_is_kept(reader, text, size):
    assert reader.read(draw(text, size)).text[1:] == text[1:]


def test_exif_rotation_is_applied(reader, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    draw(SENTENCE).rotate(90, expand=True).save(tmp_path / "turned.jpg", exif=exif, quality=95)
    assert reader.read(tmp_path / "turned.jpg").text == SENTENCE


def test_a_very_wide_line_is_read_whole(reader):
    text = " ".join(f"number {n}" for n in range(100, 240))
    assert draw(text, 26).width > 20000
    assert reader.read(draw(text, 26)).text.replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize("spread", [0, 1, 6, 30, 90])
@pytest.mark.parametrize("shape", [(1, 1), (32, 160), (48, 600), (200, 300), (64, 3)])
def test_flat_and_noisy_crops_are_empty(reader, shape, spread):
    noise = np.random.default_rng(spread).normal(140, spread, shape)
    assert reader.read(noise.clip(0, 255).astype(np.uint8)).text == ""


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


@given(st.integers(1, 300), st.integers(1, 300), st.integers(0, 99))
def test_a_mirrored_line_is_prepared_like_its_mirror_image(width, height, seed):
    image = open_grey(np.random.default_rng(seed).integers(0, 256, (height, width), np.uint8))
    mirrored, plain = (
        prepare(image, Settings(32, True)),
        prepare(ImageOps.mirror(image), Settings(32, False)),
    )
    assert mirrored.columns == plain.columns
    assert not plain.width or (mirrored.x, mirrored.step) == (width - plain.x, -plain.step)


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
    return Decoder(alphabet, 4, mirrored, None).decode_floats(logits, placement).text


def test_greedy_ctc():
    assert decode("_ aa_abb _ 𝄞_ ") == "aab 𝄞"
    assert decode("a 2.21 b.", mirrored=True) == "a 12.2 b."

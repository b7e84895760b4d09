"""Images as people have them, through every command."""

import inkmote
import numpy as np
import pytest
from helpers import SENTENCE, draw
from inkmote.recipe import load_recipe
from inkmote.training.examples import load_real_lines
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


def turned_by_exif(image):
    turned = image.rotate(90, expand=True)
    turned.getexif()[0x0112] = 6
    return turned


VARIANTS = {
    "turned.jpg": turned_by_exif,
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
    "1-bit.tiff": lambda image: image.point(lambda value: 255 * (value > 127), "1"),
    "16-bit.png": lambda image: Image.fromarray(np.asarray(image).astype(np.uint16) * 257),
    "cmyk.JPG": lambda image: image.convert("CMYK"),
    "çığ ş.webp": lambda image: image.convert("RGB"),
    "colour.BMP": lambda image: ImageOps.colorize(image, "navy", "yellow"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("İş resimleri")
    for name, change in VARIANTS.items():
        image = change(draw(SENTENCE))
        image.save(folder / name, exif=image.getexif(), quality=95)
        (folder / name).with_suffix(".gt.txt").write_text(SENTENCE, encoding="utf-8")
    (folder / "cut.png").write_bytes((folder / "inverted.png").read_bytes()[:300])
    (folder / "cut.gt.txt").write_text("lost")
    return folder


@pytest.mark.parametrize("name", VARIANTS)
def test_each_reads_like_a_clean_one(reader, folder, name):
    assert reader.read(folder / name).text == SENTENCE


@pytest.mark.parametrize("board", [None, "stm32f405"])
def test_scoring_reads_them_all_and_names_the_broken_one(folder, board):
    with inkmote.Reader(emulate=board) as reader:
        evaluation = (inkmote.bench if board else inkmote.evaluate)(folder, reader)
    assert [row.text for row in evaluation.rows if row.reading] == [SENTENCE] * len(VARIANTS)
    [error] = evaluation.errors
    assert "cut.png: damaged image" in error


def test_training_takes_them_all(reader, folder):
    real = load_real_lines(load_recipe("latin"), [folder])
    texts = [reader.read(line.pixels).text for line in real.train + real.validation]
    assert texts == [SENTENCE] * len(VARIANTS)
    assert "cut.png: damaged image" in real.problems[0]


def test_calibration_takes_them_all(folder, caplog):
    report = inkmote.quantize("latin", calibration=folder)
    assert (report.lines, report.float_cer) == (len(VARIANTS), 0)
    assert "cut.png: damaged image" in caplog.text

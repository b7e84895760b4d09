"""Pages, deep pixels and arrays, as far as 8-bit grey."""

import numpy as np
import pytest
from helpers import SENTENCE, draw
from inkmote import InkmoteError
from inkmote.lines import images
from inkmote.lines.cutting import open_labelled
from inkmote.lines.images import open_grey, open_pages
from PIL import Image, ImageOps, TiffImagePlugin

SHADES = [250, 120, 10]
LINE = np.asarray(draw(SENTENCE))


def save_frames(path, **options):
    first, *rest = (Image.new("RGB", (40, 20), (shade,) * 3) for shade in SHADES)
    first.save(path, save_all=True, append_images=rest, **options)
    return path


def shades(path):
    return [page.getpixel((5, 5)) for page in open_pages(path)]


@pytest.mark.parametrize("suffix", ["tif", "gif", "png", "webp"])
def test_every_page_comes_in_order(tmp_path, suffix):
    path = save_frames(tmp_path / f"pages.{suffix}", lossless=True)
    assert shades(path) == SHADES
    assert open_grey(path).getpixel((5, 5)) == SHADES[0]
    with pytest.raises(InkmoteError, match="holds 3 pages"):
        open_labelled(path)


def test_a_phones_further_pictures_are_no_pages(tmp_path):
    assert shades(save_frames(tmp_path / "phone.jpg", format="MPO")) == SHADES[:1]


def test_a_tiffs_thumbnails_and_masks_are_no_pages(tmp_path):
    with TiffImagePlugin.AppendingTiffWriter(tmp_path / "scan.tif", new=True) as file:
        for shade, subfile_type in [(1, 1), (2, 2), (3, 4), (4, 0)]:
            Image.new("L", (9, 9), shade).save(file, "TIFF", tiffinfo={254: subfile_type})
            file.newFrame()
    assert shades(tmp_path / "scan.tif") == [2, 4]


def test_pages_are_decoded_in_turn_and_a_damaged_one_is_named(tmp_path):
    path = save_frames(tmp_path / "cut.tif")
    path.write_bytes(path.read_bytes()[:-900])
    pages = open_pages(path)
    assert [next(pages).getpixel((5, 5)) for _ in range(2)] == SHADES[:2]
    with pytest.raises(InkmoteError, match=r"cut\.tif: damaged image"):
        next(pages)


def test_too_many_pages_are_refused_before_the_first(tmp_path, monkeypatch):
    monkeypatch.setattr(images, "MAX_PAGES", 2)
    with pytest.raises(InkmoteError, match="more than 2 pages; split"):
        next(open_pages(save_frames(tmp_path / "long.tif")))


@pytest.mark.parametrize("margin", [0, 700])
@pytest.mark.parametrize("count", [1, 40])
@pytest.mark.parametrize(
    ("kind", "stray"),
    [("u2", 65535), ("u2", 0), ("i4", -(2**31)), ("f4", np.nan), ("f4", np.inf), ("f4", -3e38)],
)
def test_stray_pixels_take_no_contrast_from_the_text(tmp_path, kind, stray, count, margin):
    clean = np.asarray(ImageOps.expand(draw(SENTENCE), margin, 255))
    deep = clean.astype(kind) + 2000
    deep[0, : 5 * count : 5] = stray
    Image.fromarray(deep).save(tmp_path / "deep.tif")
    assert np.array_equal(open_grey(tmp_path / "deep.tif"), clean)


@pytest.mark.parametrize(
    "array",
    [
        LINE.astype(np.int64),
        LINE[..., None],
        LINE[..., None] / 255,
        LINE.astype(np.float16),
        LINE.astype(">u2") * 200,
        LINE.astype(np.int64) - 128,
        np.dstack([LINE] * 3).astype(np.int64),
        np.dstack([LINE] * 3) / 255,
        np.dstack([LINE / 255] * 3 + [np.ones(LINE.shape)]),
        np.asfortranarray(LINE),
    ],
)
def test_arrays_of_any_number_type(array):
    assert np.array_equal(open_grey(array), LINE)


@pytest.mark.parametrize(
    "source", [LINE[0], LINE[None], LINE[:0], LINE.astype(complex), LINE.tolist(), None, b"PNG"]
)
def test_what_is_no_image_gets_a_message(source):
    with pytest.raises(InkmoteError, match=r"^the image: .*; (give|check)"):
        open_grey(source)

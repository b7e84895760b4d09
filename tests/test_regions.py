"""Reading a part of a picture, files of several pages, and drawings."""

from concurrent.futures import ThreadPoolExecutor

import inkmote
import numpy as np
import pytest
from helpers import draw, json_lines, run_cli
from PIL import Image, ImageOps


@pytest.fixture
def panel():
    image = Image.new("L", (500, 300), 255)
    image.paste(draw("Inlet 42"), (40, 30))
    image.paste(draw("Outlet 97"), (200, 180))
    return image


def test_a_rectangle_reads_only_there(reader, panel):
    reading = reader.read(panel, region=(190, 170, 200, 60))
    assert reading.text == "Outlet 97"
    assert all(200 < char.x < 370 for char in reading.chars)
    [line] = reader.read_page(panel, region="20, 10, 300, 100").lines
    assert line.reading.text == "Inlet 42"
    assert abs(line.box.x - 40) < 12


@pytest.mark.parametrize(
    ("change", "corners"),
    [
        (ImageOps.mirror, [(310, 170), (110, 170), (110, 230), (310, 230)]),
        (ImageOps.flip, [(190, 130), (390, 130), (390, 70), (190, 70)]),
        (lambda image: image.rotate(180), [(310, 130), (110, 130), (110, 70), (310, 70)]),
        (
            lambda image: image.rotate(90, expand=True),
            [(170, 310), (170, 110), (230, 110), (230, 310)],
        ),
    ],
)
def test_four_corners_cover_turns_and_mirrors(reader, panel, change, corners):
    assert reader.read(change(panel), region=corners).text == "Outlet 97"
    assert reader.read_page(change(panel), region=corners).text == "Outlet 97"


def test_four_corners_cover_perspective(reader):
    import cv2

    line = np.asarray(draw("Serial 58213-K", 48))
    corners = np.float32([(30, 20), (330, 110), (325, 150), (25, 120)])
    flat = np.float32([(0, 0), (line.shape[1], 0), line.shape[::-1], (0, len(line))])
    seen = cv2.warpPerspective(
        line, cv2.getPerspectiveTransform(flat, corners), (360, 180), borderValue=90
    )
    assert reader.read(seen, region=corners).text == "Serial 58213-K"


@pytest.mark.parametrize(
    ("region", "cause"),
    [
        ("1,2,3", "not 4 or 8 numbers"),
        ("1,2,x,4", "not 4 or 8 numbers"),
        ("1,2,nan,4", "not 4 or 8 numbers"),
        ("10,10,0,40", "empty"),
        ("900,10,50,40", "outside the picture's 500 x 300"),
        ("10,10,90,50,90,10,10,50", "corners cross"),
    ],
)
def test_a_bad_region_is_named(reader, panel, region, cause):
    with pytest.raises(inkmote.InkmoteError, match=cause):
        reader.read(panel, region=region)


def test_a_region_and_a_fixed_ink_on_a_board(panel, tmp_path):
    panel.crop((150, 150, 420, 260)).rotate(180).save(tmp_path / "part.png")
    arguments = "read", "--json", "--ink", "dark", "--region", "230,90,30,90,30,30,230,30"
    [on_host], [on_board] = (
        json_lines(run_cli(*arguments, tmp_path / "part.png", *device).stdout)
        for device in ([], ["--emulate", "stm32f405"])
    )
    assert on_host["text"] == "Outlet 97"
    assert on_board.items() >= on_host.items()
    assert not on_board["prepared_on_host"]


def test_ink_fixes_the_polarity():
    line = draw("Depot 58")
    dark, light = (np.asarray(inkmote.Reader(ink=ink).prepared(line)) for ink in ("dark", "light"))
    assert np.median(dark) > 200
    assert (light == 255).mean() > 0.1  # the ink is taken for glare


@pytest.mark.parametrize("suffix", ["tif", "gif"])
@pytest.mark.parametrize("options", [[], ["--page"]])
def test_every_page_of_a_file_is_read(tmp_path, suffix, options):
    pages = [Image.new("L", (300, 80), 255) for _ in range(3)]
    for page, text in zip(pages[1:], ("second page", "third page"), strict=True):
        page.paste(draw(text), (20, 20))
    pages[0].save(path := tmp_path / f"pages.{suffix}", save_all=True, append_images=pages[1:])
    [result] = json_lines(run_cli("read", "--json", *options, path).stdout)
    assert result["text"] == "second page\nthird page"
    assert [line["page"] for line in result["lines"]] == [2, 3]


def test_a_drawing_shows_the_boxes_and_replaces_only_a_drawing(panel, tmp_path):
    panel.save(tmp_path / "panel.png")
    arguments = "read", "--page", "--json", "panel.png", "--draw"
    for _ in range(2):
        [result] = json_lines(run_cli(*arguments, "drawn.png", cwd=tmp_path).stdout)
    drawn = Image.open(tmp_path / "drawn.png")
    for line in result["lines"]:
        x, y = line["corners"][2]
        assert np.ptp(np.asarray(drawn)[y - 3 : y + 3, x - 3 : x + 3], axis=2).max() > 50
    before = (tmp_path / "panel.png").read_bytes()
    assert "not inkmote's to replace" in run_cli(*arguments, "panel.png", cwd=tmp_path).stderr
    assert (tmp_path / "panel.png").read_bytes() == before


@pytest.mark.parametrize("options", [{}, {"engine": "tflm"}, {"emulate": "stm32f405"}])
def test_threads_may_share_a_reader(options):
    texts = [f"order {number * 7919}" for number in range(1, 21 if options else 201)]
    with inkmote.Reader(**options) as reader, ThreadPoolExecutor(4) as pool:
        assert [reading.text for reading in pool.map(reader.read, map(draw, texts))] == texts

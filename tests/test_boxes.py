"""Boxes on whole pictures, in each tool's format."""

import json

import inkmote
import numpy as np
import pytest
from helpers import draw
from inkmote.lines import corners, cutting
from inkmote.lines.cutting import cut_level, open_sample
from inkmote.lines.datasets import load_dataset, load_pictures
from inkmote.lines.images import open_grey, picture_size
from inkmote.recipe import load_recipe
from inkmote.training.examples import load_real_lines
from PIL import Image

SIZE = (640, 480)
TEXTS = ["Total 42, paid", "turned line", None]
PLACES = [(20 + 20j, 0), (150 + 150j, 25), (30 + 400j, 0)]  # top left, and degrees clockwise


def paste(page, text, start, degrees):
    line, unit = draw(text), np.exp(1j * np.radians(degrees))
    sheet = Image.new("L", page.size, 255)
    sheet.paste(line, (int(start.real), int(start.imag)))
    centre = start.real, start.imag
    turned = sheet.rotate(-degrees, Image.Resampling.BICUBIC, center=centre, fillcolor=255)
    page.paste(Image.fromarray(np.minimum(page, turned)))
    offsets = np.array([0, line.width, line.width + 1j * line.height, 1j * line.height])
    return [[round(point.real), round(point.imag)] for point in start + offsets * unit]


@pytest.fixture
def boxes(tmp_path):
    page = Image.new("L", SIZE, 255)
    found = [(text, paste(page, text or "?", *at)) for text, at in zip(TEXTS, PLACES, strict=True)]
    page.save(tmp_path / "page.png")
    return found


def polygon(points, scale=1, comma=","):
    """With a fifth point, and not from the top left."""
    outline = [*points[2:], points[0], np.mean(points[:2], axis=0), points[1]]
    return " ".join(f"{x * scale:g}{comma}{y * scale:g}" for x, y in outline)


def baseline(points):
    return "{},{} {},{}".format(*points[3], *points[2])


def paddle(boxes):
    entries = [{"transcription": text or "###", "points": points} for text, points in boxes]
    return "Label.txt", f"renamed since/page.png\t{json.dumps(entries)}\n"


def beside(boxes):
    entries = [{"text": text, "corners": points} for text, points in boxes]
    return "page.corners.json", json.dumps(entries)


def page_xml(boxes):
    lines = "".join(
        f'<TextLine><Coords points="{polygon(points)}"/>'
        f'<Baseline points="{baseline(points)}"/>'
        '<TextEquiv index="2"><Unicode>a guess</Unicode></TextEquiv>'
        f'<TextEquiv index="1"><Unicode>{text or ""}</Unicode></TextEquiv></TextLine>'
        for text, points in boxes
    )
    return "page/0001.xml", (
        '<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2013-07-15">'
        '<Page imageFilename="page.png" imageWidth="640" imageHeight="480">'
        f"<TextRegion>{lines}</TextRegion></Page></PcGts>"
    )


def alto(boxes):
    """In tenths of a millimetre, at three to the pixel."""
    lines = "".join(
        f'<TextLine BASELINE="9"><Shape><Polygon POINTS="{polygon(points, 3, " ")}"/></Shape>'
        + "<SP/>".join(f'<String CONTENT="{word}"/>' for word in (text or "").split())
        + "</TextLine>"
        for text, points in boxes
    )
    return "export.xml", (
        '<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#"><Description>'
        "<MeasurementUnit>mm10</MeasurementUnit><sourceImageInformation>"
        "<fileName>C:\\scans\\page.png</fileName></sourceImageInformation></Description>"
        f'<Layout><Page WIDTH="1920" HEIGHT="1440"><TextBlock>{lines}</TextBlock></Page></Layout>'
        "</alto>"
    )


def save(folder, name, content):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(content, encoding="utf-8")
    return folder / name


@pytest.mark.parametrize("form", [paddle, beside, page_xml, alto])
def test_each_form_gives_level_lines_and_keeps_the_illegible(boxes, form, reader, tmp_path):
    file = save(tmp_path, *form(boxes))
    save(tmp_path, "mets.xml", "<mets/>")
    for data in [tmp_path] if form is beside else [tmp_path, file]:
        evaluation = inkmote.evaluate(data, reader)
        assert [(row.label, row.text) for row in evaluation.rows] == [(t, t) for t in TEXTS[:2]]
        assert not evaluation.skipped
        [picture] = load_pictures(data).pictures
        assert [box.text for box in picture.boxes] == TEXTS
        expected = [points for _, points in boxes]
        np.testing.assert_allclose([box.corners for box in picture.boxes], expected, atol=2)


def test_a_page_exported_in_two_forms_counts_once(boxes, tmp_path):
    save(tmp_path, *page_xml(boxes))
    save(tmp_path, "alto/page.xml", alto(boxes[:1])[1])
    assert [sample.text for sample in load_dataset(tmp_path).samples] == TEXTS[:2]


def test_training_and_reports_take_boxes_and_decode_the_picture_once(boxes, tmp_path, monkeypatch):
    decoded = []
    monkeypatch.setattr(cutting, "open_grey", lambda path: decoded.append(path) or open_grey(path))
    save(tmp_path, *paddle([(text and text.upper(), points) for text, points in boxes]))
    real = load_real_lines(load_recipe("latin"), [tmp_path])
    assert [line.pixels.shape[0] < 50 for line in real.train] == [True, True]
    inkmote.write_report(inkmote.evaluate(tmp_path), tmp_path / "report.html")
    assert "page.png at 150,150" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert decoded == [tmp_path / "page.png"]


def test_an_upright_box_is_cut_exactly_and_comes_before_a_whole_text(boxes, tmp_path):
    line = draw(TEXTS[0])
    save(tmp_path, "page.boxes.json", json.dumps([{"text": "x", "box": [20, 20, *line.size]}]))
    save(tmp_path, "page.gt.txt", "all of the page")
    dataset = load_dataset(tmp_path)
    assert [open_sample(sample).tobytes() for sample in dataset.samples] == [line.tobytes()]
    assert not dataset.problems


def test_beyond_the_pictures_edge_is_paper():
    picture = Image.new("L", (20, 20), 200)
    assert cut_level(picture, corners.from_rectangle(-5, -5, 40, 15)).getextrema() == (200, 200)
    with pytest.raises(inkmote.InkmoteError, match="outside the picture's 20 x 20"):
        cut_level(picture, corners.from_rectangle(30, 0, 40, 15))


def test_corners_in_any_order():
    upright = a, b, c, d = corners.from_rectangle(10, 10, 100, 20)
    for points in ([a, d, c, b], [b, a, d, c], [a, b, d, c]):
        assert corners.from_points(points) == upright
    assert corners.from_points([c, d, a, b]) == (c, d, a, b)  # upside down
    assert corners.from_outline(upright, [(110, 26), (10, 26)]) == upright
    assert corners.from_outline(upright, [(110, 14), (10, 14)]) == (c, d, a, b)


def test_ppocrlabels_own_conventions(boxes, tmp_path):
    tall = a, b, c, d = corners.from_rectangle(0, 0, 20, 90)
    entries = [{"transcription": text, "points": tall} for text in ("1", "down", "TEMPORARY", "x")]
    entries[-1]["difficult"] = True
    save(tmp_path, "Label.txt", f"a/page.png\t{json.dumps(entries)}\na/blank.png\t[]\n")
    for name in ("blank.png", "crop_img/page_crop_0.jpg"):
        save(tmp_path, name, "")
    dataset = load_pictures(tmp_path)
    assert [picture.boxes for picture in dataset.pictures] == [
        [("1", tall), ("down", (b, c, d, a)), (None, tall), (None, tall)],
        [],
    ]
    assert not dataset.problems


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("Label.txt", 'page.png\t[{"transcription": "cut', "Label.txt:1: not valid JSON"),
        ("Label.txt", 'page.png\t[{"transcription": "x"}]', "box 1 is faulty .no 'points'"),
        ("page.boxes.json", '[{"text": 7, "box": [0, 0, 9, 9]}]', "7 needs quote marks"),
        ("page.boxes.json", '[{"text": "x", "box": [0, NaN, 9, 9]}]', "not a number"),
        ("page.corners.json", '["x"]', "box 1 is faulty"),
        ("page.xml", '<!DOCTYPE a [<!ENTITY e "x">]><alto>&e;</alto>', "declares entities"),
        ("page.xml", "<alto>", "not readable XML"),
        ("page.xml", '<alto><Page WIDTH="480" HEIGHT="640"/></alto>', "page.png is 640 x 480"),
        ("page.xml", "<PcGts><Page><TextLine/></Page></PcGts>", "line 1 has no usable outline"),
        ("other.xml", '<PcGts><Page imageFilename="x.jpg"/></PcGts>', "x.jpg is not beside it"),
    ],
)
def test_faulty_boxes_get_a_message(boxes, tmp_path, name, content, message):
    save(tmp_path, name, content)
    with pytest.raises(inkmote.InkmoteError, match=message):
        load_dataset(tmp_path)


@pytest.mark.parametrize("name", ["turned.jpg", "turned.tif", "turned.png"])
def test_a_pictures_size_is_that_after_turning(tmp_path, name):
    image = Image.new("L", (30, 10))
    image.getexif()[0x0112] = 6
    image.save(tmp_path / name, exif=image.getexif())
    assert picture_size(tmp_path / name) == open_grey(tmp_path / name).size == (10, 30)

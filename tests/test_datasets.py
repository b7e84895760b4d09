import json
import unicodedata

import pytest
from helpers import draw, write_lines
from inkmote import InkmoteError
from inkmote.lines.datasets import load_dataset
from inkmote.lines.metrics import comparable, score

TEXTS = ["007", "NA", 'a, "b"; ğ']
CSV = 'image,text,group\nsub/0.png,007,x\nsub/1.png,NA,x\nsub/2.png,"a, ""b""; ğ",y\n'
LIST = "".join(f"sub/{number}.png\t{text}\n" for number, text in enumerate(TEXTS))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "sub").mkdir()
    for number, text in enumerate(TEXTS):
        draw(text).save(tmp_path / f"sub/{number}.png")
    return tmp_path


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: "My labels\n\n" + text.replace("\n", "\n\n"),
        lambda text: text.replace("sub/", "sub\\").rstrip(),
    ],
)
@pytest.mark.parametrize(
    "content",
    [
        CSV,
        LIST,
        LIST.replace(TEXTS[2], '"a, ""b""; ğ"'),
        '"sub/0.png"\t"007"\n"sub/1.png"\t"NA"\n"sub/2.png"\t"a, ""b""; ğ"\n',
        'Text;IMAGE\n007;sub/0.png\n;\nNA;sub/1.png\n"a, ""b""; ğ";sub/2.png\n',
        "image\ttext\n" + LIST,
    ],
)
def test_label_files_as_people_save_them(folder, content, change):
    (folder / "labels").write_bytes(change(content).encode())
    dataset = load_dataset(folder / "labels")
    assert [(sample.path.name, sample.text) for sample in dataset.samples] == [
        (f"{n}.png", text) for n, text in enumerate(TEXTS)
    ]
    assert not dataset.problems


def test_an_unquoted_comma_is_reported_not_cut(folder):
    (folder / "labels.csv").write_text("image,text\nsub/0.png,one, two\nsub/1.png,NA\nno.png,x\n")
    dataset = load_dataset(folder / "labels.csv")
    assert [sample.text for sample in dataset.samples] == ["NA"]
    assert "labels.csv:2: wrong number of cells" in dataset.problems[0]
    assert "labels.csv:4: no image" in dataset.problems[1]


def test_a_list_keeps_quoted_speech_and_reports_a_third_column(folder):
    (folder / "list").write_text('sub/0.png\t"Yes"\nsub/1.png\tNA\tremark\n')
    dataset = load_dataset(folder / "list")
    assert [sample.text for sample in dataset.samples] == ['"Yes"']
    assert "list:2: wrong number of cells" in dataset.problems[0]


def test_a_folder_of_pairs(tmp_path):
    for name in ("book__1.bin.png", "book__1.nrm.png", "book__2.JPG", "unlabelled.png"):
        draw("x").save(tmp_path / name)
    for stem in ("book__1", "book__2", "orphan"):
        (tmp_path / f"{stem}.gt.txt").write_text("\ufeffs\u0327  x\r\n", encoding="utf-8")
    dataset = load_dataset(tmp_path)
    assert [(sample.text, sample.group) for sample in dataset.samples] == [("ş x", "book")] * 2
    assert "unlabelled.png: no label" in dataset.problems[0]
    assert "orphan.gt.txt: no image" in dataset.problems[1]


def test_another_encoding_is_named(folder):
    (folder / "labels.csv").write_bytes(CSV.encode("cp1254"))
    with pytest.raises(InkmoteError, match="save it as UTF-8"):
        load_dataset(folder / "labels.csv")


def test_scores():
    scores = score([("one two", "one twa"), ("abc", "abc")])
    assert scores[:5] == (2, 10, 10.0, pytest.approx(100 / 3), 50.0)
    assert scores.diacritic_f1 is None
    assert comparable("It’s 4, OK", ["case", "punctuation", "spaces"]) == "ITS4OK"


def test_a_marked_letter_counts_only_at_its_own_position():
    assert score([("aḍad", "adaḍ")])[5:] == (0, 0, 0)
    assert score([("ḍaṛa", "xḍara")])[5:] == (1, 0.5, pytest.approx(2 / 3))


def read(folder, content, name="labels", encoding="utf-8"):
    (folder / name).write_text(content, encoding=encoding)
    dataset = load_dataset(folder / name)
    return [sample.text for sample in dataset.samples], dataset.problems


def test_linked_folders_count_once_and_hidden_ones_never(tmp_path):
    root = write_lines(tmp_path / "data", ["own"])
    write_lines(root / ".ipynb_checkpoints", ["stale"])
    write_lines(tmp_path / "elsewhere", ["linked", "too"])
    write_lines(tmp_path / "test", ["held out"])
    links = {"a": "../elsewhere", "b": "../elsewhere", "loop": ".", "up": "..", "gone": "../moved"}
    for name, target in links.items():
        (root / name).symlink_to(target)
    dataset = load_dataset(root)
    assert [sample.text for sample in dataset.samples] == ["linked", "too", "own"]
    [problem] = dataset.problems
    assert "gone: a link that leads nowhere" in problem
    assert len(load_dataset(root / ".ipynb_checkpoints").samples) == 1


@pytest.mark.parametrize("header", ["", "image\ttext\n"])
@pytest.mark.parametrize(
    "texts",
    [
        ['"Yes," he said', "no", "maybe"],
        ['"It began', "and went on", 'and ended."'],
        ['"never closed', "b", "c"],
        ['"Yes"', '"a, b"', '5" disk'],
        ['"Yes"', "b", "c"],
        ["video, image, text, audio", "image;text", "c"],
    ],
)
def test_a_label_between_tabs_is_taken_as_it_stands(folder, header, texts):
    rows = "".join(f"sub/{number}.png\t{text}\n" for number, text in enumerate(texts))
    assert read(folder, header + rows) == (texts, [])


def test_quote_marks_that_may_be_a_spreadsheets_get_a_message(folder):
    texts, [problem] = read(folder, 'image\ttext\nsub/0.png\t"a, b"\nsub/1.png\tc\n')
    assert texts == ["c"]
    assert 'labels:2: the quote marks of "a, b" may be text or a spreadsheet\'s' in problem
    with pytest.raises(InkmoteError, match="may be text or a spreadsheet's; save it as CSV"):
        read(folder, 'image\ttext\nsub/0.png\t"a"\nsub/1.png\t"b"\n')


def test_a_stray_quote_mark_in_a_csv_swallows_no_rows(folder):
    with pytest.raises(InkmoteError, match="labels:2: a quote mark here takes in the next rows"):
        read(folder, 'image,text\nsub/0.png,"It began\nsub/1.png,and ended"\n')
    assert read(folder, 'image,text\nsub/0.png,"one\ncell"\n') == (["one cell"], [])


@pytest.mark.parametrize("first", ["a.avif\tone", "a.dib\tone", "a.avif one", "a b.PNG  one"])
def test_a_first_row_is_never_taken_for_a_title(folder, first):
    for name in ("a.avif", "a.dib", "a b.PNG"):
        (folder / name).touch()
    assert read(folder, f"Scans, v1.2\tMay\n{first}\nsub/0.png\ttwo\n") == (["one", "two"], [])


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("filename,words\n" + LIST.replace("\t", ","), "utf-8"),
        (CSV.replace("image,text,group", "filename,words").replace(",x", "")[:-3], "utf-8"),
        ('filename,words\nsub/0.png,007\nsub/1.png,NA\nsub/2.png,"a,\t""b""; ğ"', "utf-8"),
        (LIST.replace("\t", " "), "utf-8"),
        ("image\ttext\r\n" + LIST.replace(TEXTS[2], '"a, ""b""; ğ"'), "utf-16"),
        ("\ufeff" + CSV, "utf-16-be"),
    ],
)
def test_the_lists_of_other_tools(folder, content, encoding):
    assert read(folder, content, encoding=encoding) == (TEXTS, [])


def test_doctr_and_easyocr_folders(folder):
    (folder / "sub").rename(folder / "images")
    labels = json.dumps({f"{number}.png": text for number, text in enumerate(TEXTS)})
    assert read(folder, labels, "labels.json") == (TEXTS, [])
    assert [sample.text for sample in load_dataset(folder).samples] == TEXTS
    (folder / "images/labels.csv").write_text("filename,words\n0.png,a\n1.png,b, c\n")
    (folder / "images/0.gt.txt").write_text("beside")
    dataset = load_dataset(folder / "images")
    assert [sample.text for sample in dataset.samples] == ["beside", "b, c"]
    assert ["2.png: no label" in problem for problem in dataset.problems] == [True]
    with pytest.raises(InkmoteError, match="does not give a text for each"):
        read(folder, '{"0.png": {"polygons": []}}', "labels.json")

"""No command replaces a file that inkmote did not write, or guesses whose model is meant."""

import json
import shutil

import inkmote
import pytest
from helpers import ROOT, draw, run_cli, write_lines
from inkmote.model.folder import ModelFolder, load_image
from inkmote.recipe import find_recipe
from PIL import Image

RELEASED = ROOT / "tests/samples/folder-1"
FOREIGN = {
    "alphabet.json": b'{"alphabet": "abc"}',
    "graphs/head.tflite": b"\x1c\0\0\0TFL3",
    "graphs": b"a file",
    "model.json": b'{"format": "layers-model"}',
    "curves.png": b"\x89PNG",
    "checkpoint.npz": b"PK",
}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    return write_lines(tmp_path_factory.mktemp("lines"), ["0123", "3210"] * 3, groups=6)


@pytest.mark.parametrize("report", ["labels.csv", "index.html", ".", "labels.csv/report.html"])
def test_a_report_replaces_no_other_file(line_file, tmp_path, report):
    (tmp_path / "labels.csv").write_text("image,text\nline.png,x\n")
    (tmp_path / "index.html").write_text("<!doctype html><h1>Mine</h1><p>3 lines")
    before = contents(tmp_path)
    run = run_cli("eval", "labels.csv", "--report", report, cwd=tmp_path)
    [message] = run.stderr.splitlines()
    assert (run.returncode, run.stdout, contents(tmp_path)) == (1, "", before)
    assert "give --report a new file's name" in message


def test_a_report_replaces_an_earlier_one(lines, reader, tmp_path):
    evaluation = inkmote.evaluate(lines, reader)
    for title in ("first", "second"):
        inkmote.write_report(evaluation, tmp_path / "report.html", title)
    assert "<h1>second</h1>" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_prepared_pictures_replace_only_their_like(line_file, tmp_path):
    saved, command = (
        tmp_path / "line.prepared.png",
        ("read", line_file, "--save-prepared", tmp_path),
    )
    for text in ("one", "another"):
        draw(text).save(line_file)
        assert run_cli(*command).stdout == text + "\n"
    Image.new("L", (9, Image.open(saved).height)).save(saved)  # as release 0.1 wrote them
    assert run_cli(*command).returncode == 0
    draw("mine", 90).save(saved)
    before = contents(tmp_path)
    assert "not inkmote's to replace" in run_cli(*command).stderr
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", FOREIGN)
def test_train_stops_at_a_foreign_file_before_it_starts(lines, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(FOREIGN[name])
    with pytest.raises(inkmote.InkmoteError, match=f"{name} .*choose another --out"):
        inkmote.train(RELEASED / "recipe.toml", out=tmp_path, data=[lines], minutes=0.001)
    assert contents(tmp_path) == {tmp_path / name: FOREIGN[name]}


def test_train_goes_on_in_its_own_folder_and_leaves_the_users_recipe_there(lines, tmp_path):
    own = "# my notes\n" + (RELEASED / "recipe.toml").read_text(encoding="utf-8")
    (tmp_path / "recipe.toml").write_text(own, encoding="utf-8")
    first, second = (
        inkmote.train(RELEASED / "recipe.toml", out=tmp_path, data=[lines], minutes=0.001)
        for _ in range(2)
    )
    assert json.loads((tmp_path / "model.json").read_bytes())["training"]["lines"] == second.lines
    assert second.lines > first.lines
    assert (tmp_path / "recipe.toml").read_text(encoding="utf-8") == own


@pytest.mark.parametrize("name", ["alphabet.json", "graphs/head.tflite", "model.json"])
def test_a_refused_quantize_leaves_nothing_in_the_way_of_the_next(lines, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(FOREIGN[name])
    with pytest.raises(inkmote.InkmoteError, match=f"{name} exists and is not inkmote's"):
        inkmote.quantize(RELEASED, calibration=lines, out=tmp_path)
    assert contents(tmp_path) == {tmp_path / name: FOREIGN[name]}
    (tmp_path / name).unlink()
    inkmote.quantize(RELEASED, calibration=lines, out=tmp_path)
    assert inkmote.Reader(tmp_path).read(RELEASED.with_name("3102.png")).text == "3102"


@pytest.mark.parametrize("lost", ["model.inkm", "model.json"])
def test_a_released_folder_stays_updatable_without_one_of_its_records(lines, tmp_path, lost):
    folder = ModelFolder(shutil.copytree(RELEASED, tmp_path / "model"))
    (folder.path / lost).unlink()
    inkmote.quantize(folder.path, calibration=lines)
    assert json.loads(folder.manifest.read_bytes())["quantization"]["lines"] == 6
    assert folder.image.read_bytes() != (RELEASED / "model.inkm").read_bytes()


def test_a_name_that_is_both_shipped_and_the_users_needs_a_choice(tmp_path, monkeypatch):
    shipped = load_image("latin").content
    own = load_image(shutil.copytree(RELEASED, tmp_path / "latin")).content
    monkeypatch.chdir(tmp_path)
    for use in (inkmote.info, inkmote.Reader, find_recipe):
        with pytest.raises(inkmote.InkmoteError, match=r"\./latin for yours, or shipped:latin"):
            use("latin")
    assert (load_image("./latin").content, load_image("shipped:latin").content) == (own, shipped)
    assert find_recipe("shipped:latin") == ROOT / "models/latin/recipe.toml"
    assert (inkmote.info()["model"], inkmote.info()["model_bytes"]) == ("latin", len(shipped))


def test_other_things_of_a_shipped_name_are_no_rivals(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_lines(tmp_path / "latin", ["data"])
    (tmp_path / "kabyle").write_text("notes")
    shutil.copytree(ROOT / "models/meter", tmp_path / "meter")
    for name in ("latin", "kabyle"):
        assert load_image(name).content == (ROOT / "models" / name / "model.inkm").read_bytes()
    assert find_recipe("meter") == ROOT / "models/meter/recipe.toml"

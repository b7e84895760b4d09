"""tests/samples holds what each released format looked like. Never write them again."""

import shutil

import inkmote
import pytest
from helpers import ROOT, write_lines
from inkmote import files
from inkmote.core.image import ModelImage
from inkmote.core.prepare import Frame
from inkmote.core.runner import Runner
from inkmote.lines.images import open_grey
from PIL import Image

SAMPLES = ROOT / "tests/samples"
LINE = SAMPLES / "3102.png"


@pytest.mark.parametrize("model", ["folder-1", "image-1.bin", "image-2.bin"])
@pytest.mark.parametrize("engine", ["native", "tflm"])
def test_a_stored_model_reads(model, engine):
    assert inkmote.Reader(SAMPLES / model, engine=engine).read(LINE).text == "3102"
    assert list(inkmote.info(SAMPLES / model)["networks"]) == ["reader", "finder"]


@pytest.mark.parametrize("model", ["folder-1", "image-1.bin"])
def test_a_stored_model_of_format_1_gains_the_finder(model):
    page = Image.new("L", (300, 200), 255)
    for top in (30, 120):
        page.paste(Image.open(LINE), (90, top))
    assert inkmote.Reader(SAMPLES / model).read_page(page).text == "3102\n3102"


def test_the_library_reads_lines_with_an_image_of_format_1_as_it_is():
    runner, frame = (
        Runner(ModelImage((SAMPLES / "image-1.bin").read_bytes())),
        Frame(open_grey(LINE)),
    )
    assert runner.read_picture(frame).page.text == "3102"
    with pytest.raises(inkmote.InkmoteError, match="no finder; export the model again"):
        runner.read_picture(frame, as_page=True)


def test_a_stored_folder_resumes_quantizes_and_exports(tmp_path):
    folder = shutil.copytree(SAMPLES / "folder-1", tmp_path / "model")
    assert inkmote.Reader(folder, engine="float").read(LINE).text == "3102"
    inkmote.export(folder, out=tmp_path / "c")
    exported = ModelImage((tmp_path / "c/inkmote_model.bin").read_bytes())
    assert exported.networks["reader"] == (SAMPLES / "image-1.bin").read_bytes()
    lines = write_lines(tmp_path / "lines", ["0123", "3210", "2031", "1302"] * 3, groups=6)
    assert inkmote.train(out=folder, data=[lines], minutes=0.005).minutes > 0.5
    assert inkmote.Reader(folder).read(LINE).text == "3102"


def test_a_later_folder_format_is_refused(tmp_path):
    folder = shutil.copytree(SAMPLES / "folder-1", tmp_path / "model")
    (folder / "model.json").write_text('{"format": 2}')
    with pytest.raises(inkmote.InkmoteError, match=r"format 2.*upgrade inkmote"):
        inkmote.Reader(folder)


def test_weights_that_hold_code_are_refused_and_it_never_runs(tmp_path):
    import numpy as np

    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    folder = shutil.copytree(SAMPLES / "folder-1", tmp_path / "model")
    np.savez(folder / "weights.npz", trap=np.array([Trap()]))
    with pytest.raises(inkmote.InkmoteError, match="damaged"):
        inkmote.Reader(folder, engine="float")
    assert not (tmp_path / "ran").exists()


def test_a_write_that_is_cut_short_changes_no_file(tmp_path, monkeypatch):
    inkmote.export("latin", out=tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    write = files.Path.write_bytes

    def cut_short(path, content):
        if "library.json" in path.name:
            raise KeyboardInterrupt
        write(path, content)

    monkeypatch.setattr(files.Path, "write_bytes", cut_short)
    with pytest.raises(KeyboardInterrupt):
        inkmote.export("kabyle", out=tmp_path, force=True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before

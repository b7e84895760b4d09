import json
import os
import shutil
import subprocess
import sys
import tomllib
from html.parser import HTMLParser

import numpy as np
import pytest
from helpers import ROOT, SENTENCE, json_lines, run_cli, write_lines
from inkmote.core.prepare import Settings, prepare
from PIL import Image


def assert_one_clear_line(run, *phrases):
    assert run.returncode == 1
    [line] = run.stderr.splitlines()
    assert all(phrase in line for phrase in phrases), line


def test_read_goes_on_past_bad_files(line_file, tmp_path):
    bad = {"empty.png": b"", "cut.png": line_file.read_bytes()[:300], "notes.png": b"hello"}
    for name, content in bad.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "huge.pgm").write_bytes(b"P5 12000 12000 255 ")
    names = [*bad, "missing.png", "huge.pgm", ".", "./line.png"]
    run = run_cli("read", "--json", *names, cwd=tmp_path)
    *failures, good = json_lines(run.stdout)
    assert run.returncode == 1
    assert [row["path"] for row in (*failures, good)] == names
    assert all(row["error"].startswith(f"{row['path']}: ") for row in failures)
    assert "80,000,000 pixels" in failures[4]["error"]
    assert good["text"] == "".join(char["char"] for char in good["chars"]) == SENTENCE
    assert 0.5 < good["confidence"] <= 1


def test_read_needs_neither_tensorflow_nor_numpy(line_file):
    program = "import sys; sys.modules.update(numpy=None, keras=None, msgspec=None)\n"
    program += "import inkmote.cli; sys.exit(inkmote.cli.main())"

    def run(*arguments):
        return subprocess.run(
            [sys.executable, "-c", program, *arguments], capture_output=True, encoding="utf-8"
        )

    assert run("read", line_file).stdout == SENTENCE + "\n"
    assert_one_clear_line(
        run("read", "--engine", "float", line_file), 'pip install "inkmote[train]"'
    )


def test_read_saves_exactly_what_the_model_saw(line_file, tmp_path):
    run_cli("read", line_file, "--save-prepared", tmp_path / "seen")
    seen = 127 - np.asarray(Image.open(tmp_path / "seen/line.prepared.png"), np.int16)
    assert seen.T.astype(np.int8).tobytes() == prepare(Image.open(line_file), Settings(32)).columns


@pytest.mark.parametrize(
    ("damage", "phrase"),
    [
        (lambda content: content[:5000], "damaged"),
        (lambda content: content[:9000] + bytes([content[9000] ^ 1]) + content[9001:], "damaged"),
        (lambda content: content[:4] + b"\x63" + content[5:], "upgrade inkmote"),
    ],
)
def test_a_damaged_model(line_file, tmp_path, damage, phrase):
    image = shutil.copytree(ROOT / "models/latin", tmp_path / "model") / "model.inkm"
    image.write_bytes(damage(image.read_bytes()))
    assert_one_clear_line(run_cli("read", line_file, "--model", image.parent), "model.inkm", phrase)


def test_other_faults_get_one_line(line_file):
    assert_one_clear_line(run_cli("info", "klingon"), "klingon", "latin")
    assert_one_clear_line(run_cli("read", line_file, "--allow", "12漢"), "漢", "alphabet")
    assert_one_clear_line(run_cli("flash", "uno"), "esp32s3")
    assert_one_clear_line(run_cli("train", "missing.toml", "--out", "x"), "no such recipe")
    no_tools = run_cli("read", line_file, "--emulate", "stm32f405", env=os.environ | {"PATH": ""})
    assert_one_clear_line(no_tools, "apt install qemu-system-arm")


def test_info(latin):
    [info] = json_lines(run_cli("info", "--json").stdout)
    assert (info["model_bytes"], info["channels"], info["direction"]) == (
        len(latin.content),
        1,
        "ltr",
    )
    assert all(board["fits"] and board["max_columns"] > 1400 for board in info["boards"])
    assert "stm32f405" in run_cli("info").stdout


def test_eval_scores_and_its_report_keeps_labels_as_text(tmp_path):
    lines = write_lines(tmp_path / "lines", ["light work", "three"])
    (lines / "doc0__001.gt.txt").write_text("<script>x</script>")
    run = run_cli("eval", lines, "--json", "--report", tmp_path / "report.html")
    assert json.loads(run.stdout)["exact"] == 50
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert "script" not in dict(tags)
    assert {"ins", "del"} <= set(dict(tags))
    assert dict(tags)["img"]["src"].startswith("data:image/png")


def test_export_replaces_nothing_unasked(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text("mine")
    assert_one_clear_line(
        run_cli("export", "latin", "--out", tmp_path), "CMakeLists.txt", "--force"
    )
    assert [path.name for path in tmp_path.iterdir()] == ["CMakeLists.txt"]
    assert run_cli("export", "latin", "--out", tmp_path, "--force").returncode == 0
    assert run_cli("info", tmp_path / "inkmote_model.bin").returncode == 0


def test_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert run_cli("--version").stdout == f"inkmote {version}\n"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have only Unicode names")
def test_a_file_name_that_is_not_utf8_gives_valid_output(line_file, tmp_path):
    odd = line_file.rename(tmp_path / os.fsdecode("café.png".encode("latin-1")))
    [result] = json_lines(run_cli("read", "--json", odd).stdout)
    assert (result["path"], result["text"]) == (str(odd), SENTENCE)
    odd.with_suffix(".gt.txt").write_text("other")
    assert run_cli("eval", tmp_path, "--report", tmp_path / "report.html").returncode == 0
    assert r"caf\udce9.png" in (tmp_path / "report.html").read_text(encoding="utf-8")

"""The C code under the sanitizers, as a user's firmware would link it."""

import os
import re
import shutil
import subprocess

import inkmote
import pytest
from helpers import ROOT, compile_c, draw
from PIL import Image

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "3000"))


def run(*command):
    return subprocess.run(
        list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def test_the_example_reads_with_the_exported_array(tmp_path):
    inkmote.export("latin", out=tmp_path)
    sources = ROOT / "tests/c/run_example.cpp", tmp_path / "inkmote_model.c"
    program = compile_c(
        tmp_path / "example", *sources, include=[tmp_path, ROOT / "firmware/examples"]
    )
    assert run(program) == "42\n"


def test_the_camera_example_reads_the_present_scene(tmp_path):
    inkmote.export("latin", out=tmp_path)
    sources = ROOT / "tests/c/run_camera.cpp", tmp_path / "inkmote_model.c"
    include = [tmp_path, ROOT / "firmware/examples", ROOT / "tests/c"]
    program, scenes = compile_c(tmp_path / "camera", *sources, include=include), b""
    for text in ("4711", "2058"):
        scene = Image.new("L", (320, 240), 255)
        scene.paste(draw(text), (100, 100))
        scenes += scene.tobytes()
    assert subprocess.check_output([program], input=scenes) == b"4711\n2058\n"


def test_the_documented_command_compiles_every_source_in_a_plain_shell(tmp_path):
    [command] = re.findall(r"`(cc -c .*?)`", (ROOT / "docs/c-api.md").read_text(encoding="utf-8"))
    sources = shutil.copytree(ROOT / "firmware/src", tmp_path / "src")
    subprocess.run(["sh", "-c", command], cwd=tmp_path, check=True)
    assert len(list(tmp_path.glob("*.o"))) == len(list(sources.rglob("*.c")))


@pytest.mark.parametrize(
    ("target", "parts"), [("library", []), ("server", ["server", "job", "framing", "stopwatch"])]
)
def test_fuzzing_finds_no_fault_and_gets_past_the_checks(odd_model, tmp_path, target, parts):
    sources = [
        ROOT / f"tests/c/fuzz_{target}.c",
        *(ROOT / f"firmware/app/{part}.c" for part in parts),
    ]
    # The one runs a microcontroller's kernels, and the other a desktop's.
    defines = ["-DINKMOTE_PORTABLE"] * (target == "library")
    program = compile_c(tmp_path / "fuzz", *sources, defines=defines)
    assert ROUNDS / 10 < int(run(program, odd_model / "model.inkm", ROUNDS)) < ROUNDS

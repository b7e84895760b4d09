"""The C code under the sanitizers, as a user's firmware would link it."""

import os
import re
import shutil
import subprocess

import inkmote
import pytest
from helpers import ROOT, compile_c, draw
from inkmote.core._c import lib
from PIL import Image

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "3000"))
SERVER = [ROOT / f"firmware/app/{part}.c" for part in ("server", "job", "framing", "stopwatch")]


def run(*command):
    return subprocess.run(
        list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True
    ).stdout


@pytest.fixture(scope="module")
def link(tmp_path_factory):
    """Builds a program of tests/c under the sanitizers. The library is compiled once."""
    folder, library = tmp_path_factory.mktemp("library"), ROOT / "firmware/src"
    flags = "-g -O1 -Wall -Wextra -Werror -fsanitize=address,undefined -fno-sanitize-recover=all"
    compiler = "gcc", *flags.split(), f"-I{library}", f"-I{ROOT / 'firmware/app'}"
    subprocess.run([*compiler, "-c", *library.rglob("*.c")], cwd=folder, check=True)

    def link(name, *sources):
        folders = ROOT / "tests/c", ROOT / "firmware/examples", *(path.parent for path in sources)
        inputs = ROOT / "tests/c" / name, *sources, *folder.glob("*.o")
        run(*compiler, *(f"-I{path}" for path in folders), *inputs, "-o", folder / name)
        return folder / name

    return link


def test_the_example_reads_with_the_exported_array(link, tmp_path):
    inkmote.export("latin", out=tmp_path)
    assert run(link("run_example.cpp", tmp_path / "inkmote_model.c")) == "42\n"


def test_the_camera_example_finds_the_text_of_the_present_scene(link, tmp_path):
    inkmote.export("latin", out=tmp_path)
    program, scenes = link("run_camera.cpp", tmp_path / "inkmote_model.c"), b""
    for text in ("4711", "2058"):
        scene = Image.new("L", (320, 240), 255)
        scene.paste(draw(text), (170, 180))
        scene.paste(draw("Room", 24), (20, 20))
        scenes += scene.tobytes()
    assert subprocess.check_output([program], input=scenes) == b"Room\n4711\nRoom\n2058\n"


def test_the_partition_example_takes_only_a_whole_model(link, latin):
    program, quiet = link("run_partition.cpp"), {"ASAN_OPTIONS": "detect_leaks=0"}
    for content, message in (
        (latin.content, f"model {latin.checksum:08x} is ready"),
        (latin.content[:-5000], "holds no whole model"),
        (b"", "holds no whole model"),
    ):
        assert message in subprocess.check_output([program], input=content, env=quiet).decode()


def test_two_named_models_link_into_one_program(link, latin, tmp_path):
    (tmp_path / "fields.toml").write_text("model = 'kabyle'\n[fields.total]\npattern = '[0-9]+'")
    inkmote.export(out=tmp_path / "a", name="words")
    inkmote.export(out=tmp_path / "b", name="Digits", fields=tmp_path / "fields.toml")
    assert not any(b"inkmote_model" in path.read_bytes().lower() for path in tmp_path.glob("?/*"))
    checksums = f"{latin.checksum:08x} {inkmote.info('kabyle')['checksum']}"
    assert run(link("two_models.c", *tmp_path.glob("?/*.c"))) == f"{checksums} total\n"


@pytest.mark.parametrize("name", ["my-model", "2nd", "../up", "a\n", "inkmote_fields", "String"])
def test_a_name_that_would_not_compile_is_refused(tmp_path, name):
    with pytest.raises(inkmote.InkmoteError, match="--name"):
        inkmote.export(out=tmp_path, name=name)


def test_the_server_keeps_the_fastest_engine_that_passes_its_self_test(link):
    program = link("choose_engine.c", *SERVER)
    for engines, kept in {
        "slow quick": "quick 0",
        "quick slow": "quick 0",
        "wrong slow": "slow 0",
        "slow wrong": "slow 0",
        "huge slow": "slow 0",
        "huge wrong": f"wrong {lib.INKMOTE_SELF_TEST_FAILED}",
    }.items():
        assert run(program, ROOT / "models/latin/model.inkm", *engines.split()) == f"{kept}\n"


def test_the_documented_command_compiles_every_source_in_a_plain_shell(tmp_path):
    [command] = re.findall(r"`(cc -c .*?)`", (ROOT / "docs/c-api.md").read_text(encoding="utf-8"))
    sources = shutil.copytree(ROOT / "firmware/src", tmp_path / "src")
    subprocess.run(["sh", "-c", command], cwd=tmp_path, check=True)
    assert len(list(tmp_path.glob("*.o"))) == len(list(sources.rglob("*.c")))


@pytest.mark.parametrize("target", ["library", "server"])
def test_fuzzing_finds_no_fault_and_gets_past_the_checks(link, odd_model, tmp_path, target):
    # The one runs a microcontroller's kernels, and the other a desktop's.
    program = (
        compile_c(
            tmp_path / "fuzz", ROOT / "tests/c/fuzz_library.c", defines=["-DINKMOTE_PORTABLE"]
        )
        if target == "library"
        else link("fuzz_server.c", *SERVER)
    )
    assert ROUNDS / 10 < int(run(program, odd_model / "model.inkm", ROUNDS)) < ROUNDS

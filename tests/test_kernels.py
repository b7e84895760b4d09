"""Every kernel gives the bytes of the reference, and the reference those of TFLM."""

import configparser
import contextlib
import platform
import subprocess
import time
from pathlib import Path

import pytest
import serial
from helpers import ROOT
from inkmote.device.boards import BOARDS
from inkmote.device.emulator import run_elf
from inkmote.model.folder import find_model

FIRMWARE = ROOT / "firmware"
PORTS = FIRMWARE / "app/ports"
NATIVE = sorted((FIRMWARE / "src/native").glob("*.c"))
CHECKER = ROOT / "tests/c/check_kernels.c"
SAMPLE = ROOT / "tests/samples/folder-1"
SANITIZED = "-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"
AGREES = " multiply=same sums=same state=same patches=same"


def build(folder, compiler, *arguments):
    includes = f"-I{FIRMWARE / 'src'}", f"-I{FIRMWARE / 'app'}"
    warnings = "-Wall", "-Wextra", "-Werror"
    program = folder / "program"
    subprocess.run([compiler, *warnings, *includes, *arguments, "-o", program], check=True)
    return program


def output_of(*command):
    return subprocess.check_output(command, text=True).splitlines()


def report_of(url):
    """Asks until the emulator listens and its firmware has started."""
    with contextlib.closing(serial.serial_for_url(url, timeout=60, do_not_open=True)) as link:
        for _ in range(600):
            with contextlib.suppress(serial.SerialException):
                if not link.is_open:
                    link.open()
                if link.in_waiting:
                    return link.readline().decode()
                link.write(b"?")
            time.sleep(0.05)
    return "no answer"


def test_the_reference_gives_the_logits_of_tflm(tmp_path):
    """An image's self-test holds the checksum of logits that test_engines.py holds to TFLM's."""
    sources = ROOT / "tests/c/self_test.c", *(FIRMWARE / "src").rglob("*.c")
    program = build(tmp_path, "gcc", "-DINKMOTE_REFERENCE", *sources)
    images = [find_model(model).path / "model.inkm" for model in ("latin", "ajami", SAMPLE)]
    assert output_of(program, *images) == ["native reference: ok"] * 3


def test_this_processors_kernels(tmp_path):
    vectors = platform.machine() == "aarch64" or "avx2" in Path("/proc/cpuinfo").read_text()
    program = build(tmp_path, "gcc", *SANITIZED, CHECKER, *NATIVE)
    assert output_of(program) == ["desktop" + AGREES] + ["vectors" + AGREES] * vectors


def test_the_portable_kernels(tmp_path):
    program = build(tmp_path, "gcc", *SANITIZED, "-DINKMOTE_PORTABLE", CHECKER, *NATIVE)
    assert output_of(program) == ["portable" + AGREES]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 compiler")
def test_one_x86_program_runs_with_and_without_avx2(tmp_path):
    program = build(tmp_path, "gcc", "-O3", "-static", CHECKER, *NATIVE)
    assert output_of("qemu-x86_64", "-cpu", "qemu64", program) == ["desktop" + AGREES]
    assert output_of("qemu-x86_64", "-cpu", "max", program)[1:] == ["vectors" + AGREES]


@pytest.mark.parametrize("cpu", ["cortex-a53", "cortex-a76"])  # the second has dot products
def test_neon_under_emulation(tmp_path, cpu):
    flags = "-O3", "-static", f"-mcpu={cpu}"
    program = build(tmp_path, "aarch64-linux-gnu-gcc", *flags, CHECKER, *NATIVE)
    assert output_of("qemu-aarch64", "-cpu", cpu, program) == [
        "desktop" + AGREES,
        "vectors" + AGREES,
    ]


@pytest.mark.parametrize(
    ("board", "kernels"),
    [
        ("cortex_m4", "arm-dsp"),
        ("cortex_m55", "helium"),
        ("cortex_m0plus", "thumb1"),
        ("rv32imc", "portable"),
    ],
)
def test_a_boards_kernels(tmp_path, board, kernels):
    project = configparser.ConfigParser(interpolation=None)
    project.read(ROOT / "platformio.ini")
    machine = project[f"env:{board}"]["custom_machine"].split()
    port = [*(PORTS / board).glob("*.c"), *(PORTS / "bare_metal").glob("*.c")]
    linking = "-nostartfiles", "-Wl,--gc-sections", f"-L{PORTS}", f"-T{PORTS / board}/memory.ld"
    arguments = "-O2", "-DON_BOARD", *machine, *linking, CHECKER, *NATIVE, *port
    program = build(tmp_path, BOARDS[board].compiler.program, *arguments)
    with run_elf(BOARDS[board], program) as url:
        assert report_of(url) == f"{kernels}{AGREES}\n"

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


def report_on(board, folder, *sources):
    """Builds them with the board's port in place of the server, and returns their first line."""
    project = configparser.ConfigParser(interpolation=None)
    project.read(ROOT / "platformio.ini")
    machine = project[f"env:{board}"]["custom_machine"].split()
    port = [*(PORTS / board).glob("*.c"), *(PORTS / "bare_metal").glob("*.c")]
    linking = "-nostartfiles", "-Wl,--gc-sections", f"-L{PORTS}", f"-T{PORTS / board}/memory.ld"
    program = build(
        folder, BOARDS[board].compiler.program, "-O2", *machine, *linking, *sources, *port
    )
    with run_elf(BOARDS[board], program) as url:
        return report_of(url)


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
    assert report_on(board, tmp_path, "-DON_BOARD", CHECKER, *NATIVE) == f"{kernels}{AGREES}\n"


@pytest.mark.parametrize(
    ("board", "answer"), [("cortex_m0plus", "hard fault\n"), ("cortex_m4", "loaded\n")]
)
def test_the_cortex_m0plus_traps_unaligned_access(tmp_path, board, answer):
    assert report_on(board, tmp_path, ROOT / "tests/c/unaligned.c") == answer


def symbols_for(machine, folder, sources=NATIVE):
    """Those of the native engine alone, as a user's build compiles it."""
    program = build(
        folder, "arm-none-eabi-gcc", "-std=c99", "-Os", "-r", *machine.split(), *sources
    )
    return {line.split()[-1] for line in output_of("arm-none-eabi-nm", program)}


def test_the_cortex_m0plus_kernels_call_no_long_multiplication(tmp_path):
    """Only the reference does, and no board links that."""
    sources = [path for path in NATIVE if path.stem != "kernels_reference"]
    symbols = symbols_for("-mcpu=cortex-m0plus", tmp_path, sources)
    assert "inkmote_thumb1_rows" in symbols
    assert "__aeabi_lmul" not in symbols


@pytest.mark.parametrize(
    "machine",
    [
        "-mcpu=cortex-m55+nofp -mfloat-abi=softfp",
        "-march=armv8.1-m.main+mve.fp+fp.dp -mfloat-abi=hard",  # Cortex-M85
    ],
)
def test_any_processor_with_helium_gets_its_kernels(tmp_path, machine):
    assert "inkmote_helium_deep" in symbols_for(machine, tmp_path)

"""The firmware under QEMU, and the commands around it."""

import configparser
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import inkmote
import numpy as np
import pytest
from helpers import ROOT, SENTENCE, draw, json_lines, run_cli
from inkmote.core.prepare import Frame
from inkmote.core.runner import Runner
from inkmote.device.boards import BOARDS, fit
from inkmote.lines.images import open_grey
from inkmote.model.folder import load_image

EMULATED = {"stm32f405": "native arm-dsp", "rv32imc": "native portable"}


@pytest.mark.parametrize("board", EMULATED)
def test_bench_agrees_with_the_host(board, held_out, latin):
    run = run_cli("bench", held_out, "--emulate", board, "--json")
    [result] = json_lines(run.stdout)
    assert run.returncode == 0
    assert result["engine"] == EMULATED[board]
    assert result["lines"] == result["same_text"] == result["same_logits"] == 40
    assert result["cer"] == inkmote.evaluate(held_out).scores.cer < 12
    assert result["instructions"] == sum(result["stages"].values())
    assert (
        len(latin.content)
        < result["flash_bytes"]
        <= fit(latin, BOARDS[board], "native").flash_bytes
    )


@pytest.mark.parametrize("board", [*EMULATED, "cortex_m55", "cortex_m0plus"])
@pytest.mark.parametrize("odd", [False, True])
def test_a_board_gives_the_logits_of_tflm(board, odd, odd_model):
    model = odd_model if odd else "latin"
    image = load_image(model)
    tflm = Runner(image, tflm=True)
    noise = np.random.default_rng(0).integers(0, 256, (30, 101), np.uint8)
    with inkmote.Reader(model, emulate=board) as device:
        assert device.device.max_columns >= fit(image, BOARDS[board], "native").max_columns
        for grey in map(open_grey, (draw(SENTENCE), draw("i"), noise, noise * 0)):
            assert (
                device.read(grey)[:4] == tflm.read_picture(Frame(grey), logits=[]).page.reading[:4]
            )


def test_a_large_image_is_prepared_on_the_host_and_reads_the_same(reader):
    with inkmote.Reader(emulate="stm32f405") as board:
        for size, on_host in ((30, False), (150, True)):
            reading = board.read(draw(SENTENCE, size))
            assert reading[:3] == reader.read(draw(SENTENCE, size))[:3]
            assert reading.cost.prepared_on_host == on_host
            assert reading.cost.ram_bytes < 128 * 1024


def test_read_on_a_device_with_allow(tmp_path):
    draw("1O5.2O").save(tmp_path / "meter.png")
    arguments = "read", tmp_path / "meter.png", "--json", "--allow", "0123456789."
    [on_board], [on_host] = (
        json_lines(run_cli(*arguments, *device).stdout)
        for device in (["--emulate", "stm32f405"], [])
    )
    assert on_board.items() >= on_host.items()
    assert "O" not in on_board["text"]
    assert on_board["macs"] < on_board["instructions"] == sum(on_board["stages"].values())


def test_no_emulator_outlives_a_killed_command():
    program = (
        "import inkmote, sys; r = inkmote.Reader(emulate='stm32f405'); print(flush=True); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as host:
        host.stdout.readline()
        pid = host.pid
        for _ in ("keeper", "qemu"):
            [pid] = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        assert b"qemu-system-arm" in Path(f"/proc/{pid}/cmdline").read_bytes()
        host.send_signal(signal.SIGKILL)
    deadline = time.monotonic() + 30
    while Path(f"/proc/{pid}").exists():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_the_board_table_matches_the_build_files():
    project = configparser.ConfigParser(interpolation=None)
    project.read(ROOT / "platformio.ini")
    environments = {name[4:]: project[name] for name in project if name.startswith("env:")}
    assert set(environments) == set(BOARDS)
    workflow = (ROOT / ".github/workflows/firmware.yml").read_text()
    for name, environment in environments.items():
        assert re.search(rf"\b{name}\b", workflow)
        for kilobytes in re.findall(r"PORT_MEMORY_KB=(\d+)", environment.get("build_flags", "")):
            assert BOARDS[name].memory_bytes == int(kilobytes) * 1024

"""The firmware under QEMU, and the commands around it."""

import configparser
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import inkmote
import numpy as np
import pytest
from helpers import ROOT, SENTENCE, draw, json_lines, run_cli
from inkmote.core.prepare import prepare
from inkmote.core.runner import Runner
from inkmote.device import flash
from inkmote.device.boards import BOARDS, fit
from inkmote.device.emulator import start_emulator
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


@pytest.mark.parametrize("board", EMULATED)
@pytest.mark.parametrize("odd", [False, True])
def test_a_board_gives_the_logits_of_tflm(board, odd, odd_model):
    model = odd_model if odd else "latin"
    image = load_image(model)
    tflm = Runner(image, tflm=True)
    noise = np.random.default_rng(0).integers(0, 256, (30, 101), np.uint8)
    with inkmote.Reader(model, emulate=board) as device:
        assert device.device.max_columns >= fit(image, BOARDS[board], "native").max_columns
        for grey in map(open_grey, (draw(SENTENCE), draw("i"), noise, noise * 0)):
            line = prepare(grey, image.settings)
            assert device.read(grey)[:4] == tflm.read(line, logits=[])[:4]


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


def test_flash_finds_the_port_uploads_and_confirms_the_self_test(latin, monkeypatch, tmp_path):
    (tmp_path / "st-flash").write_text(f'#!/bin/sh\ncp "$3" {tmp_path}/"$4".bin\n')
    (tmp_path / "st-flash").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    ports = [SimpleNamespace(device="a modem", vid=0x1199)]
    monkeypatch.setattr(flash.list_ports, "comports", lambda: ports)
    with pytest.raises(inkmote.InkmoteError, match="no serial port looks like"):
        inkmote.flash("stm32f405")
    with start_emulator("stm32f405", latin) as url:
        ports.append(SimpleNamespace(device=url, vid=0x10C4))
        port, greeting = inkmote.flash("stm32f405")
    assert (port, greeting.model_checksum) == (url, latin.header.checksum)
    uploaded = (tmp_path / "0x08000000.bin").read_bytes()
    assert latin.content in uploaded
    assert len(uploaded) == greeting.flash_bytes
    ports.append(SimpleNamespace(device="another board", vid=0x0403))
    with pytest.raises(inkmote.InkmoteError, match="several ports"):
        inkmote.flash("stm32f405")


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

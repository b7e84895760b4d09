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
from helpers import ROOT, SENTENCE, draw, json_lines, run_cli, write_lines
from inkmote.core._c import lib
from inkmote.core.prepare import Frame
from inkmote.core.runner import Runner
from inkmote.device.boards import BOARDS, fit
from inkmote.fields.pictures import time_taken
from inkmote.lines.images import open_grey
from inkmote.model.folder import load_image
from PIL import Image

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


def test_xtensa_gives_the_hosts_logits_and_finds_a_frames_text(tmp_path, reader):
    lines = write_lines(tmp_path, [SENTENCE, "Total 1,234.50", "i"])
    frame = Image.new("L", (320, 240), 255)
    frame.paste(draw("Gate 12").rotate(15, expand=True, fillcolor=255), (30, 20))
    frame.paste(draw("4711", 40), (170, 160))
    with inkmote.Reader(emulate="xtensa") as device:
        result = inkmote.bench(lines, device).device
        page = device.read_page(frame)
    assert result["same_text"] == result["same_logits"] == 3
    assert not page.reading.cost.prepared_on_host
    assert page.reading[:3] == reader.read_page(frame).reading[:3]
    assert len(page.lines) == 2


@pytest.mark.parametrize("board", [name for name in BOARDS if BOARDS[name].emulator])
def test_an_emulated_camera_plays_files(board, tmp_path):
    files = [tmp_path / "first.png", tmp_path / "second.jpeg"]
    for file in files:
        draw(file.name).save(file)
    files[0].write_bytes(files[0].read_bytes().ljust(lib.LINK_PAYLOAD * 20))  # no short last part
    saved = inkmote.capture(tmp_path / "new", emulate=board, count=3, interval=0, play=files)
    assert [path.suffix for path in saved] == [".png", ".jpg", ".png"]
    assert [path.read_bytes() for path in saved] == [file.read_bytes() for file in files * 2][:3]


def test_a_large_image_is_prepared_on_the_host_and_reads_the_same(reader):
    with inkmote.Reader(emulate="stm32f405") as board:
        for size, on_host in ((30, False), (150, True)):
            reading = board.read(draw(SENTENCE, size))
            assert reading[:3] == reader.read(draw(SENTENCE, size))[:3]
            assert reading.cost.prepared_on_host == on_host
            assert reading.cost.ram_bytes < 128 * 1024


def test_the_large_model_reads_on_a_128_kb_board_as_on_the_host():
    with inkmote.Reader("latin-large", emulate="stm32f405") as board:
        reading = board.read(draw(SENTENCE))
    assert reading.text == SENTENCE
    assert reading[:3] == inkmote.Reader("latin-large").read(draw(SENTENCE))[:3]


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


def test_capture_then_watch_with_no_board_and_no_files(tmp_path):
    run = run_cli("capture", tmp_path, "--emulate", "stm32f405", "--count", 2, "--json")
    first, second = map(Path, json_lines(run.stdout)[0]["files"])
    assert 1 <= time_taken(second) - time_taken(first) < 60
    (tmp_path / "fields.toml").write_text("[fields.water]\npattern = '[0-9]{8}'")
    watched = json_lines(run_cli("watch", tmp_path / "fields.toml", first, second, "--json").stdout)
    assert [row["fields"]["water"]["value"] for row in watched] == [12345678, 12345679]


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

"""Choosing the board, building for it and opening its port. Scripts stand in for the uploaders."""

import os
import re
import subprocess
import tempfile
from types import SimpleNamespace

import inkmote
import pytest
import serial
from helpers import ROOT
from inkmote.device import build, flash
from inkmote.device.boards import BOARDS, ST_LINK, fit
from inkmote.device.emulator import run_elf, start_emulator
from inkmote.device.link import Link
from inkmote.device.probes import upload_flags
from inkmote.device.project import update_project
from inkmote.device.transcript import failure_cause

FIRST, SECOND = "066DFF485550755187121723", "0670FF555654725187103338"
F405, F446 = 0x413, 0x421


@pytest.fixture
def ports(monkeypatch):
    ports = []
    monkeypatch.setattr(flash.list_ports, "comports", lambda: ports)
    return ports


@pytest.fixture
def plug_in(tmp_path, monkeypatch):
    """Takes probes and their chips. st-flash leaves its options and the binary in `tmp_path`."""
    scripts = {
        "st-info": f'test "$2" = --hot-plug && cat {tmp_path}/probes',
        "st-flash": f'echo "$1 $2 $3 $4" > {tmp_path}/options; cp "$5" {tmp_path}/"$6".bin',
    }
    for name, script in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    entry = "  version:    V2J37\n  serial:     {}\n  flash:      0\n  chipid:     {:#06x}\n"
    return lambda probes: (tmp_path / "probes").write_text(
        "".join(entry.format(*probe) for probe in probes.items())
    )


def test_flash_finds_the_port_uploads_and_confirms_the_self_test(latin, ports, plug_in, tmp_path):
    plug_in({FIRST: F405, SECOND: F405})
    ports.append(SimpleNamespace(device="a modem", vid=0x1199))
    with pytest.raises(inkmote.InkmoteError, match="no serial port looks like"):
        inkmote.flash("stm32f405")
    with start_emulator("stm32f405", latin) as url:
        ports.append(SimpleNamespace(device=url, vid=0x10C4))
        port, greeting = inkmote.flash("stm32f405", probe=SECOND.lower())
    assert (port, greeting.model_checksum) == (url, latin.checksum)
    assert (tmp_path / "options").read_text() == f"--serial {SECOND} --reset write\n"
    uploaded = (tmp_path / "0x08000000.bin").read_bytes()
    assert latin.content in uploaded
    assert len(uploaded) == greeting.flash_bytes
    ports.append(SimpleNamespace(device="another board", vid=0x0403))
    with pytest.raises(inkmote.InkmoteError, match="several ports"):
        inkmote.flash("stm32f405")


@pytest.mark.parametrize(
    ("probes", "probe", "message"),
    [
        ({}, None, "no ST-LINK found"),
        ({FIRST: F405, SECOND: 0}, None, f"several ST-LINKs .* --probe one of: {FIRST}, {SECOND}"),
        ({FIRST: F405}, SECOND, f"no ST-LINK is {SECOND}"),
        ({FIRST: F446}, None, "another chip than stm32f405"),
        ({FIRST: F405}, "1; reset", "give its 24 hex digits"),
    ],
)
def test_no_board_is_erased_on_a_guess(ports, plug_in, tmp_path, probes, probe, message):
    plug_in(probes)
    with pytest.raises(inkmote.InkmoteError, match=message):
        inkmote.flash("stm32f405", port="loop://", probe=probe)
    assert not (tmp_path / "options").exists()


def test_the_port_chooses_the_probe(ports, plug_in, tmp_path):
    for number in (FIRST, SECOND):
        ports.append(
            SimpleNamespace(device=f"{tmp_path}/{number}", vid=ST_LINK, serial_number=number)
        )
    (tmp_path / "by-id").symlink_to(SECOND)
    nucleo, port = BOARDS["nucleo_f446re"], str(tmp_path / "by-id")
    assert upload_flags(nucleo, port, None) == ["-c", f"adapter serial {SECOND}"]
    plug_in({FIRST: F405, SECOND: F405})
    assert upload_flags(BOARDS["stm32f405"], port, None) == ["--serial", SECOND]
    plug_in({FIRST: 0})
    assert upload_flags(BOARDS["stm32f405"], "loop://", None) == ["--serial", FIRST]
    assert upload_flags(BOARDS["esp32"], port, None) == []
    with pytest.raises(inkmote.InkmoteError, match="does not say which board to erase"):
        upload_flags(nucleo, "loop://", None)


def test_esp_idf_gets_paths_without_spaces(latin, monkeypatch, tmp_path):
    home, runs = tmp_path / "Ada Lovelace", []
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))
    monkeypatch.delenv("PLATFORMIO_CORE_DIR", raising=False)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(
        subprocess, "run", lambda _, **run: runs.append(run) or SimpleNamespace(returncode=0)
    )
    for board in ("esp32", "nucleo_f446re"):
        build.Firmware(latin, BOARDS[board]).upload("loop://")
    esp, nucleo = runs
    assert " " not in f"{esp['cwd']}{esp['env']['PLATFORMIO_CORE_DIR']}"
    assert (esp["cwd"] / "sdkconfig.defaults").is_file()
    assert nucleo["cwd"].is_relative_to(home)
    assert "PLATFORMIO_CORE_DIR" not in nucleo["env"]


def test_a_build_links_both_engines_unless_one_is_pinned_or_does_not_fit(latin, monkeypatch):
    def flags(board, engine=None):
        build.Firmware(latin, board, engine).upload("loop://")
        return runs.pop()["env"].get("PLATFORMIO_BUILD_FLAGS")

    runs, nucleo = [], BOARDS["nucleo_h743zi"]
    monkeypatch.setattr(
        subprocess, "run", lambda _, **run: runs.append(run) or SimpleNamespace(returncode=0)
    )
    small = nucleo._replace(flash_bytes=fit(latin, nucleo, "native").flash_bytes)
    assert flags(nucleo) is None
    assert flags(nucleo, "tflm") == "-DINKMOTE_USE_TFLM"
    assert flags(nucleo, "native") == flags(small) == "-DINKMOTE_USE_NATIVE"
    with pytest.raises(inkmote.InkmoteError, match=r"does not fit.*leave out --engine"):
        flags(small, "tflm")


@pytest.mark.parametrize(
    ("change", "is_kept"),
    [
        ({"a.c": b"edited"}, True),
        ({"app/model/library.json": b"another model"}, True),
        ({"a.c": None}, False),
        ({"b.c": b"new"}, False),
        ({"sdkconfig.defaults": b"B=y"}, False),
    ],
)
def test_a_kept_project_follows_its_sources(tmp_path, change, is_kept):
    files = {"a.c": b"a", "sdkconfig.defaults": b"A=y", "app/model/library.json": b"1"}
    update_project(tmp_path, files)
    (tmp_path / "sdkconfig.esp32").write_bytes(b"made by the build")
    files = {name: content for name, content in (files | change).items() if content}
    update_project(tmp_path, files)
    found = {
        path.relative_to(tmp_path).as_posix(): path.read_bytes() for path in tmp_path.rglob("?*.*")
    }
    assert found == files | ({"sdkconfig.esp32": b"made by the build"} if is_kept else {})


@pytest.mark.parametrize(
    "cause",
    [
        "src/port.c:3:10: fatal error: driver/uart.h: No such file or directory",
        "ld: region `FLASH' overflowed by 1024 bytes",
        "main.c:(.text+0x8): undefined reference to `port_read'",
        "Error: open failed",
        "ModuleNotFoundError: No module named 'intelhex'",
        "A fatal error occurred: Failed to connect to ESP32: No serial data received.",
        "CMake Error at build.cmake:9 (message):\n  Failed to resolve component 'x'.",
        "Couldn't find any ST-Link devices",
    ],
)
def test_a_failed_build_names_its_cause(cause):
    transcript = (
        "Compiling .pio/build/esp32/micro_error_reporter.cc.o\n"
        "error.h:1:1: warning: unused 'error' [-Wno-error=unused]\n"
        f"{cause}\n*** [upload] Error 1\n====== [FAILED] Took 3.1 seconds ======\n"
    )
    assert failure_cause(transcript) == " ".join(cause.split())


class WiredToReset(serial.Serial):
    """pyserial's own port, with the two lines as an ESP32 board sees them on Linux."""

    def open(self):
        self.lines = [(True, True)]
        super().open()

    def _update_dtr_state(self):
        self.lines.append((self.dtr, self.lines[-1][1]))

    def _update_rts_state(self):
        self.lines.append((self.lines[-1][0], self.rts))


@pytest.mark.parametrize("kind", [WiredToReset, serial.Serial])
def test_opening_a_port_resets_no_board_and_needs_no_control_lines(kind, monkeypatch):
    monkeypatch.setattr("inkmote.device.link.PATIENCE", 0.1)
    far, near = os.openpty()
    port = kind()
    port.port = os.ttyname(near)
    link = Link(port)
    for _ in ("first", "after a lost port"):
        with pytest.raises(inkmote.DeviceError, match="no answer"):
            link.request(1)
        link.close()
        if kind is WiredToReset:
            assert (False, True) not in port.lines
            assert port.lines[-1] == (False, False)
    os.close(far)
    os.close(near)


def test_the_f405_keeps_its_debug_port_awake(latin, tmp_path):
    """QEMU lacks the register, and logs the write to it."""
    board = BOARDS["stm32f405"]
    logging = board._replace(
        machine=(*board.machine, "-d", "unimp,guest_errors", "-D", str(tmp_path / "log"))
    )
    with run_elf(logging, build.Firmware(latin, board).elf()) as url:
        inkmote.Reader(port=url).close()
    assert "Write of unassigned area of PPB: offset 0x42004" in (tmp_path / "log").read_text()


def test_the_workflow_installs_each_compiler_and_components_are_pinned():
    workflow = (ROOT / ".github/workflows/firmware.yml").read_text()
    installed = dict(re.findall(r"- board: (\w+)\s+packages: (.*)", workflow))
    assert installed == {
        name: board.compiler.debian_packages for name, board in BOARDS.items() if board.compiler
    }
    manifests = "".join(path.read_text() for path in ROOT.glob("firmware/**/idf_component.yml"))
    versions = re.findall(r'espressif/.*: "(.*)"', manifests)
    assert [bool(re.fullmatch(r"(==)?[\d.]+", version)) for version in versions] == [True] * 3

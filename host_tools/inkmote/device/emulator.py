"""Runs a firmware under QEMU, with its UART on a loopback socket."""

import contextlib
import socket
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from inkmote.core.image import ModelImage
from inkmote.device.boards import BOARDS, Board, find_board
from inkmote.device.build import Firmware, require
from inkmote.errors import InkmoteError

SCENE = "inkmote-scene"  # as in ports/bare_metal/file_camera.c
# Holds QEMU only as long as its own input stays open, so that not even a killed host leaves it.
KEEPER = """
import signal, subprocess, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
signal.signal(signal.SIGTERM, lambda *_: sys.exit())
emulator = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)
try:
    sys.stdin.read()
finally:
    emulator.kill()
    emulator.wait()
"""


@contextlib.contextmanager
def run_elf(board: Board, elf: Path, scenes: Path | None = None) -> Iterator[str]:
    """Yields the pyserial URL. With -icount, the firmware's timer counts instructions exactly.
    The board's camera sees the file SCENE in the folder `scenes`."""
    assert board.emulator
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [
        require(board.emulator), *board.machine, "-kernel", str(elf.resolve()),
        "-icount", "shift=0", "-semihosting",
        "-display", "none", "-monitor", "none", "-nic", "none",
        "-chardev", f"socket,id=uart,host=127.0.0.1,port={port},server=on,wait=off,nodelay=on",
        "-serial", "chardev:uart",
    ]  # fmt: skip
    with subprocess.Popen(
        [sys.executable, "-IS", "-c", KEEPER, *command],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        cwd=scenes,
    ):
        yield f"socket://127.0.0.1:{port}"


def start_emulator(
    name: str, image: ModelImage, scenes: Path | None = None
) -> contextlib.AbstractContextManager[str]:
    board = find_board(name)
    if not board.emulator:
        emulated = ", ".join(other.name for other in BOARDS.values() if other.emulator)
        raise InkmoteError(f"{name} cannot be emulated; choose one of: {emulated}")
    require(board.emulator)
    return run_elf(board, Firmware(image, board).elf(), scenes)

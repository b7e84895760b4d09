"""Opens a board or an emulator, and greets it."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from serial import SerialBase
from serial.urlhandler import protocol_socket

from inkmote.core.image import ModelImage
from inkmote.core.options import Options
from inkmote.device.client import Client
from inkmote.device.emulator import start_emulator
from inkmote.device.link import Link


class _EmulatorPort(protocol_socket.Serial):
    def __init__(self, url: str) -> None:
        super().__init__()
        self.port = url  # given to pyserial's constructor, it would open before QEMU listens

    def close(self) -> None:
        """Without the 0.3 s that pyserial leaves a server to get ready for another client."""
        if self.is_open:
            self.is_open = False
            self._socket.close()  # type: ignore[attr-defined]


@contextlib.contextmanager
def emulated_port(
    board: str, image: ModelImage, scenes: Path | None = None
) -> Iterator[SerialBase]:
    with start_emulator(board, image, scenes) as url:
        yield _EmulatorPort(url)


@contextlib.contextmanager
def connect(
    image: ModelImage,
    options: Options | None = None,
    port: str | SerialBase | None = None,
    emulate: str | None = None,
) -> Iterator[Client]:
    with contextlib.ExitStack() as stack:
        port = port or stack.enter_context(emulated_port(str(emulate), image))
        yield Client(stack.enter_context(contextlib.closing(Link(port))), image, options)

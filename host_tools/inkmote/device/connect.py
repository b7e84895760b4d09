"""Opens a board or an emulator, and greets it."""

import contextlib
from collections.abc import Iterator

from serial import SerialBase

from inkmote.core.image import ModelImage
from inkmote.device.client import Client
from inkmote.device.emulator import start_emulator
from inkmote.device.link import Link


@contextlib.contextmanager
def connect(
    image: ModelImage,
    allow: str | None = None,
    port: str | SerialBase | None = None,
    emulate: str | None = None,
) -> Iterator[Client]:
    place = contextlib.nullcontext(port) if port else start_emulator(str(emulate), image)
    with place as url, contextlib.closing(Link(url)) as link:
        yield Client(link, image, allow)

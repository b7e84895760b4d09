"""The cameras of boards. Each is a function that takes a picture and returns its file's bytes."""

import contextlib
import io
import itertools
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from serial import SerialBase

from inkmote.core._c import lib
from inkmote.defaults import DEFAULT_MODEL
from inkmote.device.boards import FRAME_SIZE
from inkmote.device.connect import emulated_port
from inkmote.device.emulator import SCENE
from inkmote.device.link import Link
from inkmote.device.wire import WORD
from inkmote.errors import DeviceError, InkmoteError
from inkmote.files import PathLike
from inkmote.lines.images import picture_size
from inkmote.model.folder import load_image

Camera = Callable[[], bytes]
LARGEST_PICTURE = 64 << 20  # bytes
TAKING_SECONDS = 15  # for the light to warm up, and for the driver to give up on three frames


class Hiccup(DeviceError):
    """The next picture may well succeed."""


def _take(link: Link, wishes: int) -> bytes:
    status = link.request(lib.LINK_CAPTURE, WORD.pack(wishes), TAKING_SECONDS).status
    if status == lib.LINK_NO_PICTURE:
        raise Hiccup(
            f"{link.name}: the camera gives no picture; "
            "check its ribbon cable and the power supply, and reset the board"
        )
    if status != lib.LINK_OK:
        raise DeviceError(
            f"{link.name}: this firmware has no camera; "
            "run `inkmote flash esp32cam` or `inkmote flash xiao_esp32s3`"
        )
    picture = bytearray()
    while len(picture) <= LARGEST_PICTURE:
        reply = link.request(lib.LINK_PICTURE, WORD.pack(len(picture)))
        if reply.status != lib.LINK_OK:
            raise Hiccup(
                f"{link.name}: the board lost the picture, as in a reset; check its power supply"
            )
        picture += reply.payload
        if len(reply.payload) < lib.LINK_PAYLOAD:
            break
    return bytes(picture)


@contextlib.contextmanager
def board_camera(port: str | SerialBase, lit: bool, flipped: bool) -> Iterator[Camera]:
    with contextlib.closing(Link(port)) as link:
        link.greet()
        yield lambda: _take(link, lib.LINK_LIT * lit | lib.LINK_FLIPPED * flipped)


def _drawn_meter(number: int) -> bytes:
    picture, file = Image.new("L", FRAME_SIZE, 90), io.BytesIO()
    pen = ImageDraw.Draw(picture)
    pen.ellipse((90, 10, 550, 470), fill=215, outline=40, width=10)
    pen.rectangle((160, 170, 480, 250), fill=245, outline=60, width=3)
    pen.text((320, 210), f"{12345678 + number:08}", 20, ImageFont.load_default(56), "mm")
    pen.text((320, 330), "WATER", 60, ImageFont.load_default(32), "mm")
    picture.save(file, "JPEG", quality=85)
    return file.getvalue()


@contextlib.contextmanager
def emulated_camera(board: str, files: Sequence[PathLike]) -> Iterator[Camera]:
    """It sees the files in turn, over and over, or without any a meter that counts up."""
    for file in files:
        picture_size(file)
        if Path(file).stat().st_size > LARGEST_PICTURE:
            raise InkmoteError(f"{file}: larger than {LARGEST_PICTURE >> 20} MB; scale it down")
    scenes: Iterator[bytes] = (
        (Path(file).read_bytes() for file in itertools.cycle(files))
        if files
        else map(_drawn_meter, itertools.count())
    )
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        emulated_port(board, load_image(DEFAULT_MODEL), Path(folder)) as port,
        board_camera(port, lit=False, flipped=False) as camera,
    ):

        def take() -> bytes:
            Path(folder, SCENE).write_bytes(next(scenes))
            return camera()

        yield take

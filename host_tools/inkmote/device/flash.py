"""`flash`: find the port, build, upload, and confirm the self-test."""

from serial.tools import list_ports

from inkmote.defaults import DEFAULT_MODEL
from inkmote.device.boards import Board, find_board
from inkmote.device.build import Firmware
from inkmote.device.client import Greeting
from inkmote.device.connect import connect
from inkmote.device.probes import upload_flags
from inkmote.errors import InkmoteError
from inkmote.files import PathLike
from inkmote.model.folder import load_image


def find_port(board: Board) -> str:
    """Never guesses between two: flashing the wrong board erases it."""
    ports = sorted(port.device for port in list_ports.comports() if port.vid in board.usb_vendors)
    if not ports:
        raise InkmoteError(
            f"no serial port looks like {board.name}'s; "
            "plug it in with a data cable, or name it with --port"
        )
    if len(ports) > 1:
        raise InkmoteError(
            f"several ports could be {board.name}'s ({', '.join(ports)}); choose one with --port"
        )
    return str(ports[0])


def flash(
    board: str,
    *,
    model: PathLike = DEFAULT_MODEL,
    port: str | None = None,
    engine: str | None = None,
    probe: str | None = None,
) -> tuple[str, Greeting]:
    """Returns the port, and the greeting of the board that passed its self-test on it.
    Without an `engine`, the board keeps the faster of those that pass it.
    `probe` is the serial number of an STM32's ST-LINK, where the port does not tell."""
    target, image = find_board(board), load_image(model)
    if not target.usb_vendors:
        raise InkmoteError(
            f"{target.name} is only emulated; use it with --emulate, or flash a real board"
        )
    firmware = Firmware(image, target, engine)
    port = port or find_port(target)
    firmware.upload(port, upload_flags(target, port, probe))
    with connect(image, port=port) as client:
        return port, client.greeting

"""Chooses the ST-LINK that flashes an STM32. Left alone, the uploaders take the first they find."""

import os
import re
import subprocess

from serial.tools import list_ports

from inkmote.device.boards import ST_LINK, Board, Tool
from inkmote.device.build import require
from inkmote.errors import InkmoteError

ST_INFO = Tool("st-info", "stlink-tools")
SERIAL = re.compile("[0-9A-F]{24}")
LISTED_PROBE = re.compile(rf"serial: +({SERIAL.pattern})\b.*?chipid: +(0x[0-9a-f]+)", re.DOTALL)
CHIP_IDS = {"stm32f405": 0x413}
LISTING_SECONDS = 30


def _probe_behind(port: str) -> str | None:
    """The ST-LINK whose own virtual port this is, under any of the port's names."""

    def canonical(name: str) -> str:
        return os.path.normcase(os.path.realpath(name))

    for found in list_ports.comports():
        if found.vid == ST_LINK and canonical(found.device) == canonical(port):
            serial = (found.serial_number or "").upper()
            return serial if SERIAL.fullmatch(serial) else None
    return None


def _attached_probes() -> dict[str, int]:
    """Each one's serial number, and the ID of the chip behind it, or 0 if none answers."""
    command = [require(ST_INFO), "--probe", "--hot-plug"]  # which resets no board
    try:
        listing = subprocess.run(
            command, capture_output=True, errors="replace", timeout=LISTING_SECONDS
        ).stdout
    except subprocess.TimeoutExpired as error:
        raise InkmoteError("st-info does not answer; plug the ST-LINK in again") from error
    return {serial: int(chip, 16) for serial, chip in LISTED_PROBE.findall(listing)}


def _separate_probe(board: Board, wanted: str | None) -> str:
    """Nothing ties a serial adapter to a probe, so this never guesses between two."""
    probes = _attached_probes()
    if not probes:
        raise InkmoteError(
            "no ST-LINK found; plug one in, and check your permission with `st-info --probe`"
        )
    if wanted not in probes and (wanted or len(probes) > 1):
        cause = f"no ST-LINK is {wanted}" if wanted else "several ST-LINKs are plugged in"
        raise InkmoteError(f"{cause}; give --probe one of: {', '.join(probes)}")
    serial = wanted or next(iter(probes))
    if (chip := probes[serial]) and chip != CHIP_IDS.get(board.name, chip):
        raise InkmoteError(
            f"ST-LINK {serial} is wired to another chip than {board.name} (ID {chip:#x}); "
            "connect it to the board that you mean to erase"
        )
    return serial


def upload_flags(board: Board, port: str, probe: str | None) -> list[str]:
    """What ties the board's uploader to one probe. esptool needs nothing: it uses the port."""
    if not board.uploader and ST_LINK not in board.usb_vendors:
        if probe:
            raise InkmoteError(f"{board.name} is flashed through its port; leave out --probe")
        return []
    if probe and not SERIAL.fullmatch(probe.upper()):
        raise InkmoteError(f"{probe}: not an ST-LINK's serial number; give its 24 hex digits")
    serial = probe.upper() if probe else _probe_behind(port)
    if board.uploader:
        require(board.uploader)
        return ["--serial", _separate_probe(board, serial)]
    if not serial:
        raise InkmoteError(
            f"{port} is no ST-LINK's port, so it does not say which board to erase; "
            "give the board's own port, or its ST-LINK's serial number as --probe"
        )
    return ["-c", f"adapter serial {serial}"]  # for OpenOCD

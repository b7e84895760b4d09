"""From a model to a board."""

import io
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from serial.tools import list_ports

import inkmote
from inkmote.device.boards import BOARDS, FRAME_SIZE
from inkmote.errors import InkmoteError
from inkmote.fields.file import FieldsFile
from inkmote.lines.images import picture_size
from inkmote.lines.samples import Corners
from inkmote.studio.models import Model
from inkmote.studio.pictures import Picture, grey_of

MOST_TRIED_LINES = 5


def boards(model: Model) -> dict[str, Any]:
    """Each with the first engine that fits, or else its leanest."""
    info, rows = inkmote.info(model.path), []
    for board in BOARDS.values():
        fits = [fit for fit in info["boards"] if fit["board"] == board.name]
        best = next((fit for fit in fits if fit["fits"]), fits[-1])
        rows.append(best | {"emulated": bool(board.emulator), "flashed": bool(board.usb_vendors)})
    return {"model_bytes": info["model_bytes"], "boards": rows}


def ports() -> list[dict[str, str]]:
    found = sorted(list_ports.comports(), key=lambda port: port.device)
    return [{"device": port.device, "name": port.description} for port in found if port.vid]


def emulate(board: str, model: Model, picture: Picture, lines: list[Corners]) -> dict[str, Any]:
    """Reads some of a picture's lines, or all of it if it has none, there and on the host."""
    grey, host, rows = grey_of(picture), inkmote.Reader(model.path), []
    regions: list[Corners | None] = [*lines[:MOST_TRIED_LINES]]
    with inkmote.Reader(model.path, emulate=board) as device:
        for corners in regions or [None]:
            reading = device.read(grey, corners)
            cost = reading.cost
            rows.append(
                {
                    "corners": corners,
                    "text": reading.text,
                    "host_text": host.read(grey, corners).text,
                    "instructions": sum(cost.stages.values()) if cost else 0,
                    "ram_bytes": cost.ram_bytes if cost else 0,
                }
            )
    shown = {"id": picture.id, "name": picture.name, "version": picture.version}
    return {"board": board, "model": model.name, "picture": shown, "lines": rows}


def flash(board: str, model: Model, port: str | None) -> dict[str, Any]:
    port, _ = inkmote.flash(board, model=model.path, port=port)
    return {"board": board, "model": model.name, "port": port}


def check_frames(file: FieldsFile | None, pictures: list[Picture]) -> None:
    """Only a reference tells `export` that the regions are for other frames than the usual."""
    if not (file and pictures) or file.reference or not any(each.region for each in file.fields):
        return
    if (size := picture_size(pictures[0].path)) != FRAME_SIZE:
        raise InkmoteError(
            "the regions are drawn on pictures of {}x{}, and a camera board takes {}x{}; use the "
            "board's own pictures, and under Fields tick Follow the camera".format(
                *size, *FRAME_SIZE
            )
        )


def archive(name: str, model: Model, fields: Path | None, **options: Any) -> bytes:
    """What `export` writes, as a ZIP file of one folder."""
    content = io.BytesIO()
    with tempfile.TemporaryDirectory() as folder:
        files = inkmote.export(model.path, out=Path(folder, name), fields=fields, **options)
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as zipped:
            for file in files:
                zipped.write(file, file.relative_to(folder))
    return content.getvalue()

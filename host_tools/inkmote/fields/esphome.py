"""A fields file as an ESPHome component, with a configuration for each camera board."""

import base64
import contextlib
import hashlib
import json
import os
import re
import secrets
from pathlib import Path
from typing import NamedTuple

from inkmote.core.image import ModelImage
from inkmote.device.boards import FRAME_SIZE
from inkmote.errors import InkmoteError
from inkmote.fields.entities import entities_of
from inkmote.fields.export import field_sources
from inkmote.fields.file import FieldsFile
from inkmote.files import SHIPPED, write_output
from inkmote.lines.images import picture_size
from inkmote.model.export import library_files
from inkmote.templates import render

Size = tuple[int, int]
MANIFEST = "exported.json"
# ESPHome's, as far as a decoded frame fits the ESP32-CAM's 4 MB of PSRAM.
FRAME_SIZES = (
    (160, 120), (176, 144), (240, 176), (320, 240), (400, 296), (640, 480), (800, 600), (1024, 768),
)  # fmt: skip


class CameraBoard(NamedTuple):
    title: str
    variant: str
    flash: str
    psram: str
    psram_speed: str
    light_pin: int
    light: str
    pins: dict[str, int]  # by the names of the camera's driver


CAMERA_BOARDS = {
    "esp32cam": CameraBoard(
        "An AI-Thinker ESP32-CAM", "esp32", "4MB", "quad", "40MHz", 4, "the board's white LED",
        {
            "pwdn": 32, "xclk": 0, "sccb_sda": 26, "sccb_scl": 27, "vsync": 25, "href": 23,
            "pclk": 22, "d0": 5, "d1": 18, "d2": 19, "d3": 21, "d4": 36, "d5": 39, "d6": 34,
            "d7": 35,
        },
    ),
    "xiao_esp32s3": CameraBoard(
        "A Seeed XIAO ESP32S3 Sense", "esp32s3", "8MB", "octal", "80MHz", 1,
        "D0, for an LED of your own",
        {
            "pwdn": -1, "xclk": 10, "sccb_sda": 40, "sccb_scl": 39, "vsync": 38, "href": 47,
            "pclk": 13, "d0": 15, "d1": 17, "d2": 18, "d3": 16, "d4": 14, "d5": 12, "d6": 11,
            "d7": 48,
        },
    ),
}  # fmt: skip


def _device_name(name: str) -> str:
    if not re.fullmatch("[A-Za-z0-9]([A-Za-z0-9_ -]{0,22}[A-Za-z0-9])?", name):
        raise InkmoteError(
            f"--name {name!r} cannot be a host name; use up to 24 letters, digits and hyphens"
        )
    return re.sub("[_ ]", "-", name.lower())


def _frame_sizes(file: FieldsFile) -> tuple[Size, Size]:
    """The size to take frames in, and the least that would hold the regions."""
    corners = [corner for field in file.fields for corner in field.region or ()]
    least = max((x for x, _ in corners), default=0), max((y for _, y in corners), default=0)
    size = picture_size(file.reference) if file.reference else FRAME_SIZE
    if size not in FRAME_SIZES:
        raise InkmoteError(
            f"{file.reference}: a camera board gives no frames of {size[0]}x{size[1]}; take the "
            "reference with `inkmote capture`, or with the board at one of: "
            + ", ".join(f"{width}x{height}" for width, height in FRAME_SIZES)
        )
    if not file.reference and (least[0] > size[0] or least[1] > size[1]):
        raise InkmoteError(
            f"the regions reach beyond a frame of {size[0]}x{size[1]}; "
            "name the picture that they were drawn on as `reference`"
        )
    return size, (min(least[0], size[0]), min(least[1], size[1]))


def _sources(file: FieldsFile, image: ModelImage) -> dict[str, bytes]:
    component, library = SHIPPED / "firmware/esphome", SHIPPED / "firmware/src"
    model = library_files(image) | field_sources(file, image)
    core = {
        path.relative_to(library).as_posix(): path.read_bytes()
        for path in sorted(library.rglob("*.[ch]"))
    }
    own = (path for kind in ("py", "h", "cpp") for path in sorted(component.glob(f"*.{kind}")))
    return {path.name: path.read_bytes() for path in own} | {
        f"library/{name}": content
        for name, content in (core | model).items()
        if name.endswith((".c", ".h"))
    }


def _digest(content: bytes) -> str:
    """The same after Git has changed the line ends."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def _untouched_files(component: Path) -> set[Path]:
    """Those that are still as the last export wrote them."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        written = json.loads((component / MANIFEST).read_bytes())["written"]
        return {component / MANIFEST} | {
            path
            for path in component.rglob("*.*")
            if path.is_file()
            and written.get(path.relative_to(component).as_posix()) == _digest(path.read_bytes())
        }
    return set()


def _configuration(board: CameraBoard, node: str, components: str, size: Size) -> str:
    return render(
        "model/templates/esphome.yaml",
        board=board,
        node=node,
        components=components,
        size=size,
        key=base64.b64encode(secrets.token_bytes(32)).decode(),
        password=secrets.token_hex(16),
    )


def export_component(
    file: FieldsFile, image: ModelImage, out: Path, name: str | None, force: bool
) -> list[Path]:
    """A configuration holds the user's settings and the device's keys, so it is written once and
    names no field. The component follows each export, unless the user has edited it."""
    node = _device_name(name or "inkmote")
    prefix = f"{node}-" if name else ""
    component, (size, least) = out / f"{prefix}components/inkmote", _frame_sizes(file)
    sources = _sources(file, image)
    manifest = {
        "fields": entities_of(file.fields),
        "frame_size": size,
        "least_size": least,
        "has_reference": bool(file.reference),
        "written": {name: _digest(content) for name, content in sources.items()},
    }
    files: dict[Path, bytes | str] = {component / name: text for name, text in sources.items()}
    files[component / MANIFEST] = json.dumps(manifest, indent=1, ensure_ascii=False) + "\n"
    configurations = {out / f"{prefix}{name}.yaml": board for name, board in CAMERA_BOARDS.items()}
    for path, board in configurations.items():
        if not os.path.lexists(path):
            files[path] = _configuration(board, node, component.parent.name, size)
    untouched = _untouched_files(component)
    write_output(
        files,
        lambda path: force or path in untouched,
        "choose another folder or --name" + ", or add --force to replace it" * (not force),
    )
    for outdated in untouched - files.keys():
        outdated.unlink()
    return [*configurations, *(path for path in files if path not in configurations)]

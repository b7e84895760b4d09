"""The formats that labels come in, and what their readers share."""

import json
from pathlib import Path
from typing import Any

import webencodings

from inkmote.errors import InkmoteError

IMAGE_SUFFIXES = {
    ".avif", ".bmp", ".gif", ".heic", ".heif", ".j2k", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg",
    ".jxl", ".mpo", ".pbm", ".pgm", ".png", ".pnm", ".ppm", ".qoi", ".tga", ".tif", ".tiff",
    ".webp",
}  # fmt: skip
LABEL_SUFFIX = ".gt.txt"


def read_text(path: Path) -> str:
    """UTF-8, or what a byte order mark says. Lines end in a line feed."""
    try:
        text, _ = webencodings.decode(path.read_bytes(), "utf-8", errors="strict")
    except UnicodeDecodeError as error:
        raise InkmoteError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise InkmoteError(f"{path}: {str(error.strerror).lower()}; check the path") from error
    if "\0" in text:
        raise InkmoteError(f"{path}: not UTF-8 text; save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_json(text: str, place: object) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InkmoteError(f"{place}: not valid JSON ({error}); export it again") from error

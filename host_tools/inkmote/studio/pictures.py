"""A folder's pictures: listing them, showing them, and adding to them."""

import functools
import io
import itertools
import os
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageOps

from inkmote.errors import InkmoteError
from inkmote.fields.pictures import in_counting_order
from inkmote.lines.cutting import open_labelled
from inkmote.lines.images import DECODER_FAULTS, count_pages, open_grey
from inkmote.lines.labels import IMAGE_SUFFIXES
from inkmote.lines.labels.folders import list_files
from inkmote.studio.disk import digest, editing, require_inside, save, version_of

MOST_FILES = 200_000
LARGEST_FILE = 256 << 20
LONGEST_STEM = 160  # bytes, which leaves room for a label's suffix
UNSAFE_IN_NAMES = re.compile(r'[\x00-\x1f\x7f<>:"|?*]')
CURVES, RECIPE = "curves.png", "recipe.toml"


class Picture(NamedTuple):
    folder: Path
    path: Path
    name: str  # from the folder on
    id: str  # for addresses, where not every name can stand
    version: str


def scan(folder: Path, problems: list[str]) -> tuple[list[Picture], list[Path]]:
    """The pictures, in the order that `watch` takes them, and all other files."""
    found = list_files(folder, problems, stays_inside=True)
    files = list(itertools.islice(found, MOST_FILES + 1))
    if len(files) > MOST_FILES:
        raise InkmoteError(
            f"{folder} holds more than {MOST_FILES:,} files; name the folder with your pictures"
        )
    pictures, others, start = [], [], len(str(folder / "_")) - 1
    for path in files:
        if path.suffix.lower() not in IMAGE_SUFFIXES or not path.is_file():
            others.append(path)
        elif path.name != CURVES or not path.with_name(RECIPE).exists():
            name = str(path)[start:].replace(os.sep, "/")
            pictures.append(Picture(folder, path, name, digest(name), digest(version_of(path))))
    pictures.sort(key=lambda each: (each.name.rpartition("/")[0], in_counting_order(each.path)))
    return pictures, list(filter(Path.is_file, others))


@functools.lru_cache(maxsize=4)
def grey_of(picture: Picture) -> Image.Image:
    return open_labelled(require_inside(picture.path, picture.folder))


def encode(image: Image.Image, kind: str = "PNG") -> bytes:
    content = io.BytesIO()
    image.save(content, kind, quality=88, compress_level=1)
    return content.getvalue()


def _in_colour(path: Path, side: int) -> Image.Image | None:
    try:
        with Image.open(path) as image:
            if image.mode in ("RGB", "RGBA", "P") and image.format != "TIFF":
                scale = side / max(image.size)
                image.draft("RGB", (int(image.width * scale) + 1, int(image.height * scale) + 1))
                upright = ImageOps.exif_transpose(image)
                if not upright.has_transparency_data:
                    return upright.convert("RGB")
                if upright.convert("RGBA").getchannel("A").getextrema() == (255, 255):
                    return upright.convert("RGB")
    except (*DECODER_FAULTS, Image.DecompressionBombError):
        pass  # `grey_of` explains it
    return None


def preview(picture: Picture, side: int) -> bytes:
    """Always a JPEG of our own, which every browser shows, and which holds nothing but pixels."""
    path = require_inside(picture.path, picture.folder)
    image = _in_colour(path, side) or grey_of(picture).copy()
    image.thumbnail((side, side))
    return encode(image, "JPEG")


class _Upload(io.BytesIO):
    """Goes by its name in errors."""

    def __init__(self, name: str, content: bytes) -> None:
        super().__init__(content)
        self._name = name

    def __str__(self) -> str:
        return self._name


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def add(folder: Path, name: str, content: bytes, taken: float | None = None) -> Path | None:
    """None if the folder has it already. `taken` becomes the file's time."""
    given = Path(UNSAFE_IN_NAMES.sub("_", re.split(r"[/\\]", name)[-1]).lstrip(". "))
    if given.suffix.lower() not in IMAGE_SUFFIXES:
        raise InkmoteError(f"{name}: not an image; give a PNG, JPEG, TIFF, BMP or WebP file")
    open_grey(_Upload(name, content))
    if (pages := count_pages(_Upload(name, content))) > 1:  # type: ignore[arg-type]
        raise InkmoteError(f"{name}: holds {pages} pages; save each as its own image")
    stem = given.stem.encode()[:LONGEST_STEM].decode(errors="ignore")
    with editing(folder):
        present = [_key(name) for name in os.listdir(folder)]  # noqa: PTH208 (far quicker)
        for number in itertools.count(1):
            free = stem if number == 1 else f"{stem}-{number}"
            path, start = folder / f"{free}{given.suffix}", _key(f"{free}.")
            # A file of the same stem may be a label, which must not pass to this picture.
            if not any(name.startswith(start) for name in present):
                break
            if path.is_file() and path.read_bytes() == content:
                return None
        save(path, content)
    if taken:
        os.utime(path, (taken, taken))
    return path

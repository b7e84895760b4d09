"""A camera's pictures in the order in which they were taken."""

import contextlib
import re
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from PIL import ExifTags, Image

from inkmote.lines.labels import IMAGE_SUFFIXES

POLL_SECONDS = 0.5
TIME_IN_NAME = re.compile(r"(20\d\d)\D?(\d\d)\D?(\d\d)\D?(\d\d)\D?(\d\d)(?:\D?(\d\d))?(?!\d)")


def time_taken(path: Path) -> float:
    """From its EXIF or its name, since copying changes a file's own time."""
    with contextlib.suppress(OSError, ValueError), Image.open(path) as image:
        noted = image.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal)
        if found := TIME_IN_NAME.search(f"{noted} {path.stem}"):
            year, month, day, hour, minute, second = map(int, found.groups("0"))
            return datetime(year, month, day, hour, minute, second).timestamp()
    return path.stat().st_mtime


def in_counting_order(path: Path) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", path.name)]


def _versions(folder: Path) -> dict[Path, tuple[int, int]]:
    versions = {}
    for path in folder.iterdir():
        if path.suffix.lower() in IMAGE_SUFFIXES and not path.name.startswith("."):
            with contextlib.suppress(FileNotFoundError):
                status = path.stat()
                versions[path] = status.st_mtime_ns, status.st_size
    return versions


def pictures_in(folder: Path, wait: bool) -> Iterator[Path]:
    """With `wait`, it goes on as the folder fills: with each file that is new or written again,
    once it has stopped growing."""
    done: dict[Path, tuple[int, int]] = {}
    before = _versions(folder)
    while True:
        time.sleep(POLL_SECONDS * wait)
        now = _versions(folder)
        ready = [path for path in now if now[path] == before.get(path) != done.get(path)]
        yield from sorted(ready, key=in_counting_order)
        if not wait:
            return
        done = {
            path: now[path] if path in ready else done[path]
            for path in now
            if path in ready or path in done
        }
        before = now

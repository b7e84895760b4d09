"""Writing what a person has done, so that nothing that happens next loses it."""

import hashlib
import os
from pathlib import Path

from filelock import FileLock

from inkmote.errors import InkmoteError
from inkmote.files import cache_folder, write_together


class ConflictError(InkmoteError):
    """The page has edited something that has changed since it was shown."""


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]


def version_of(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def require_inside(path: Path, folder: Path) -> Path:
    if not Path(os.path.realpath(path)).is_relative_to(folder):
        raise InkmoteError(f"{path}: a link that leads out of the folder; copy its files here")
    return path


def editing(folder: Path) -> FileLock:
    """Held from reading a file to replacing it, against other threads and other studios."""
    return FileLock(cache_folder() / "studio" / f"{digest(folder)}.lock")


def save(path: Path, content: bytes | str) -> None:
    try:
        write_together({path: content}, durably=True)
    except OSError as error:
        raise InkmoteError(
            f"{path.name} was not saved ({str(error.strerror).lower()}); "
            "check the free space and the folder's permissions, then try again"
        ) from error

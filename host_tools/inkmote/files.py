"""Where the shipped files are, and how files are written."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from inkmote.errors import InkmoteError

_PACKAGE = Path(__file__).parent
# A wheel carries the firmware and the models inside the package; a checkout has them at its top.
SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parents[1]

PathLike = str | os.PathLike[str]


def _as_bytes(content: bytes | str) -> bytes:
    """A file name that is not UTF-8 may be part of a text."""
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content


def write_together(files: Mapping[Path, bytes | str], *, durably: bool = False) -> None:
    """Replace each file in one step, so that a kill leaves its old content or its new. None is
    replaced before all are written. `durably` also waits for the disk, in case the power fails.
    Where the user chose the place, see `write_output`."""
    # Cut, as a name may already be as long as the disk allows.
    partials = {
        path: path.with_name(f".{path.name[:40]}.{os.urandom(8).hex()}.partial") for path in files
    }
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            partials[path].write_bytes(_as_bytes(content))
            if durably:
                with partials[path].open("r+b") as file:
                    os.fsync(file.fileno())
        for path, partial in partials.items():
            partial.replace(path)
    finally:
        for partial in filter(Path.exists, partials.values()):
            partial.unlink()


def write_atomically(path: Path, content: bytes | str) -> None:
    write_together({path: content})


def refuse_foreign(paths: Iterable[Path], is_ours: Callable[[Path], bool], remedy: str) -> None:
    """The rule for all output: never replace a file that inkmote did not write. Slow commands
    also ask before their work, so that none of it is lost."""
    for path in paths:
        if path.is_dir():
            raise InkmoteError(f"{path} is a folder, where a file is to be written; {remedy}")
        if os.path.lexists(path) and not (path.is_file() and is_ours(path)):
            raise InkmoteError(f"{path} exists and is not inkmote's to replace; {remedy}")
        if not (folder := next(filter(Path.exists, path.absolute().parents))).is_dir():
            raise InkmoteError(f"{folder} is a file, where a folder is needed; {remedy}")


def write_output(
    files: Mapping[Path, bytes | str], is_ours: Callable[[Path], bool], remedy: str
) -> None:
    """Write all of the files or none. One that already has its content is left alone."""
    changed = {
        path: content
        for path, content in files.items()
        if not (path.is_file() and path.read_bytes() == _as_bytes(content))
    }
    refuse_foreign(changed, is_ours, remedy)
    write_together(changed)


def cache_folder() -> Path:
    """Firmware builds and unfinished benchmarks. It is safe to delete."""
    import platformdirs  # `inkmote read` starts faster without it

    return platformdirs.user_cache_path("inkmote", appauthor=False)

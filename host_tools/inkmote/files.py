"""Where the shipped files are, and how files are written."""

import os
from collections.abc import Mapping
from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries the firmware and the models inside the package; a checkout has them at its top.
SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parents[1]

PathLike = str | os.PathLike[str]


def write_together(files: Mapping[Path, bytes | str]) -> None:
    """Replace each file in one step, so that a kill leaves its old content or its new. None is
    replaced before all are on the disk."""
    partials = {path: path.with_name(f".{path.name}.{os.getpid()}.partial") for path in files}
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            partials[path].write_bytes(content.encode() if isinstance(content, str) else content)
        for path, partial in partials.items():
            partial.replace(path)
    finally:
        for partial in filter(Path.exists, partials.values()):
            partial.unlink()


def write_atomically(path: Path, content: bytes | str) -> None:
    write_together({path: content})


def cache_folder() -> Path:
    """Firmware builds and unfinished benchmarks. It is safe to delete."""
    base = (
        os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
    )
    return Path(base, "inkmote")

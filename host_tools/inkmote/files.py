"""Where the shipped files are, and how files are written."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries the firmware and the models inside the package; a checkout has them at its top.
SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parents[1]

PathLike = str | os.PathLike[str]


def write_atomically(path: Path, content: bytes | str) -> None:
    """Replace a file in one step, so that a kill leaves the old content or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    partial.write_bytes(content.encode() if isinstance(content, str) else content)
    partial.replace(path)


def cache_folder() -> Path:
    """Firmware builds and unfinished benchmarks. It is safe to delete."""
    base = (
        os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
    )
    return Path(base, "inkmote")

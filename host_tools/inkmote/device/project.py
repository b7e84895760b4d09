"""The folder that PlatformIO builds in: where it may be, and keeping it true to the sources."""

import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from inkmote.errors import InkmoteError
from inkmote.files import SHIPPED, write_atomically

STAMP = ".configuration"
COMPILED = (".c", ".cpp", ".h", ".S", ".bin")  # and the model's binary, which no build reads
# Holds the model's checksum as its version, and no setting.
MODEL_MANIFEST = "model/library.json"


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:12]


def update_project(project: Path, files: Mapping[str, bytes]) -> None:
    """A build follows edits to the code. It misses deleted files, and keeps what it once made of
    its settings (`sdkconfig.BOARD`, `dependencies.lock`), so those changes start it afresh."""
    settings = {
        name: None if name.endswith((*COMPILED, MODEL_MANIFEST)) else content
        for name, content in sorted(files.items())
    }
    stamp, configuration = project / STAMP, _digest(repr(settings)).encode()
    if project.exists() and not (stamp.is_file() and stamp.read_bytes() == configuration):
        stamp.unlink(missing_ok=True)
        shutil.rmtree(project)
    for name, content in {**files, STAMP: configuration}.items():
        if not (project / name).is_file() or (project / name).read_bytes() != content:
            write_atomically(project / name, content)


def _folder_without_spaces() -> Path:
    """The user's own, outside their home. On Windows, the temporary folder is inside it."""
    base = Path.home().anchor if sys.platform == "win32" else tempfile.gettempdir()
    folder = Path(base, f"inkmote-{_digest(str(Path.home()))}")
    if " " in str(folder):
        raise InkmoteError(
            "ESP-IDF cannot build in a path with a space; set TMPDIR to a folder without one"
        )
    folder.mkdir(mode=0o700, exist_ok=True)
    if sys.platform != "win32" and folder.lstat().st_uid != os.getuid():
        raise InkmoteError(f"{folder} is another user's; set TMPDIR to a folder of your own")
    return folder


def place_project(wanted: Path, board: str) -> tuple[Path, dict[str, str]]:
    """The folder to use, and settings for PlatformIO's environment. ESP-IDF refuses a space in the
    path of the project or of the SDK, and many a home folder has one."""
    from platformio.project.config import ProjectConfig
    from platformio.project.options import get_default_core_dir

    project = ProjectConfig(str(SHIPPED / "platformio.ini"))
    if "espidf" not in project.get(f"env:{board}", "framework", []):
        return wanted, {}
    core = os.environ.get("PLATFORMIO_CORE_DIR") or get_default_core_dir()
    return (
        _folder_without_spaces() / wanted.name if " " in str(wanted.resolve()) else wanted,
        {"PLATFORMIO_CORE_DIR": str(_folder_without_spaces() / "platformio")}
        if " " in core
        else {},
    )

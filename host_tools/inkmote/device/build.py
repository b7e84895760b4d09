"""Builds the firmware with PlatformIO, in a copy of the project kept in the user's cache."""

import hashlib
import json
import logging
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from inkmote.core.image import ModelImage
from inkmote.device.boards import BOTH_ENGINES, Board, Tool, choose_engine
from inkmote.device.project import place_project, update_project
from inkmote.device.transcript import failure_cause
from inkmote.errors import InkmoteError
from inkmote.files import SHIPPED, cache_folder, write_atomically
from inkmote.model.export import library_files

PROJECT_FILES = ("platformio.ini", "CMakeLists.txt", "sdkconfig.defaults")
MODEL_FOLDER = "firmware/app/model"
log = logging.getLogger(__name__)


def require(tool: Tool) -> str:
    if path := shutil.which(tool.program):
        return path
    raise InkmoteError(
        f"{tool.program} is not installed; on Debian: apt install {tool.debian_packages}"
    )


def _sources() -> dict[str, bytes]:
    paths = [
        *(SHIPPED / name for name in PROJECT_FILES),
        *sorted((SHIPPED / "firmware").rglob("*")),
    ]
    names = {path.relative_to(SHIPPED).as_posix(): path for path in paths if path.is_file()}
    return {
        name: path.read_bytes()
        for name, path in names.items()
        if not name.startswith(f"{MODEL_FOLDER}/") and "__pycache__" not in name
    }


def offline_environment(core: Path) -> dict[str, str]:
    """PlatformIO would download SCons even for the system's compiler. Lend it ours."""
    from platformio.dependencies import get_core_dependencies

    version = get_core_dependencies()["tool-scons"].lstrip("~^=")
    package = {"name": "tool-scons", "version": version}
    folder = core / "packages" / "tool-scons"
    write_atomically(folder / "scons.py", "import SCons.Script\n\nSCons.Script.main()\n")
    write_atomically(folder / "package.json", json.dumps(package))
    spec = {"owner": "platformio", "name": "tool-scons"}
    write_atomically(folder / ".piopm", json.dumps(package | {"type": "tool", "spec": spec}))
    return {
        "PLATFORMIO_CORE_DIR": str(core),
        "PLATFORMIO_SETTING_ENABLE_TELEMETRY": "no",
        "PLATFORMIO_DISABLE_UPGRADE_CHECK": "true",
        "PLATFORMIO_SETTING_CHECK_PLATFORMIO_INTERVAL": "100000",
    }


class Firmware:
    """One board, engine and model. Its folder is named for all that goes into it."""

    def __init__(self, image: ModelImage, board: Board, engine: str | None = None) -> None:
        engine = choose_engine(image, board, engine)
        self._image, self._board, self._engine, self._sources = image, board, engine, _sources()
        digest = hashlib.sha256(image.content + repr(self._sources).encode()).hexdigest()[:12]
        self._stem = cache_folder() / "firmware" / f"{board.name}-{engine}-{digest}"

    def run_platformio(self, project: Path, *arguments: str, **settings: str) -> None:
        board, environment = self._board, os.environ | settings
        model = {
            f"{MODEL_FOLDER}/{name}": content
            for name, content in library_files(self._image).items()
        }
        update_project(project, self._sources | model)
        if board.compiler:
            require(board.compiler)
            environment |= offline_environment(project / ".core")
        elif self._engine != BOTH_ENGINES:
            environment["PLATFORMIO_BUILD_FLAGS"] = f"-DINKMOTE_USE_{self._engine.upper()}"
        log.info("building the firmware for %s", board.name)
        command = [sys.executable, "-m", "platformio", "run", "-e", board.name, *arguments]
        transcript = self._stem.with_suffix(".log")
        transcript.parent.mkdir(parents=True, exist_ok=True)
        with transcript.open("wb") as output:
            failed = subprocess.run(
                command,
                cwd=project,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
            ).returncode
        if failed:
            cause = failure_cause(transcript.read_text(errors="replace"))
            raise InkmoteError(
                f"PlatformIO failed for {board.name} ({cause[:300]}); see {transcript}"
            )

    def elf(self) -> Path:
        elf = self._stem.with_suffix(".elf")
        if not elf.exists():
            with tempfile.TemporaryDirectory() as project:
                self.run_platformio(Path(project))
                write_atomically(
                    elf, Path(project, ".pio/build", self._board.name, "firmware.elf").read_bytes()
                )
        return elf

    def upload(self, port: str, flags: Sequence[str] = ()) -> None:
        """`flags` go to the board's uploader."""
        # An SDK takes minutes to compile, so its project is kept from one model to the next.
        kept = self._stem.with_name(f"{self._board.name}-{self._engine}")
        project, settings = place_project(kept, self._board.name)
        if flags:
            settings["PLATFORMIO_UPLOAD_FLAGS"] = "\n".join(flags)
        self.run_platformio(project, "--target", "upload", "--upload-port", port, **settings)

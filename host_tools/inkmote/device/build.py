"""Builds the firmware with PlatformIO, in a copy of the project kept in the user's cache."""

import hashlib
import json
import logging
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from inkmote.core.image import ModelImage
from inkmote.device.boards import Board, Tool, require_fit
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

    def __init__(self, image: ModelImage, board: Board, engine: str = "native") -> None:
        require_fit(image, board, engine)
        self._image, self._board, self._engine, self._sources = image, board, engine, _sources()
        digest = hashlib.sha256(image.content + repr(self._sources).encode()).hexdigest()[:12]
        self._stem = cache_folder() / "firmware" / f"{board.name}-{engine}-{digest}"

    def run_platformio(self, project: Path, *arguments: str) -> None:
        board, environment = self._board, dict(os.environ)
        model = {
            f"{MODEL_FOLDER}/{name}": content
            for name, content in library_files(self._image).items()
        }
        for name, content in (self._sources | model).items():
            if not (project / name).is_file() or (project / name).read_bytes() != content:
                write_atomically(project / name, content)
        if board.compiler:
            require(board.compiler)
            environment |= offline_environment(project / ".core")
        elif self._engine == "native":
            environment["PLATFORMIO_BUILD_FLAGS"] = "-DINKMOTE_USE_NATIVE"
        log.info("building the firmware for %s", board.name)
        command = [sys.executable, "-m", "platformio", "run", "-e", board.name, *arguments]
        transcript = self._stem.with_suffix(".log")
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
            lines = transcript.read_text(errors="replace").strip().splitlines() or [""]
            cause = next(
                (
                    line
                    for line in lines
                    if "error" in line.lower() and "-Werror" not in line.split()
                ),
                lines[-1],
            )
            raise InkmoteError(
                f"PlatformIO failed for {board.name} ({cause.strip()[:200]}); see {transcript}"
            )

    def elf(self) -> Path:
        elf = self._stem.with_suffix(".elf")
        if not elf.exists():
            elf.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory() as project:
                self.run_platformio(Path(project))
                write_atomically(
                    elf, Path(project, ".pio/build", self._board.name, "firmware.elf").read_bytes()
                )
        return elf

    def upload(self, port: str) -> None:
        if self._board.uploader:
            require(self._board.uploader)
        # An SDK takes minutes to compile, so its project is kept from one model to the next.
        project = self._stem.with_name(f"{self._board.name}-{self._engine}")
        self.run_platformio(project, "--target", "upload", "--upload-port", port)

"""What one `inkmote studio` serves: a folder, or samples for as long as that has no pictures."""

import dataclasses
import importlib.util
import threading
import time
from pathlib import Path
from typing import Any

import inkmote
from inkmote.errors import InkmoteError
from inkmote.lines.labels.folders import STUDIO_FOLDER
from inkmote.studio import split
from inkmote.studio.disk import require_inside, save
from inkmote.studio.jobs import Jobs
from inkmote.studio.samples import render_samples
from inkmote.studio.workspace import Workspace

MOST_CAPTURED, LONGEST_INTERVAL = 10_000, 86_400


class Studio:
    """Samples have a folder of their own, so that they never train a model for real pictures."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.jobs = folder, Jobs()
        self._samples_folder = folder / STUDIO_FOLDER / "samples"
        self._own = self.workspace = Workspace(folder)
        self._switching, self.stops_capture = threading.Lock(), threading.Event()
        self._switch()

    def _switch(self) -> None:
        if self._own.pictures or not self._samples_folder.is_dir():
            if self.workspace is not self._own:
                self.workspace.close()
            self.workspace = self._own
        elif self.workspace is self._own:
            self.workspace = Workspace(require_inside(self._samples_folder, self.folder).resolve())
        else:
            self.workspace.refresh(scans=True)

    def look_again(self) -> None:
        with self._switching:
            self._own.refresh(scans=True)
            self._switch()

    def make_samples(self) -> None:
        for name, content, _ in render_samples():
            if not (path := self._samples_folder / name).exists():
                save(require_inside(path, self.folder), content)
        self.look_again()

    def start_capture(self, count: int, interval: float, camera: dict[str, Any]) -> None:
        """One picture at a time, so that each shows at once and a person can stop it."""
        if not (0 < count <= MOST_CAPTURED and 0 <= interval <= LONGEST_INTERVAL):
            raise InkmoteError(f"take from 1 to {MOST_CAPTURED:,} pictures, at most a day apart")

        def take() -> int:
            taken, due = 0, time.monotonic()
            while taken < count and not self.stops_capture.wait(due - time.monotonic()):
                due = time.monotonic() + interval
                taken += len(inkmote.capture(self.folder, **camera))
                self.look_again()
            return taken

        self.stops_capture.clear()
        self.jobs.start("capture", take)

    def close(self) -> None:
        self.stops_capture.set()
        self._own.close()
        self.workspace.close()

    def as_json(self) -> dict[str, Any]:
        # First, so that a job that has ended is never shown without what it made.
        jobs = {name: dataclasses.asdict(job) for name, job in self.jobs.latest.items()}
        workspace = self.workspace
        return workspace.as_json() | {
            "folder": str(self.folder),
            "is_samples": workspace is not self._own,
            "can_train": importlib.util.find_spec("keras") is not None,
            "least_lines": split.LEAST_LINES,
            "jobs": jobs,
        }

"""Training runs. Each is a folder with its own copy of the lines and an `inkmote train` process,
which goes on without the page and without the studio."""

import contextlib
import functools
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from pathlib import Path
from typing import Any

import psutil
import tomlkit

from inkmote.errors import InkmoteError
from inkmote.lines.cutting import cut_level
from inkmote.lines.labels import LABEL_SUFFIX
from inkmote.lines.labels.folders import STUDIO_FOLDER
from inkmote.model.folder import ModelFolder
from inkmote.studio.disk import editing, require_inside, save, version_of
from inkmote.studio.labels import Label, Labels
from inkmote.studio.models import Model, id_of
from inkmote.studio.pictures import Picture, encode, grey_of
from inkmote.studio.split import Labelled, group_keys, keep_out

TRAIN, KEPT_OUT = "train", "kept-out"
MOST_MINUTES = 24 * 60
LOG_LINES = 200
CHECKS = 10  # a run writes its checkpoint at least so often
# On Windows, so that closing the studio's console does not end it.
DETACHED = getattr(subprocess, "DETACHED_PROCESS", 0)


@functools.lru_cache(maxsize=256)
def _read_json(path: Path, version: object) -> dict[str, Any]:
    """Empty if it is not there yet. Of a checkpoint, its `Progress`."""
    try:
        if path.suffix != ".npz":
            return dict(json.loads(path.read_bytes()))
        import numpy as np  # the studio starts faster without it

        with np.load(path, allow_pickle=False) as checkpoint:
            return dict(json.loads(str(checkpoint["progress"])))
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
        return {}


def _record(path: Path) -> dict[str, Any]:
    return _read_json(path, version_of(path))


class Run:
    def __init__(self, folder: Path, path: Path) -> None:
        self._folder, self.path, self.model = folder, path, ModelFolder(path / "model")
        self._log, self._result = path / "log.txt", path / "result.json"
        self._process = path / "process.json"

    @property
    def plan(self) -> dict[str, Any]:
        return _record(self.path / "run.json")

    @property
    def arguments(self) -> list[str]:
        here, recipe = id_of(self.path, self._folder), self.path / "recipe.toml"
        return [
            "train", *[f"{here}/{recipe.name}"] * recipe.exists(), "--from", self.plan["from"],
            "--data", f"{here}/{TRAIN}", "--out", f"{here}/model",
            "--minutes", f"{self.plan['minutes']:g}",
        ]  # fmt: skip

    def process(self) -> psutil.Process | None:
        record = _record(self._process)
        with contextlib.suppress(psutil.Error, KeyError):
            process = psutil.Process(record["pid"])
            # Its number may have passed to another program since.
            if process.cmdline()[1:] == record["arguments"] and self._folder.samefile(
                process.cwd()
            ):
                return process
        return None

    def launch(self) -> None:
        arguments = ["-P", "-m", "inkmote", *self.arguments, "--json"]
        with self._log.open("wb") as log, self._result.open("wb") as result:
            process = subprocess.Popen(
                [sys.executable, *arguments],
                cwd=self._folder,
                stdin=subprocess.DEVNULL,
                stdout=result,
                stderr=log,
                start_new_session=True,
                creationflags=DETACHED,
            )
        threading.Thread(target=process.wait, daemon=True).start()
        try:
            save(self._process, json.dumps({"pid": process.pid, "arguments": arguments}))
        except InkmoteError:
            process.kill()
            raise

    def stop(self) -> None:
        if process := self.process():
            with contextlib.suppress(psutil.Error):
                process.terminate()
                process.wait(5)

    def log(self) -> list[str]:
        if not self._log.is_file():
            return []
        text = require_inside(self._log, self._folder).read_text("utf-8", errors="replace")
        return text.splitlines()[-LOG_LINES:]

    def _error(self) -> str | None:
        lines = self.log()
        crashed = any(line.startswith("Traceback") for line in lines)
        return _record(self._result).get("error") or (lines[-1] if crashed else None)

    def _seconds_left(self, is_running: bool) -> float:
        progress, budget = _record(self.model.checkpoint), 60 * self.plan["minutes"]
        marks = map(version_of, (self.model.checkpoint, self.model.recipe, self._process))
        since = 0.0
        if is_running and self.model.recipe.exists():  # which is written as the steps begin
            since = min(time.time() - max(filter(None, marks))[0] / 1e9, budget / CHECKS)
        return max(budget - progress.get("spent", 0) - since, 0)

    def as_json(self) -> dict[str, Any]:
        error, progress = None, _record(self.model.checkpoint)
        if is_running := bool(self.process()):
            is_spent = progress and progress["spent"] >= progress["budget"]
            status = "quantizing" if is_spent else "training" if progress else "starting"
        elif self.model.image.exists():
            status = "finished"
        else:
            status = "failed" if (error := self._error()) else "stopped"
        return {key: self.plan[key] for key in ("from", "minutes", "lines", "new_letters")} | {
            "name": self.path.name,
            "model": id_of(self.model.path, self._folder),
            "command": shlex.join(["inkmote", *self.arguments]),
            "status": status,
            "running": is_running,
            "error": error,
            "seconds_left": self._seconds_left(is_running),
            "history": progress.get("history", []),
            "skipped": len(self.plan["skipped"] + _record(self._result).get("skipped", [])),
        }


def _write_recipe(path: Path, base: Model, new_letters: str) -> None:
    recipe = tomlkit.parse(ModelFolder(base.path).recipe.read_text(encoding="utf-8"))
    recipe["alphabet"] = str(recipe["alphabet"]) + new_letters
    path.write_text(tomlkit.dumps(recipe), encoding="utf-8")


def _write_lines(stem: Path, picture: Picture, labels: list[Label], skipped: list[str]) -> int:
    written = 0
    for number, label in enumerate(labels):
        try:
            line = cut_level(grey_of(picture), label.corners)
        except InkmoteError as error:
            skipped.append(error.about(picture.path))
            continue
        Path(f"{stem}-{number}.png").write_bytes(encode(line))
        Path(f"{stem}-{number}{LABEL_SUFFIX}").write_text(f"{label.text}\n", encoding="utf-8")
        written += 1
    return written


def _group(picture: Picture, labels: Labels) -> str:
    imported, (named, marked, _) = labels.imported(picture), picture.path.name.partition("__")
    if imported and Path(imported.group).name != picture.path.name:
        return imported.group
    return named if marked else ""


class Runs:
    def __init__(self, folder: Path) -> None:
        self._folder, self._home = folder, folder / STUDIO_FOLDER

    def all(self) -> list[Run]:
        paths = sorted(self._home.glob("run-*"), key=lambda path: (len(path.name), path.name))
        inside = (path for path in paths if path.resolve().is_relative_to(self._folder))
        return [run for path in inside if (run := Run(self._folder, path)).plan]

    def named(self, name: str) -> Run:
        if run := next((run for run in self.all() if run.path.name == name), None):
            return run
        raise InkmoteError(f"{name}: no such run; reload the page")

    def _refuse_second(self) -> None:
        if busy := next((run for run in self.all() if run.process()), None):
            raise InkmoteError(f"{busy.path.name} is still training; stop it, or wait for it")

    def resume(self, run: Run) -> None:
        with editing(self._folder):
            self._refuse_second()
            run.launch()

    def _prepare(self, path: Path, pictures: list[Picture], labels: Labels, base: Model) -> Any:
        accepted, skipped = {}, list[str]()
        for picture in pictures:
            try:
                if lines := [label for label in labels.read(picture) or [] if label.text]:
                    accepted[picture] = lines
            except InkmoteError as error:
                skipped.append(str(error))
        labelled = [
            Labelled(picture.name, _group(picture, labels), tuple(str(each.text) for each in lines))
            for picture, lines in accepted.items()
        ]
        earlier = (
            {name for run in self.all() for name in run.plan["pictures"][side].values()}
            for side in (TRAIN, KEPT_OUT)
        )
        kept, groups = keep_out(labelled, *earlier), group_keys(labelled)
        counts, names = {TRAIN: 0, KEPT_OUT: 0}, {TRAIN: dict[str, str](), KEPT_OUT: {}}
        for number, (picture, lines) in enumerate(accepted.items()):
            side = KEPT_OUT if picture.name in kept else TRAIN
            stem = path / side / f"{groups[picture.name][:8]}__{number}"
            stem.parent.mkdir(exist_ok=True)
            counts[side] += _write_lines(stem, picture, lines, skipped)
            names[side][stem.name] = picture.name
        letters = {c for each in labelled if each.name not in kept for c in "".join(each.texts)}
        if new := "".join(sorted(letters - set(base.alphabet) - {"\ufffd"})):
            _write_recipe(path / "recipe.toml", base, new)
        return {"lines": counts, "new_letters": new, "skipped": skipped, "pictures": names}

    def start(self, pictures: list[Picture], labels: Labels, base: Model, minutes: float) -> str:
        if not 0 < minutes <= MOST_MINUTES:
            raise InkmoteError(f"give a time above 0 and of at most {MOST_MINUTES:,} minutes")
        self._refuse_second()
        require_inside(self._home, self._folder).mkdir(exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix=".run-", dir=self._home))
        try:
            plan = {"from": base.id, "minutes": minutes}
            plan |= self._prepare(draft, pictures, labels, base)
            save(draft / "run.json", json.dumps(plan, indent=1) + "\n")
            with editing(self._folder):
                numbers = [path.name.removeprefix("run-") for path in self._home.glob("run-*")]
                number = max(map(int, filter(str.isdecimal, numbers)), default=0) + 1
                run = Run(self._folder, draft.rename(self._home / f"run-{number}"))
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        self.resume(run)
        return run.path.name

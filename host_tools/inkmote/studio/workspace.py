"""One folder as the studio sees it. All that matters is in its files, and is read from there."""

import contextlib
import json
import os
import threading
from pathlib import Path
from typing import Any

from inkmote.defaults import DEFAULT_MODEL, SHIPPED_PREFIX
from inkmote.errors import InkmoteError
from inkmote.lines.labels.folders import STUDIO_FOLDER
from inkmote.model.folder import IMAGE_NAME
from inkmote.studio.backlog import Backlog, Sheet, Sources
from inkmote.studio.disk import ConflictError, digest, editing, require_inside, save, version_of
from inkmote.studio.fields import FieldsEditor
from inkmote.studio.guesses import Guesser
from inkmote.studio.labels import Labels, file_of
from inkmote.studio.models import Model, list_models
from inkmote.studio.pictures import Picture, scan
from inkmote.studio.runs import Runs
from inkmote.studio.values import Survey

MOST_PROBLEMS = 200  # that are shown


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder, self.fields, self.runs = folder, FieldsEditor(folder), Runs(folder)
        self._settings_file = folder / STUDIO_FOLDER / "settings.json"
        self._changing = threading.RLock()
        self._labels_version = self._guesser_version = ""
        self._survey: Survey | None = None
        self._scan()
        self._choose_guesser()
        self.backlog = Backlog(self._sources())

    def _scan(self) -> None:
        problems = list[str]()
        pictures, others = scan(self.folder, problems)
        self._problems, self.pictures = problems, {each.id: each for each in pictures}
        self.version = digest(str(self.folder), [(each.id, each.version) for each in pictures])
        self._own_models = [path.parent for path in others if path.name == IMAGE_NAME]
        ours = {*map(file_of, pictures), self.fields.path}
        foreign = [path for path in others if path not in ours]
        version = digest(self.version, [(str(path), version_of(path)) for path in foreign])
        if version != self._labels_version:
            self.labels = Labels([each.path for each in pictures], foreign)
            self._labels_version = version

    def _sources(self) -> Sources:
        return Sources(self.pictures, self.labels, self.guesser)

    def _choose_guesser(self) -> bool:
        """Returns whether it is another one."""
        model, uses_regions = self.model(), self.uses_regions()
        version = digest(model, uses_regions and self.fields.revision)
        if version == self._guesser_version:
            return False
        self.guesser = Guesser(model, self.fields if uses_regions else None)
        self._guesser_version = version
        return True

    def refresh(self, scans: bool = False) -> None:
        """Follows the settings and the fields, and with `scans` all files."""
        with self._changing:
            if scans:
                self._scan()
            if self._choose_guesser() or scans:
                self.backlog.follow(self._sources())

    def close(self) -> None:
        self.backlog.close()
        if self._survey:
            self._survey.stopped = True

    def _settings(self) -> dict[str, Any]:
        with contextlib.suppress(OSError, ValueError, TypeError):
            return dict(json.loads(self._settings_file.read_bytes()))
        return {}

    def choose(self, **settings: object) -> None:
        with editing(self.folder):
            file = require_inside(self._settings_file, self.folder)
            save(file, json.dumps(self._settings() | settings) + "\n")
        self.refresh()

    def _fields_model(self) -> str | None:
        with contextlib.suppress(InkmoteError):  # the fields' own screen tells why
            return self.fields.model_id()
        return None

    def _regions(self) -> list[bool]:
        """Whether each field has one."""
        with contextlib.suppress(InkmoteError):
            if file := self.fields.load():
                return [bool(field.region) for field in file.fields]
        return []

    def uses_regions(self) -> bool:
        return any(self._regions()) and bool(self._settings().get("regions", True))

    def models(self, problems: list[str] | None = None) -> dict[str, Model]:
        trained = [run.model.path for run in self.runs.all() if run.model.image.exists()]
        own, named = self._own_models + trained, self._fields_model()
        if named and not named.startswith(SHIPPED_PREFIX):
            own.append(self.folder / named)
        return list_models(self.folder, own, [] if problems is None else problems)

    def model(self, id_: str | None = None) -> Model:
        """By default the one that is in use."""
        models = self.models()
        if id_ is None:
            wishes = str(self._settings().get("model")), self._fields_model(), DEFAULT_MODEL
            return next(models[wish] for wish in wishes if wish in models)
        if id_ not in models:
            raise InkmoteError(f"{id_}: that model is no longer here; choose another")
        return models[id_]

    def picture(self, id_: str) -> Picture:
        if id_ not in self.pictures:
            raise ConflictError("that picture is no longer in the folder; choose another")
        return self.pictures[id_]

    def sheet(self, id_: str) -> Sheet:
        if isinstance(sheet := self.backlog.note(self.picture(id_)), str):
            raise InkmoteError(sheet)
        return sheet

    def usable_pictures(self) -> list[Picture]:
        bad = {id_ for id_, summary in self.backlog.summaries.copy().items() if summary.problem}
        return [picture for picture in self.pictures.values() if picture.id not in bad]

    def survey(self) -> Survey:
        with self._changing:
            model = self.model()
            version = digest(self.version, self.fields.revision, model)
            if not self._survey or self._survey.version != version:
                if self._survey:
                    self._survey.stopped = True
                    self._survey = None
                self._survey = Survey(version, self.fields.watcher(model), self.usable_pictures())
            return self._survey

    def shorten(self, message: str) -> str:
        return message.replace(f"{self.folder}{os.sep}", "")

    def as_json(self) -> dict[str, Any]:
        self.refresh()
        problems = self._problems + self.labels.problems
        problems += [each.problem for each in self.backlog.current() if each.problem]
        models, counts, regions = self.models(problems), self.backlog.counts(), self._regions()
        return {
            "version": self.version,
            "pictures": len(self.pictures) - counts["bad"],
            "counts": counts,
            "problem_count": len(problems),
            "problems": [self.shorten(problem) for problem in problems[:MOST_PROBLEMS]],
            "model": self.guesser.model.id,
            "models": [
                {key: getattr(model, key) for key in ("id", "name", "alphabet", "direction")}
                for model in models.values()
            ],
            "fields": len(regions),
            "has_regions": any(regions),
            "uses_regions": self.uses_regions(),
            "runs": [run.as_json() for run in self.runs.all()],
        }

"""The fields' values in every picture, as `watch` would give them."""

import threading
from decimal import Decimal
from typing import Any

from inkmote.errors import InkmoteError
from inkmote.fields.pictures import time_taken
from inkmote.fields.watcher import Value, Watcher
from inkmote.lines.cutting import open_labelled
from inkmote.studio.disk import require_inside
from inkmote.studio.pictures import Picture


def _as_json(value: Value) -> dict[str, Any]:
    is_number = isinstance(value.value, Decimal)
    exact = f"{value.value:f}" if is_number else value.value
    return value._asdict() | {"value": exact, "is_number": is_number}


def read_values(watcher: Watcher, picture: Picture) -> dict[str, Any]:
    row: dict[str, Any] = {"id": picture.id, "name": picture.name, "time": None, "values": []}
    try:
        grey = open_labelled(require_inside(picture.path, picture.folder))
        row["time"] = time_taken(picture.path)
        row["values"] = list(map(_as_json, watcher.read(grey, row["time"]).values()))
    except (InkmoteError, OSError) as error:
        row["error"] = str(error).removeprefix(f"{picture.path}: ")
    return row


class Survey:
    """Its rows grow in the background."""

    def __init__(self, version: str, watcher: Watcher, pictures: list[Picture]) -> None:
        self.version, self.total = version, len(pictures)
        self.rows: list[dict[str, Any]] = []
        self.stopped = False
        threading.Thread(target=self._run, args=[watcher, pictures], daemon=True).start()

    def _run(self, watcher: Watcher, pictures: list[Picture]) -> None:
        for picture in pictures:
            if self.stopped:
                return
            self.rows.append(read_values(watcher, picture))

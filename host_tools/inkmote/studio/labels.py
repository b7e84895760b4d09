"""Each picture's labels. Edits go to NAME.EXT.corners.json beside it, which outranks every other
label file, so that those are never changed."""

import json
import os
import threading
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from inkmote.errors import InkmoteError
from inkmote.lines.corners import from_points, from_rectangle
from inkmote.lines.images import picture_size
from inkmote.lines.labels import parse_json, read_text
from inkmote.lines.labels.boxes import BOX_SUFFIXES, ILLEGIBLE, read_boxes
from inkmote.lines.labels.folders import read_files
from inkmote.lines.samples import Box, Corners, normalize
from inkmote.studio.disk import ConflictError, editing, require_inside, save
from inkmote.studio.pictures import Picture

LONGEST_TEXT = 2000


class Label(NamedTuple):
    corners: Corners
    text: str | None = None  # only what a person has accepted
    skipped: bool = False

    @property
    def is_pending(self) -> bool:
        return not (self.text or self.skipped)

    def as_entry(self) -> dict[str, Any]:
        entry = {"text": self.text, "corners": self.corners}
        return entry | {"skipped": True} if self.skipped else entry


class Imported(NamedTuple):
    """What other label files say of a picture: its boxes, or its text if it is one line."""

    content: list[Box] | str
    group: str


def whole(size: tuple[int, int]) -> Corners:
    return from_rectangle(0, 0, *size)


def label_from(entry: dict[str, Any]) -> Label:
    """As the page sends it."""
    text = normalize(entry.get("text") or "")
    if len(text) > LONGEST_TEXT:
        raise InkmoteError(f"a line may have {LONGEST_TEXT:,} characters; draw a box for each line")
    if text == ILLEGIBLE or any(unicodedata.category(char) in ("Cc", "Cs") for char in text):
        raise InkmoteError("that is no text to learn from; type what is written, or skip the line")
    return Label(from_points(entry["corners"]), text or None, bool(entry.get("skipped")))


def file_of(picture: Picture) -> Path:
    return picture.path.with_name(picture.path.name + BOX_SUFFIXES[0])


class Labels:
    def __init__(self, pictures: list[Path], others: list[Path]) -> None:
        """`others` are the files that may hold labels from elsewhere."""
        self._files = pictures + others if others else []
        self._imported: dict[Path, Imported] | None = None
        self._importing = threading.Lock()
        self.problems: list[str] = []

    def imported(self, picture: Picture) -> Imported | None:
        with self._importing:
            if self._imported is None:
                dataset = read_files(self._files)
                self.problems = dataset.problems
                self._imported = {
                    line.path.resolve(): Imported(line.text, line.group)
                    for line in dataset.samples
                    if line.corners is None
                } | {
                    each.path.resolve(): Imported(each.boxes, each.group)
                    for each in dataset.pictures
                }
        return self._imported.get(picture.path.resolve()) if self._imported else None

    def _from_elsewhere(self, picture: Picture) -> list[Label] | None:
        if not (imported := self.imported(picture)):
            return None
        if isinstance(imported.content, str):
            return [Label(whole(picture_size(picture.path)), imported.content or None)]
        return [Label(box.corners, box.text) for box in imported.content]

    def _stored(self, picture: Picture) -> list[tuple[Label, dict[str, Any]]] | None:
        """With each entry as it stands, since another program may have put more into it."""
        if not os.path.lexists(file := file_of(picture)):
            return None
        boxes = read_boxes(require_inside(file, picture.folder))
        return [
            (Label(box.corners, normalize(box.text or "") or None, "skipped" in entry), entry)
            for box, entry in zip(boxes, parse_json(read_text(file), file), strict=False)
        ]

    def read(self, picture: Picture) -> list[Label] | None:
        """None for a picture that nobody has labelled."""
        stored = self._stored(picture)
        return self._from_elsewhere(picture) if stored is None else [label for label, _ in stored]

    def edit(
        self,
        picture: Picture,
        before: Label | None,
        after: Label | None,
        proposed: Callable[[], list[Label]],
        takes_back_first: bool = False,
    ) -> bool:
        """Replaces one box, unless it has changed meanwhile. Returns whether this edit is the
        picture's first. Taking that one back leaves no file behind."""

        def unedited() -> list[Label]:
            labels = self._from_elsewhere(picture)
            return proposed() if labels is None else labels

        with editing(picture.folder):
            stored = self._stored(picture)
            pairs = [(each, each.as_entry()) for each in unedited()] if stored is None else stored
            labels, entries = [each for each, _ in pairs], [entry for _, entry in pairs]
            taken = [each.corners for each in labels if each != before]
            if (before and before not in labels) or (after and after.corners in taken):
                raise ConflictError(
                    "this line was changed meanwhile, perhaps in another tab; look at it again"
                )
            at = labels.index(before) if before else len(labels)
            labels[at : at + 1] = [after] if after else []
            entries[at : at + 1] = [after.as_entry()] if after else []
            if takes_back_first and set(labels) == set(unedited()):
                file_of(picture).unlink(missing_ok=True)
            else:
                rows = ",\n ".join(json.dumps(entry, ensure_ascii=False) for entry in entries)
                save(file_of(picture), f"[{rows}]\n")
        return stored is None

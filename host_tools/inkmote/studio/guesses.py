"""What a model makes of the pictures. Guesses are kept in the user's cache, never as labels."""

import base64
import contextlib
import json
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

from PIL import Image, ImageChops

from inkmote.core.decoding import Reading
from inkmote.core.page import Found
from inkmote.core.prepare import INKS
from inkmote.errors import InkmoteError
from inkmote.fields.file import Field
from inkmote.files import cache_folder, write_atomically
from inkmote.lines.corners import from_points
from inkmote.lines.cutting import cut_level
from inkmote.lines.samples import Corners
from inkmote.reader import Reader
from inkmote.studio.disk import digest
from inkmote.studio.fields import FieldsEditor
from inkmote.studio.labels import whole
from inkmote.studio.models import Model
from inkmote.studio.pictures import Picture, encode, grey_of

LINE_SHARE = 0.5  # of a picture that is one line, which its text covers at least
LINE_SHAPE = 2  # such a picture's least width to height, if nothing is read in it


class Guess(NamedTuple):
    corners: Corners
    text: str
    confidence: float
    doubts: list[float]  # each character's confidence


def _guess(corners: Any, reading: Reading) -> Guess:
    doubts = [round(char.confidence, 2) for char in reading.chars]
    confidence = reading.confidence if reading.text else 0  # a box is there for its text
    return Guess(from_points(corners), reading.text, confidence, doubts)


def _is_one_line(found: Found, size: tuple[int, int]) -> bool:
    boxes = [line.box for line in found.page.lines]
    if not boxes:
        return size[0] >= LINE_SHAPE * size[1]
    return found.is_crop and boxes[0].width * boxes[0].height >= LINE_SHARE * size[0] * size[1]


def _as_address(line: Image.Image) -> str:
    _, _, width, _ = ImageChops.invert(line).getbbox() or (0, 0, 1, 0)
    shown = line.crop((0, 0, width, line.height))
    return "data:image/png;base64," + base64.b64encode(encode(shown)).decode()


class Guesser:
    def __init__(self, model: Model, editor: FieldsEditor | None) -> None:
        """With `editor`, a picture's lines are its fields' regions, and not all of its text."""
        self.model, self._reader = (
            model,
            Reader(model.path, threads=1),
        )  # the page needs the other cores
        file = editor.load() if editor else None
        fields = [field for field in file.fields if field.region] if file else []
        self._fields = [(field, self._reader_for(field)) for field in fields]
        self._watcher, self._aligning = None, threading.Lock()
        reference = file.reference if file and fields else None
        if editor and reference:
            with contextlib.suppress(InkmoteError):  # the fields' own screen tells why
                self._watcher = editor.watcher(model)
        regions = [(field.region, field.options) for field in fields]
        self.version = digest(model.checksum, regions, self._watcher and reference)

    def _reader_for(self, field: Field) -> Reader:
        _, ink, pattern, check = field.options
        try:
            return Reader(self.model.path, ink=INKS[ink], pattern=pattern, check=check, threads=1)
        except InkmoteError:
            return self._reader

    def _cached(
        self, picture: Picture, what: object, read: Callable[[], list[Guess]]
    ) -> list[Guess]:
        key = digest(picture.path, picture.version, self.model.checksum, what)
        file = cache_folder() / "studio" / key[:2] / f"{key}.json"
        with contextlib.suppress(OSError, ValueError):
            return [Guess(from_points(at), *rest) for at, *rest in json.loads(file.read_bytes())]
        guesses = read()
        with contextlib.suppress(OSError):  # labelling goes on without a cache
            write_atomically(file, json.dumps(guesses))
        return guesses

    def _look(self, grey: Image.Image) -> tuple[Found, list[Guess]]:
        [found] = self._reader.look(grey)
        if _is_one_line(found, grey.size):
            return found, [_guess(whole(grey.size), found.page.reading)]
        if found.is_crop:
            [found] = self._reader.look(grey, page=True)
        return found, [_guess(line.corners, line.reading) for line in found.page.lines]

    def _in_regions(self, grey: Image.Image) -> list[Guess]:
        guesses = {}
        with self._aligning:
            values = self._watcher.read(grey) if self._watcher else {}
        for field, reader in self._fields:
            region = (values and values[field.name].region) or field.region
            reading = reader.read(grey, region)
            guess = _guess(region, reading if reading.text else self._reader.read(grey, region))
            # What does not fit the pattern is wrong, however sure the model is.
            guesses[guess.corners] = guess if reading.text else guess._replace(confidence=0)
        return list(guesses.values())

    def lines(self, picture: Picture) -> list[Guess]:
        if self._fields:
            with contextlib.suppress(InkmoteError):  # the regions may be for another size
                return self._cached(
                    picture, self.version, lambda: self._in_regions(grey_of(picture))
                )
        return self._cached(picture, "all", lambda: self._look(grey_of(picture))[1])

    def within(self, picture: Picture, corners: Corners) -> Guess:
        """As `eval` reads a box."""

        def read() -> list[Guess]:
            grey = grey_of(picture)
            try:
                return [_guess(corners, self._reader.read(cut_level(grey, corners)))]
            except InkmoteError:  # it lies outside, and a person can move or delete it
                return [Guess(corners, "", 0, [])]

        return self._cached(picture, corners, read)[0]

    def explain(self, picture: Picture) -> dict[str, Any]:
        """All of the text, with what the model saw of each line."""
        grey = grey_of(picture)
        found, guesses = self._look(grey)
        sheet, height = self._reader.prepared(grey, found=[found]), self.model.height
        rows = (sheet.crop((0, y, sheet.width, y + height)) for y in range(0, sheet.height, height))
        lines = [
            guess._asdict() | {"saw": _as_address(row)}
            for guess, row in zip(guesses, rows, strict=False)
        ]
        return {"size": grey.size, "lines": lines, "crowded": found.page.crowded}

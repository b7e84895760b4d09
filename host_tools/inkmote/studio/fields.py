"""Edits the folder's fields.toml as a form. What an edit does not touch stays, comments too."""

import contextlib
import tempfile
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from inkmote.defaults import SHIPPED_PREFIX
from inkmote.errors import InkmoteError
from inkmote.fields.file import TOP_KEYS, FieldsFile, load_fields
from inkmote.fields.watcher import Watcher
from inkmote.lines.labels import read_text
from inkmote.regions import parse_region
from inkmote.studio.disk import ConflictError, digest, editing, require_inside, save
from inkmote.studio.models import Model, id_of

TEXTS = ("pattern", "check", "ink", "unit")
NUMBERS = ("decimals", "max_rise_a_minute", "frames", "min_confidence")
Form = dict[str, Any]


def _typed(value: object) -> str:
    return "" if value is None else f"{Decimal(str(value)):f}"


def _form(name: str, table: Any) -> Form:
    """Numbers are text, as typed, which keeps their decimals exact."""
    limits = table.get("range", (None, None))
    return (
        {"name": name, "was": name, "never_falls": bool(table.get("never_falls"))}
        | {"region": "region" in table and list(map(list, parse_region(table["region"])))}
        | {"range": list(map(_typed, limits))}
        | {key: str(table.get(key, "")) for key in TEXTS}
        | {key: _typed(table.get(key)) for key in NUMBERS}
    )


def _number(text: str, key: str) -> Any:
    whole, comma, part = text.strip().partition(",")
    if comma and len(part) == 3 and whole.lstrip("-") != "0":
        raise InkmoteError(f"`{key}`: write {whole}{part} or {whole}.{part}, whichever is meant")
    with contextlib.suppress(InvalidOperation):
        if (number := Decimal(text.replace(",", "."))).is_finite() and abs(number.adjusted()) < 30:
            return tomlkit.value(f"{number:f}")
    raise InkmoteError(f"`{key}` must be a number, such as 3 or 0.5")


def _item(key: str, value: Any) -> Any:
    """None where the form leaves the key out."""
    if key == "range":
        if any(value) and not all(value):
            raise InkmoteError("`range` needs both its least and its most")
        return [_number(limit, key) for limit in value] if any(value) else None
    if not value:
        return None
    if key == "region":
        return [number for corner in parse_region(value) for number in corner]
    if key == "pattern":
        return tomlkit.string(value, literal=value.isprintable() and "'" not in value)
    return _number(value, key) if key in NUMBERS else value


def _update_tables(document: Any, forms: list[Form]) -> None:
    names = [form["name"].strip() for form in forms]
    if len(set(names)) < len(names) or not all(name and name.isprintable() for name in names):
        raise InkmoteError("give each field a name of its own")
    old = dict(document.get("fields", {}))
    tables = [old.get(form.get("was"), tomlkit.table()) for form in forms]
    for form, table in zip(forms, tables, strict=True):
        for key, shown in _form("", table).items():
            if key not in ("name", "was") and form[key] != shown:
                if (item := _item(key, form[key])) is None:
                    table.pop(key, None)
                else:
                    table[key] = item
    if names != list(old) or names != [form.get("was") for form in forms]:
        document["fields"] = tomlkit.table(is_super_table=True)
        document["fields"].update(zip(names, tables, strict=True))


@contextlib.contextmanager
def _as_file(document: Any) -> Iterator[Path]:
    """For the API, which takes a path. Errors then speak of the fields alone."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "fields.toml")
        path.write_text(tomlkit.dumps(document), encoding="utf-8")
        try:
            yield path
        except InkmoteError as error:
            raise InkmoteError(str(error).removeprefix(f"{path}: ")) from error


class FieldsEditor:
    def __init__(self, folder: Path) -> None:
        self._folder, self.path = folder, folder / "fields.toml"

    def _text(self) -> str:
        return read_text(require_inside(self.path, self._folder)) if self.path.exists() else ""

    @property
    def revision(self) -> str:
        return digest(self.path.is_file() and self.path.read_bytes())

    def load(self) -> FieldsFile | None:
        """None without any field."""
        with contextlib.suppress(TOMLKitError):
            document = tomlkit.parse(self._text())
            if set(document) <= set(TOP_KEYS) and not document.get("fields"):
                return None
        return load_fields(self.path)

    def model_id(self) -> str | None:
        if not (file := self.load()):
            return None
        return file.model if isinstance(file.model, str) else id_of(Path(file.model), self._folder)

    def form(self) -> dict[str, Any]:
        revision, model = self.revision, self.model_id()
        document = tomlkit.parse(self._text())
        return {
            "revision": revision,
            "model": model,
            "reference": document.get("reference"),
            "fields": [_form(name, table) for name, table in document.get("fields", {}).items()],
        }

    def update(self, revision: str, forms: list[Form], reference: str | None, model: Model) -> None:
        """Saves only what `watch` would take."""
        with editing(self._folder):
            if revision != self.revision:
                raise ConflictError(
                    "the fields were changed meanwhile, perhaps in another tab; look at them again"
                )
            named, document = self.model_id(), tomlkit.parse(self._text())
            if named != model.id:
                name = model.id.removeprefix(SHIPPED_PREFIX)
                document["model"] = model.id if (self._folder / name).exists() else name
            if not reference:
                document.pop("reference", None)
            elif reference != document.get("reference"):
                document["reference"] = reference
            _update_tables(document, forms)
            if forms:
                with _as_file(document) as path:
                    load_fields(path)
            save(self.path, tomlkit.dumps(document))

    def watcher(self, model: Model) -> Watcher:
        """With this model, whichever the file names."""
        file, document = self.load(), tomlkit.parse(self._text())
        if not file:
            raise InkmoteError("there are no fields yet; add one")
        document["model"] = str(model.path)
        if file.reference:
            document["reference"] = str(file.reference)
        with _as_file(document) as path:
            return Watcher(path)

"""The fields file: what to read in each picture, and what to hold it to."""

import difflib
import re
import tomllib
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from inkmote.core._c import lib
from inkmote.core.options import Options
from inkmote.core.page import Corners
from inkmote.core.prepare import INKS
from inkmote.defaults import DEFAULT_MODEL, LEAST_CONFIDENCE, SHIPPED_PREFIX
from inkmote.errors import InkmoteError
from inkmote.files import PathLike
from inkmote.lines.labels import read_text
from inkmote.model.folder import choose_shipped, shipped_models
from inkmote.regions import parse_region

MILLION = 10**lib.INKMOTE_MAX_DECIMALS
LARGEST_NUMBER, MOST_FIELDS, MOST_FRAMES = 10**12, 64, 100
NUMBER = int, Decimal
TOP_KEYS: dict[str, tuple[type, ...]] = {"model": (str,), "reference": (str,), "fields": (dict,)}
FIELD_KEYS: dict[str, tuple[type, ...]] = {
    "region": (list, str),
    "pattern": (str,),
    "check": (str,),
    "ink": (str,),
    "decimals": (int,),
    "unit": (str,),
    "device_class": (str,),
    "range": (list,),
    "never_falls": (bool,),
    "max_rise_a_minute": NUMBER,
    "frames": (int,),
    "min_confidence": NUMBER,
}
KINDS = {
    str: "text in quotes",
    dict: "a table",
    list: "a list",
    int: "a number",
    bool: "true or false",
}


class Field(NamedTuple):
    """Limits are in millionths."""

    name: str
    options: Options
    region: Corners | None
    decimals: int | None
    unit: str
    range: tuple[int, int] | None
    never_falls: bool
    most_rise_a_minute: int | None
    frames: int
    least_confidence: float
    device_class: str | None = None  # Home Assistant's

    def for_core(self) -> dict[str, Any]:
        """An inkmote_field, with its strings as bytes."""
        least, most = self.range or (0, 0)
        return {
            "name": self.name.encode(),
            "unit": self.unit.encode(),
            "pattern": None if self.options.pattern is None else self.options.expression,
            "check": self.options.check_number,
            "ink": self.options.ink,
            "has_region": self.region is not None,
            "corners": self.region or ((0, 0),) * 4,
            "least_confidence": round(self.least_confidence * lib.INKMOTE_CERTAIN),
            "frames": self.frames,
            "decimals": -1 if self.decimals is None else self.decimals,
            "has_range": self.range is not None,
            "never_falls": self.never_falls,
            "has_most_rise": self.most_rise_a_minute is not None,
            "least": least,
            "most": most,
            "most_rise_a_minute": self.most_rise_a_minute or 0,
        }


class FieldsFile(NamedTuple):
    model: PathLike
    reference: Path | None
    fields: list[Field]


def _check_keys(table: object, kinds: dict[str, tuple[type, ...]]) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise InkmoteError("must be a table, such as [fields.water]")
    for key, value in table.items():
        if key not in kinds:
            close = difflib.get_close_matches(key.lower(), kinds, 1)
            remedy = f"did you mean `{close[0]}`?" if close else f"use: {', '.join(kinds)}"
            raise InkmoteError(f"unknown key `{key}`; {remedy}")
        if type(value) not in kinds[key]:
            whole = "a whole number" if kinds[key] == (int,) else KINDS[kinds[key][0]]
            raise InkmoteError(f"`{key}` must be {whole}")
    return table


def millionths(number: object, name: str) -> int:
    if not isinstance(number, NUMBER) or not (
        (exact := Decimal(number)).is_finite() and abs(exact) <= LARGEST_NUMBER
    ):
        raise InkmoteError(f"`{name}` takes numbers of up to {LARGEST_NUMBER:,}")
    if (scaled := exact * MILLION) % 1:
        raise InkmoteError(f"`{name}` takes up to {lib.INKMOTE_MAX_DECIMALS} decimals")
    return int(scaled)


def _within(table: dict[str, Any], key: str, default: Any, least: int, most: int) -> Any:
    if key in table and not least * MILLION <= millionths(table[key], key) <= most * MILLION:
        raise InkmoteError(f"`{key}` must be from {least} to {most:,}")
    return table.get(key, default)


def _field(name: str, table: dict[str, Any]) -> Field:
    if (ink := table.get("ink", "either").lower()) not in INKS:
        raise InkmoteError("`ink` must be dark or light")
    check = table.get("check", "").lower() or None
    options = Options(None, INKS.index(ink), table.get("pattern"), check)
    options.compiled_pattern()
    limits = [millionths(limit, "range") for limit in table.get("range", (0, 0))]
    if len(limits) != 2 or limits[0] > limits[1]:
        raise InkmoteError("`range` must be [least, most]")
    if "region" not in table and not options.matches:
        raise InkmoteError("give it a `region` or a `pattern`, or any text could be taken for it")
    rise = _within(table, "max_rise_a_minute", None, 0, LARGEST_NUMBER)
    return Field(
        name,
        options,
        parse_region(table["region"]) if "region" in table else None,
        _within(table, "decimals", None, 0, lib.INKMOTE_MAX_DECIMALS),
        table.get("unit", ""),
        (limits[0], limits[1]) if "range" in table else None,
        table.get("never_falls", False),
        None if rise is None else millionths(rise, "max_rise_a_minute"),
        _within(table, "frames", 1, 1, MOST_FRAMES),
        float(_within(table, "min_confidence", LEAST_CONFIDENCE, 0, 1)),
        table.get("device_class"),
    )


def _model(name: str, folder: Path) -> PathLike:
    """Paths start from the file's folder."""
    if name.removeprefix(SHIPPED_PREFIX) not in shipped_models():
        return folder / name
    choose_shipped(
        name, lambda shipped: (folder / name).exists() and not shipped.samefile(folder / name)
    )
    return SHIPPED_PREFIX + name.removeprefix(SHIPPED_PREFIX)


def load_fields(file: PathLike) -> FieldsFile:
    path, place = Path(file), ""
    try:
        top = _check_keys(tomllib.loads(read_text(path), parse_float=Decimal), TOP_KEYS)
        if not 0 < len(top.get("fields", ())) <= MOST_FIELDS:
            raise InkmoteError(f"give from 1 to {MOST_FIELDS} fields, such as [fields.water]")
        fields = []
        for name, table in top["fields"].items():
            place = f"[fields.{name}] "
            fields.append(_field(name, _check_keys(table, FIELD_KEYS)))
    except tomllib.TOMLDecodeError as error:
        hint = "; put a pattern in 'single quotes'" * bool(re.search(r"Unescaped", str(error)))
        raise InkmoteError(f"{path}: {error}{hint or '; correct its TOML'}") from error
    except InkmoteError as error:
        raise InkmoteError(InkmoteError(f"{place}{error}").about(path)) from error
    reference = path.parent / top["reference"] if "reference" in top else None
    return FieldsFile(_model(top.get("model", DEFAULT_MODEL), path.parent), reference, fields)

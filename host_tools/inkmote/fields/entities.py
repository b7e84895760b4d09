"""Fields as Home Assistant's entities, in the words of ESPHome's YAML."""

import re
from typing import Any

from inkmote.errors import InkmoteError
from inkmote.fields.file import Field

Entities = dict[str, dict[str, Any]]
LONGEST_NAME, LONGEST_UNIT = 100, 63  # bytes that ESPHome takes, less our longest suffix
UNKNOWN_DECIMALS = 3
# Home Assistant takes only these spellings.
UNITS = {
    "water": ("m³", "L", "ft³", "gal", "CCF"),
    "energy": ("Wh", "kWh", "MWh", "MJ", "GJ"),
    "power": ("W", "kW"),
    "temperature": ("°C", "°F"),
    "pressure": ("bar", "mbar", "hPa", "kPa", "psi"),
    "weight": ("g", "kg", "lb"),
    "voltage": ("V",),
    "current": ("A",),
}
CLASSES = {unit: kind for kind, units in UNITS.items() for unit in units}
SPELLINGS = {
    "m3": "m³", "m^3": "m³", "m³": "m³", "l": "L", "ft3": "ft³", "ft^3": "ft³", "ccf": "CCF",
    "wh": "Wh", "kwh": "kWh", "kw": "kW",
}  # fmt: skip
SUMMED = ("water", "gas", "energy", "volume", "monetary")  # these cannot be a `measurement`


def _is_number(field: Field) -> bool:
    hints = field.decimals, field.range, field.most_rise_a_minute, field.device_class
    return bool(field.unit) or field.never_falls or any(hint is not None for hint in hints)


def _number(field: Field) -> dict[str, Any]:
    unit = SPELLINGS.get(field.unit.strip().lower(), field.unit.strip())
    kind = CLASSES.get(unit, "")
    if kind == "water" and re.search("ga[sz]", field.name.lower()):
        kind = "gas"
    if field.device_class is not None:
        kind = field.device_class.lower()
    may_have_point = re.search("[.,]", field.options.pattern or ".")
    steady = "total" if kind in SUMMED else "measurement"
    return {
        "unit_of_measurement": unit,
        "device_class": kind,
        "state_class": "total_increasing" if field.never_falls else steady,
        "accuracy_decimals": (
            UNKNOWN_DECIMALS * bool(may_have_point) if field.decimals is None else field.decimals
        ),
    }


def _entities(field: Field) -> Entities:
    words = field.name.replace("_", " ").replace("/", "⁄").strip()  # ESPHome keeps / for paths
    title, aside = words[:1].upper() + words[1:], {"entity_category": "diagnostic"}
    if title.lower() in ("", "none") or len(title.encode()) > LONGEST_NAME or "\0" in title:
        raise InkmoteError(
            f"field {field.name!r}: ESPHome takes no such name; "
            f"use up to {LONGEST_NAME} bytes of words"
        )
    if len(field.unit.encode()) > LONGEST_UNIT:
        raise InkmoteError(f"field {field.name}: ESPHome takes a `unit` of {LONGEST_UNIT} bytes")
    percent = {"unit_of_measurement": "%", "accuracy_decimals": 0, "state_class": "measurement"}
    value = (
        {"number": {"name": title} | _number(field), "text": {"name": f"{title} exact"}}
        if _is_number(field)
        else {"text": {"name": title}}
    )
    return value | {
        "confidence": {"name": f"{title} confidence"} | percent | aside,
        "status": {"name": f"{title} status"} | aside,
        "seen": {"name": f"{title} seen"} | aside,
    }


def entities_of(fields: list[Field]) -> dict[str, Entities]:
    entities, owners = {field.name: _entities(field) for field in fields}, dict[str, str]()
    for name, own in entities.items():
        for entity in own.values():
            identity = re.sub("[^a-z0-9-]", "_", entity["name"].lower())  # as ESPHome makes it
            if owners.setdefault(identity, name) != name:
                raise InkmoteError(
                    f"fields {owners[identity]} and {name} would share an ID in Home Assistant; "
                    "tell them apart by a digit or a letter from a to z"
                )
    return entities

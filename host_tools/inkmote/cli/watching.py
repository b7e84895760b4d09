"""`watch`: a line of values for each picture."""

import itertools
import json
import sys
from argparse import Namespace
from decimal import Decimal
from pathlib import Path

from inkmote.errors import DeviceError, InkmoteError
from inkmote.fields.pictures import pictures_in, time_taken
from inkmote.fields.watcher import Value, Watcher
from inkmote.files import refuse_foreign, write_atomically

STATE_KEY = "inkmote_state"


def _as_json(path: str, values: dict[str, Value]) -> str:
    """A number keeps its exact digits, which a float would not."""

    def text(item: object) -> str:
        return f"{item:f}" if isinstance(item, Decimal) else json.dumps(item, ensure_ascii=False)

    def table(items: dict[str, str]) -> str:
        return "{" + ", ".join(f"{text(key)}: {item}" for key, item in items.items()) + "}"

    fields = {
        name: table({key: text(item) for key, item in value._asdict().items()})
        for name, value in values.items()
    }
    return table({"path": text(path), "fields": table(fields)})


def _as_line(path: str, values: dict[str, Value], units: dict[str, str]) -> str:
    def shown(name: str, value: Value) -> str:
        if value.value is None:
            return f"none ({value.status}{f', read {value.text}' * bool(value.text)})"
        exact = f"{value.value:f}" if isinstance(value.value, Decimal) else value.value
        return f"{exact} {units[name]}".rstrip()

    return "  ".join([path, *(f"{name}: {shown(name, value)}" for name, value in values.items())])


def _restore(watcher: Watcher, file: Path) -> None:
    refuse_foreign(
        [file], lambda path: STATE_KEY.encode() in path.read_bytes(), "choose another --state"
    )
    try:
        watcher.state = json.loads(file.read_bytes())[STATE_KEY] if file.exists() else {}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InkmoteError(f"{file}: damaged ({error}); delete it to start afresh") from error


def watch(args: Namespace) -> bool:
    """Returns whether any picture could not be read."""
    failed, folders = False, [name for name in args.images if Path(name).is_dir()]
    if folders and len(args.images) > 1:
        raise InkmoteError(f"{folders[0]} is a folder; give one folder, or only pictures")
    if args.interval is not None and not 0 < args.interval < 1e8:
        raise InkmoteError("--interval must be above 0, in seconds")
    names = map(str, pictures_in(Path(folders[0]), not args.once)) if folders else args.images
    with Watcher(args.fields, port=args.port, emulate=args.emulate) as watcher:
        units = {field.name: field.unit for field in watcher.fields}
        if args.state:
            _restore(watcher, Path(args.state))
        for name, counted in zip(names, itertools.count(0, args.interval or 0)):
            try:
                is_timed = not args.interval and Path(name).is_file()
                values = watcher.read(name, time_taken(Path(name)) if is_timed else counted)
            except DeviceError:
                raise
            except InkmoteError as error:
                failed = True
                print(f"inkmote: {error.about(name)}", file=sys.stderr)
                if args.json:
                    print(json.dumps({"path": name, "error": error.about(name)}), flush=True)
                continue
            if args.state:
                write_atomically(Path(args.state), json.dumps({STATE_KEY: watcher.state}) + "\n")
            print(
                _as_json(name, values) if args.json else _as_line(name, values, units), flush=True
            )
    return failed

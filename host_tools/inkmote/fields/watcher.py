"""Reads the fields of one picture after another. Every rule is the C core's."""

from __future__ import annotations

import contextlib
import functools
import time
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from inkmote.core._c import ffi, lib
from inkmote.core.decoding import CERTAIN
from inkmote.core.page import Corners, corners_of
from inkmote.core.prepare import Frame, check
from inkmote.core.runner import Runner
from inkmote.errors import InkmoteError
from inkmote.fields.file import Field, FieldsFile, load_fields, millionths
from inkmote.files import PathLike
from inkmote.lines.images import ImageSource, open_grey
from inkmote.model.folder import load_image
from inkmote.regions import corners_in

if TYPE_CHECKING:
    from serial import SerialBase

    from inkmote.device.client import Client


class Value(NamedTuple):
    value: Decimal | str | None  # None if it was refused
    text: str
    confidence: float
    status: str
    region: Corners | None  # where it was looked for in this picture


def reference_of(file: FieldsFile, runner: Runner) -> Any:
    """An inkmote_reference, or NULL."""
    if not file.reference:
        return ffi.NULL
    frame, reference = Frame(open_grey(file.reference)), ffi.new("inkmote_reference *")
    for field in file.fields:
        _check_region(field, frame.size)
    check(lib.inkmote_make_reference(runner.reader, frame.image, reference), file.reference)
    return reference


def _check_region(field: Field, size: tuple[int, int]) -> None:
    try:
        if field.region:
            corners_in(field.region, size)
    except InkmoteError as error:
        raise InkmoteError(f"field {field.name}: {error}") from error


def check_fields(file: FieldsFile, runner: Runner) -> None:
    for field in file.fields:
        pattern = field.options.compiled_pattern()
        check(lib.inkmote_use_pattern(runner.reader, pattern), f"field {field.name}")
        lib.inkmote_use_pattern(runner.reader, ffi.NULL)


class Watcher:
    """Give `port` or `emulate` to read on a device, and then close it or use it in a `with`."""

    def __init__(
        self, fields: PathLike, *, port: str | SerialBase | None = None, emulate: str | None = None
    ) -> None:
        file = load_fields(fields)
        image = load_image(file.model)
        self.fields, self._runner = file.fields, Runner(image)
        check_fields(file, self._runner)
        self._reference = reference_of(file, self._runner)
        # The structs only point to their strings.
        self._members = [
            {
                key: ffi.new("char[]", value) if isinstance(value, bytes) else value
                for key, value in field.for_core().items()
                if value is not None
            }
            for field in file.fields
        ]
        self._structs = ffi.new("inkmote_field[]", self._members)
        self._states = ffi.new("inkmote_field_state[]", len(file.fields))
        self._resources = contextlib.ExitStack()
        self._client: Client | None = None
        if port or emulate:
            from inkmote.device.connect import connect

            self._client = self._resources.enter_context(connect(image, None, port, emulate))

    def _read_field(self, index: int, frame: Frame, motion: Any) -> Any:
        field, value = self.fields[index], ffi.new("inkmote_value *")
        _check_region(field, frame.size)
        device = (
            functools.partial(self._client.read, options=field.options) if self._client else None
        )
        with self._runner.reading(frame, field.region, lines=device) as reader:
            check(lib.inkmote_read_field(reader, frame.image, self._structs + index, motion, value))
        return value

    def read(self, image: ImageSource, seconds: float | None = None) -> dict[str, Value]:
        """`seconds` says when the picture was taken, on any steady clock; by default, now."""
        frame, motion = Frame(open_grey(image)), ffi.new("inkmote_motion *")
        check(lib.inkmote_align(self._runner.reader, frame.image, self._reference, motion))
        read = [self._read_field(index, frame, motion) for index in range(len(self.fields))]
        values = {}
        for index, (field, value) in enumerate(zip(self.fields, read, strict=True)):
            struct = self._structs + index
            lib.inkmote_accept_or_refuse(struct, _clock(seconds), self._states + index, value)
            exact = ffi.string(value.value).decode()
            moved = (lib.inkmote_follow(frame.image, motion, at) for at in struct.corners)
            values[field.name] = Value(
                Decimal(exact) if exact and value.is_number else exact or None,
                ffi.string(value.text).decode(),
                round(value.confidence / CERTAIN, 5),
                ffi.string(lib.inkmote_status_name(value.status)).decode(),
                corners_of(moved) if field.region and motion.found else None,
            )
        return values

    def set(self, name: str, number: Decimal | int, seconds: float | None = None) -> None:
        """Takes a number that a person has read as the truth."""
        names = [field.name for field in self.fields]
        if name not in names:
            raise InkmoteError(f"{name}: no such field; choose one of: {', '.join(names)}")
        index, exact = names.index(name), millionths(number, name)
        lib.inkmote_set_field(self._structs + index, self._states + index, exact, _clock(seconds))

    @property
    def state(self) -> dict[str, str]:
        """What each field remembers, ready for JSON. Assign it to go on from there."""
        return {
            field.name: bytes(ffi.buffer(self._states + index)).hex()
            for index, field in enumerate(self.fields)
        }

    @state.setter
    def state(self, saved: dict[str, str]) -> None:
        size = ffi.sizeof("inkmote_field_state")
        for index, field in enumerate(self.fields):
            content = bytes.fromhex(saved.get(field.name, "")).ljust(size, b"\0")
            ffi.memmove(self._states + index, content, size)

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _clock(seconds: float | None) -> int:
    return int(time.time() if seconds is None else seconds) % (1 << 32)

"""A fields file as C source."""

from typing import Any

from inkmote.core.image import ModelImage
from inkmote.core.runner import Runner
from inkmote.fields.file import FieldsFile
from inkmote.fields.watcher import check_fields, reference_of
from inkmote.model.export import DEFAULT_NAME, render_files

TEMPLATES = ("inkmote_model_fields.c", "inkmote_model_fields.h")


def c_literal(value: Any) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, bytes):  # in octal, which no following character can run into
        plain = (
            chr(byte) if chr(byte).isalnum() and byte < 128 else f"\\{byte:03o}" for byte in value
        )
        return '"' + "".join(plain) + '"'
    if isinstance(value, tuple):
        return "{" + ", ".join(map(c_literal, value)) + "}"
    return str(value).lower()


def field_sources(
    file: FieldsFile, image: ModelImage, name: str = DEFAULT_NAME
) -> dict[str, bytes]:
    runner = Runner(image)
    check_fields(file, runner)
    fields = [
        {member: c_literal(value) for member, value in field.for_core().items()}
        for field in file.fields
    ]
    return render_files(TEMPLATES, name, fields=fields, reference=reference_of(file, runner))

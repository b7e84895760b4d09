"""Writes a model as a folder that PlatformIO, Arduino and ESP-IDF each take as a library."""

import re
from pathlib import Path

from inkmote.core.engines import NATIVE, TFLM
from inkmote.core.image import ModelImage
from inkmote.defaults import DEFAULT_MODEL
from inkmote.errors import InkmoteError
from inkmote.files import PathLike, write_output
from inkmote.model.folder import load_image
from inkmote.model.memory import memory_formula
from inkmote.templates import render

DEFAULT_NAME = "inkmote_model"
TEMPLATES = (
    "inkmote_model.c", "inkmote_model.h", "library.json", "library.properties", "CMakeLists.txt",
)  # fmt: skip
# An export's header would hide the one of that name.
TAKEN_NAMES = re.compile(
    "inkmote(?!_model).*|crc32|numbers|self_test|arduino|sdkconfig|std.*|assert|ctype|errno|"
    "features|float|inttypes|limits|locale|math|memory|signal|strings?|time|unistd|wchar"
)


def check_name(name: str) -> str:
    if not re.fullmatch("[A-Za-z][A-Za-z0-9_]{0,39}", name):
        raise InkmoteError(
            f"--name {name!r} cannot be part of a C name; "
            "start with a letter, and use up to 40 letters, digits and underscores"
        )
    if TAKEN_NAMES.fullmatch(name.lower()):
        raise InkmoteError(f"--name {name} is taken by C or by the library; try my_{name}")
    return name


def render_files(templates: tuple[str, ...], name: str, **values: object) -> dict[str, bytes]:
    return {
        template.replace(DEFAULT_NAME, name): render(
            f"model/templates/{template}", name=name, **values
        ).encode()
        for template in templates
    }


def library_files(image: ModelImage, name: str = DEFAULT_NAME) -> dict[str, bytes]:
    return {f"{name}.bin": image.content} | render_files(
        TEMPLATES,
        name,
        header=image.header,
        image=image,
        content=image.content,
        native=memory_formula(image, NATIVE),
        tflm=memory_formula(image, TFLM),
    )


def write_unless_taken(out: Path, files: dict[str, bytes], force: bool) -> list[Path]:
    """An export becomes part of the user's project and may be edited, so none counts as ours."""
    write_output(
        {out / name: content for name, content in files.items()},
        lambda _: force,
        "choose another --out" + ", or add --force to replace it" * (not force),
    )
    return [out / name for name in files]


def export(
    model: PathLike | None = None,
    *,
    out: PathLike,
    fields: PathLike | None = None,
    name: str | None = None,
    esphome: bool = False,
    force: bool = False,
) -> list[Path]:
    """Write the model image as a C array with its header, and as a binary. A fields file is written
    as C too, and names the model unless that is given. `name` stands for `inkmote_model` in the
    names of files and symbols. With `esphome`, write an ESPHome component and its configurations
    instead, for a device of that `name`. Returns the files."""
    if fields is None:
        if esphome:
            raise InkmoteError("an ESPHome component reads fields; add --fields with their file")
        name = check_name(name or DEFAULT_NAME)
        files = library_files(load_image(model or DEFAULT_MODEL), name)
        return write_unless_taken(Path(out), files, force)
    from inkmote.fields.esphome import export_component
    from inkmote.fields.export import field_sources
    from inkmote.fields.file import load_fields

    file = load_fields(fields)
    image = load_image(model or file.model)
    if esphome:
        return export_component(file, image, Path(out), name, force)
    name = check_name(name or DEFAULT_NAME)
    files = library_files(image, name) | field_sources(file, image, name)
    return write_unless_taken(Path(out), files, force)

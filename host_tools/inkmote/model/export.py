"""Writes a model as a folder that PlatformIO, Arduino and ESP-IDF each take as a library."""

from pathlib import Path

from inkmote.core.engines import NATIVE, TFLM
from inkmote.core.image import ModelImage
from inkmote.defaults import DEFAULT_MODEL
from inkmote.files import PathLike, write_output
from inkmote.model.folder import load_image
from inkmote.model.memory import memory_formula
from inkmote.templates import render

SOURCES = ("inkmote_model.c", "inkmote_model.h")
MANIFESTS = ("library.json", "library.properties", "CMakeLists.txt")
BINARY = "inkmote_model.bin"


def library_files(image: ModelImage) -> dict[str, bytes]:
    values = {
        "header": image.header,
        "image": image,
        "content": image.content,
        "native": memory_formula(image, NATIVE),
        "tflm": memory_formula(image, TFLM),
    }
    texts = {
        name: render(f"model/templates/{name}", **values).encode() for name in SOURCES + MANIFESTS
    }
    return {BINARY: image.content} | texts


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
    force: bool = False,
    fields: PathLike | None = None,
) -> list[Path]:
    """Write the model image as a C array with its header, and as a binary. A fields file is written
    as C too, and names the model unless that is given. Returns the files."""
    if fields is None:
        return write_unless_taken(
            Path(out), library_files(load_image(model or DEFAULT_MODEL)), force
        )
    from inkmote.fields.export import field_sources
    from inkmote.fields.file import load_fields

    file = load_fields(fields)
    image = load_image(model or file.model)
    return write_unless_taken(Path(out), library_files(image) | field_sources(file, image), force)

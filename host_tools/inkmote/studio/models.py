"""The models that the studio offers: the shipped ones, and the folder's own."""

import functools
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from inkmote.defaults import SHIPPED_PREFIX
from inkmote.errors import InkmoteError
from inkmote.files import SHIPPED
from inkmote.lines import UNKNOWN
from inkmote.lines.labels.folders import STUDIO_FOLDER
from inkmote.model.folder import ModelFolder, load_image, shipped_models
from inkmote.studio.disk import version_of


class Model(NamedTuple):
    id: str  # as `--model` takes it, from within the folder
    name: str
    path: Path
    checksum: int
    alphabet: str
    height: int
    direction: str


def id_of(path: Path, folder: Path) -> str:
    return f"./{Path(os.path.relpath(path, folder)).as_posix()}"


@functools.lru_cache(maxsize=256)
def _describe(id_: str, path: Path, version: object) -> Model | None:
    if path.is_dir() and not ModelFolder(path).stored_image().header:
        return None  # a finder
    image, is_run = load_image(path), path.parent.parent.name == STUDIO_FOLDER
    return Model(
        id_,
        path.parent.name if is_run else id_.removeprefix(SHIPPED_PREFIX),
        path,
        image.checksum,
        image.alphabet.replace(UNKNOWN, ""),
        image.settings.height,
        "rtl" if image.settings.mirrored else "ltr",
    )


def list_models(folder: Path, own: Iterable[Path], problems: list[str]) -> dict[str, Model]:
    paths = {SHIPPED_PREFIX + name: SHIPPED / "models" / name for name in shipped_models()}
    models = {}
    for id_, path in (paths | {id_of(path, folder): path for path in own}).items():
        try:
            if model := _describe(id_, path, version_of(ModelFolder(path).image)):
                models[id_] = model
        except InkmoteError as error:
            problems.append(str(error))
    return models

"""A model's folder. docs/formats.md lists what it holds."""

import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from inkmote.core.image import ModelImage
from inkmote.defaults import DEFAULT_MODEL, SHIPPED_PREFIX
from inkmote.errors import InkmoteError
from inkmote.files import SHIPPED, PathLike, refuse_foreign, write_output

FOLDER_FORMAT = 1
IMAGE_NAME = "model.inkm"
IMAGE_MAGIC = b"INKM"
CHECKPOINT_MARK = b"progress.npy"  # a member of the archive
GRAPH_MARK = b"inkmote "  # the start of a graph's description
USUAL_NETWORKS = {"reader": DEFAULT_MODEL.removeprefix(SHIPPED_PREFIX), "finder": "finder"}
REMEDY = "move it away, or choose another --out"


class ModelFolder:
    def __init__(self, path: Path, shipped: bool = False) -> None:
        self.path, self.shipped = path, shipped
        self.manifest = path / "model.json"
        self.recipe = path / "recipe.toml"
        self.weights = path / "weights.npz"
        self.checkpoint = path / "checkpoint.npz"
        self.alphabet = path / "alphabet.json"
        self.graphs = path / "graphs"
        self.image = path / IMAGE_NAME
        self.curves = path / "curves.png"

    def holds_model(self) -> bool:
        return self.image.is_file() or self.weights.is_file()

    def _recorded(self) -> set[str]:
        """The sections of the manifest; none if the file is another program's."""
        try:
            manifest = json.loads(self.manifest.read_bytes())
            return set(manifest) if isinstance(manifest["format"], int) else set()
        except (OSError, ValueError, TypeError, KeyError):
            return set()

    def wrote(self, path: Path) -> bool:
        """Whether inkmote wrote this file: known by its content, or else by the record of the step
        that writes it. That holds for folders of every release, wherever they are copied."""
        if not path.is_file():
            return False
        if path == self.manifest:
            return bool(self._recorded())
        if path == self.image:
            return _is_image(path) or "quantization" in self._recorded()
        if path == self.checkpoint:
            return CHECKPOINT_MARK in path.read_bytes()
        if path.suffix == ".tflite":
            return GRAPH_MARK in path.read_bytes()
        if path in (self.recipe, self.weights):
            return self.wrote(self.checkpoint)
        if path == self.curves:
            return "training" in self._recorded()
        return "quantization" in self._recorded() or self.wrote(self.image)

    def refuse_foreign(self, paths: Iterable[Path]) -> None:
        refuse_foreign(paths, self.wrote, REMEDY)

    def write(self, files: Mapping[Path, bytes | str]) -> None:
        write_output(files, self.wrote, REMEDY)

    def read_manifest(self) -> dict[str, Any]:
        if not self.manifest.exists():
            return {"format": FOLDER_FORMAT}
        try:
            manifest = dict(json.loads(self.manifest.read_bytes()))
        except (ValueError, TypeError) as error:
            raise InkmoteError(
                f"{self.manifest}: damaged ({error}); restore or delete it"
            ) from error
        if manifest.get("format") != FOLDER_FORMAT:
            raise InkmoteError(
                f"{self.path}: a model folder of format {manifest.get('format')}, which this "
                "inkmote does not know; upgrade inkmote"
            )
        return manifest

    def manifest_with(self, **sections: object) -> str:
        return json.dumps(self.read_manifest() | sections, indent=1) + "\n"

    def load_image(self) -> ModelImage:
        return _completed(self.stored_image())

    def stored_image(self) -> ModelImage:
        if not self.image.is_file():
            raise InkmoteError(
                f"{self.path}: no {IMAGE_NAME} yet; run `inkmote quantize {self.path}`"
            )
        return ModelImage(self.image.read_bytes(), self.image)


def shipped_network(name: str) -> bytes:
    return ModelFolder(SHIPPED / "models" / USUAL_NETWORKS[name]).stored_image().networks[name]


def _completed(image: ModelImage) -> ModelImage:
    """A reader on its own gains the shipped finder, and a finder the default reader."""
    if not image.header:
        reader = find_model(DEFAULT_MODEL).stored_image()
        return reader.with_finder(image.networks["finder"])
    return image if image.finder else image.with_finder(shipped_network("finder"))


def choose_finder(named: PathLike | None = None, *folders: ModelFolder | None) -> bytes:
    """That of the named model, or else of the first folder that has one, or else the shipped."""
    if named:
        return load_image(named).networks["finder"]
    images = (folder.stored_image() for folder in folders if folder and folder.image.is_file())
    return next((i.networks["finder"] for i in images if i.finder), None) or shipped_network(
        "finder"
    )


def shipped_models() -> list[str]:
    return sorted(path.parent.name for path in SHIPPED.glob(f"models/*/{IMAGE_NAME}"))


def choose_shipped(name: PathLike, differs_here: Callable[[Path], bool]) -> Path | None:
    """The shipped folder that `name` means, if any; a Path never means one. Where the user's own
    of that name `differs_here` from that folder, they must choose."""
    if not isinstance(name, str):
        return None
    bare = name.removeprefix(SHIPPED_PREFIX)
    folder = next((path for path in SHIPPED.glob("models/*") if path.name == bare), None)
    if folder and bare == name and differs_here(folder):
        raise InkmoteError(
            f"{name}: both shipped with inkmote and in this folder; "
            f"write ./{name} for yours, or {SHIPPED_PREFIX}{name} for the shipped one"
        )
    return folder


def _is_image(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(IMAGE_MAGIC)


def _shipped_folder(name: PathLike) -> ModelFolder | None:
    def differs_here(shipped: Path) -> bool:
        own = Path(name)
        return (ModelFolder(own).holds_model() or _is_image(own)) and not own.samefile(shipped)

    if str(name).removeprefix(SHIPPED_PREFIX) not in shipped_models():
        return None
    folder = choose_shipped(name, differs_here)
    return ModelFolder(folder, shipped=True) if folder else None


def find_model(name: PathLike) -> ModelFolder:
    """A shipped model's name, or a folder."""
    folder = _shipped_folder(name) or ModelFolder(Path(name))
    if not folder.holds_model():
        raise InkmoteError(
            f"{name}: not a model; "
            f"give a folder that `inkmote train` wrote, or one of: {', '.join(shipped_models())}"
        )
    folder.read_manifest()
    return folder


def load_image(name: PathLike) -> ModelImage:
    """From a shipped name, a model folder, or an image file."""
    path = Path(name)
    if path.is_file() and not _shipped_folder(name):
        return _completed(ModelImage(path.read_bytes(), path))
    return find_model(name).load_image()

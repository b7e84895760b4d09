"""A model's folder. docs/formats.md lists what it holds."""

import json
from pathlib import Path
from typing import Any

from inkmote.core.image import ModelImage
from inkmote.errors import InkmoteError
from inkmote.files import SHIPPED, PathLike

FOLDER_FORMAT = 1
IMAGE_NAME = "model.inkm"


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
        if not self.image.is_file():
            raise InkmoteError(
                f"{self.path}: no {IMAGE_NAME} yet; run `inkmote quantize {self.path}`"
            )
        return ModelImage(self.image.read_bytes(), self.image)


def find_model(name: PathLike) -> ModelFolder:
    """A bare name is a shipped model before it is a folder; write ./latin for the folder."""
    shipped = sorted(path.parent.name for path in SHIPPED.glob(f"models/*/{IMAGE_NAME}"))
    folder = (
        ModelFolder(SHIPPED / "models" / name, True) if name in shipped else ModelFolder(Path(name))
    )
    if not (folder.image.is_file() or folder.weights.is_file()):
        raise InkmoteError(
            f"{name}: not a model; "
            f"give a folder that `inkmote train` wrote, or one of: {', '.join(shipped)}"
        )
    folder.read_manifest()
    return folder


def load_image(name: PathLike) -> ModelImage:
    """From a shipped name, a model folder, or an image file."""
    path = Path(name)
    return ModelImage(path.read_bytes(), path) if path.is_file() else find_model(name).load_image()

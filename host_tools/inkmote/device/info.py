"""`info`: a model's sizes and cost, and the boards that it fits."""

from typing import Any

from inkmote.defaults import DEFAULT_MODEL, SHIPPED_PREFIX
from inkmote.device.boards import BOARDS, fit
from inkmote.files import SHIPPED, PathLike
from inkmote.model.folder import load_image


def info(model: PathLike = DEFAULT_MODEL) -> dict[str, Any]:
    image = load_image(model)
    header = image.header
    return {
        "model": str(model).removeprefix(SHIPPED_PREFIX),
        "model_bytes": len(image.content),
        "checksum": f"{image.checksum:08x}",
        "format": image.format,
        "networks": {name: len(content) for name, content in image.networks.items()},
        "alphabet": image.alphabet,
        "height": header.input.height,
        "channels": header.channels,
        "direction": "rtl" if header.input.mirrored else "ltr",
        "macs_per_column": round(image.frame_macs / header.stride),
        "boards": [
            fit(image, board, engine)._asdict()
            for board in BOARDS.values()
            for engine in board.engines
        ],
        "library": str(SHIPPED / "firmware"),
    }

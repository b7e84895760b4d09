"""The folder of `read --save-prepared`."""

import io
from pathlib import Path

from PIL import Image, PngImagePlugin

from inkmote.files import write_output

MARK = {"Software": "inkmote"}


def _is_prepared(path: Path, height: int) -> bool:
    try:
        with Image.open(path, formats=["PNG"]) as image:
            # Release 0.1 left no mark: its pictures are bare, grey and as high as the new one.
            bare = not image.info and image.mode == "L" and image.height == height
            return bare or image.info == MARK
    except (OSError, Image.DecompressionBombError):
        return False


class PreparedFolder:
    def __init__(self, path: Path) -> None:
        self._path, self._taken = path, set[str]()

    def save(self, picture: Image.Image, source: str) -> None:
        name = Path(source).stem
        while name.casefold() in self._taken:  # images from different folders may share a name
            name += "_"
        self._taken.add(name.casefold())
        content, notes = io.BytesIO(), PngImagePlugin.PngInfo()
        for key, value in MARK.items():
            notes.add_text(key, value)
        picture.save(content, "PNG", pnginfo=notes)
        write_output(
            {self._path / f"{name}.prepared.png": content.getvalue()},
            lambda path: _is_prepared(path, picture.height),
            "give --save-prepared another folder",
        )

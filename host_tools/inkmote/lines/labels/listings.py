"""One file that labels many images: a table, a list, PPOCRLabel's Label.txt or docTR's JSON."""

import os
import unicodedata
from pathlib import Path, PurePosixPath

from inkmote.errors import InkmoteError
from inkmote.lines.labels import parse_json, read_text
from inkmote.lines.labels.boxes import BOX_SUFFIXES, PADDLE_ROW, parse_paddle_boxes
from inkmote.lines.labels.rows import split_rows
from inkmote.lines.samples import Dataset


def _find_image(folder: Path, name: str, place: str, also_in: Path | None = None) -> Path:
    """macOS and Windows may differ on whether an accent is part of its letter."""
    name = name.strip().replace("\\", "/")
    names = [name, *(unicodedata.normalize(form, name) for form in ("NFC", "NFD"))]
    paths = [folder / name for name in names]
    paths += [also_in / PurePosixPath(name).name for name in names] if also_in else []
    if found := next(filter(os.path.isfile, paths), None):
        return found
    raise InkmoteError(f"{place}: no image at {paths[0]}; paths start from the list's folder")


def _read_doctr(path: Path) -> Dataset:
    dataset, labels = Dataset(), parse_json(read_text(path), path)
    if not isinstance(labels, dict) or not all(isinstance(text, str) for text in labels.values()):
        remedy = (
            "give the folder that holds it and its picture"
            if path.name.lower().endswith(BOX_SUFFIXES)
            else 'write {"NAME.png": "text", ...}, as for docTR\'s recognition'
        )
        raise InkmoteError(f"{path}: does not give a text for each image's name; {remedy}")
    for name, text in labels.items():
        with dataset.noting_problems():
            images = path.parent / "images"
            folder = images if images.is_dir() and "/" not in name else path.parent
            dataset.add_line(_find_image(folder, name, str(path), path.parent), text)
    return dataset


def read_listing(path: Path) -> Dataset:
    if path.suffix.lower() == ".json":
        return _read_doctr(path)
    dataset, folder, rows = Dataset(), path.parent, split_rows(path, read_text(path))
    has_boxes = any(PADDLE_ROW.match(row.text) for row in rows) or all(
        row.text.strip() == "[]" for row in rows
    )
    for number, name, text, group, fault in rows:
        place = f"{path}:{number}"
        with dataset.noting_problems():
            if fault:
                raise InkmoteError(f"{place}: {fault}")
            if has_boxes:
                # PPOCRLabel starts each path with the name that the file's own folder had.
                own_folder = folder if name.count("/") + name.count("\\") == 1 else None
                image = _find_image(folder, name, place, own_folder)
                dataset.add_picture(image, parse_paddle_boxes(text, place), group)
            else:
                dataset.add_line(_find_image(folder, name, place), text, group)
    return dataset

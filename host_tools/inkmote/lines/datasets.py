"""Reads the three forms of DATA: a folder of pairs, a CSV table, or a `path<TAB>text` list."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from inkmote.errors import InkmoteError
from inkmote.files import PathLike
from inkmote.lines.samples import Dataset, normalize

__all__ = ["LABEL_SUFFIX", "Dataset", "load_dataset", "normalize", "read_text"]

IMAGE_SUFFIXES = {
    ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".gif", ".pgm", ".pbm", ".ppm",
}  # fmt: skip
LABEL_SUFFIX = ".gt.txt"
QUOTED = re.compile(r'"([^"]|"")*"')


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InkmoteError(f"{path}: not UTF-8 text; save it as UTF-8") from error


def _from_folder(folder: Path) -> Dataset:
    def key(path: Path, stem: str) -> tuple[Path, str]:
        return path.parent, unicodedata.normalize("NFC", stem)

    files = sorted(path for path in folder.rglob("*") if not path.name.startswith("."))
    labels = {
        key(path, path.name[: -len(LABEL_SUFFIX)]): path
        for path in files
        if path.name.lower().endswith(LABEL_SUFFIX)
    }
    dataset, used = Dataset(), set()
    for image in (path for path in files if path.suffix.lower() in IMAGE_SUFFIXES):
        # OCRopus and Kraken name a line's images `x.bin.png` and `x.nrm.png`.
        stem = image.stem.removesuffix(".bin").removesuffix(".nrm")
        label = next(
            filter(None, (labels.get(key(image, name)) for name in (image.name, image.stem, stem))),
            None,
        )
        if label is None:
            dataset.problems.append(f"{image}: no label; write its text in {stem}{LABEL_SUFFIX}")
        elif label not in used or stem == image.stem:
            used.add(label)
            try:
                dataset.add_line(image, read_text(label))
            except InkmoteError as error:
                dataset.problems.append(str(error))
    dataset.problems += [
        f"{label}: no image of that name; add it or remove the label"
        for label in labels.values()
        if label not in used
    ]
    return dataset


class _Row(NamedTuple):
    number: int
    image: str
    text: str | None  # None if the row is malformed
    group: str = ""


def _find_header(lines: list[str]) -> tuple[int, str, list[str]] | None:
    """Its line's number, its separator and its names. A title may stand above it."""
    for number, line in enumerate(lines[:50], 1):
        for separator in ",;\t":
            cells = line.split(separator)
            names = [cell.strip().strip('"').strip().lower() for cell in cells]
            if "image" in names and "text" in names:
                return number, separator, names
    return None


def _table_rows(
    path: Path, lines: list[str], start: int, separator: str, names: list[str]
) -> Iterator[_Row]:
    body = io.StringIO("\n".join(lines[start:]))
    rows = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in filter(lambda row: "".join(row).strip(), rows):
            cells = dict(zip(names, row, strict=False))
            text = None if "".join(row[len(names) :]).strip() else cells.get("text")
            yield _Row(start + rows.line_num, cells.get("image", ""), text, cells.get("group", ""))
    except csv.Error as error:
        raise InkmoteError(
            f"{path}:{start + rows.line_num}: {error}; "
            "quote the text and double each quote mark in it"
        ) from error


def _list_rows(lines: list[str]) -> Iterator[_Row]:
    """Quote marks are text, unless they are plainly a spreadsheet's: doubled inside, or on all."""
    listed = False
    for number, line in enumerate(lines, 1):
        cells = [cell.strip() for cell in line.rstrip().split("\t")] + [""] * line.endswith("\t")
        cells = [
            cell[1:-1].replace('""', '"')
            if QUOTED.fullmatch(cell) and ('""' in cell or line[0] == '"')
            else cell
            for cell in cells
        ]
        listed |= Path(cells[0]).suffix.lower() in IMAGE_SUFFIXES  # until then, it is a title
        if listed and line.strip():
            yield _Row(
                number, cells[0], cells[1] if len(cells) > 1 and not any(cells[2:]) else None
            )


def _from_file(path: Path) -> Dataset:
    dataset, lines = Dataset(), read_text(path).split("\n")
    header = _find_header(lines)
    rows = list(_table_rows(path, lines, *header) if header else _list_rows(lines))
    if not rows and not header:
        raise InkmoteError(
            f"{path}: neither a table with `image` and `text` columns nor a `path<TAB>text` list; "
            "add that header, or start each line with an image's path and a tab"
        )
    for number, name, text, group in rows:
        image = path.parent / name.strip().replace("\\", "/")
        if text is None:
            dataset.problems.append(
                f"{path}:{number}: wrong number of cells; give image and text, name any other "
                "column in a header, and quote text that holds the separator"
            )
        elif not image.is_file():
            dataset.problems.append(
                f"{path}:{number}: no image at {image}; paths start from the list's folder"
            )
        else:
            dataset.add_line(image, text, group)
    return dataset


def load_dataset(data: PathLike) -> Dataset:
    path = Path(data)
    if not path.exists():
        raise InkmoteError(f"{path}: no such folder or file; check the path")
    dataset = _from_folder(path) if path.is_dir() else _from_file(path)
    if not dataset.samples:
        first = (
            dataset.problems[0]
            if dataset.problems
            else f"each image needs a {LABEL_SUFFIX} file or a row"
        )
        raise InkmoteError(f"{path}: no labelled lines ({first})")
    return dataset

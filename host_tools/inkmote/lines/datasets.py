"""Reads the three forms of DATA: a folder of pairs, a CSV table, or a `path<TAB>text` list."""

import csv
import io
import logging
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from inkmote.errors import InkmoteError
from inkmote.files import PathLike

IMAGE_SUFFIXES = {
    ".png",
    ".jpg",
    ".jpeg",
    ".tif",
    ".tiff",
    ".bmp",
    ".webp",
    ".gif",
    ".pgm",
    ".pbm",
    ".ppm",
}
LABEL_SUFFIX = ".gt.txt"
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sample:
    path: Path
    text: str
    group: str


@dataclass
class Dataset:
    samples: list[Sample] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # one line for each file that cannot be used

    def report_problems(self) -> None:
        for problem in self.problems:
            log.warning("skipped %s", problem)


def normalize(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InkmoteError(f"{path}: not UTF-8 text; save it as UTF-8") from error


def _sample(path: Path, text: str, group: str = "") -> Sample:
    """Without a stated group, `GROUP__ITEM.png` names it; any other image is its own."""
    return Sample(
        path,
        normalize(text),
        group.strip() or (path.name.split("__")[0] if "__" in path.name else str(path)),
    )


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
                dataset.samples.append(_sample(image, read_text(label)))
            except InkmoteError as error:
                dataset.problems.append(str(error))
    dataset.problems += [
        f"{label}: no image of that name; add it or remove the label"
        for label in labels.values()
        if label not in used
    ]
    return dataset


def _table_rows(path: Path, text: str) -> Iterator[tuple[int, str, str | None, str]]:
    """Line number, image, text and group. The text is None where the row is malformed."""
    lines = text.split("\n")
    for start, line in enumerate(lines[:50]):
        for separator in ",;\t":
            header = [
                cell.strip().lower() for cell in next(csv.reader([line], delimiter=separator), [])
            ]
            if "image" in header and "text" in header:
                body = io.StringIO("\n".join(lines[start + 1 :]))
                rows = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
                try:
                    for row in filter(lambda row: "".join(row).strip(), rows):
                        cells = dict(zip(header, row, strict=False))
                        label = None if "".join(row[len(header) :]).strip() else cells.get("text")
                        yield (
                            start + 1 + rows.line_num,
                            cells.get("image", ""),
                            label,
                            cells.get("group", ""),
                        )
                except csv.Error as error:
                    raise InkmoteError(
                        f"{path}:{start + 1 + rows.line_num}: {error}; "
                        "quote the text and double each quote mark in it"
                    ) from error
                return
    if "\t" not in text:
        raise InkmoteError(
            f"{path}: neither a table with `image` and `text` columns nor a `path<TAB>text` list; "
            "add the header or the tabs"
        )
    listed = False
    for number, line in enumerate(lines, 1):
        image, tab, label = line.partition("\t")
        listed |= Path(image.strip()).suffix.lower() in IMAGE_SUFFIXES  # until then, it is a title
        if listed and line.strip():
            yield number, image, label if tab else None, ""


def _from_file(path: Path) -> Dataset:
    dataset = Dataset()
    for number, name, text, group in _table_rows(path, read_text(path)):
        image = path.parent / name.strip().replace("\\", "/")
        if text is None:
            dataset.problems.append(
                f"{path}:{number}: wrong number of cells; "
                "give image and text, and quote text that holds the separator"
            )
        elif not image.is_file():
            dataset.problems.append(
                f"{path}:{number}: no image at {image}; paths start from the list's folder"
            )
        else:
            dataset.samples.append(_sample(image, text, group))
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

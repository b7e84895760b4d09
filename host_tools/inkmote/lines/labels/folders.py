"""A folder of images with their labels. Each image takes the first of: a file of boxes beside
it, ALTO or PAGE XML, a text beside it, a row in another tool's label file."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from inkmote.lines.labels import IMAGE_SUFFIXES, LABEL_SUFFIX, read_text
from inkmote.lines.labels.boxes import BOX_SUFFIXES, read_boxes
from inkmote.lines.labels.layout_xml import read_layout
from inkmote.lines.labels.listings import read_listing
from inkmote.lines.samples import Dataset

PADDLE_LISTING, PADDLE_CROPS = "Label.txt", "crop_img"
LISTINGS = (PADDLE_LISTING, "labels.csv", "labels.json")  # PPOCRLabel's, EasyOCR's, docTR's
STUDIO_FOLDER = "inkmote-studio"  # its runs hold copies of the lines around it
# OCRopus and Kraken name a line's images `x.bin.png` and `x.nrm.png`.
VERSIONS = (".bin", ".nrm")


def list_files(root: Path, problems: list[str], stays_inside: bool = False) -> Iterator[Path]:
    """Follows links, but enters no folder twice, none above the root, and no hidden one."""
    top = root.resolve()
    seen = set(top.parents)

    def leads_out(path: Path) -> bool:
        if out := stays_inside and path.is_symlink() and not path.resolve().is_relative_to(top):
            problems.append(f"{path}: a link that leads out of the folder; copy its files here")
        return out

    def note(error: OSError) -> None:
        problems.append(f"{error.filename}: {str(error.strerror).lower()}; make it readable")

    for folder, subfolders, names in os.walk(root, onerror=note, followlinks=True):
        if (real := Path(folder).resolve()) in seen:
            subfolders.clear()
            continue
        seen.add(real)
        copies = PADDLE_CROPS if PADDLE_LISTING in names else None
        subfolders[:] = sorted(
            name
            for name in subfolders
            if name[0] != "."
            and name not in (copies, STUDIO_FOLDER)
            and not leads_out(Path(folder, name))
        )
        for path in (Path(folder, name) for name in names if name[0] != "."):
            if not path.exists():
                problems.append(f"{path}: a link that leads nowhere; mend or remove it")
            elif not leads_out(path):
                yield path


def _stem(image: Path) -> str:
    return Path(image.stem).stem if image.stem.endswith(VERSIONS) else image.stem


class _Folder:
    def __init__(self, files: Iterable[Path]) -> None:
        self.dataset, self._orphans = Dataset(), list[Path]()
        self._files = sorted(files)
        self._images = [path for path in self._files if path.suffix.lower() in IMAGE_SUFFIXES]
        self._labelled: set[Path] = set()

    def _is_free(self, image: Path) -> bool:
        return image.resolve() not in self._labelled

    def _pairs(self, suffix: str) -> list[tuple[Path, Path]]:
        """The images still without a label that have a file of this suffix, and that file."""

        def key(path: Path, stem: str) -> tuple[Path, str]:
            return path.parent, unicodedata.normalize("NFC", stem)

        labels = {
            key(path, path.name[: -len(suffix)]): path
            for path in self._files
            if path.name.lower().endswith(suffix)
        }
        pairs, used, taken, outranked = [], set(), set(), set[Path]()
        for image in self._images:
            names = image.name, image.stem, _stem(image)
            found = list(filter(None, (labels.get(key(image, name)) for name in names)))
            outranked.update(found[1:])
            if label := next(iter(found), None):
                if self._is_free(image) and (label not in used or _stem(image) == image.stem):
                    pairs.append((image, label))
                used.add(label)
                taken.add(image.resolve())
        self._labelled |= taken
        used |= outranked
        self._orphans += [label for label in labels.values() if label not in used]
        return pairs

    def _take(self, other: Dataset) -> None:
        samples = [sample for sample in other.samples if self._is_free(sample.path)]
        pictures = [picture for picture in other.pictures if self._is_free(picture.path)]
        self.dataset.samples += samples
        self.dataset.pictures += pictures
        self.dataset.problems += other.problems
        self._labelled.update(sample.path.resolve() for sample in samples)
        self._labelled.update(picture.path.resolve() for picture in pictures)

    def read(self, needs_all: bool) -> Dataset:
        dataset = self.dataset
        for suffix in BOX_SUFFIXES:
            for image, label in self._pairs(suffix):
                with dataset.noting_problems():
                    dataset.add_picture(image, read_boxes(label))
        layouts = [path for path in self._files if path.suffix.lower() == ".xml"]
        # Transkribus exports both, and only its PAGE files have the lines' outlines.
        for path in sorted(layouts, key=lambda path: path.parent.name == "alto"):
            with dataset.noting_problems():
                self._take(read_layout(path) or Dataset())
        for image, label in self._pairs(LABEL_SUFFIX):
            with dataset.noting_problems():
                dataset.add_line(image, read_text(label))
        listings = [path for path in self._files if path.name in LISTINGS]
        for path in listings if any(map(self._is_free, self._images)) else []:
            with dataset.noting_problems():
                self._take(read_listing(path))
        dataset.problems += [
            f"{image}: no label; write its text in {_stem(image)}{LABEL_SUFFIX}"
            for image in filter(self._is_free, self._images if needs_all else [])
        ]
        dataset.problems += [
            f"{label}: no image of that name; add it or remove the label" for label in self._orphans
        ]
        return dataset


def read_files(files: Iterable[Path]) -> Dataset:
    """The labels among these files. An image may have none."""
    return _Folder(files).read(needs_all=False)


def read_folder(root: Path) -> Dataset:
    problems = list[str]()
    dataset = _Folder(list_files(root, problems)).read(needs_all=True)
    dataset.problems[:0] = problems
    return dataset

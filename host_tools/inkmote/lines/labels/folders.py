"""A folder of images with their labels. Each image takes the first of: a file of boxes beside
it, ALTO or PAGE XML, a text beside it, a row in another tool's label file."""

import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from inkmote.lines.labels import IMAGE_SUFFIXES, LABEL_SUFFIX, read_text
from inkmote.lines.labels.boxes import BOX_SUFFIXES, read_boxes
from inkmote.lines.labels.layout_xml import read_layout
from inkmote.lines.labels.listings import read_listing
from inkmote.lines.samples import Dataset

PADDLE_LISTING, PADDLE_CROPS = "Label.txt", "crop_img"
LISTINGS = (PADDLE_LISTING, "labels.csv", "labels.json")  # PPOCRLabel's, EasyOCR's, docTR's
# OCRopus and Kraken name a line's images `x.bin.png` and `x.nrm.png`.
VERSIONS = (".bin", ".nrm")


def _files(root: Path, problems: list[str]) -> Iterator[Path]:
    """Follows links, but enters no folder twice, none above the root, and no hidden one."""
    seen = set(root.resolve().parents)

    def note(error: OSError) -> None:
        problems.append(f"{error.filename}: {str(error.strerror).lower()}; make it readable")

    for folder, subfolders, names in os.walk(root, onerror=note, followlinks=True):
        if (real := Path(folder).resolve()) in seen:
            subfolders.clear()
            continue
        seen.add(real)
        copies = PADDLE_CROPS if PADDLE_LISTING in names else None
        subfolders[:] = sorted(name for name in subfolders if name[0] != "." and name != copies)
        for path in (Path(folder, name) for name in names if name[0] != "."):
            if path.exists():
                yield path
            else:
                problems.append(f"{path}: a link that leads nowhere; mend or remove it")


def _stem(image: Path) -> str:
    return Path(image.stem).stem if image.stem.endswith(VERSIONS) else image.stem


class _Folder:
    def __init__(self, root: Path) -> None:
        self.dataset, self._orphans = Dataset(), list[Path]()
        self._files = sorted(_files(root, self.dataset.problems))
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
        pairs, used, taken = [], set(), set()
        for image in self._images:
            found = (
                labels.get(key(image, name)) for name in (image.name, image.stem, _stem(image))
            )
            if label := next(filter(None, found), None):
                if self._is_free(image) and (label not in used or _stem(image) == image.stem):
                    pairs.append((image, label))
                used.add(label)
                taken.add(image.resolve())
        self._labelled |= taken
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

    def read(self) -> Dataset:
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
            for image in filter(self._is_free, self._images)
        ]
        dataset.problems += [
            f"{label}: no image of that name; add it or remove the label" for label in self._orphans
        ]
        return dataset


def read_folder(root: Path) -> Dataset:
    return _Folder(root).read()

"""Opens DATA, a folder or a label file, as lines or as whole pictures. See docs/your-data.md."""

from pathlib import Path

from inkmote.errors import InkmoteError
from inkmote.files import PathLike
from inkmote.lines.labels import LABEL_SUFFIX, read_text
from inkmote.lines.labels.folders import read_folder
from inkmote.lines.labels.layout_xml import read_layout
from inkmote.lines.labels.listings import read_listing
from inkmote.lines.samples import Dataset, normalize

__all__ = ["LABEL_SUFFIX", "load_dataset", "load_pictures", "normalize", "read_text"]


def _read(path: Path) -> Dataset:
    if not path.exists():
        raise InkmoteError(f"{path}: no such folder or file; check the path")
    if path.is_dir():
        return read_folder(path)
    if path.suffix.lower() != ".xml":
        return read_listing(path)
    if layout := read_layout(path):
        return layout
    raise InkmoteError(f"{path}: neither ALTO nor PAGE XML; export it as one of those")


def load_dataset(data: PathLike) -> Dataset:
    """Has at least one of `samples`. Open each with `cutting.open_sample`."""
    dataset = _read(Path(data))
    if not dataset.samples:
        need = (
            "no box has legible text"
            if dataset.pictures
            else f"each image needs a {LABEL_SUFFIX} file or a row"
        )
        raise InkmoteError(f"{data}: no labelled lines ({next(iter(dataset.problems), need)})")
    return dataset


def load_pictures(data: PathLike) -> Dataset:
    """Has at least one of `pictures`. Open each with `cutting.open_labelled`."""
    dataset = _read(Path(data))
    if not dataset.pictures:
        need = "label them with PPOCRLabel, or give ALTO, PAGE or NAME.corners.json files"
        raise InkmoteError(f"{data}: no pictures with boxes ({next(iter(dataset.problems), need)})")
    return dataset

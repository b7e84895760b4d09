"""The text lines of a page in ALTO or PAGE XML, as eScriptorium and Transkribus export them."""

import math
import os
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from inkmote.errors import InkmoteError
from inkmote.lines.corners import from_outline, from_rectangle
from inkmote.lines.images import picture_size
from inkmote.lines.labels import IMAGE_SUFFIXES
from inkmote.lines.samples import Box, Dataset, Point

SEPARATORS = str.maketrans(",()", "   ")
SAME_SHAPE = 0.02  # by which two scales of one picture may differ in their proportions


class Scale(NamedTuple):
    """From the file's units to pixels."""

    x: float = 1
    y: float = 1

    def points(self, text: str) -> list[Point]:
        numbers = [float(number) for number in text.translate(SEPARATORS).split()]
        return [(x * self.x, y * self.y) for x, y in zip(numbers[::2], numbers[1::2], strict=True)]


def _attribute(parent: Element, path: str, name: str) -> str:
    found = parent.find(path)
    return "" if found is None else found.get(name, "")


def _alto_box(line: Element, scale: Scale) -> Box:
    text = "".join(
        " " * part.tag.endswith("String") + part.get("CONTENT", "")
        for part in line
        if part.tag.endswith(("String", "HYP"))
    )
    if outline := _attribute(line, "{*}Shape/{*}Polygon", "POINTS"):
        baseline = line.get("BASELINE", "").translate(SEPARATORS)
        is_path = len(baseline.split()) > 1  # before ALTO 4.2 it is one height
        return Box(text, from_outline(scale.points(outline), scale.points(baseline * is_path)))
    place = " ".join(line.get(name, "") for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT"))
    start, size = scale.points(place)
    return Box(text, from_rectangle(*start, *size))


def _main_text(element: Element) -> str:
    """Of several transcriptions, the lowest index is the main one."""
    versions = sorted(element.findall("{*}TextEquiv"), key=lambda one: int(one.get("index", 0)))
    return versions[0].findtext("{*}Unicode", "") if versions else ""


def _page_box(line: Element, scale: Scale) -> Box:
    text = _main_text(line) or " ".join(map(_main_text, line.findall("{*}Word")))
    outline, baseline = (
        scale.points(_attribute(line, path, "points")) for path in ("{*}Coords", "{*}Baseline")
    )
    return Box(text, from_outline(outline, baseline))


def _find_picture(path: Path, stated: str) -> Path:
    """Transkribus puts the XML in a subfolder, and may name the picture as it names the XML."""
    name = PureWindowsPath(stated.strip()).name
    suffixes = sorted(IMAGE_SUFFIXES | {suffix.upper() for suffix in IMAGE_SUFFIXES})
    names = [name, *(path.stem + suffix for suffix in suffixes)]
    above = path.parent.parent if path.parent.name not in ("", "..") else path.parent / ".."
    places = [path.parent / stated.strip().replace("\\", "/")]
    places += [folder / name for name in names for folder in (path.parent, above)]
    if found := next(filter(os.path.isfile, places), None):
        return found
    raise InkmoteError(f"{path}: its picture {name} is not beside it; export it with its images")


def _scale(path: Path, picture: Path, stated: tuple[str | None, str | None]) -> Scale:
    """ALTO may count in other units, and a picture may be exported smaller than it was labelled."""
    try:
        width, height = (float(side or 0) for side in stated)
    except ValueError as error:
        raise InkmoteError(f"{path}: the page's size is no number; export it again") from error
    if not (width > 0 and height > 0):
        return Scale()
    size = picture_size(picture)
    scale = Scale(size[0] / width, size[1] / height)
    if not math.isclose(scale.x, scale.y, rel_tol=SAME_SHAPE):
        raise InkmoteError(
            f"{path}: describes a page of {width:g} x {height:g}, but {picture.name} is "
            f"{size[0]} x {size[1]}; give the picture that was labelled, uncropped and unturned"
        )
    return scale


def _parse(path: Path) -> Element:
    try:
        return ElementTree.fromstring(path.read_bytes())
    except DefusedXmlException as error:
        raise InkmoteError(f"{path}: declares entities, which is unsafe; remove them") from error
    except (ParseError, LookupError, ValueError, OSError) as error:
        raise InkmoteError(f"{path}: not readable XML ({error}); export it again") from error


def read_layout(path: Path) -> Dataset | None:
    """None for any other kind of XML."""
    root, dataset = _parse(path), Dataset()
    kind, pages = root.tag.rpartition("}")[2], root.findall(".//{*}Page")
    if kind not in ("alto", "PcGts"):
        return None
    if len(pages) != 1:
        raise InkmoteError(f"{path}: describes {len(pages)} pages; export one file for each page")
    [page] = pages
    make_box: Callable[[Element, Scale], Box]
    if kind == "alto":
        name, make_box = root.findtext(".//{*}fileName", ""), _alto_box
        size = page.get("WIDTH"), page.get("HEIGHT")
        if root.findtext(".//{*}MeasurementUnit", "pixel").strip() != "pixel" and not all(size):
            raise InkmoteError(f"{path}: gives neither pixels nor the page's size; export pixels")
    else:
        name, make_box = page.get("imageFilename", ""), _page_box
        size = page.get("imageWidth"), page.get("imageHeight")
    picture = _find_picture(path, name)
    scale, boxes = _scale(path, picture, size), []
    for number, line in enumerate(page.iterfind(".//{*}TextLine"), 1):
        try:
            boxes.append(make_box(line, scale))
        except ValueError:
            dataset.problems.append(f"{path}: line {number} has no usable outline; draw one")
    dataset.add_picture(picture, boxes)
    return dataset

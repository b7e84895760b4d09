"""The boxes of one picture as JSON: in a row of PPOCRLabel's, or in a file beside the picture."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from inkmote.errors import InkmoteError
from inkmote.lines.corners import from_points, from_rectangle, height_to_width
from inkmote.lines.labels import parse_json, read_text
from inkmote.lines.samples import Box

BOX_SUFFIXES = (".corners.json", ".boxes.json")
PADDLE_ROW = re.compile(r"""\s*\[\s*\{\s*["']""")
ILLEGIBLE = "###"
# PaddleOCR ignores the first two. PPOCRLabel gives the others to a box that awaits its text.
PADDLE_NO_TEXT = (ILLEGIBLE, "*", "TEMPORARY", "待识别")
VERTICAL = 1.5  # times as high as wide, from which PaddleOCR reads a box downwards


def _text(value: object) -> str | None:
    if value is not None and not isinstance(value, str):
        raise TypeError(f"the text {value} needs quote marks")
    return None if value == ILLEGIBLE else value


def _paddle_box(entry: dict[str, Any]) -> Box:
    text, corners = _text(entry["transcription"]), from_points(entry["points"])
    if text in PADDLE_NO_TEXT or entry.get("difficult"):
        return Box(None, corners)
    # One or two upright characters are that narrow too.
    if text and len(text) > 2 and height_to_width(corners) >= VERTICAL:
        corners = (*corners[1:], corners[0])
    return Box(text, corners)


def _own_box(entry: dict[str, Any]) -> Box:
    corners = from_points(entry["corners"]) if "corners" in entry else from_rectangle(*entry["box"])
    return Box(_text(entry["text"]), corners)


def _parse(text: str, place: object, make_box: Callable[[Any], Box], keys: str) -> list[Box]:
    entries, boxes = parse_json(text, place), []
    if not isinstance(entries, list):
        raise InkmoteError(f"{place}: not a list of boxes; give each box {keys}")
    for number, entry in enumerate(entries, 1):
        try:
            boxes.append(make_box(entry))
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            cause = f"no {error}" if isinstance(error, KeyError) else error
            raise InkmoteError(f"{place}: box {number} is faulty ({cause}); give {keys}") from error
    return boxes


def parse_paddle_boxes(text: str, place: str) -> list[Box]:
    return _parse(text.strip() or "[]", place, _paddle_box, "`transcription` and `points`")


def read_boxes(path: Path) -> list[Box]:
    keys = "`text`, and `corners` as four [x, y] or `box` as [x, y, width, height]"
    return _parse(read_text(path), path, _own_box, keys)

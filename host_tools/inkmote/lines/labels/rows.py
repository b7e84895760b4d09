"""Splits a table or a list into rows. Whether a quote mark is text is settled for a whole file."""

import csv
import enum
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from inkmote.errors import InkmoteError
from inkmote.lines.labels import IMAGE_SUFFIXES

# In order of preference. EasyOCR writes `filename,words`.
IMAGE_COLUMNS, TEXT_COLUMNS = ("image", "filename", "file_name"), ("text", "words")
MOST_TITLE_LINES = 50
IMAGE_SUFFIX = "(?i:{})".format("|".join(map(re.escape, sorted(IMAGE_SUFFIXES))))
NAMES_AN_IMAGE = re.compile(rf'{IMAGE_SUFFIX}"?([\s,;]|$)')
PATH_SPACE_TEXT = re.compile(rf"\s*([^\t]+?{IMAGE_SUFFIX}) +([^\t]*\S)\s*")
PATH_TAB = re.compile(r'[^\t]+\.[a-zA-Z]\w{1,4}"? *\t\s*\S')
WRONG_CELLS = (
    "wrong number of cells; give image and text, name any other column in a header, "
    "and quote text that holds the separator"
)


class Row(NamedTuple):
    number: int
    image: str
    text: str
    group: str = ""
    fault: str = ""  # why it cannot be used, and the remedy


class Header(NamedTuple):
    number: int
    separator: str
    names: list[str]
    image: str
    text: str


class Quotes(enum.Enum):
    TEXT = enum.auto()
    SYNTAX = enum.auto()
    UNCLEAR = enum.auto()  # where spreadsheets put them, though speech has them there too


def _find_header(lines: list[str]) -> Header | None:
    """A title may stand above it. A line that names an image is a row, whatever else it says."""
    for number, line in enumerate(lines[:MOST_TITLE_LINES], 1):
        if NAMES_AN_IMAGE.search(line):
            continue
        for separator in ",;\t":
            names = [cell.strip().strip('"').strip().lower() for cell in line.split(separator)]
            image = next((name for name in IMAGE_COLUMNS if name in names), None)
            text = next((name for name in TEXT_COLUMNS if name in names), None)
            if image and text:
                return Header(number, separator, names, image, text)
    return None


def _judge_quotes(lines: list[str], separator: str) -> Quotes:
    """A program that quotes does so around whole cells, and doubles each mark inside."""
    inside = r'[^"\t]' if separator == "\t" else '[^"]'  # or two stray marks would pair up
    cell = re.compile(rf'(?<![^{separator}\n]) *"((?:{inside}|"")*+)" *(?![^{separator}\n])')
    body = "\n".join(lines)
    quoted = cell.findall(body)
    if not quoted or '"' in cell.sub("", body):
        return Quotes.TEXT
    if any(re.search(rf'["\n]|{IMAGE_SUFFIX}$', text) for text in quoted):
        return Quotes.SYNTAX
    on_every_row = 1 < sum(bool(line.strip()) for line in lines) <= len(quoted)
    around_commas = all(re.search("[,;]", text) for text in quoted)
    return Quotes.UNCLEAR if on_every_row or around_commas else Quotes.TEXT


def _quoted_cells(
    path: Path, lines: list[str], start: int, separator: str
) -> Iterator[tuple[int, list[str]]]:
    """Each row's cells, with the number of the line that it begins on."""
    rows = csv.reader(
        (line + "\n" for line in lines), delimiter=separator, skipinitialspace=True, strict=True
    )
    number = start + 1
    try:
        for cells in rows:
            yield number, cells
            number = start + rows.line_num + 1
    except csv.Error as error:
        raise InkmoteError(
            f"{path}:{number}: {error}; quote the text and double each quote mark in it"
        ) from error


def _plain_cells(
    lines: list[str], start: int, separator: str, most_splits: int = -1
) -> Iterator[tuple[int, list[str]]]:
    return enumerate((line.split(separator, most_splits) for line in lines), start + 1)


def _table_rows(path: Path, lines: list[str], header: Header) -> Iterator[Row]:
    start, separator, names = header.number, header.separator, header.names
    body = lines[start:]
    quotes = _judge_quotes(body, separator)
    # EasyOCR splits at the first comma and knows no quoting, but CSV tools write its files too.
    is_easyocr = (separator, names) == (",", ["filename", "words"])
    if is_easyocr and quotes is Quotes.TEXT:
        rows = _plain_cells(body, start, separator, 1)
    elif separator == "\t" and quotes is not Quotes.SYNTAX:
        rows = _plain_cells(body, start, separator)
    else:
        rows = _quoted_cells(path, body, start, separator)
    for number, row in rows:
        if not "".join(row).strip():
            continue
        cells, fault = dict(zip(names, row, strict=False)), ""
        text = cells.get(header.text, "")
        if NAMES_AN_IMAGE.search(text.partition("\n")[2]):
            raise InkmoteError(
                f"{path}:{number}: a quote mark here takes in the next rows; "
                "quote the text and double each quote mark in it"
            )
        if header.text not in cells or "".join(row[len(names) :]).strip():
            fault = WRONG_CELLS
        elif separator == "\t" and quotes is Quotes.UNCLEAR and '"' in text:
            fault = f"the quote marks of {text} may be text or a spreadsheet's; save it as CSV"
        yield Row(number, cells.get(header.image, ""), text, cells.get("group", ""), fault)


def _list_rows(path: Path, lines: list[str]) -> Iterator[Row]:
    """What stands above the first line with a path is a title."""
    is_row = (NAMES_AN_IMAGE.search(line) or PATH_TAB.match(line) for line in lines)
    start = next((index for index, found in enumerate(is_row) if found), len(lines))
    body = lines[start:]
    is_quoted = _judge_quotes(body, "\t") is Quotes.SYNTAX
    rows = _quoted_cells(path, body, start, "\t") if is_quoted else _plain_cells(body, start, "\t")
    for number, cells in rows:
        line = "\t".join(cells)
        if spaced := PATH_SPACE_TEXT.fullmatch(line):
            yield Row(number, spaced[1], spaced[2])
        elif len(cells) > 1 and cells[0].strip() and not "".join(cells[2:]).strip():
            yield Row(number, cells[0], cells[1])
        elif line.strip():
            yield Row(number, cells[0], "", fault=WRONG_CELLS)


def split_rows(path: Path, text: str) -> list[Row]:
    lines = text.split("\n")
    if header := _find_header(lines):
        return list(_table_rows(path, lines, header))
    rows = list(_list_rows(path, lines))
    if all(row.fault for row in rows):
        raise InkmoteError(
            f"{path}: neither a table with `image` and `text` columns nor a `path<TAB>text` list; "
            "add that header, or start each line with an image's path and a tab"
        )
    return rows

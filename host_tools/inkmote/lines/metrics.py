"""How far readings are from their labels."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from inkmote.lines.samples import normalize

PLAIN_MARKS = str.maketrans("’‘“”–—", "''\"\"--")


class Scores(NamedTuple):
    """Error rates and exact lines are percentages. A diacritic score is None without any marks."""

    lines: int
    characters: int
    cer: float
    wer: float
    exact: float
    diacritic_precision: float | None
    diacritic_recall: float | None
    diacritic_f1: float | None


def comparable(text: str, ignore: Collection[str] = ()) -> str:
    """Drop the distinctions that a set's labels do not make."""
    if "case" in ignore:
        text = text.upper()
    if "quotes" in ignore:
        text = text.translate(PLAIN_MARKS)
    if "punctuation" in ignore:
        text = re.sub(r"[^\w\s]|_", "", normalize(text))
    return normalize(text).replace(" ", "") if "spaces" in ignore else normalize(text)


def _marked(text: str) -> int:
    return sum(any(map(unicodedata.combining, unicodedata.normalize("NFD", char))) for char in text)


def score(pairs: Iterable[tuple[str, str]]) -> Scores:
    """Pairs are (label, reading). A marked letter counts only where the alignment matches it."""
    lines = characters = words = edits = word_edits = exact = in_labels = in_readings = matched = 0
    for label, text in pairs:
        lines += 1
        exact += label == text
        characters += len(label)
        edits += Levenshtein.distance(label, text)
        words += len(label.split())
        word_edits += Levenshtein.distance(label.split(), text.split())
        in_labels += _marked(label)
        in_readings += _marked(text)
        matched += sum(
            _marked(label[op.src_start : op.src_end])
            for op in Levenshtein.opcodes(label, text)
            if op.tag == "equal"
        )
    return Scores(
        lines,
        characters,
        100 * edits / max(characters, 1),
        100 * word_edits / max(words, 1),
        100 * exact / max(lines, 1),
        matched / in_readings if in_readings else None,
        matched / in_labels if in_labels else None,
        2 * matched / (in_labels + in_readings) if in_labels + in_readings else None,
    )

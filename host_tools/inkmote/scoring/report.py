"""One self-contained HTML page about an evaluation."""

import base64
import io
import re
from collections import Counter
from pathlib import Path
from typing import Any

from rapidfuzz.distance import Levenshtein

from inkmote.files import PathLike, refuse_foreign, write_output
from inkmote.lines.cutting import open_sample
from inkmote.lines.metrics import score
from inkmote.scoring.evaluate import Evaluation, Row
from inkmote.templates import render

WORST_LINES, CONFUSIONS = 50, 30
THRESHOLDS = (0, 0.2, 0.5, 0.8, 0.9, 0.95, 0.99)
# How the reports of every release begin.
OPENING = re.compile(rb"<!doctype html>.*</h1>\s*<p>\d+ lines: CER [\d.]+%, WER ", re.DOTALL)
REMEDY = "give --report a new file's name, such as report.html"


def _is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(OPENING.match(file.read(2**16)))


def check_report_path(path: PathLike) -> None:
    """For callers to ask before an evaluation, which may take long."""
    refuse_foreign([Path(path)], _is_report, REMEDY)


def _differences(row: Row) -> list[tuple[bool, str, str]]:
    """Pieces of the label and of the reading, and whether they differ."""
    return [
        (
            op.tag != "equal",
            row.label[op.src_start : op.src_end],
            row.text[op.dest_start : op.dest_end],
        )
        for op in Levenshtein.opcodes(row.label, row.text)
    ]


def _picture(row: Row) -> str:
    grey, content = open_sample(row.sample), io.BytesIO()
    grey.thumbnail((1600, 64))
    grey.save(content, "PNG")
    return base64.b64encode(content.getvalue()).decode()


def by_confidence(rows: list[Row]) -> list[dict[str, Any]]:
    """What is left after turning away the lines below each threshold."""
    table = []
    for threshold in THRESHOLDS:
        kept = [row for row in rows if (row.reading.confidence if row.reading else 0) >= threshold]
        scores = score((row.label, row.text) for row in kept)
        table.append(
            {"threshold": threshold, "kept": 100 * len(kept) / len(rows), "scores": scores}
        )
    return table


def write_report(evaluation: Evaluation, path: PathLike, title: str = "inkmote") -> None:
    wrong = [row for row in evaluation.rows if row.label != row.text]
    wrong.sort(key=lambda row: -Levenshtein.distance(row.label, row.text))
    confusions = Counter(
        (label, text) for row in wrong for differs, label, text in _differences(row) if differs
    )
    page = render(
        "scoring/report.html",
        title=title,
        evaluation=evaluation,
        worst=[
            (row, _picture(row) if row.reading else None, _differences(row))
            for row in wrong[:WORST_LINES]
        ],
        confusions=confusions.most_common(CONFUSIONS),
        thresholds=by_confidence(evaluation.rows),
    )
    write_output({Path(path): page}, _is_report, REMEDY)

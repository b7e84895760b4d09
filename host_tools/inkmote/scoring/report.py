"""One self-contained HTML page about an evaluation."""

import base64
import io
from collections import Counter
from pathlib import Path
from typing import Any

from rapidfuzz.distance import Levenshtein

from inkmote.files import PathLike, write_atomically
from inkmote.lines.images import open_grey
from inkmote.lines.metrics import score
from inkmote.scoring.evaluate import Evaluation, Row
from inkmote.templates import render

WORST_LINES, CONFUSIONS = 50, 30
THRESHOLDS = (0, 0.2, 0.5, 0.8, 0.9, 0.95, 0.99)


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


def _picture(path: Path) -> str:
    grey, content = open_grey(path), io.BytesIO()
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
            (row, _picture(row.path) if row.reading else None, _differences(row))
            for row in wrong[:WORST_LINES]
        ],
        confusions=confusions.most_common(CONFUSIONS),
        thresholds=by_confidence(evaluation.rows),
    )
    write_atomically(Path(path), page)

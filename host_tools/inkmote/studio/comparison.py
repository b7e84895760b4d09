"""A run's model against the one that it began from, on the lines that were kept out."""

import functools
from pathlib import Path
from typing import Any

from rapidfuzz.distance import Levenshtein

from inkmote.reader import Reader
from inkmote.scoring.evaluate import evaluate
from inkmote.studio.models import Model

MOST_ERRORS = 200


def _marked(label: str, text: str) -> list[tuple[str, bool]]:
    """The reading in pieces, each with whether it is wrong. A wrong empty one is a gap."""
    return [
        (text[op.dest_start : op.dest_end], op.tag != "equal")
        for op in Levenshtein.opcodes(label, text)
    ]


@functools.lru_cache(maxsize=16)
def compare(lines: Path, before: Model, after: Model) -> dict[str, Any]:
    old, new = (evaluate(lines, Reader(model.path)) for model in (before, after))
    errors = [
        {
            "file": now.path.name,
            "label": now.label,
            "before": _marked(now.label, then.text),
            "after": _marked(now.label, now.text),
        }
        for then, now in zip(old.rows, new.rows, strict=True)
        if now.text != now.label
    ]
    scores = {"before": old.scores._asdict(), "after": new.scores._asdict()}
    return scores | {"wrong": len(errors), "errors": errors[:MOST_ERRORS]}

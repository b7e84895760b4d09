"""`eval`: read labelled lines and score them."""

import logging
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from inkmote.core.decoding import Reading
from inkmote.errors import DeviceError, InkmoteError
from inkmote.files import PathLike
from inkmote.lines.cutting import open_sample
from inkmote.lines.datasets import load_dataset
from inkmote.lines.metrics import Scores, comparable, score
from inkmote.lines.samples import Dataset, Sample
from inkmote.reader import Reader

IGNORABLE = ("case", "spaces", "quotes", "punctuation")
log = logging.getLogger(__name__)


class Row(NamedTuple):
    """`label` and `text` are as compared. A line that could not be read counts as empty."""

    sample: Sample
    label: str
    text: str
    reading: Reading | None

    @property
    def path(self) -> Path:
        return self.sample.path


@dataclass
class Evaluation:
    rows: list[Row]
    skipped: list[str]  # files without a usable label, which are not scored
    errors: list[str]  # images that could not be read
    device: dict[str, Any] = field(default_factory=dict)

    @property
    def scores(self) -> Scores:
        return score((row.label, row.text) for row in self.rows)

    def as_json(self) -> dict[str, Any]:
        return (
            self.scores._asdict() | self.device | {"skipped": self.skipped, "errors": self.errors}
        )


def read_all(
    dataset: Dataset, read: Callable[[Sample], Reading], ignore: Collection[str]
) -> Evaluation:
    if unknown := set(ignore) - set(IGNORABLE):
        raise InkmoteError(
            f"cannot ignore {', '.join(sorted(unknown))}; choose from: {', '.join(IGNORABLE)}"
        )
    dataset.report_problems()
    evaluation = Evaluation([], dataset.problems, [])
    for sample in tqdm(dataset.samples, "reading", unit=" lines", disable=None, leave=False):
        reading = None
        try:
            reading = read(sample)
        except DeviceError:
            raise
        except InkmoteError as error:
            evaluation.errors.append(sample.explain(error))
            log.warning(evaluation.errors[-1])
        text = comparable(reading.text, ignore) if reading else ""
        evaluation.rows.append(Row(sample, comparable(sample.text, ignore), text, reading))
    return evaluation


def evaluate(
    data: PathLike, reader: Reader | None = None, *, ignore: Collection[str] = ()
) -> Evaluation:
    """`ignore` may hold "case", "spaces", "quotes" and "punctuation"."""
    read = (reader or Reader()).read
    return read_all(load_dataset(data), lambda sample: read(open_sample(sample)), ignore)

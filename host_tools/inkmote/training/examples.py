"""Turns labelled lines into what the network trains on, and sorts out the user's own lines."""

import itertools
import logging
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from PIL import Image
from tqdm import tqdm

from inkmote.core.decoding import turn_numbers
from inkmote.core.prepare import Frame, Prepared, frame_count, prepare
from inkmote.errors import InkmoteError
from inkmote.files import PathLike
from inkmote.lines import UNKNOWN, Line
from inkmote.lines.cutting import open_sample
from inkmote.lines.datasets import load_dataset
from inkmote.lines.images import open_grey
from inkmote.recipe import Recipe
from inkmote.synth.dice import Dice
from inkmote.training.bands import choose_band

log = logging.getLogger(__name__)
VALIDATION_SHARE = 0.1
UPSIDE_DOWN_SHARE = 0.025
ALIKE_UPSIDE_DOWN = " 0125689HINOSXZMWlosxznudpbq.,-+=/:%()"


class Example(NamedTuple):
    line: Prepared
    classes: list[int]


def _example(recipe: Recipe, prepared: Prepared, text: str) -> Example | None:
    """None if CTC cannot fit the text into the line's frames."""
    if recipe.direction == "rtl":
        text = turn_numbers(text)
    needed = len(text) + sum(a == b for a, b in itertools.pairwise(text))
    if not prepared.width or needed > frame_count(prepared.width, recipe.stride):
        return None
    return Example(prepared, [recipe.alphabet.index(char) + 1 for char in text])


def make_example(recipe: Recipe, line: Line) -> Example | None:
    """The line as the core first tries it."""
    return _example(recipe, prepare(open_grey(line.pixels), recipe.settings), line.text)


def vary_example(dice: Dice, recipe: Recipe, line: Line, uses: int) -> Iterator[Example]:
    """A word that is upside down is taught as unknown, which makes the core turn it over."""
    frame, settings = Frame(Image.fromarray(line.pixels)), recipe.settings
    if (located := frame.locate()) is None:
        return
    differs_turned = len(set(line.text) - set(ALIKE_UPSIDE_DOWN + UNKNOWN)) > 1
    for _ in range(uses):
        (band, ink), text = choose_band(dice, frame, located, line.outline, settings), line.text
        if UNKNOWN in recipe.alphabet and differs_turned and dice.chance(UPSIDE_DOWN_SHARE):
            band, text = band[::-1], " ".join(UNKNOWN for _ in text.split())
        if example := _example(recipe, frame.prepare(band, ink, settings), text):
            yield example


@dataclass
class RealLines:
    train: list[Line] = field(default_factory=list)
    validation: list[Line] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    odds: list[float] = field(default_factory=list)  # of each training line


def _usable_lines(recipe: Recipe, data: PathLike, all_problems: list[str]) -> list[Line]:
    dataset, lines = load_dataset(data), []
    problems, lacking = dataset.problems, set[str]()
    for sample in tqdm(dataset.samples, "checking", unit=" lines", disable=None, leave=False):
        if not sample.text:
            problems.append(f"{sample.name}: its label is empty; write the line's text")
            continue
        if unknown := "".join(sorted(set(sample.text) - set(recipe.alphabet))):
            lacking.update(unknown)
            problems.append(
                f"{sample.name}: the alphabet lacks {unknown!r}; "
                "add that to the recipe or correct the label"
            )
            continue
        try:
            line = Line(np.asarray(open_sample(sample)), sample.text, sample.group, sample.name)
            fits = make_example(recipe, line)
        except InkmoteError as error:
            problems.append(sample.explain(error))
            continue
        if fits:
            lines.append(line)
        else:
            problems.append(
                f"{sample.name}: the image is blank, or too narrow for its {len(line.text)} "
                "characters; check the label and crop to one line"
            )
    dataset.report_problems()
    if lacking:
        log.warning("in all, the recipe's `alphabet` lacks: %s", "".join(sorted(lacking)))
    all_problems += problems
    if not lines:
        raise InkmoteError(f"{data}: no line can be used; correct the files listed above")
    return lines


def _validation_groups(lines: list[Line]) -> set[str]:
    """Whole groups, in an order fixed by their content, up to about a tenth of the lines."""
    sizes: dict[str, int] = {}
    order: dict[str, int] = {}
    for line in lines:
        sizes[line.group] = sizes.get(line.group, 0) + 1
        order.setdefault(line.group, zlib.crc32(line.pixels.tobytes()))
    wanted, chosen, total = VALIDATION_SHARE * len(lines), set(), 0
    for group in sorted(sizes, key=order.__getitem__):
        if total < wanted and total + sizes[group] <= 2 * wanted:
            chosen.add(group)
            total += sizes[group]
    return chosen or ({min(sizes, key=sizes.__getitem__)} if len(sizes) > 1 else set())


def load_real_lines(recipe: Recipe, sources: Sequence[PathLike]) -> RealLines:
    """No group is on both sides, even if it spans sources."""
    real = RealLines()
    by_source = [_usable_lines(recipe, source, real.problems) for source in sources]
    held = set().union(*map(_validation_groups, by_source))
    for lines in by_source:
        real.validation += [line for line in lines if line.group in held]
        real.train += [line for line in lines if line.group not in held]
        # A small set is neither drowned by a large one nor learnt by heart.
        real.odds += [len(lines) ** -0.5] * (len(real.train) - len(real.odds))
    if sources and not real.train:
        raise InkmoteError("every group is needed for validation; give more groups of lines")
    return real

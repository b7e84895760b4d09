"""A sheet with many lines: prose in columns, a receipt, or a table."""

import itertools
from collections.abc import Callable

import numpy as np

from inkmote.synth import faults
from inkmote.synth.artwork import Artwork, Rectangle, Tones, pick_tones
from inkmote.synth.dice import Dice
from inkmote.synth.faults import Field
from inkmote.synth.fonts import CAP_HEIGHT

Word = tuple[Field, int, str]  # ink, its baseline's row, and what it says


def _write_words(
    dice: Dice,
    art: Artwork,
    words: list[Word],
    area: Rectangle,
    space: float,
    tones: Tones,
    justified: bool,
) -> None:
    """As many as fit between the sides of `area`, which is as high as the capitals."""
    chosen, width = list[Word](), -space
    while width + space + (word := dice.choice(words))[0].shape[1] <= area.right - area.left:
        chosen.append(word)
        width += space + word[0].shape[1]
    spare = (area.right - area.left - width) / max(len(chosen) - 1, 1)
    if justified and len(chosen) > 1 and space + spare < area.bottom - area.top:
        space, width = space + spare, area.right - area.left
    start = pen = area.left + (area.right - area.left - width) * dice.choice((0, 0, 0, 0.5, 1))
    for ink, baseline, _ in chosen:
        art.paint(ink, pen, round(area.bottom) - baseline, tones.ink)
        pen += ink.shape[1] + space
    if chosen:
        top = round(area.bottom) - (area.bottom - area.top)
        art.note(
            " ".join(word[2] for word in chosen),
            Rectangle(start, top, pen - space, round(area.bottom)),
            tones.light,
        )


def _rule(dice: Dice, art: Artwork, y: float, cap: float, tone: float) -> None:
    dashes = np.ones((dice.choice((1, 1, 2)), art.grey.shape[1]), np.float32)
    if dice.chance(0.5):
        dashes *= np.arange(dashes.shape[1]) % (cap * 0.8) < cap * dice.uniform(0.2, 0.6)
    art.paint(dashes, art.extent.left, y, tone)


def document(dice: Dice, set_words: Callable[[], list[Word]], cap: float, side: float) -> Artwork:
    """`cap` is the capitals' height and `side` the sheet's, in pixels."""
    art, tones = Artwork(Rectangle(0, 0, side, side)), pick_tones(dice, 0.15, 0.25)
    art.fill(art.extent, tones.ground)

    def at_size(height: float) -> list[Word]:
        size = height / CAP_HEIGHT
        return [
            (faults.resize(ink, size), round(row * size), text) for ink, row, text in set_words()
        ]

    words, is_table = at_size(cap), dice.chance(0.5)
    pitch, space = dice.scale(1.35, 2.6 if is_table else 2.2), dice.uniform(0.35, 0.95)
    gutter, ruled = cap * dice.scale(1.7, 4), is_table and dice.chance(0.35)
    justified = not is_table and dice.chance(0.5)
    edges = [dice.uniform(0, cap * 2)]
    while edges[-1] < side:
        edges.append(edges[-1] + gutter + cap * dice.scale(*(3, 16) if is_table else (10, 40)))
    y = dice.uniform(0, 3 * cap)
    while y < side - cap:
        height = cap * dice.scale(0.6, 2.2) if dice.chance(0.06) else cap
        row, y = words if height == cap else at_size(height), y + height * (pitch + 1) / 2
        for left, next_left in itertools.pairwise(edges):
            width = min(next_left - gutter, side) - left
            width *= dice.uniform(0, 1.1) ** 0.5 if is_table or dice.chance(0.15) else 1
            area = Rectangle(left, y - height, min(left + width, next_left - gutter, side), y)
            _write_words(dice, art, row, area, height * space, tones, justified)
        y += height * (pitch - 1) / 2
        if (ruled and pitch > 1.7) or dice.chance(0.05):
            _rule(dice, art, y + 1, cap, tones.mixed(dice.uniform(0.4, 1)))
            y += 2
        y += cap * dice.uniform(0.3, 2) * dice.chance(0.1)
    for x in edges * ruled:
        art.fill(Rectangle(x - gutter / 2, 0, x - gutter / 2 + 1.2, side), tones.mixed(0.8))
    return art

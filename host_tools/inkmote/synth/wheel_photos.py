"""Photos of single number wheels: a folder for each meter, and names that start with a position."""

import functools
import re
import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np

from inkmote.errors import InkmoteError
from inkmote.lines import Pixels
from inkmote.lines.images import open_grey
from inkmote.synth.dice import Dice
from inkmote.synth.language import Split

POSITION = re.compile(r"(\d)\.(\d)(?!\d)")
Meter = dict[int, list[Path]]  # by tenths of a step


@functools.lru_cache(1 << 15)
def _load(path: Path) -> Pixels:
    return np.asarray(open_grey(path))


class WheelPhotos:
    """One meter in eight, chosen by name, is kept out of training."""

    def __init__(self, photos: list[Path], split: Split) -> None:
        meters = defaultdict[str, Meter](lambda: defaultdict(list))
        for path in photos:
            if not (position := POSITION.match(path.name)):
                raise InkmoteError(f"{path}: start its name with the wheel's position, as in 5.8")
            meters[path.parent.name][int("".join(position.groups()))].append(path)
        # Digits that never roll are an LCD's, whose points have no labels.
        rolling = {name: meter for name, meter in meters.items() if any(at % 10 for at in meter)}
        own = [n for n in rolling if (zlib.crc32(n.encode()) % 8 > 0) == (split == "train")]
        self._meters = [rolling[name] for name in own or rolling]
        self._odds = [sum(map(len, meter.values())) ** 0.6 for meter in self._meters]

    def row(self, dice: Dice, positions: list[float]) -> list[Pixels] | None:
        """From one meter, if there is one with all of these positions."""
        tenths = [round(10 * position) % 100 for position in positions]
        for meter in dice.choices(self._meters, self._odds, k=4) if self._meters else ():
            if all(at in meter for at in tenths):
                return [_load(dice.choice(meter[at])) for at in tenths]
        return None

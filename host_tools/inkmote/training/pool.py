"""Examples that are kept, so that batches can be drawn faster than they are rendered."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

BATCHES_KEPT = 1500
BATCHES_AHEAD = 100  # of the training, beyond which rendering would only take its cores

Shape = tuple[int, ...]  # of a batch, with its number of examples first


class Pool:
    """Has a shelf for each shape. Sizes are counted in batches."""

    def __init__(self, shape_of: Callable[[Any], Shape], seed: str) -> None:
        self._shape_of, self._dice = shape_of, random.Random(seed)
        self._shelves = defaultdict[Shape, list[Any]](list)
        self.added, self._drawn = 0.0, 0

    @property
    def is_ahead(self) -> bool:
        return self.added > self._drawn + BATCHES_AHEAD

    def add(self, examples: Iterable[Any]) -> None:
        """Once it is full, each takes the place of another."""
        for example in examples:
            shelf = self._shelves[shape := self._shape_of(example)]
            if self.added >= BATCHES_KEPT and shelf:
                shelf[self._dice.randrange(len(shelf))] = example
            else:
                shelf.append(example)
            self.added += 1 / shape[0]

    def draw(self) -> list[Any]:
        """Every example is as likely to be seen as any other."""
        odds = [len(shelf) / shape[0] for shape, shelf in self._shelves.items()]
        [shape] = self._dice.choices(list(self._shelves), odds)
        self._drawn += 1
        return self._dice.choices(self._shelves[shape], k=shape[0])

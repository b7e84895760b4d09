"""Which pictures a run trains on, and which it is judged by."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from inkmote.errors import InkmoteError
from inkmote.studio.disk import digest

KEPT_OUT_SHARE = 0.2
LEAST_LINES, LEAST_PICTURES = 10, 3  # one each to train on, to validate on and to keep out
ENOUGH_GROUPS = 5


class Labelled(NamedTuple):
    name: str
    group: str  # empty unless its name or its label file gives one
    texts: tuple[str, ...]


def group_keys(pictures: list[Labelled]) -> dict[str, str]:
    """A camera takes the same reading many times, so pictures of one text belong together."""
    for keys in (
        {each.name: digest(each.group or sorted(each.texts)) for each in pictures},
        {each.name: digest(sorted(each.texts)) for each in pictures},
    ):
        if len(set(keys.values())) >= ENOUGH_GROUPS:
            return keys
    return {each.name: digest(each.name) for each in pictures}


def keep_out(pictures: list[Labelled], trained: Collection[str], kept: Collection[str]) -> set[str]:
    """Whole groups. A picture stays on the side that earlier runs gave it, since this run may
    start from their models."""
    keys, sizes = group_keys(pictures), Counter[str]()
    for each in pictures:
        sizes[keys[each.name]] += len(each.texts)
    if sizes.total() < LEAST_LINES or len(pictures) < LEAST_PICTURES:
        raise InkmoteError(
            f"training needs {LEAST_LINES} accepted lines from {LEAST_PICTURES} pictures or more; "
            "accept some more"
        )
    free = set(sizes) - {key for name, key in keys.items() if name in trained}
    chosen = free & {key for name, key in keys.items() if name in kept}
    wanted, total = KEPT_OUT_SHARE * sizes.total(), sum(sizes[key] for key in chosen)
    for key in sorted(free - chosen):
        if total < wanted and total + sizes[key] <= 2 * wanted and len(sizes) - len(chosen) > 2:
            chosen.add(key)
            total += sizes[key]
    if not free or len(sizes) - len(chosen) < 2:
        raise InkmoteError("too few pictures are left to judge a run by; accept lines in some more")
    chosen = chosen or {min(sorted(free), key=sizes.__getitem__)}
    return {name for name, key in keys.items() if key in chosen}

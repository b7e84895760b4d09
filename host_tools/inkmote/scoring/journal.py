"""Keeps a benchmark's readings as they come, so that an interrupted one resumes."""

import contextlib
import hashlib
import json

from inkmote.core.decoding import Char, Cost, Reading
from inkmote.files import cache_folder


class Journal:
    """`identity` holds all that a reading depends on, apart from its image."""

    def __init__(self, identity: object) -> None:
        name = hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
        self._path = cache_folder() / "bench" / f"{name}.jsonl"
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self.readings: dict[str, Reading] = {}
        for line in self._path.read_bytes().splitlines() if self._path.exists() else []:
            with contextlib.suppress(json.JSONDecodeError):  # a kill can cut the last entry short
                key, values = json.loads(line)
                stored = Reading(*values)
                self.readings[key] = stored._replace(
                    chars=[Char(*char) for char in stored.chars],
                    cost=stored.cost and Cost(*stored.cost),
                    evidence=tuple(stored.evidence),
                )

    def add(self, key: str, reading: Reading) -> None:
        with self._path.open("a") as file:
            file.write("\n" + json.dumps([key, reading]))

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)

"""A language's sentences, words and casing."""

import functools
import itertools
import logging
import re
import unicodedata
import zlib
from collections import Counter
from pathlib import Path
from typing import Literal

import faker
import wordfreq
from faker.config import AVAILABLE_LOCALES

from inkmote.errors import InkmoteError
from inkmote.lines.datasets import read_text
from inkmote.recipe import Data
from inkmote.synth.dice import Dice

Split = Literal["train", "validation", "held-out"]
log = logging.getLogger(__name__)
NO_DATA = Data(languages={}, styles={}, fonts={})
VOCABULARY = 60000
DOTTED_I_LANGUAGES = ("tr", "az")


def split_of(sentence: str) -> Split:
    bucket = zlib.crc32(sentence.encode()) % 50
    return "validation" if bucket == 0 else "held-out" if bucket == 1 else "train"


def _invent_words(dice: Dice, pieces: list[str]) -> list[str]:
    """From syllables, or from the letters of a single piece."""
    parts, most = (pieces, 4) if len(pieces) > 1 else (list(pieces[0]), 9)
    return ["".join(dice.choices(parts, k=dice.randint(1, most))) for _ in range(VOCABULARY)]


class Language:
    """Sentences come from `CORPUS/CODE.txt`, words from the wordfreq package; either will do."""

    def __init__(self, code: str, corpus: Path | None, split: Split, data: Data = NO_DATA) -> None:
        self.code, self.split = code, split
        lines = []
        if corpus and (file := corpus / f"{code}.txt").is_file():
            lines = unicodedata.normalize("NFC", read_text(file)).splitlines()
        self.sentences = [line for line in lines if line.strip() and split_of(line) == split]
        if split == "held-out" and not self.sentences:
            self.sentences = data.held_out_text.get(code, "").strip().splitlines()
        self._listed = code in wordfreq.available_languages()
        self._pieces = data.invented_words.get(code, "").split()
        if not (self._listed or self._words):
            raise InkmoteError(
                f"no text for the language {code!r}; "
                f"put {code}.txt, a sentence a line, in the --corpus folder"
            )

    @functools.cached_property
    def _words(self) -> list[str]:
        """The commonest first."""
        if self._listed:
            listed = itertools.islice(wordfreq.iter_wordlist(self.code), VOCABULARY)
            return [word for word in listed if word.isalpha()]
        counts = Counter(re.findall(r"[^\W\d_]+", " ".join(self.sentences).lower()))
        if counts or not self._pieces:
            return [word for word, _ in counts.most_common(VOCABULARY)]
        log.info("no %s.txt in a --corpus folder, so its words are invented", self.code)
        return _invent_words(Dice(self.code), self._pieces)

    @functools.cached_property
    def _odds(self) -> list[float]:
        """Flatter than real use, so that the model meets rare words and learns to read ink."""
        return list(itertools.accumulate((rank + 8) ** -0.75 for rank in range(len(self._words))))

    @functools.cached_property
    def faker(self) -> faker.Faker:
        preferred = f"{self.code}_{self.code.upper()}"
        return faker.Faker(preferred if preferred in AVAILABLE_LOCALES else "en_US")

    def word(self, dice: Dice) -> str:
        return dice.choices(self._words, cum_weights=self._odds)[0]

    def upper(self, text: str) -> str:
        return (text.replace("i", "İ") if self.code in DOTTED_I_LANGUAGES else text).upper()

    def capitalize(self, text: str) -> str:
        return self.upper(text[:1]) + text[1:]

    def title(self, text: str) -> str:
        return " ".join(map(self.capitalize, text.split()))

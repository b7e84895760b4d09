"""How many words of a Boko-Ajami list the speller can write exactly as the list does."""

import argparse
import itertools
import re
import unicodedata
from pathlib import Path

from inkmote.synth.ajami import HAFS, WARSH, choices


def spellings(boko: str) -> set[str]:
    """A dictionary's marks of tone and length are not part of everyday Boko."""
    word = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", boko)).replace("'y", "ƴ")
    return {
        unicodedata.normalize("NFC", "".join(pieces))
        for letters in (WARSH, HAFS)
        for pieces in itertools.product(*choices(word, letters))
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", type=Path, help="a file of boko<TAB>ajami lines")
    text = unicodedata.normalize("NFC", parser.parse_args().words.read_text(encoding="utf-8"))
    pairs = [line.split("\t") for line in text.splitlines()]
    missed = [boko for boko, ajami in pairs if ajami not in spellings(boko)]
    print(f"{len(pairs) - len(missed)} of {len(pairs)} words; missed:", *missed)


if __name__ == "__main__":
    main()

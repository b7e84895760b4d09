"""Spells Latin (Boko) Hausa in vowelled Ajami, by the rules in the ajami model's card."""

import re
import unicodedata
from collections.abc import Iterator, Mapping

from inkmote.synth.dice import Dice

Choice = dict[str, float]  # spellings of one sound, each with its odds

FATHA, DAMMA, KASRA, DOT_BELOW, SUKUN, SHADDA = (
    "\u064e",
    "\u064f",
    "\u0650",
    "\u065c",
    "\u0652",
    "\u0651",
)
LONG_E = "\u0649\u0670"
_SHARED = {
    "b": "ب", "c": "ث", "d": "د", "ɗ": "ط", "g": "غ", "h": "حه", "j": "ج", "l": "ل", "m": "م",
    "p": "پ", "r": "ر", "s": "س", "sh": "ش", "t": "ت", "v": "ڤ", "w": "و", "z": "ز", "'": "ع",
}  # fmt: skip
# For each sound, the letters that may write it, the usual one first.
WARSH = _SHARED | {
    "ɓ": "ݑٻ", "f": "ࢻ", "k": "ک", "ƙ": "ࢼ", "n": "ࢽ", "ts": "ڟ", "y": "ی", "ƴ": "ۑ",
    "kw": "ݣ", "gw": "ࣃ", "ƙw": "ࣄ",
}  # fmt: skip
HAFS = _SHARED | {"ɓ": "ٻ", "f": "ف", "k": "ك", "ƙ": "ق", "n": "ن", "ts": "ظ", "y": "ي", "ƴ": "ؿۑ"}
# For each vowel: its mark, the letter that carries it where no consonant does, and its long form.
VOWELS = {
    "a": (FATHA, "أ", "ا"),
    "i": (KASRA, "إ", "ى"),
    "u": (DAMMA, "ع", "و"),
    "o": (DAMMA, "ع", "و"),
    "e": (DOT_BELOW, "ع", LONG_E),
}
SIGNS = str.maketrans(",;?0123456789", "،؛؟٠١٢٣٤٥٦٧٨٩")
WORD = re.compile("[a-pr-wyzɓɗƙƴ']+")
GLIDES = re.compile("(?<=a)[iu]")
DOUBLED_DIGRAPH = re.compile("s(?=sh)|t(?=ts)")


def _sounds(word: str, letters: Mapping[str, str]) -> list[str]:
    word = GLIDES.sub(lambda glide: "y" if glide[0] == "i" else "w", word)
    word = DOUBLED_DIGRAPH.sub(lambda first: "sh" if first[0] == "s" else "ts", word)
    return re.findall("|".join([*(sound for sound in letters if len(sound) > 1), "."]), word)


def _vowel(sounds: list[str], at: int) -> Choice:
    """Boko hides length, and only an open syllable's vowel can be long."""
    mark, carrier, lengthener = VOWELS[sounds[at]]
    following = sounds[at + 1 : at + 3]
    if at == 0 or sounds[at - 1] in VOWELS:
        return {carrier + mark: 1}
    if following and following[-1] not in VOWELS and following[0] not in VOWELS:
        return {mark: 1}
    if sounds[at] == "o":
        return {mark: 1, mark + "و": 2} | ({} if following else {mark + "وا" + SUKUN: 4})
    return {mark: 5, mark + lengthener: 4}


def choices(word: str, letters: Mapping[str, str]) -> Iterator[Choice]:
    """The ways to write each piece of a lower-case word, in reading order."""
    sounds = _sounds(word, letters)
    for at, sound in enumerate(sounds):
        following = sounds[at + 1 : at + 2]
        if sound in VOWELS:
            yield _vowel(sounds, at)
        elif following != [sound]:
            yield dict(zip(letters[sound], (3, 1), strict=False))
            if at and sounds[at - 1] == sound:
                yield {SHADDA: 1}
            if not following:
                yield {SUKUN: 9, "": 1}
            elif following[0] not in VOWELS:
                yield {SUKUN: 1}


def spell(dice: Dice, text: str) -> str:
    """One scribe's spelling of a line."""
    letters = WARSH if dice.chance(0.55) else HAFS
    written = WORD.sub(lambda word: "".join(map(dice.pick, choices(word[0], letters))), text)
    return unicodedata.normalize("NFC", written.translate(SIGNS))

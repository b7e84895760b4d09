"""What the rendered lines say."""

import string
import unicodedata
from collections.abc import Callable

from inkmote.lines import UNKNOWN
from inkmote.synth.dice import Dice
from inkmote.synth.language import Language

BRACKETS = ("()", "()", "()", "()", "“”", "“”", '""', "‘’", "''", "[]", "«»", "{}", "<>", "**")
SALES_WORDS = (
    "total", "subtotal", "cash", "change", "tax", "vat", "gst", "qty", "price", "amount", "item",
    "discount", "date", "time", "invoice", "receipt", "no", "tel", "fax", "cashier", "rounding",
    "due", "paid", "card", "balance", "net", "unit", "code", "ref", "lot", "exp", "batch", "s/n",
    "model", "weight", "toplam", "tutar", "kdv", "nakit", "tarih", "saat", "fiş", "adet", "fiyat",
)  # fmt: skip
UNITS = (
    "kg", "g", "ml", "L", "mm", "cm", "m", "kWh", "V", "W", "A", "Hz", "°C", "%", "x", "pcs", "TL",
    "km", "mg", "mA", "kW", "min", "h", "s", "l",
)  # fmt: skip
NUMBER_FORMS = (
    "#", "%#", "%##", "%###", "19##", "20##", "20##", "%#,#", "#,##", "%#.#", "%.###", "%#.###.###",
    "%##,###", "#.#.", "%.", "#.#.#", "%#-%#", "%/%", "0.###", "-%#", "+%#",
)  # fmt: skip
CODE_FORMS = (
    "##/##/20##", "##.##.20##", "20##-##-##", "##-##-##", "##:##", "##:##:##", "0#-#### ####",
    "+## ### ### ## ##", "(0###) ###-####", "#############", "######-?", "(#######-?)", "??######",
    "## ??? ###", "?#?#-??##", "???-####/##", "000#########", "?##", "#####", "??-##", "#?",
)  # fmt: skip
PRICE_FORMS = (
    "${}", "€{}", "£{}", "₺{}", "{} €", "{} ₺", "{} TL", "-{}", "*{}", "@{}", "{1} {0}", "{1}{0}",
)  # fmt: skip
WILDCARDS = {
    "#": string.digits,
    "%": string.digits[1:],
    "?": string.ascii_uppercase,
    "&": string.digits + "ABCDEF",
}
FAKER_FIELDS = ("street_address", "address", "company", "name", "name", "city", "email", "url")


def fill(dice: Dice, form: str) -> str:
    return "".join(dice.choice(WILDCARDS.get(char, char)) for char in form)


def _price(dice: Dice) -> str:
    amount = f"{dice.scale(0.05, 3000) * dice.chance(0.93):,.{dice.choice((2, 2, 2, 1))}f}"
    if dice.chance(0.4) and amount[-2] != ".":
        amount = amount[:-1] + "0"
    if dice.chance(0.2):
        amount = amount.translate(str.maketrans(",.", ".,"))
    if dice.chance(0.7):
        return amount
    letters = fill(dice, "??")
    return dice.choice(PRICE_FORMS).format(amount, letters)


def _figure(dice: Dice) -> str:
    if dice.chance(0.25):
        return fill(dice, dice.choice(CODE_FORMS))
    number = fill(dice, dice.choice(NUMBER_FORMS))
    if dice.chance(0.2):
        return number + dice.choice(("", " ")) + dice.choice(UNITS)
    return dice.choice("%%%%#$=<>~") + number if dice.chance(0.15) else number


def _after_thin_letter(text: str) -> str:
    """Many faces draw I and l alike. In real words, the next letter mostly tells which it is."""
    return ("l" if text[0] in "aeiouyıöü" else "I") + text


class Writer:
    """Each kind of text is a method that takes a rough length and returns one line."""

    def __init__(self, dice: Dice, language: Language, alphabet: str) -> None:
        self.dice, self.language, self.alphabet = dice, language, alphabet

    def _join(self, length: int, token: Callable[[], str]) -> str:
        text = token()
        while len(text) < length - 3:
            text += " " + token()
        return text

    def _recase(self, text: str, upper: float, title: float) -> str:
        roll = self.dice.random()
        return (
            self.language.upper(text)
            if roll < upper
            else self.language.title(text)
            if roll < upper + title
            else text
        )

    def _punctuated_word(self) -> str:
        dice, language = self.dice, self.language
        if dice.chance(0.09):
            word = _figure(dice)
        elif dice.chance(0.03):
            word = fill(dice, "?" * dice.randint(1, 4))
        else:
            word = self._recase(language.word(dice), 0.02, 0.16)
        if dice.chance(0.05):
            ending = language.word(dice)[-dice.randint(1, 4) :]
            word = language.capitalize(word) + dice.choice("’’'") + ending
        elif dice.chance(0.04):
            word += dice.choice("---//–—_&+=.") + language.word(dice)
        if dice.chance(0.07):
            left, right = tuple(dice.choice(BRACKETS))
            word = left * dice.chance(0.8) + word + right * dice.chance(0.8)
        if dice.chance(0.18):
            word += dice.choice(",,,,,,,......::;;?!-")
        return dice.choice("-–—•&/=+|*") + " " + word if dice.chance(0.025) else word

    def _excerpt(self, length: int) -> str:
        words = " ".join(self.dice.choices(self.language.sentences, k=3)).split()
        stream = iter(words[self.dice.randrange(len(words) // 2) :])
        return self._join(length, lambda: next(stream, None) or self.language.word(self.dice))

    def prose(self, length: int) -> str:
        if self.language.sentences and self.dice.chance(0.35):
            text = self._excerpt(length)
        else:
            text = self._join(length, self._punctuated_word)
        # Or a thin first letter would pass for a scrap of a neighbour, and a last stop for a speck.
        if self.dice.chance(0.08):
            text = "1" + text if self.dice.chance(0.07) else _after_thin_letter(text)
        text += "." * (text[-1].isalnum() and self.dice.chance(0.15))
        return self._recase(text, 0.09, 0.07)

    def jotting(self, length: int) -> str:
        """A few very short words and numbers, where only the gaps tell where the spaces are."""
        dice = self.dice

        def token() -> str:
            if dice.chance(0.4):
                return fill(dice, dice.choice(("%", "%", "%#", "%##", "1#1", "%#1")))
            word = self.language.word(dice)[: dice.randint(1, 4)]
            return self._recase(_after_thin_letter(word) if dice.chance(0.3) else word, 0.04, 0.25)

        return self._join(min(length, dice.randint(8, 16)), token) + "." * dice.chance(0.15)

    def passage(self, length: int) -> str:
        """What people write by hand: running words, with few figures and signs."""
        dice, language = self.dice, self.language

        def token() -> str:
            if dice.chance(0.025):
                return fill(dice, dice.choice(NUMBER_FORMS))
            word = language.word(dice)
            if dice.chance(0.06):  # a word that no list has, so that the ink gets read
                word = word[: dice.randint(1, 3)] + language.word(dice)[-dice.randint(1, 4) :]
            if dice.chance(0.02):
                word = word.join(dice.choice(('""', '""', "()")))
            return word + dice.choice(",,,,,...:;?!-") * dice.chance(0.1)

        if language.split == "held-out" and language.sentences:
            return dice.choice(language.sentences)
        if language.sentences and dice.chance(0.65):
            return self._excerpt(length)
        return self._join(length, token)

    def sales(self, length: int) -> str:
        dice = self.dice

        def token() -> str:
            roll = dice.random()
            if roll < 0.42:
                return (
                    _price(dice)
                    if roll < 0.22
                    else _figure(dice)
                    if roll < 0.34
                    else fill(dice, dice.choice(CODE_FORMS))
                )
            if roll < 0.52:
                return (
                    fill(dice, "?" * dice.randint(1, 3))
                    if roll < 0.49
                    else dice.choice((":", "x", "*", "-", "=", "&", "@", "#", "***"))
                )
            word = dice.choice(SALES_WORDS) if roll < 0.7 else self._punctuated_word()
            return word + dice.choice((":", " :", ".")) * dice.chance(0.2)

        if dice.chance(0.06):  # a table's cell
            return dice.choice((_price(dice), _price(dice), dice.choice("111123456789")))
        lead = ": " * dice.chance(0.04)
        return self._recase(lead + self._join(length, token), 0.55, 0.35)

    def contact(self, length: int) -> str:
        self.language.faker.seed_instance(self.dice.getrandbits(32))
        text = getattr(self.language.faker, self.dice.choice(FAKER_FIELDS))().replace("\n", ", ")
        return self._recase(text[: length + 12], 0.4, 0)

    def word(self, length: int) -> str:
        dice = self.dice
        if dice.chance(0.1):
            return _figure(dice)
        text = self._join(
            min(length, 12) if dice.chance(0.15) else 0, lambda: self.language.word(dice)
        )
        if dice.chance(0.2):  # signs favour short words
            text = min(text, self.language.word(dice), self.language.word(dice), key=len)
        if dice.chance(0.04):
            text = dice.choice(
                ("www.{}.com", "{}.com", "{}'s", "{}’s", "({})", "“{}”", "{}-")
            ).format(text)
        return self._recase(text + dice.choice(".,!:?") * dice.chance(0.06), 0.55, 0.25)

    def label(self, length: int) -> str:
        """A few short words and figures, or the model would take every short crop for one word."""
        dice, word = self.dice, self.language.word

        def token() -> str:
            roll = dice.random()
            if roll < 0.55:
                return min(word(dice), word(dice), word(dice), key=len)
            if roll < 0.8:
                return fill(dice, dice.choice(("%", "%", "%#", "%##", "#.#")))
            return dice.choice(UNITS if roll < 0.9 else string.ascii_letters)

        # Some are run together, so that only the gap tells whether there is a space.
        text = "".join(token() + " " * dice.chance(0.85) for _ in range(dice.randint(2, 3)))
        return self._recase(text, 0.15, 0.45)

    def scramble(self, length: int) -> str:
        dice = self.dice
        plain = [char for char in self.alphabet if char.isalnum() and char.isascii()]
        chars = plain if plain and dice.chance(0.4) else self.alphabet.replace(UNKNOWN, "")
        return self._join(
            min(length, 20), lambda: "".join(dice.choices(chars, k=dice.randint(1, 8)))
        )

    def accented(self, length: int) -> str:
        """Words that each get one of the alphabet's rarer letters, which real text seldom has."""
        dice, rare = self.dice, [c for c in self.alphabet if c.isalpha() and not c.isascii()]

        def token() -> str:
            word, letter = self.language.word(dice), dice.choice(rare or " ")
            word = word.upper() if letter.isupper() else word
            at = word.find(unicodedata.normalize("NFD", letter)[0])
            at = dice.randrange(len(word)) if at < 0 else at
            word = word[:at] + letter + word[at + 1 :]
            return word.capitalize() if letter.isupper() and at == 0 else word

        return self._join(min(length, 16), token)

    def reading(self, length: int) -> str:
        dice = self.dice
        digits = fill(dice, "0" * dice.choice((0, 0, 1, 2, 3)) + "#" * dice.randint(2, 5))
        return digits + fill(dice, dice.choice(("", "", ".#", ".#", ".##", ":##")))

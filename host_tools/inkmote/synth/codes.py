"""Text that is no prose: identifiers, quantities, plates and stamps."""

import string

from inkmote.synth.dice import Dice
from inkmote.synth.texts import CODE_FORMS, NUMBER_FORMS, UNITS, Writer, fill

PLATE_FORMS = (
    "???-####", "???-####", "??? ####", "???#?##", "?? ### ??", "??-###-??", "??## ???", "#???###",
    "? ?? ####", "??? ###", "???-###", "### ???", "#### ???", "## ??? ###", "##-??-##", "?? #####",
    "#-???-###", "?### ???", "?? ## ?? ####", "#?# ####", "???####", "??# ?###", "### ####",
    "??-##-??", "?###??", "??????", "###-???", "? ### ??", "#?? ####", "?? ####",
)  # fmt: skip
SERIAL_FORMS = (
    "??###-?###", "??00#-?00#", "00#?0#", "&&:&&:&&:&&:&&:&&", "%##.%##.#.%#", "0x&&&&", "v#.#.%#",
    "&&&&-&&&&", "?#?#?##?#?", "???? ###### #", "??## #### #### ##", "S/N: ??######", "#&&&&&&",
    "P/N ####-##", "?-0##", "#### #### ####", "?##?#", "??0#0", "R%#", "%?", "?%",
)  # fmt: skip
STAMP_WORDS = ("EXP", "LOT", "BB", "MFG", "BEST BY", "USE BY", "L", "P", "BATCH", "MHD", "PROD")
STAMP_FORMS = (
    "##/##/##", "##.##.20##", "##/20##", "##-##-##", "######", "?####?", "##:##", "## ??? ##",
    "20##/##/##", "?# ##:##",
)  # fmt: skip
MEASURES = (
    "m²", "m³", "cm²", "cm³", "mm²", "km²", "ft²", "m³/h", "µF", "µm", "µg", "µs", "µA", "Ω", "kΩ",
    "MΩ", "°C", "°F", "°", "kWh", "mAh", "kPa", "bar", "psi", "rpm", "km/h", "dB", "lb", "oz", "mV",
)  # fmt: skip
QUANTITY_FORMS = (
    "{} ±{}", "{}±{}", "±{}%", "{}×{}", "{} × {}", "×{}", "{}²", "{}³", "§ {}", "§{}", "© {}",
    "{}½", "{}¼", "{}¾", "{} ½", "½", "¼", "¾", "{}/{}", "{}:{}", "({})", "{}%", "#{}", "{}'",
    '{}"',
)  # fmt: skip
# Signs that no shipped alphabet has, and that look like none of its own.
FOREIGN_SIGNS = (
    "₩₽₿฿₴₪₫₱₦¢¤‰†¶™№÷≈≠≤≥∞√∑∆∂→←↑↓↔★☆♥♦♣♠✓☎☺▲▼■□◆⅓⅔⅛ðþÞ"
    "αδζθλξπσφψωΓΔΘΛΞΠΣΦΨБДЖИЛПФЦЧШЩЭЮЯбджзилфцчшщыэюяאבגשมกขあのカタ日本中年月円東京"
)


def _number(dice: Dice) -> str:
    return fill(dice, dice.choice(("%", "%#", "%#", "%##", "%#.#", "#.#", "%#.##", "%,#", "%###")))


def identifier(writer: Writer, length: int) -> str:
    dice = writer.dice
    if dice.chance(0.45):
        return fill(dice, dice.choice(SERIAL_FORMS + CODE_FORMS))
    parts = [writer.language.word(dice)[:8] for _ in range(dice.randint(1, 3))]
    parts += [fill(dice, "#" * dice.randint(1, 3))] * dice.chance(0.6)
    joint = dice.choice("______--../\\") if dice.chance(0.9) else ""
    text = joint.join(parts if joint else map(str.capitalize, parts))
    text = dice.choice(("{}",) * 12 + ("_{}", "{}()", "@{}", "{}.txt", "__{}__")).format(text)
    return text.upper() if dice.chance(0.25) else text


def with_unit(writer: Writer, length: int) -> str:
    dice = writer.dice
    return _number(dice) + " " * dice.chance(0.85) + dice.choice(MEASURES + UNITS)


def quantity(writer: Writer, length: int) -> str:
    dice, kind = writer.dice, writer.dice.random()
    if kind < 0.4:
        return with_unit(writer, length)
    if kind < 0.58:
        sign, space = dice.choice("$€£¥₹₺¥₹"), " " * dice.chance(0.2)
        return sign + space + _number(dice) if dice.chance(0.8) else _number(dice) + space + sign
    word = writer.language.word(dice)[:9]
    if kind < 0.65:
        return dice.choice(("{}®", "{}©", "© {}", "{} ®")).format(word.capitalize())
    text = dice.choice(QUANTITY_FORMS).format(_number(dice), _number(dice))
    return text + dice.choice(("", "", f" {word}", " " + dice.choice(MEASURES + UNITS)))


def figures(writer: Writer, length: int) -> str:
    """Bare numbers, whose points, signs and repeats no context can restore."""
    dice, kind = writer.dice, writer.dice.random()
    if kind < 0.15:
        return dice.choice(string.digits * 5 + string.ascii_uppercase + "abdefghkmnrty")
    if kind < 0.35:
        return fill(dice, dice.choice((".#", ".##", ".###", "-.##", "-#.#", ",##", "#.", "+.#")))
    if kind < 0.55:
        runs = (dice.choice("00123456789") * dice.choice((1, 1, 2, 3, 5, 9)) for _ in range(3))
        return "".join(runs)
    if kind < 0.85:
        return fill(dice, "0" * dice.choice((0, 0, 3)) + "#" * dice.randint(1, 4) + ".###")[
            : -dice.randint(1, 2)
        ]
    return fill(dice, dice.choice(NUMBER_FORMS))


def digits(writer: Writer, length: int) -> str:
    return fill(writer.dice, "0" * writer.dice.choice((0, 0, 1, 2, 3)) + "#" * length)[:length]


def short_code(writer: Writer, length: int) -> str:
    dice = writer.dice
    groups = (dice.choice("??#") * dice.randint(1, 3) for _ in range(dice.randint(2, 3)))
    return fill(dice, " ".join(groups))


def plate(writer: Writer, length: int) -> str:
    return fill(writer.dice, writer.dice.choice(PLATE_FORMS))


def stamp(writer: Writer, length: int) -> str:
    dice = writer.dice
    lead = dice.choice(STAMP_WORDS) + dice.choice((" ", " ", ":", ": ", ""))
    return lead * dice.chance(0.7) + fill(dice, dice.choice(STAMP_FORMS))


def passport_line(writer: Writer, length: int) -> str:
    dice = writer.dice

    def name() -> str:
        return writer.language.word(dice).upper()

    if dice.chance(0.4):
        return fill(dice, "??#######<#???#######?#######").ljust(dice.randint(29, 40), "<") + "0#"
    text = f"{dice.choice('PPIV')}<{fill(dice, '???')}{name()}<<{name()}"
    return text + "<" * dice.randint(1, 18)


def foreign(writer: Writer, length: int) -> str:
    """A sign from outside the alphabet, often where a digit could stand."""
    dice = writer.dice
    sign = dice.choice(FOREIGN_SIGNS)
    text = _number(dice) if dice.chance(0.6) else writer.language.word(dice)[:7]
    return dice.choice((sign + text, text + sign, f"{text} {sign}", f"{sign} {text}"))


def count(writer: Writer, length: int) -> str:
    """On wheels: often just before or after a carry, where they are hardest to read."""
    dice = writer.dice
    lead = "0" * dice.choice((0, 0, 0, 0, 0, 1, 2, 3))
    tail = dice.choice("990") * dice.choice((0, 0, 0, 0, 0, 0, 0, 1, 1, 2, 3, 4))
    return (lead + fill(dice, "#" * max(length - len(lead + tail), 1)) + tail)[-length:]


def measure(writer: Writer, length: int) -> str:
    """On a display: a total, a price, a temperature or a time."""
    dice = writer.dice
    if dice.chance(0.03):
        return fill(dice, dice.choice(("#:##", "##:##", "##:##", "##:##:##")))
    decimals = min(dice.pick({0: 32, 1: 28, 2: 28, 3: 12}), length - 1)
    digits = fill(dice, "#" * (length - dice.choice((0, 0, 0, 0, 0, 1, 2, 3)))).zfill(length)
    digits = digits[:-decimals] + "0" * decimals if decimals and dice.chance(0.08) else digits
    number = f"{digits[:-decimals]}.{digits[-decimals:]}" if decimals else digits
    return "-" + number[1:] if len(digits) - decimals > 1 and dice.chance(0.05) else number

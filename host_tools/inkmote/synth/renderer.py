"""Renders a recipe's labelled lines."""

import re
from pathlib import Path

from inkmote.errors import InkmoteError
from inkmote.lines import Line
from inkmote.recipe import Data, FontGroup, Recipe, StyleName
from inkmote.synth.dice import Dice
from inkmote.synth.fonts import Face, matching_families, pick_face
from inkmote.synth.language import Language, Split
from inkmote.synth.styles import STYLES, Style
from inkmote.synth.texts import Writer

ATTEMPTS = 200


def _families(data: Data, split: Split) -> dict[FontGroup, list[str]]:
    """No family is in two splits."""
    held_out = matching_families(data.held_out_fonts)
    validation = [name for name in matching_families(data.validation_fonts) if name not in held_out]
    if split == "held-out":
        groups: dict[FontGroup, list[str]] = {"text": held_out}
    elif split == "validation" and validation:
        groups = {"text": validation}
    else:
        groups = {
            group: [
                name for name in matching_families(patterns) if name not in held_out + validation
            ]
            for group, patterns in data.fonts.items()
        }
    if not any(groups.values()):
        key = "held_out_fonts" if split == "held-out" else "fonts"
        raise InkmoteError(
            f"none of the recipe's `{key}` is installed; install them (`make fonts` on Debian) or name others"
        )
    return {group: names for group, names in groups.items() if names}


class Renderer:
    """The same recipe, fonts, corpus, split and seed give the same line."""

    def __init__(self, recipe: Recipe, split: Split, corpus: Path | None = None) -> None:
        data = recipe.data
        if data is None or not sum(data.languages.values()) or not sum(data.styles.values()):
            raise InkmoteError(
                "the recipe renders nothing; give it [data] with languages and styles"
            )
        if corpus and not any((corpus / f"{code}.txt").is_file() for code in data.languages):
            names = ", ".join(f"{code}.txt" for code in data.languages)
            raise InkmoteError(
                f"{corpus}: no corpus here; --corpus takes a folder with any of {names}"
            )
        self._split, self._alphabet, self._styles = split, recipe.alphabet, data.styles
        self._outside_alphabet = re.compile(f"[^{re.escape(recipe.alphabet)}]")
        self._families = _families(data, split)
        self._languages = {
            Language(code, corpus, split): share for code, share in data.languages.items()
        }

    def render(self, seed: str, style_name: StyleName | None = None) -> Line:
        dice = Dice(f"{self._split}/{seed}")
        style_name = style_name or dice.pick(self._styles)
        style = STYLES[style_name]
        face, text = self._choose(dice, style)
        group = re.sub(r"\W+", "-", face.family)
        return Line(style.draw(dice, face, text), text, group, f"{seed}-{style_name}")

    def _choose(self, dice: Dice, style: Style) -> tuple[Face, str]:
        groups = {group: share for group, share in style.fonts.items() if group in self._families}
        for _ in range(ATTEMPTS):
            writer = Writer(dice, dice.pick(self._languages), self._alphabet)
            wanted = (
                dice.pick(style.texts)(writer, round(dice.scale(*style.lengths)))
                if style.texts
                else ""
            )
            # Several faces get a try, or text with rare letters would seldom be drawn.
            for _ in range(4):
                group = dice.pick(groups) if groups else dice.choice(list(self._families))
                face = pick_face(dice, self._families[group], style.bold)
                text = writer.language.upper(wanted) if face.capitals_only else wanted
                text = " ".join(self._outside_alphabet.sub("", text).split())
                if not style.texts or (text and face.covers(text)):
                    return face, text
        raise InkmoteError(
            "the recipe's fonts cannot draw its text; check its alphabet, languages and fonts"
        )

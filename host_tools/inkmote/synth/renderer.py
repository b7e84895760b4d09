"""Renders a recipe's labelled lines."""

import functools
import re
from collections.abc import Iterable
from pathlib import Path

from inkmote.errors import InkmoteError
from inkmote.lines import UNKNOWN, Line
from inkmote.recipe import Data, FontGroup, Recipe, Spelling, StyleName
from inkmote.synth import ajami, faults
from inkmote.synth.backgrounds import Backgrounds
from inkmote.synth.codes import FOREIGN_SIGNS
from inkmote.synth.dice import Dice
from inkmote.synth.fonts import Face, matching_families, pick_face
from inkmote.synth.language import Language, Split
from inkmote.synth.penned import PennedFace
from inkmote.synth.reshape import ReshapedFace
from inkmote.synth.styles import STYLES, Style
from inkmote.synth.texts import Writer
from inkmote.synth.typeset import RIGHT_TO_LEFT

ATTEMPTS = 200
FACES_A_TEXT = 12  # or text with rare letters would seldom be drawn


def _families(data: Data, split: Split, patterns: Iterable[str]) -> list[str]:
    """Those of the families that belong to the split. None is in two."""
    held_out, validation = (
        set(matching_families(names)) for names in (data.held_out_fonts, data.validation_fonts)
    )
    homes: dict[str, Split] = dict.fromkeys(validation, "validation")
    homes |= dict.fromkeys(held_out, "held-out")
    return [name for name in matching_families(patterns) if homes.get(name, "train") == split]


def _font_groups(data: Data, split: Split) -> dict[FontGroup, list[str]]:
    if split != "train" and (own := _families(data, split, ["*"])):
        return {"text": own}
    groups = {group: _families(data, "train", patterns) for group, patterns in data.fonts.items()}
    if split == "held-out" or not any(groups.values()):
        key = "held_out_fonts" if split == "held-out" else "fonts"
        raise InkmoteError(
            f"none of the recipe's `{key}` is installed; "
            "install them (`make fonts` on Debian) or name others"
        )
    return {group: names for group, names in groups.items() if names}


def has_fonts(recipe: Recipe) -> bool:
    """Whether any face that it would train on is installed."""
    data = recipe.data
    return bool(data and any(_families(data, "train", names) for names in data.fonts.values()))


def respell(text: str, spelling: Spelling) -> str:
    longest_first = "|".join(map(re.escape, sorted(spelling.letters, key=len, reverse=True)))
    return re.sub(
        longest_first,
        lambda found: spelling.letters[found[0]],
        text.lower() if spelling.lower_case else text,
    )


class Renderer:
    """The same recipe, fonts, corpus, split and seed give the same line."""

    def __init__(
        self, recipe: Recipe, split: Split, corpus: Path | None = None, photos: Path | None = None
    ) -> None:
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
        self._split, self._alphabet, self.styles = split, recipe.alphabet, data.styles
        self._outside_alphabet = re.compile(f"[^{re.escape(recipe.alphabet)}]")
        drawn = recipe.alphabet + FOREIGN_SIGNS * (UNKNOWN in recipe.alphabet)
        self._undrawn = re.compile(f"[^{re.escape(drawn)}]")
        self._families = _font_groups(data, split)
        self._respell, self._draw_as, self._reshape = data.respell, data.draw_as, data.reshape
        self._stretch, self.backgrounds = data.stretch, Backgrounds(photos, split)
        self._in_ajami, self._lead = bool(data.written_in), RIGHT_TO_LEFT * recipe.settings.mirrored
        # Held-out lines are never drawn in a face that training saw; validation lines may be.
        self._script_families = {
            spelling.fonts: _families(data, split, spelling.fonts)
            or _families(data, "train", spelling.fonts) * (split == "validation")
            for spelling in data.respell
        }
        self._languages = {
            Language(code, corpus, split, data): share for code, share in data.languages.items()
        }

    def render(self, seed: str, style_name: StyleName | None = None) -> Line:
        dice = Dice(f"{self._split}/{seed}")
        style_name = style_name or dice.pick(self.styles)
        style = STYLES[style_name]
        face, text, drawn = self.choose(dice, style)
        group = re.sub(r"\W+", "-", face.family)
        pixels, outline, shown = style.draw(dice, face, drawn, self.backgrounds)
        text = text if shown is None else self._outside_alphabet.sub("", shown)
        pixels = faults.stretch(pixels, dice.scale(*self._stretch))
        outline = outline and outline._replace(points=outline.points * pixels.shape[::-1])
        return Line(pixels, text, group, f"{seed}-{style_name}", outline)

    def _always_drawn(self, char: str) -> bool:
        """A letter, or a sign that Ajami writes in its own way."""
        return char.isalpha() or (self._in_ajami and (char == "'" or ord(char) in ajami.SIGNS))

    def choose(self, dice: Dice, style: Style) -> tuple[Face, str, str]:
        """A face, a label, and the text that the face draws for it."""
        groups = {group: share for group, share in style.fonts.items() if group in self._families}
        for _ in range(ATTEMPTS):
            writer = Writer(dice, dice.pick(self._languages), self._alphabet)
            length, script, reshape = round(dice.scale(*style.lengths)), None, self._reshape
            wanted = dice.pick(style.texts)(writer, length) if style.texts else ""
            penned = False
            for spelling in self._respell:
                families = self._script_families[spelling.fonts]
                if dice.chance(spelling.chance) and (families or not spelling.fonts):
                    wanted, script = respell(wanted, spelling), families or script
                    reshape = max(reshape, spelling.reshape)
                    penned |= self._split != "held-out" and dice.chance(spelling.skeletons)
            if penned:
                script, reshape = None, 0
            disguises = [spelling for spelling in self._draw_as if dice.chance(spelling.chance)]
            for _ in range(FACES_A_TEXT):
                group = dice.pick(groups) if groups else dice.choice(list(self._families))
                if group == "script" and wanted.isupper():  # nobody sets such a face in capitals
                    continue
                face = pick_face(dice, script or self._families[group], style.bold)
                face = PennedFace(dice, face) if penned else face
                shouts = face.capitals_only and not (self._lead or penned)
                text = writer.language.upper(wanted) if shouts else wanted
                text = self._undrawn.sub("", text)
                if script or self._lead:  # a face for one script often has no digits or stops
                    text = "".join(c for c in text if self._always_drawn(c) or face.covers(c))
                text = " ".join(text.split())
                drawn = functools.reduce(respell, disguises, text)
                drawn = ajami.spell(dice, drawn) if self._in_ajami else drawn
                if not style.texts or (drawn.strip() and face.covers(drawn)):
                    bent = self._split != "held-out" and dice.chance(reshape)
                    label = self._outside_alphabet.sub(UNKNOWN, text)
                    return ReshapedFace(dice, face) if bent else face, label, self._lead + drawn
        raise InkmoteError(
            "the recipe's fonts cannot draw its text; check its alphabet, languages and fonts"
        )

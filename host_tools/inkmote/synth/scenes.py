"""Whole pictures with all of their lines marked, for the finder to learn from."""

import math
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from inkmote.errors import InkmoteError
from inkmote.lines import Outline, Pixels
from inkmote.recipe import FinderRecipe, StyleName, load_recipe, shipped_first
from inkmote.synth import faults, instruments, odometers, things
from inkmote.synth.artwork import Artwork, Rectangle, pick_tones
from inkmote.synth.backgrounds import Backgrounds, add_clutter
from inkmote.synth.dice import Dice
from inkmote.synth.documents import Word, document
from inkmote.synth.faults import Field
from inkmote.synth.fonts import CAP_HEIGHT
from inkmote.synth.language import Split
from inkmote.synth.photographs import pick_pose, weather
from inkmote.synth.posing import Pose, Posed
from inkmote.synth.renderer import Renderer
from inkmote.synth.styles import STYLES
from inkmote.synth.typeset import RIGHT_TO_LEFT, Setting, set_line

SIDE = 216  # pixels
CAPITALS_OF_BOX = 0.74  # of the height of a box that a person draws
# Heights of capitals. The finder's first level is for the middle range, and leaves the others.
SIZES = {(3.5, 8.5): 10.0, (8.5, 20.5): 72, (20.5, 80): 18}
THINGS: dict[tuple[StyleName, things.Thing], float] = {
    ("scene", things.sign): 48,
    ("label", things.label): 10,
    ("plate", things.plate): 14,
    ("segments", things.screen): 9,
    ("wheels", odometers.settled): 5,
    ("dots", things.dot_matrix): 4,
    ("tag", things.tag): 3,
    ("boxes", things.comb_boxes): 3,
    ("cell", things.table_cell): 2,
    ("screen", things.screen): 2,
}
INSTRUMENTS: dict[StyleName, instruments.Instrument] = {
    "meter": instruments.lcd,
    "lamps": instruments.lamps,
    "odometer": odometers.odometer,
}


class Scene(NamedTuple):
    pixels: Pixels
    outlines: list[Outline]
    doubtful: tuple[Field, ...] = ()  # the corners of places that may hold text or not


def _shoot(dice: Dice, image: Field) -> Pixels:
    """Often without a fault, as the pyramid's coarser levels average those away."""
    if dice.chance(0.5):
        blurred = dice.chance(0.8)
        image = (
            faults.blur(image, dice.scale(0.4, 1.3)) if blurred else faults.shake(dice, image, 3)
        )
    if dice.chance(0.3):
        image = (image - 0.5) * dice.uniform(0.25, 1) + dice.uniform(0.3, 0.7)
    pixels = faults.to_pixels(image + faults.noise(dice, image.shape) * dice.scale(0.002, 0.035))
    return faults.jpeg(pixels, dice.randint(30, 90)) if dice.chance(0.3) else pixels


class SceneRenderer:
    def __init__(
        self, recipe: FinderRecipe, split: Split, corpus: Path | None, photos: Path | None
    ) -> None:
        self._split, self._backgrounds = split, Backgrounds(photos, split)
        self._renderers = {
            Renderer(load_recipe(shipped_first(name)), split, corpus, photos): share
            for name, share in recipe.finder.texts.items()
        }
        if not sum(self._renderers.values()):
            raise InkmoteError("the recipe renders nothing; name a reader's recipe in its `texts`")

    def _thing(self, dice: Dice) -> Artwork:
        renderer, (style, make) = dice.pick(self._renderers), dice.pick(THINGS)
        if shares := {n: share for n, share in renderer.styles.items() if n in INSTRUMENTS}:
            face, _, drawn = renderer.choose(dice, STYLES[style := dice.pick(shares)])
            return INSTRUMENTS[style](dice, face, drawn, self._backgrounds)
        if style not in renderer.styles:
            style, make = "scene", things.sign
        face, _, drawn = renderer.choose(dice, STYLES[style])
        if not drawn.startswith(RIGHT_TO_LEFT):
            return make(dice, face, drawn)
        ink, baseline = set_line(dice, face, drawn, None)
        art = Artwork(Rectangle(0, -baseline, ink.shape[1], len(ink) - baseline).grown(12, 12))
        art.fill(art.extent, (tones := pick_tones(dice, 0.3)).ground)
        art.write(drawn, ink, baseline, 0, 0, tones)
        return art

    def _ground(self, dice: Dice) -> Field:
        ground = self._backgrounds.cut(dice, (SIDE, SIDE), (0.5, 2.5))
        if dice.chance(0.3):
            ground = (ground - 0.5) * dice.uniform(0, 0.4) + dice.uniform(0.2, 0.8)
        return add_clutter(dice, ground, dice.choice((0, 0, 3, 8, 20)))

    def _street(self, dice: Dice) -> Scene:
        ground, outlines, taken = self._ground(dice), [], list[Field]()
        turn = dice.uniform(-math.pi, math.pi) * dice.chance(0.35)
        for _ in range(dice.choice((0, 2, 3, 4, 5, 6, 7, 8))):
            art, size = self._thing(dice), dice.scale(*dice.pick(SIZES)) / CAP_HEIGHT
            pose = pick_pose(dice, 0.9, 0.1 * (art.crop.right > 4 * CAP_HEIGHT), size)
            posed = Posed(art, replace(pose, turn=pose.turn + turn))
            for _ in range(6):
                offset = dice.arrays.uniform(0.08 * SIDE, 0.92 * SIDE, 2).astype(np.float32)
                hull = cv2.convexHull(posed.points(art.extent.stations()) + offset)
                if not any(cv2.intersectConvexConvex(hull, other)[0] > 0 for other in taken):
                    taken.append(hull)
                    posed.lay_over(ground, offset)
                    outlines += posed.outlines(offset)
                    break
        return Scene(_shoot(dice, weather(dice, ground, self._backgrounds, 0.3)), outlines)

    def _page(self, dice: Dice) -> Scene:
        renderer = dice.pick(self._renderers)
        style = STYLES[
            dice.choice(("print", "receipt") if "receipt" in renderer.styles else ("scan",))
        ]
        thicken, dotted = dice.uniform(-0.5, 0.6), dice.chance(0.12)

        def set_words() -> list[Word]:
            face, _, drawn = renderer.choose(dice, replace(style, lengths=(50, 60)))
            lead = RIGHT_TO_LEFT * drawn.startswith(RIGHT_TO_LEFT)
            setting = Setting(dice.uniform(-0.03, 0.1))
            words = []
            for word in drawn.removeprefix(lead).split():
                ink, baseline = set_line(dice, face, lead + word, setting)
                field = faults.reweigh(ink * np.float32(1 / 255), thicken)
                words.append((faults.dots(dice, field) if dotted else field, baseline, word))
            return words

        cap = dice.scale(*dice.pick(SIZES | {(20.5, 80): 0, (20.5, 36): 10}))
        art = document(dice, set_words, max(cap, 5), SIDE * dice.uniform(0.8, 1.4))
        pose = Pose(
            stretch=dice.scale(0.7, 1.2),
            turn=dice.uniform(-math.pi, math.pi) if dice.chance(0.35) else dice.gauss(0, 0.03),
            perspective=dice.uniform(-0.3, 0.3) * dice.chance(0.25),
            arc=dice.gauss(0, 0.15) * dice.chance(0.1),
        )
        ground, posed = self._ground(dice), Posed(art, pose)
        offset = dice.arrays.normal(SIDE / 2, SIDE / 12, 2).astype(np.float32)
        posed.lay_over(ground, offset)
        return Scene(
            _shoot(dice, weather(dice, ground, self._backgrounds, 0.15)), posed.outlines(offset)
        )

    def crop(self, seed: str) -> Scene:
        """A line as the reader gets it, since the finder looks at crops too."""
        dice = Dice(f"crop/{seed}")
        line = dice.pick(self._renderers).render(seed)
        if not line.outline:
            return Scene(line.pixels, [])
        cap = math.dist(line.outline.points[1], line.outline.points[4])
        pixels = faults.resize(line.pixels, dice.scale(8.5, 20.5) / cap)
        points = line.outline.points * np.divide(pixels.shape, line.pixels.shape)[::-1]
        if dice.chance(0.4):  # cut flush with the letters
            low, high = (
                points.min(axis=0).clip(0).astype(int),
                points.max(axis=0).clip(0).astype(int) + 1,
            )
            left, top = (edge * dice.chance(0.7) for edge in low)
            right, bottom = (edge if dice.chance(0.7) else None for edge in high)
            pixels, points = pixels[top:bottom, left:right], points - (left, top)
        return Scene(pixels, [line.outline._replace(points=points)])

    def render(self, seed: str) -> Scene:
        dice = Dice(f"{self._split}/{seed}")
        return self._page(dice) if dice.chance(0.27) else self._street(dice)

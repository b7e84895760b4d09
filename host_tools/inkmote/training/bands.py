"""The bands in which the core may come to read a training line."""

import math

import numpy as np
from PIL import Image

from inkmote.core.prepare import DARK, EITHER, LIGHT, Frame, Settings, Strip
from inkmote.core.runner import Runner
from inkmote.lines import Line, Outline
from inkmote.synth.dice import Dice

FOUND_SHARE = 0.5  # of lines whose band is the finder's kind; the others are located in the crop
WHOLE_SHARE = 0.06
WRONG_INK_SHARE = 0.03  # beyond those that the first guess gets wrong


def _as_found(dice: Dice, outline: Outline, takes_in_units: bool) -> Strip:
    """The true capitals, with the finder's usual errors. Its strips know nothing of slant, and on a
    display they may take in the unit."""
    top, bottom = outline.points[:3], outline.points[3:]
    centres, error = (top + bottom) / 2, dice.scale(0.4, 2) * (0.3 if outline.is_found else 1)
    chord, sag = centres[2] - centres[0], 2 * centres[1] - centres[0] - centres[2]
    along = chord + np.outer((2, 0, -2), sag)
    along /= np.hypot(*along.T)[:, None] + 1e-6
    down = along[:, ::-1] * (-1, 1)
    heights = np.abs(((bottom - top) * down).sum(axis=1, keepdims=True))
    heights = heights * np.exp(dice.gauss(0, 0.08 * error))
    drift = dice.gauss(0, 0.05) + dice.arrays.normal(0, 0.04, (3, 1))
    beyond = np.array([[-dice.gauss(0.05, 0.11)], [0], [dice.gauss(0.05, 0.11)]]) * error
    beyond += np.array([[-1], [0], [1]]) * dice.arrays.random((3, 1)) * dice.chance(0.08)
    beyond[2] += dice.uniform(0, 2) * (takes_in_units and dice.chance(0.4))
    centres = centres + (down * drift * error + along * beyond) * heights
    return np.vstack([centres - down * heights / 2, centres + down * heights / 2]).tolist()


def _shows(band: Strip, outline: Outline) -> bool:
    """Whether a straight band holds the capitals, large enough to read."""
    top, bottom = np.array(band[:3]), np.array(band[3:])
    height = bottom[1, 1] - top[1, 1]
    x, y = outline.points.T
    depth = (y - np.interp(x, *top.T)) / height
    return bool(depth.min() > -0.12 and depth.max() < 1.12 and depth[4] - depth[1] > 0.33)


def _matches(found: Outline, line: Line) -> bool:
    """Whether the finder's strip shows all of the line's text, so that its label holds."""
    start, _, end = (found.points[:3] + found.points[3:]) / 2
    cap = math.dist(found.points[1], found.points[4])
    if not line.outline:
        lies_level = abs(end[1] - start[1]) < 0.5 * (end[0] - start[0])
        is_long = end[0] - start[0] > max(
            line.pixels.shape[1] - 4 * cap, 0.6 * line.pixels.shape[1]
        )
        return not line.text or bool(lies_level and is_long and cap > 0.25 * len(line.pixels))
    true = (line.outline.points[:3] + line.outline.points[3:]) / 2
    size = cap / math.dist(line.outline.points[1], line.outline.points[4])
    misses = np.array((start - true[0], true[2] - end)) / cap
    return bool(0.6 < size < 1.6 and misses[:, 0].max() < 0.45 and np.abs(misses[:, 1]).max() < 0.5)


def as_finder_sees(finder: Runner, line: Line) -> Line:
    """With the finder's outline, if it gives one that fits. On a blank line, any will do."""
    for strip, light in finder.find(Frame(Image.fromarray(line.pixels))):
        points = np.array(strip if strip[0][0] < strip[2][0] else strip[::-1])
        if _matches(found := Outline(points, light, is_found=True), line):
            return line._replace(outline=found)
    return line


def choose_band(
    dice: Dice, frame: Frame, located: Strip, outline: Outline | None, settings: Settings
) -> tuple[Strip, int]:
    """A band and its ink."""
    band = frame.whole if settings.whole_image or dice.chance(WHOLE_SHARE) else located
    if outline is None or (settings.whole_image and not settings.band_percent):
        return band, settings.ink
    ink = LIGHT if outline.light != dice.chance(WRONG_INK_SHARE) else DARK
    if settings.band_percent and (
        dice.chance(FOUND_SHARE)
        or (outline.is_found and dice.chance(0.4))
        # A few bands that miss the text stay, so that the reader learns to doubt them.
        or (dice.chance(0.8) and not _shows(band, outline))
    ):
        capitals = _as_found(dice, outline, settings.whole_image)
        return settings.band_around(capitals), settings.ink or ink
    return band, settings.ink or dice.choice((EITHER, EITHER, ink))

"""Photographs a thing in its surroundings, and cuts its line out as a person or a program would."""

import math

import numpy as np

from inkmote.lines import Outline
from inkmote.synth import faults
from inkmote.synth.artwork import Artwork
from inkmote.synth.backgrounds import Backgrounds, add_clutter
from inkmote.synth.dice import Dice
from inkmote.synth.faults import Field
from inkmote.synth.fonts import CAP_HEIGHT
from inkmote.synth.posing import Pose, Posed


def pick_pose(dice: Dice, boldness: float, arcs: float, size: float = 1) -> Pose:
    """Upright, more or less."""
    wide = dice.chance(0.25 * boldness)
    return Pose(
        size=size,
        stretch=dice.scale(0.5, 1.9) if wide else dice.scale(1 - 0.3 * boldness, 1.2),
        slant=dice.gauss(0.05, 0.18) * dice.chance(0.35 * boldness),
        turn=dice.gauss(0, 0.3 if dice.chance(0.12) else 0.06 * boldness) * dice.chance(0.55),
        perspective=dice.uniform(-0.35, 0.35) * dice.chance(0.35 * boldness),
        arc=dice.choice((1, 1, -1)) * dice.uniform(0.3, 1.5) * dice.chance(arcs),
    )


def weather(dice: Dice, image: Field, backgrounds: Backgrounds, contrast: float) -> Field:
    """Dirt, reflections and shadows, which lie over text and ground alike."""
    if dice.chance(0.45):
        veil = backgrounds.cut(dice, image.shape, (0.3, 1.5))
        strength = contrast * dice.scale(0.03, 0.27) / (float(veil.std()) + 0.02)
        image = image + (veil - float(veil.mean())) * strength
    if dice.chance(0.1):
        scratches = faults.strokes(dice, image.shape, dice.randint(1, 3))
        image = image + scratches * contrast * dice.uniform(-0.7, 0.7)
    if dice.chance(0.15):
        rows, columns = np.ogrid[: image.shape[0], : image.shape[1]]
        edge = rows - dice.uniform(0, len(image)) + (columns - columns.mean()) * dice.gauss(0, 0.2)
        shade = np.tanh(edge.astype(np.float32) * dice.choice((-1, 1)) / dice.scale(1, 12))
        image = image * (1 - dice.uniform(0.1, 0.3) * (1 + shade))
    if dice.chance(0.1):
        image = faults.glare(dice, image, CAP_HEIGHT * dice.scale(0.4, 2))
    if dice.chance(0.2):
        image = image.clip(0) ** dice.scale(0.55, 1.8)
    return faults.shade(dice, image, dice.uniform(0, 0.5)) if dice.chance(0.6) else image


def surround(
    dice: Dice, artwork: Artwork, pose: Pose, backgrounds: Backgrounds
) -> tuple[Field, Outline]:
    """The crop, and where the artwork's first line lies in it."""
    posed, crop = Posed(artwork, pose), artwork.crop
    if dice.chance(0.12):
        crop = crop.grown(*(CAP_HEIGHT * dice.uniform(0.1, 0.9) for _ in range(2)))
    corners = posed.points(crop.stations())
    low, high = corners.min(axis=0), corners.max(axis=0)
    shape = max(math.ceil(high[1] - low[1]), 4), max(math.ceil(high[0] - low[0]), 4)
    if dice.chance(0.5):
        ground = backgrounds.cut(dice, shape, (0.3, 1.5))
        ground = add_clutter(dice, ground, 3) if dice.chance(0.3) else ground
    else:  # the thing's own ground goes on
        ground = np.full(shape, artwork.grey[2, 2] / max(artwork.cover[2, 2], 0.1), np.float32)
    posed.lay_over(ground, -low)
    return ground, posed.outlines(-low)[0]

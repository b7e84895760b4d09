"""Turns pictures with marked lines into the finder's inputs, and what each cell should say."""

import functools
import math
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from inkmote.core.finder import CELL, LEVEL_SCALE, MIDDLE_HEIGHT, OUTPUTS, first_level
from inkmote.lines import Outline, Pixels
from inkmote.lines.cutting import open_labelled
from inkmote.lines.samples import Picture
from inkmote.synth import faults
from inkmote.synth.dice import Dice
from inkmote.synth.faults import Field
from inkmote.synth.scenes import CAPITALS_OF_BOX, SIDE, Scene

LEVEL_SIDE = round(SIDE / LEVEL_SCALE)
# Heights of capitals in a level's pixels. The first range is more than an octave, so that some
# level finds every line. Between the two, either answer will do.
TO_FIND, TO_LEAVE = (5.7, 13.5), (4.5, 17.5)
NEAR, FAR = 2.2, 3.3  # pixels from a line's middle, between which either answer will do too
# A target has the finder's outputs, and then the weights of the first and of the others.
IS_TEXT, TO_X, TO_Y, HEIGHT, COSINE, SINE, LIGHT = range(OUTPUTS)
TEXT_WEIGHT, SHAPE_WEIGHT = OUTPUTS, OUTPUTS + 1


class Example(NamedTuple):
    level: Field  # int8
    targets: Field


def _nearest_on_line(outline: Outline, cells: Field) -> tuple[Field, Field, Field]:
    """For each cell, as complex numbers: the way to the line's middle, the line's direction there,
    and its height."""
    points = outline.points.astype(np.float32).view(np.complex64).reshape(2, 3) / LEVEL_SCALE
    t = np.linspace(0, 1, 7, dtype=np.float32)
    top, bottom = points @ np.stack([(1 - t) * (1 - 2 * t), 4 * t * (1 - t), t * (2 * t - 1)])
    middle = (top + bottom) / 2
    steps = np.diff(middle) + 1e-4
    offsets = cells[:, None] - middle[:-1]
    ways = (offsets / steps).real.clip(0, 1) * steps - offsets
    piece = np.abs(ways).argmin(axis=1)
    direction = steps / np.abs(steps)
    heights = np.abs(((bottom - top)[1:] / direction).imag)
    return ways[np.arange(len(cells)), piece], direction[piece], heights[piece]


def _targets(scene: Scene, shape: tuple[int, ...]) -> Field:
    rows, columns = np.indices((shape[0] // CELL, shape[1] // CELL), np.float32)
    cells = ((columns + 0.5 + 1j * (rows + 0.5)) * CELL).ravel()
    targets, nearest = np.zeros((len(cells), OUTPUTS + 2), np.float32), np.full(len(cells), np.inf)
    doubt = np.zeros(rows.shape, np.uint8)
    for corners in scene.doubtful:
        cv2.fillConvexPoly(doubt, (corners / LEVEL_SCALE / CELL).astype(np.int32), (1,))
    targets[:, TEXT_WEIGHT] = 1 - doubt.ravel()
    for outline in scene.outlines:
        low, high = outline.points.min(0) / LEVEL_SCALE - 6, outline.points.max(0) / LEVEL_SCALE + 6
        x, y = cells.real, cells.imag
        near = np.flatnonzero((x > low[0]) & (x < high[0]) & (y > low[1]) & (y < high[1]))
        way, direction, height = _nearest_on_line(outline, cells[near])
        wanted = (height > TO_FIND[0]) & (height < TO_FIND[1])
        distance, angle = np.abs(way), direction**2
        close = (height > TO_LEAVE[0]) & (height < TO_LEAVE[1]) & (distance < FAR)
        close &= distance < nearest[near]
        nearest[near[close]] = distance[close]
        is_text = wanted & (distance < NEAR)
        size = np.log2(height.clip(1) / MIDDLE_HEIGHT)
        light, ones = np.full(len(near), outline.light), np.ones(len(near))
        said = is_text, way.real, way.imag, size, angle.real, angle.imag, light, is_text, ones
        targets[near[close]] = np.stack(said, axis=1)[close]
    return targets.reshape(*rows.shape, -1)


def make_example(scenes: list[Scene]) -> Example:
    """One below the other, with a flat gap between, for as many as there is room."""
    level = np.zeros((LEVEL_SIDE, LEVEL_SIDE), np.int8)
    targets = np.zeros((LEVEL_SIDE // CELL, LEVEL_SIDE // CELL, OUTPUTS + 2), np.float16)
    top = 0
    for scene in scenes:
        content, (width, height) = first_level(Image.fromarray(scene.pixels[:SIDE, :SIDE]))
        if top + height > LEVEL_SIDE:
            break
        level[top : top + height, :width] = np.frombuffer(content, np.int8).reshape(height, width)
        targets[top // CELL : (top + height) // CELL, : width // CELL] = _targets(
            scene, (height, width)
        )
        top += height + 2 * CELL
    return Example(level, targets)


def vary(dice: Dice, example: Example) -> Example:
    """Mirrored, turned or in negative, it is as good as new to so small a network."""
    level, targets = example.level, example.targets.copy()
    if dice.chance(0.25):
        level, targets = level.T, targets.transpose(1, 0, 2)
        targets[..., [TO_X, TO_Y]] = targets[..., [TO_Y, TO_X]]
        targets[..., COSINE] *= -1
    for axis, way, odds in ((1, TO_X, 0.5), (0, TO_Y, 0.3)):
        if dice.chance(odds):
            level, targets = np.flip(level, axis), np.flip(targets, axis)
            targets[..., [way, SINE]] *= -1
    if dice.chance(0.3):
        level, targets[..., LIGHT] = -level, 1 - targets[..., LIGHT]
    return Example(np.ascontiguousarray(level), np.ascontiguousarray(targets))


@functools.lru_cache(600)
def _pixels_of(path: str) -> Pixels:
    return np.asarray(open_labelled(Path(path)))


def _grown(corners: Field, across: float, down: float) -> Field:
    """By shares of the box's height."""
    side = (corners[3] - corners[0] + corners[2] - corners[1]) / 2
    along = corners[1] - corners[0]
    along = along * np.hypot(*side) / max(float(np.hypot(*along)), 1)
    return (
        corners + np.outer((-1, 1, 1, -1), along * across) + np.outer((-1, -1, 1, 1), side * down)
    )


def _outline_of_box(pixels: Pixels, corners: Field) -> Outline:
    """Ink is the rarer tone, so it pulls the mean from the median."""
    a, b, c, d = _grown(corners, -0.1, (CAPITALS_OF_BOX - 1) / 2)
    mask = cv2.fillConvexPoly(
        np.zeros_like(pixels), _grown(corners, 0.1, 0.1).astype(np.int32), (1,)
    )
    inside = pixels[mask > 0]
    light = bool(inside.size and inside.mean() > np.median(inside))
    return Outline(np.array([a, (a + b) / 2, b, d, (c + d) / 2, c]), light)


def cut_scene(dice: Dice, picture: Picture) -> Scene:
    """A piece of a labelled picture, most often around a line at a size that is to be found."""
    pixels = _pixels_of(str(picture.path))
    boxes = [(box.text, np.array(box.corners, np.float32)) for box in picture.boxes]
    middle = dice.arrays.uniform(0, pixels.shape[::-1])
    zoom = dice.scale(min(SIDE / min(pixels.shape), 1), 1.2)
    if (legible := [corners for text, corners in boxes if text]) and dice.chance(0.6):
        corners = dice.choice(legible)
        height = max(math.dist(corners[0], corners[3]) * CAPITALS_OF_BOX, 4)
        zoom = min(dice.scale(*TO_FIND) * LEVEL_SCALE / height, 2)
        middle = corners.mean(axis=0) + dice.arrays.uniform(-0.35, 0.35, 2) * SIDE / zoom
    if zoom < 0.8:
        pixels = faults.resize(pixels, zoom)
    done = zoom if zoom < 0.8 else 1
    degrees = dice.uniform(0, 360) if dice.chance(0.2) else dice.gauss(0, 3)
    matrix = cv2.getRotationMatrix2D((middle * done).tolist(), degrees, zoom / done)
    matrix[:, 2] = matrix[:, 2] + SIDE / 2 - middle * done
    piece = np.asarray(
        cv2.warpAffine(pixels, matrix, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE), np.uint8
    )
    outlines, doubtful = [], []
    for text, corners in boxes:
        moved = cv2.transform(corners[None] * done, matrix)[0]
        # A box may be a word of a longer line, and the gap to the next is no ground for blame.
        doubtful.append(_grown(moved, 0.6, 0))
        is_lying = math.dist(moved[0], moved[1]) > 0.8 * math.dist(moved[0], moved[3])
        if text and is_lying:
            outlines.append(_outline_of_box(piece, moved))
    return Scene(piece, outlines, tuple(doubtful))

"""Invents a typeface from its letters' skeletons, so that a reader learns the script itself."""

import cv2
import numpy as np

from inkmote.synth.dice import Dice
from inkmote.synth.faults import Field
from inkmote.synth.fonts import CAP_HEIGHT, Face, Glyph
from inkmote.synth.skeletons import SKELETONS

FINE = 3  # samples to a pixel, each way
GRID, ROOM = 8, 10  # the second is in pixels, around a letter
OVAL_POINTS = 20


def _nib(dice: Dice, weight: float) -> Field:
    """Round, square or broad."""
    thin = max(weight * (dice.scale(0.25, 0.7) if dice.chance(0.4) else 1), 1.1)
    sides = weight * FINE, thin * FINE
    degrees = dice.choice((0, 0, 0, 0, dice.uniform(-45, -10), dice.uniform(-90, 90)))
    nib = np.zeros((2 * round(weight * FINE * 0.75) + 1,) * 2, np.uint8)
    box = (len(nib) // 2,) * 2, sides, degrees
    if dice.chance(0.55):
        return cv2.fillConvexPoly(nib, cv2.boxPoints(box).round().astype(np.int32), (1,))
    return cv2.ellipse(nib, box, (1,), -1)


def _rounded(points: Field, share: float) -> Field:
    """Cuts that share off the lines at each corner."""
    steps = np.diff(points, axis=0) * share
    inner = np.stack([points[1:-1] - steps[:-1], points[1:-1] + steps[1:]], axis=1)
    return np.vstack([points[:1], inner.reshape(-1, 2), points[-1:]])


def _in_steps(points: Field) -> Field:
    """With points between its corners, so that a straight stroke can bend."""
    if len(points) > OVAL_POINTS:
        return points
    steps = np.linspace(points[:-1], points[1:], 4, endpoint=False, axis=1)
    return np.vstack([steps.reshape(-1, 2), points[-1:]])


class PennedFace(Face):
    """Signs without a skeleton are those of `face`."""

    def __init__(self, dice: Dice, face: Face) -> None:
        super().__init__(face.path, face.family, face.style)
        self._dice, self._face = dice, face
        self._screen = dice.uniform(1.8, 3) * dice.chance(0.1)  # its pixels' size
        self._wide = dice.scale(0.65, 1.45)
        self._weight = self._screen or dice.scale(1.5, 4.8 * self._wide)
        self._nib = _nib(dice, self._weight)
        self._tall = CAP_HEIGHT * dice.uniform(0.85, 1.08) - self._weight / 2
        self._slant = dice.uniform(0.05, 0.3) * dice.chance(0.2)
        self._serif = dice.uniform(1, 4.2) * dice.chance(0.4)
        self._ball = self._weight * dice.uniform(0.3, 0.6) * dice.chance(0.1)
        self._squareness = dice.uniform(0.35, 0.9) if dice.chance(0.25) else 1
        self._rounding = dice.uniform(0.05, 0.25) * dice.chance(0.25)
        self._ring = dice.uniform(0.09, 0.17) if dice.chance(0.9) else 0.03  # of the height
        self._ring_flat, self._lone_ring = dice.scale(0.9, 1.5), dice.scale(1, 2.3)
        self._wobble, self._bearing = dice.scale(0.03, 0.5), dice.scale(1.2, 7)
        self._lopsided = dice.uniform(0, 0.45) * dice.chance(0.6)
        self._evenness = dice.choice((0, 0, 0, 0.4, 0.8))  # towards one width for all
        self._cell = dice.chance(0.12)  # as on a typewriter

    def shape(self, text: str) -> Glyph:
        return self._face.shape(text)

    def glyph(self, char: str) -> Glyph | None:
        if char not in SKELETONS:
            return self._face.glyph(char)
        if char not in self._glyphs:
            self._glyphs[char] = self._draw(char)
        return self._glyphs[char]

    def _oval(self, middle: Field, radii: Field, hours: Field) -> Field:
        angles = np.linspace(hours[0], hours[1], OVAL_POINTS + 1) * np.pi / 6
        circle = np.stack([np.sin(angles), -np.cos(angles)], axis=1)
        return middle + np.sign(circle) * np.abs(circle) ** self._squareness * radii

    def _path(self, stroke: str, size: Field, is_lone: bool) -> tuple[Field, bool]:
        """In pixels from the top left, and whether it has ends."""
        kind = stroke[0] if stroke[0] in "Oo." else ""
        pairs = np.array([pair.split(",") for pair in stroke.removeprefix(kind).split()], float)
        points, whole = pairs * size / GRID, np.array((0, 12))
        if kind == "O":
            return self._oval(points[0], points[1], [*pairs[2:], whole][0]), len(pairs) > 2
        if kind:
            radius = 0.6 if kind == "." else self._ring * size[1] * (self._lone_ring**is_lone)
            middle = points[0].clip((0, radius), (size[0], size[1] - radius))
            return self._oval(middle, np.array((self._ring_flat, 1)) * radius, whole), False
        return _rounded(points, self._rounding) if self._rounding else points, True

    def _serifs(self, path: Field) -> list[Field]:
        """Across a stem at the top or the foot, and down or up from a bar's end."""
        serifs = []
        for end, before in ((path[0], path[1]), (path[-1], path[-2])):
            (across, down), inward = np.abs(end - before), np.sign(self._tall / 2 - end[1])
            if abs(end[1] - self._tall / 2) > 0.45 * self._tall:
                reach = self._serif + self._weight / 2
                ends = (
                    ((-reach, 0), (reach, 0))
                    if down > across / 2
                    else ((0, 0), (0, inward * reach))
                )
                serifs.append(end + np.array(ends))
        return serifs

    def _draw(self, char: str) -> Glyph:
        dice, (width, forms) = self._dice, SKELETONS[char]
        width += (0.65 - width) * self._evenness * (width > 0.4)
        size = np.array((width * self._wide * dice.scale(0.82, 1.2), 1)) * self._tall
        strokes = dice.choice(forms).split("; ")
        paths = [self._path(stroke, size, len(strokes) == 1) for stroke in strokes]
        # One smooth bend for the whole letter, so that its strokes still meet.
        waves, phases = dice.arrays.normal(0, 0.15, (2, 2)), dice.arrays.uniform(0, 7, 2)

        shift = dice.arrays.uniform(-1, 1, 2) * self._lopsided * size / np.pi  # of its middle

        def placed(points: Field) -> Field:
            points = points + np.sin(points / np.maximum(size, 1) * np.pi) * shift
            points = points + np.sin(points @ waves + phases) * self._wobble * GRID / 2
            points[:, 0] += self._slant * (self._tall - points[:, 1])
            return ((points + ROOM) * FINE).round().astype(np.int32)

        right = max(path[:, 0].max() for path, _ in paths) + self._slant * size[1]
        shape = round(size[1]) + 2 * ROOM, round(right) + 2 * ROOM
        fine = np.zeros(np.multiply(shape, FINE), np.uint8)
        open_paths = [path for path, has_ends in paths if has_ends]
        for path in open_paths * bool(self._ball):
            for end in placed(path[[0, -1]]).tolist():
                cv2.circle(fine, end, round(self._ball * FINE), (255,), -1)
        cv2.polylines(fine, [placed(_in_steps(path)) for path, _ in paths], False, (255,))
        fine = np.asarray(cv2.dilate(fine, self._nib), np.uint8)
        serifs = [
            placed(serif) for path in open_paths * bool(self._serif) for serif in self._serifs(path)
        ]
        cv2.polylines(fine, serifs, False, (255,), int(self._nib.any(axis=1).sum() * 0.6) + 1)
        return self._glyph(cv2.resize(fine, shape[::-1], interpolation=cv2.INTER_AREA))

    def _glyph(self, ink: Field) -> Glyph:
        if self._screen:
            size = [round(side / self._screen) for side in ink.shape[::-1]]
            coarse = cv2.resize(ink, size, interpolation=cv2.INTER_AREA)
            lit = (coarse > 0.4 * coarse.max()) * np.uint8(255)
            ink = cv2.resize(lit, ink.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        x, y, width, height = cv2.boundingRect(ink)
        upright = width - self._slant * height * 0.6
        advance = max(upright, self._cell * 0.8 * self._tall * self._wide) + self._bearing
        advance += self._dice.uniform(0, 10) * (height < width / 2)  # a hyphen may stand apart
        top = round(y - ROOM - self._tall - self._weight / 4)
        left = round((advance - upright) / 2 + self._slant * max(-top - height, 0))
        return Glyph(ink[y : y + height, x : x + width], left, top, advance, composed=True)

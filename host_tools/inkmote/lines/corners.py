"""The four corners of a text, from the shapes that labelling tools draw."""

import cmath
import itertools
import math
from collections.abc import Sequence

from inkmote.lines.samples import Corners, Point


def _as_complex(points: Sequence[Point]) -> list[complex]:
    """As complex numbers, points turn by multiplication."""
    numbers = [complex(float(x), float(y)) for x, y in points]
    if not all(map(cmath.isfinite, numbers)):
        raise ValueError("a coordinate is not a number")
    return numbers


def _as_corners(numbers: Sequence[complex]) -> Corners:
    first, second, third, fourth = ((number.real, number.imag) for number in numbers)
    return first, second, third, fourth


def _edges(outline: list[complex]) -> list[tuple[complex, complex]]:
    return list(itertools.pairwise(outline + outline[:1]))


def _enclose(outline: list[complex], direction: complex) -> list[complex]:
    """The smallest rectangle whose top runs in that direction."""
    unit = direction / abs(direction)
    level = [point / unit for point in outline]
    xs, ys = [point.real for point in level], [point.imag for point in level]
    rectangle = from_rectangle(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))
    return [corner * unit for corner in _as_complex(rectangle)]


def _area(outline: list[complex]) -> float:
    """Positive if it runs clockwise on the screen."""
    return sum((start.conjugate() * end).imag for start, end in _edges(outline)) / 2


def _upright(corners: list[complex]) -> list[complex]:
    """Starts clockwise corners at the side that runs most nearly to the right."""
    turns = [corners[start:] + corners[:start] for start in range(4)]
    return min(turns, key=lambda turn: abs(cmath.phase(turn[1] - turn[0])))


def from_rectangle(x: float, y: float, width: float, height: float) -> Corners:
    [start, size] = _as_complex([(x, y), (width, height)])
    if size.real < 0 or size.imag < 0:
        raise ValueError("a width or height is negative")
    return _as_corners([start, start + size.real, start + size, start + size.imag * 1j])


def from_outline(points: Sequence[Point], baseline: Sequence[Point] = ()) -> Corners:
    """The rectangle around a polygon: along its baseline, or else the smallest."""
    outline, base = _as_complex(points), _as_complex(baseline)
    if not _area(outline):
        raise ValueError("the outline encloses nothing")
    if not base or base[0] == base[-1]:
        around = (_enclose(outline, end - start) for start, end in _edges(outline) if start != end)
        return _as_corners(_upright(min(around, key=_area)))
    direction = base[-1] - base[0]
    corners = _enclose(outline, direction)
    hangs_below = ((sum(corners) / 4 - sum(base) / len(base)) / direction).imag > 0
    if direction.real < 0 and hangs_below:  # upright, with its baseline drawn from the right
        corners = corners[2:] + corners[:2]
    return _as_corners(corners)


def from_points(points: Sequence[Point]) -> Corners:
    """Four clockwise corners say where the text starts. Any other outline is taken as upright."""
    outline = _as_complex(points)
    if len(outline) != 4:
        return from_outline(points)
    sides = [end - start for start, end in _edges(outline)]
    bends = [(before.conjugate() * after).imag for before, after in _edges(sides)]
    if sum(bend > 0 for bend in bends) == 2:  # clicked crosswise
        centre = sum(outline) / 4
        return _as_corners(_upright(sorted(outline, key=lambda point: cmath.phase(point - centre))))
    return _as_corners(outline if _area(outline) >= 0 else _upright(outline[::-1]))


def height_to_width(corners: Corners) -> float:
    return math.dist(corners[0], corners[3]) / (math.dist(corners[0], corners[1]) or 1)

"""Bends and turns an artwork, and follows its lines of text."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from inkmote.lines import Outline
from inkmote.synth.artwork import Artwork
from inkmote.synth.faults import Field


@dataclass(frozen=True)
class Pose:
    size: float = 1.0
    stretch: float = 1.0
    slant: float = 0.0
    turn: float = 0.0  # radians, clockwise
    perspective: float = 0.0  # how much higher its start looks than its end
    arc: float = 0.0  # radians from its start to its end; positive for an arch


class Posed:
    """An artwork in a pose, with its middle at (0, 0)."""

    def __init__(self, artwork: Artwork, pose: Pose) -> None:
        self._artwork, self._pose = artwork, pose
        left, top, right, bottom = artwork.crop
        self._middle = np.array(((left + right) / 2, (top + bottom) / 2), np.float32)
        radius = max((right - left) / max(abs(pose.arc), 1e-3), 1.5 * (bottom - top))
        self._radius = math.copysign(radius, pose.arc)
        cos, sin = pose.size * math.cos(pose.turn), pose.size * math.sin(pose.turn)
        reach = artwork.extent.right - artwork.extent.left
        self._matrix = np.array([(cos, -sin, 0), (sin, cos, 0), (0, 0, 1)]) @ np.array(
            [(pose.stretch, -pose.slant, 0), (0, 1, 0), (pose.perspective / reach, 0, 1)]
        )

    def points(self, flat: Field) -> Field:
        points = flat - self._middle
        if self._pose.arc:
            angle, reach = points[:, 0] / self._radius, self._radius - points[:, 1]
            points = np.stack([reach * np.sin(angle), self._radius - reach * np.cos(angle)], 1)
        return cv2.perspectiveTransform(points[None].astype(np.float32), self._matrix)[0]

    def outlines(self, offset: Field) -> list[Outline]:
        return [
            Outline(self.points(line.capitals.stations()) + offset, line.light, text=line.text)
            for line in self._artwork.lines
        ]

    def lay_over(self, ground: Field, offset: Field) -> None:
        """Paints it onto `ground`, with its middle at `offset`."""
        artwork = self._artwork
        if not self._pose.arc:  # only the part of the ground that it covers
            corners = self.points(artwork.extent.grown(2, 2).stations()) + offset
            left, top = np.maximum(corners.min(axis=0), 0).astype(int)
            right, bottom = np.maximum(corners.max(axis=0) + 1, 0).astype(int)
            ground, offset = ground[top:bottom, left:right], offset - (left, top)
        if not ground.size:
            return
        shape = ground.shape
        layers = cv2.merge([artwork.grey, artwork.cover])
        shrink = np.ones(2)
        if self._pose.size < 0.7:  # or thin strokes would fall between the samples
            size = [max(round(side * self._pose.size * 1.1), 2) for side in layers.shape[1::-1]]
            shrink = np.divide(size, layers.shape[1::-1])
            layers = cv2.resize(layers, size, interpolation=cv2.INTER_AREA)
        centred = np.linalg.inv(self._matrix) @ _moved(0.5 - offset)
        to_layers = _moved(np.full(2, -0.5)) @ np.diag((*shrink, 1))
        to_layers = to_layers @ _moved(self._middle - artwork.origin)
        if self._pose.arc:
            pixels = np.indices(shape, np.float32)[::-1].transpose(1, 2, 0).copy()
            x, y = cv2.split(cv2.perspectiveTransform(pixels, centred))
            side, radius = math.copysign(1, self._radius), abs(self._radius)
            rise = radius - side * y
            flat = cv2.merge([np.arctan2(x, rise) * radius, side * (radius - np.hypot(x, rise))])
            columns, rows = cv2.split(cv2.transform(flat, to_layers[:2]))
            seen = cv2.remap(layers, columns, rows, cv2.INTER_LINEAR)
        else:
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            seen = cv2.warpPerspective(layers, to_layers @ centred, shape[::-1], flags=flags)
        ground *= 1 - seen[..., 1]
        ground += seen[..., 0]


def _moved(by: Field) -> Field:
    return np.array([(1, 0, by[0]), (0, 1, by[1]), (0, 0, 1)], float)

"""A flat thing with text on it, such as a plate or a sign, before a camera sees it."""

from typing import NamedTuple

import cv2
import numpy as np

from inkmote.synth import faults
from inkmote.synth.dice import Dice
from inkmote.synth.faults import Field
from inkmote.synth.fonts import CAP_HEIGHT


class Rectangle(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def grown(self, across: float, down: float) -> "Rectangle":
        return Rectangle(
            self.left - across, self.top - down, self.right + across, self.bottom + down
        )

    def stations(self) -> Field:
        """The start, middle and end of its top edge, and then of its bottom edge."""
        columns = (self.left, (self.left + self.right) / 2, self.right)
        return np.array([(x, y) for y in (self.top, self.bottom) for x in columns], np.float32)


class TextLine(NamedTuple):
    capitals: Rectangle  # from the capitals' top to the baseline
    light: bool
    text: str


class Tones(NamedTuple):
    """Greys from 0 to 1."""

    ground: float
    ink: float

    @property
    def light(self) -> bool:
        return self.ink > self.ground

    def mixed(self, share_of_ink: float) -> float:
        return min(max(self.ground + (self.ink - self.ground) * share_of_ink, 0), 1)


def pick_tones(dice: Dice, light: float, least_contrast: float = 0.2) -> Tones:
    contrast = dice.uniform(least_contrast, 0.95)
    darker = dice.uniform(0, 1 - contrast)
    pair = darker, darker + contrast
    return Tones(*pair) if dice.chance(light) else Tones(*pair[::-1])


class Artwork:
    """Paint goes on in layers. Where `cover` is 0, whatever is behind the thing shows."""

    def __init__(self, extent: Rectangle, crop: Rectangle | None = None) -> None:
        self.extent, self.crop = extent, crop or extent  # the second is what a person would cut out
        self.origin = round(extent.left) - 1, round(extent.top) - 1
        shape = round(extent.bottom - extent.top) + 3, round(extent.right - extent.left) + 3
        self.grey, self.cover = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
        self.lines: list[TextLine] = []
        self.contrast = 0.0  # of its text, if its surroundings have far more

    def _window(self, x: float, y: float, shape: tuple[int, ...]) -> tuple[slice, slice, int, int]:
        left, top = round(x) - self.origin[0], round(y) - self.origin[1]
        rows = slice(max(top, 0), max(min(top + shape[0], self.grey.shape[0]), 0))
        columns = slice(max(left, 0), max(min(left + shape[1], self.grey.shape[1]), 0))
        return rows, columns, max(-top, 0), max(-left, 0)

    def fill(self, area: Rectangle, tone: float) -> None:
        shape = max(round(area.bottom - area.top), 1), max(round(area.right - area.left), 1)
        window = self._window(area.left, area.top, shape)[:2]
        self.grey[window], self.cover[window] = tone, 1

    def outline(self, area: Rectangle, width: float, tone: float) -> None:
        left, top, right, bottom = area
        self.fill(Rectangle(left, top, right, top + width), tone)
        self.fill(Rectangle(left, bottom - width, right, bottom), tone)
        self.fill(Rectangle(left, top, left + width, bottom), tone)
        self.fill(Rectangle(right - width, top, right, bottom), tone)

    def surround(self, window: Rectangle, tone: float) -> None:
        """Covers all but the window."""
        whole = self.extent.grown(2, 2)
        self.fill(whole._replace(bottom=window.top), tone)
        self.fill(whole._replace(top=window.bottom), tone)
        self.fill(whole._replace(right=window.left), tone)
        self.fill(whole._replace(left=window.right), tone)

    def lay(self, picture: Field, x: float, y: float) -> None:
        """`picture` lies within the extent."""
        window = self._window(x, y, picture.shape)[:2]
        self.grey[window], self.cover[window] = picture, 1

    def paint(self, mask: Field, x: float, y: float, tone: float) -> None:
        """`mask` is floats from 0 to 1, or bytes."""
        rows, columns, first_row, first_column = self._window(x, y, mask.shape)
        grey, cover = self.grey[rows, columns], self.cover[rows, columns]
        part = mask[first_row:, first_column:][: grey.shape[0], : grey.shape[1]]
        part = part * np.float32(1 / 255) if part.dtype == np.uint8 else part
        grey += (tone - grey) * part
        cover += (1 - cover) * part

    def disc(self, x: float, y: float, radius: float, tone: float) -> None:
        side = 2 * round(radius) + 3
        mask = np.zeros((side, side), np.uint8)
        cv2.circle(mask, (side // 2, side // 2), round(radius), (255,), -1, cv2.LINE_AA)
        self.paint(mask, x - side // 2, y - side // 2, tone)

    def write(
        self,
        text: str,
        ink: Field,
        baseline: int,
        x: float,
        y: float,
        tones: Tones,
        size: float = 1,
    ) -> None:
        """Paints a line of text from `x`, on a baseline at `y`, and notes where it is."""
        mask = ink if size == 1 else faults.resize(ink, size)
        self.paint(mask, x, y - baseline * size, tones.ink)
        self.note(text, Rectangle(x, y - CAP_HEIGHT * size, x + mask.shape[1], y), tones.light)

    def note(self, text: str, capitals: Rectangle, light: bool) -> None:
        """Of a line that runs over the edge, only what shows counts, and its text is unknown."""
        left, top, right, bottom = self.extent
        slack = (capitals.bottom - capitals.top) * 0.3
        shown = capitals._replace(left=max(capitals.left, left), right=min(capitals.right, right))
        if shown.left < shown.right and shown.top > top - slack and shown.bottom < bottom + slack:
            self.lines.append(TextLine(shown, light, text if shown == capitals else ""))

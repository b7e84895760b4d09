"""What lies behind the text: the user's photos, and things that only look like text."""

import functools
import zlib
from pathlib import Path

import cv2
import numpy as np

from inkmote.errors import InkmoteError
from inkmote.lines import Pixels
from inkmote.lines.images import open_grey
from inkmote.lines.labels import IMAGE_SUFFIXES
from inkmote.synth import faults
from inkmote.synth.dice import Dice
from inkmote.synth.faults import Field
from inkmote.synth.language import Split
from inkmote.synth.wheel_photos import WheelPhotos

LARGEST_SIDE = 800  # to which a photo is reduced, so that thousands stay in memory
WHEELS = "wheels"  # the subfolder for photos of number wheels, which are no backgrounds


def _photos_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() in IMAGE_SUFFIXES)


def photos_of(folder: Path, split: Split) -> list[Path]:
    """A tenth of them, chosen by name, are held out, and another tenth serve validation."""
    splits: dict[int, Split] = {0: "held-out", 1: "validation"}
    if not (photos := _photos_in(folder)):
        raise InkmoteError(f"{folder}: no photos here; --photos takes a folder of photos")
    photos = [path for path in photos if not path.is_relative_to(folder / WHEELS)]
    own = [p for p in photos if splits.get(zlib.crc32(p.name.encode()) % 10, "train") == split]
    return own or photos


@functools.lru_cache(4096)
def _load(path: Path) -> Pixels:
    grey = open_grey(path)
    grey.thumbnail((LARGEST_SIDE, LARGEST_SIDE))
    return np.asarray(grey)


def _draw_grille(dice: Dice, canvas: Pixels, x: int, y: int, size: int, tone: tuple[int]) -> None:
    """Bars, tiles or holes: a fence, a radiator, a barcode, rows of windows."""
    pitch = dice.scale(3, 30)
    wide, tall = pitch * dice.uniform(0.15, 0.8), dice.choice((size, pitch * dice.scale(0.5, 2)))
    uneven, is_round, thickness = dice.chance(0.3), dice.chance(0.2), dice.choice((-1, -1, 1, 2))
    for row in range(dice.choice((1, 1, 2, 4))):
        left, top = float(x), round(y + row * tall * 1.4)
        for _ in range(dice.randint(3, 16)):
            right = left + wide * (dice.uniform(0.2, 1.3) if uneven else 1)
            if is_round:
                cv2.circle(canvas, (round(left), top), round(wide / 2), tone, -1, cv2.LINE_AA)
            else:
                corner = round(right), round(top + tall)
                cv2.rectangle(canvas, (round(left), top), corner, tone, thickness)
            left = right + (pitch - wide) * (dice.uniform(0.3, 1.3) if uneven else 1)


def add_clutter(dice: Dice, ground: Field, count: int) -> Field:
    """Man-made shapes, which photos of plants and textures lack."""
    canvas, (height, width) = faults.to_pixels(ground), ground.shape
    for _ in range(count):
        x, y = dice.randint(-20, width), dice.randint(-20, height)
        size, tone, kind = round(dice.scale(6, 160)), (dice.randrange(256),), dice.random()
        other = x + round(dice.gauss(0, size)), y + round(dice.gauss(0, size))
        thickness = dice.choice((1, 1, 2, 3, 5))
        if kind < 0.25:
            _draw_grille(dice, canvas, x, y, size, tone)
        elif kind < 0.55:
            cv2.rectangle(canvas, (x, y), other, tone, dice.choice((-1, thickness)))
        elif kind < 0.8:
            cv2.line(canvas, (x, y), other, tone, thickness, cv2.LINE_AA)
        else:
            axes = size, round(size * dice.uniform(0.3, 1))
            fill = dice.choice((-1, thickness))
            cv2.ellipse(canvas, (x, y), axes, dice.uniform(0, 180), 0, 360, tone, fill, cv2.LINE_AA)
    return canvas * np.float32(1 / 255)


class Backgrounds:
    def __init__(self, folder: Path | None, split: Split) -> None:
        self._photos = photos_of(folder, split) if folder else []
        self.wheels = WheelPhotos(_photos_in(folder / WHEELS) if folder else [], split)

    @functools.cached_property
    def _odds(self) -> list[float]:
        """A large photo has more to show than a swatch."""
        return np.cumsum([path.stat().st_size ** 0.5 for path in self._photos]).tolist()

    def cut(self, dice: Dice, shape: tuple[int, ...], zoom: tuple[float, float]) -> Field:
        """A piece at any angle, or made-up texture if there are no photos."""
        if not self._photos:
            return 0.5 + faults.texture(dice, shape) * dice.uniform(0.02, 0.4)
        photo = _load(dice.choices(self._photos, cum_weights=self._odds)[0])
        degrees = dice.uniform(0, 360) if dice.chance(0.4) else dice.gauss(0, 3)
        matrix = cv2.getRotationMatrix2D((shape[1] / 2, shape[0] / 2), degrees, dice.scale(*zoom))
        matrix[:, 2] = matrix[:, 2] + [
            dice.uniform(0, photo.shape[n]) - shape[n] / 2 for n in (1, 0)
        ]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        piece = cv2.warpAffine(photo, matrix, shape[::-1], None, flags, cv2.BORDER_REFLECT)
        return piece * np.float32(1 / 255)

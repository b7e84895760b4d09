"""A simulated month of one water meter: rolling wheels, glare, nights, a knock and a restart."""

import argparse
import functools
import json
import math
import tempfile
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import cv2
import inkmote
import numpy as np
from inkmote.lines import Pixels
from inkmote.synth import faults
from inkmote.synth.dice import Dice
from inkmote.synth.faults import Field
from PIL import Image, ImageDraw, ImageFont

SIZE, FINE = (320, 240), 2  # it is drawn at twice the camera's size
WHEELS, DECIMALS, START = 8, 3, 497_654.3  # the last is in litres
LEFT, TOP, PITCH, WIDTH, HEIGHT, STEP = 64, 92, 24, 20, 34, 27  # of the wheels
WINDOW = [LEFT - 4, TOP - 2, WHEELS * PITCH + 4, HEIGHT + 4]
MINUTES_A_FRAME = 15
FIELDS = f"""\
model = "meter"
reference = "reference.png"

[fields.water]
region = {WINDOW}
pattern = '\\d{{{WHEELS}}}'
decimals = {DECIMALS}
unit = "m³"
never_falls = true
max_rise_a_minute = 0.05
"""


class Frame(NamedTuple):
    pixels: Pixels
    seconds: int
    litres: float


@functools.cache
def _font(size: float) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype("Carlito-Bold.ttf", size * FINE)  # a face that training never saw


@functools.cache
def _dial() -> Image.Image:
    image = Image.new("L", (SIZE[0] * FINE, SIZE[1] * FINE), 55)
    pen = ImageDraw.Draw(image)
    pen.ellipse(np.multiply((8, -32, 312, 272), FINE).tolist(), 215, 120, 9 * FINE)
    for words, size, x, y in (
        ("AQUA 2000", 19, 160, 40),
        ("No. 24-118530", 13, 160, 66),
        ("m³", 17, 274, 108),
        ("Qn 2.5  PN 16", 12, 110, 150),
        ("R160 H", 12, 100, 170),
    ):
        pen.text((x * FINE, y * FINE), words, 40, _font(size), "mm")
    pen.ellipse(np.multiply((180, 150, 236, 206), FINE).tolist(), 235, 60, FINE)
    pen.line(np.multiply((208, 178, 225, 161), FINE).tolist(), 70, 3 * FINE)
    return image


def _wheel(position: float, is_red: bool) -> Image.Image:
    wheel = Image.new("L", (WIDTH * FINE, HEIGHT * FINE), 95 if is_red else 30)
    for digit in range(math.floor(position) - 1, math.floor(position) + 3):
        middle = WIDTH / 2 * FINE, (HEIGHT / 2 + (digit - position) * STEP) * FINE
        ImageDraw.Draw(wheel).text(middle, str(digit % 10), 230, _font(31), "mm")
    return wheel


def face_at(litres: float) -> Field:
    dial = _dial().copy()
    for place in range(WHEELS):
        whole, rest = divmod(litres, 10**place)
        position = whole % 10 + max(rest - (10**place - 1), 0)
        corner = (LEFT + (WHEELS - 1 - place) * PITCH) * FINE, TOP * FINE
        dial.paste(_wheel(position, place < DECIMALS), corner)
    return np.asarray(dial.reduce(FINE), np.float32) / 255


def photograph(dice: Dice, face: Field, hour: float, knocked: bool) -> Pixels:
    rows, columns = np.indices(face.shape, np.float32)
    if is_night := not 6 <= hour < 20:  # the board's own lamp, and a high gain
        light = 0.12 + 0.3 * np.exp(-(((columns - 120) / 170) ** 2) - ((rows - 100) / 170) ** 2)
    else:
        light = dice.uniform(0.6, 1.05) * (1 - 0.3 * columns / SIZE[0])
    image = face * light
    if 14 <= hour < 17 and dice.chance(0.6):  # the sun's reflection crosses the glass
        x, y = (hour - 14) / 3 * SIZE[0], dice.uniform(70, 150)
        glare = np.exp(-(((columns - x) / 34) ** 2) - ((rows - y) / 26) ** 2)
        image += (1 - image) * np.minimum(glare * dice.uniform(0.5, 1.3), 1)
    matrix = cv2.getRotationMatrix2D((160, 120), 2.5 * knocked + dice.gauss(0, 0.05), 1)
    matrix[:, 2] = matrix[:, 2] + np.multiply((22, -14), knocked) + dice.arrays.normal(0, 0.3, 2)
    image = faults.blur(cv2.warpAffine(image, matrix, SIZE, borderMode=cv2.BORDER_REPLICATE), 0.8)
    noisy = image + faults.noise(dice, image.shape) * (0.025 if is_night else 0.012)
    return faults.jpeg(faults.to_pixels(noisy), 65)


def frames(days: float, seed: str = "month") -> Iterator[Frame]:
    """Water runs in bursts by day, and the wheels stop wherever they are."""
    dice, litres = Dice(seed), START
    for minute in range(0, round(days * 1440), MINUTES_A_FRAME):
        hour = (8 + minute / 60) % 24
        litres += dice.scale(0.1, 60) * dice.chance(0.5 if 6 <= hour < 23 else 0.05)
        pixels = photograph(dice, face_at(litres), hour, minute > days * 1440 * 0.4)
        yield Frame(pixels, 60 * minute, litres)


def watch(folder: Path, days: float, seed: str = "month") -> Counter[str]:
    """Counts each status, and `wrong`. A last wheel that is nearly there may read as there."""
    counts, watcher = Counter[str](), None
    (folder / "fields.toml").write_text(FIELDS, encoding="utf-8")
    for number, frame in enumerate(frames(days, seed)):
        if not watcher:
            Image.fromarray(frame.pixels).save(folder / "reference.png")
            watcher = inkmote.Watcher(folder / "fields.toml")
        elif number == round(days * 1440 * 0.7 / MINUTES_A_FRAME):
            saved, watcher = json.dumps(watcher.state), inkmote.Watcher(folder / "fields.toml")
            watcher.state = json.loads(saved)
        water = watcher.read(frame.pixels, frame.seconds)["water"]
        truths = {Decimal(int(frame.litres + ahead)).scaleb(-DECIMALS) for ahead in (0, 0.3)}
        counts[water.status] += 1
        counts["wrong"] += water.value not in {None, *truths}
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=float, default=30)
    parser.add_argument("--seed", default="month")
    parser.add_argument("--save", type=Path, help="instead write the frames and fields.toml here")
    args = parser.parse_args()
    if not args.save:
        with tempfile.TemporaryDirectory() as scratch:
            print(dict(watch(Path(scratch), args.days, args.seed)))
        return
    (args.save / "pictures").mkdir(parents=True)
    (args.save / "fields.toml").write_text(FIELDS, encoding="utf-8")
    for number, frame in enumerate(frames(args.days, args.seed)):
        names = [f"pictures/{number:04}.png", *["reference.png"] * (number == 0)]
        for name in names:
            Image.fromarray(frame.pixels).save(args.save / name)


if __name__ == "__main__":
    main()

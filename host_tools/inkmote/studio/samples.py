"""Renders two days of a camera that watches a water meter. It needs no installed font."""

import random
from collections.abc import Iterator
from datetime import datetime, timedelta

from PIL import Image, ImageChops, ImageDraw, ImageEnhance, ImageFilter, ImageFont

from inkmote.studio.pictures import encode

COUNT, SIZE = 60, (640, 480)
FINE = 2  # it is drawn so much larger, for smooth edges
WINDOW = 130, 170, 510, 266
START, BETWEEN = datetime(2026, 5, 4, 6), timedelta(minutes=45)
# Each segment's ends, in a digit of one by two.
SEGMENTS = {
    "a": (0, 0, 1, 0), "b": (1, 0, 1, 1), "c": (1, 1, 1, 2), "d": (0, 2, 1, 2),
    "e": (0, 1, 0, 2), "f": (0, 0, 0, 1), "g": (0, 1, 1, 1),
}  # fmt: skip
LIT = ("abcdef", "bc", "abged", "abgcd", "fgbc", "afgcd", "afgedc", "abc", "abcdefg", "abfgcd")
WALL, CASE, RIM, PRINT = "#5d7480", "#e9ebe6", "#2d5f9a", "#22303c"
GLASS, INK = "#aebfa3", "#1e2a22"
# The display is old, so its unlit segments show. That leaves a model something to learn.
UNLIT = ("#9eaf95", "#96a78e", "#8f9f87", "#899a82", "#84957e")


def _fine(*numbers: float) -> list[float]:
    return [number * FINE for number in numbers]


def _draw_digit(pen: ImageDraw.ImageDraw, digit: str, left: float, unlit: str) -> None:
    def at(x: float, y: float) -> list[float]:
        return _fine(left + 31 * x - 2.5 * y, WINDOW[1] + 19 + 29 * y)

    for name, (x0, y0, x1, y1) in SEGMENTS.items():
        dx, dy = 0.13 * (x1 - x0), 0.11 * (y1 - y0)
        ends = at(x0 + dx, y0 + dy) + at(x1 - dx, y1 - dy)
        pen.line(ends, INK if name in LIT[int(digit)] else unlit, 7 * FINE)


def _meter(reading: str, unlit: str) -> Image.Image:
    image = Image.new("RGB", (SIZE[0] * FINE, SIZE[1] * FINE), WALL)
    pen = ImageDraw.Draw(image)
    pen.rectangle(_fine(0, 200, SIZE[0], 280), "#a9763f")
    pen.rounded_rectangle(_fine(70, 66, 570, 414), 44 * FINE, CASE, RIM, 12 * FINE)
    pen.rounded_rectangle(_fine(*WINDOW), 8 * FINE, GLASS, "#8d9a8a", 2 * FINE)
    for text, y, size in (
        ("Cold water", 122, 32),
        ("Cubic metres", 302, 22),
        ("No. 58-2041", 360, 24),
    ):
        pen.text(_fine(320, y), text, PRINT, ImageFont.load_default(size * FINE), "mm")  # type: ignore[arg-type]
    for place, digit in enumerate(reading):
        _draw_digit(pen, digit, WINDOW[0] + 42 + 54 * place, unlit)
    return image


def _photograph(image: Image.Image, dice: random.Random) -> Image.Image:
    shift = round(dice.uniform(-8, 8)), round(dice.uniform(-6, 6))
    turned = image.rotate(
        dice.uniform(-0.8, 0.8), Image.Resampling.BILINEAR, translate=shift, fillcolor=WALL
    )
    image = turned.reduce(FINE).filter(ImageFilter.GaussianBlur(dice.uniform(0.4, 1.6)))
    glare = Image.new("L", SIZE)
    x, y = dice.uniform(60, 580), dice.uniform(90, 330)
    ImageDraw.Draw(glare).ellipse((x - 70, y - 45, x + 70, y + 45), dice.randint(60, 230))
    image.paste("white", mask=glare.filter(ImageFilter.GaussianBlur(28)))
    image = ImageEnhance.Brightness(image).enhance(dice.uniform(0.78, 1.06))
    noise = Image.frombytes("L", SIZE, dice.randbytes(SIZE[0] * SIZE[1])).point(lambda v: v // 20)
    return ImageChops.add(image, noise.convert("RGB"), offset=-6)


def render_samples(count: int = COUNT) -> Iterator[tuple[str, bytes, str]]:
    """Each picture's name, its JPEG file, and its true reading."""
    dice, litres = random.Random(1), 38_461
    for number in range(count):
        taken = START + number * BETWEEN
        litres += dice.randint(20, 160) if 6 <= taken.hour < 23 else dice.randint(1, 6)
        reading = f"{litres:06}"
        picture = _photograph(_meter(reading, dice.choice(UNLIT)), dice)
        yield f"meter_{taken:%Y-%m-%d_%H%M}.jpg", encode(picture, "JPEG"), reading

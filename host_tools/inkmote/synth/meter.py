"""A utility meter's LCD, photographed: only its reading is labelled, not its units."""

import cv2
import numpy as np

from inkmote.lines import Pixels
from inkmote.synth import faults
from inkmote.synth.dice import Dice
from inkmote.synth.faults import Field
from inkmote.synth.fonts import CAP_HEIGHT, Face, merge

UNITS = ("kWh", "kWh", "kW h", "kW", "CkW h", "m3", "kvarh", "k")
LEGENDS = ("CUM", "R Y B", "MD", "TOTAL", "T1", "L1 L2", "kWh", "Energy")
SIGNS = ("R", "Y", "B", "L1", "L2", "T", "+", "IM")
Piece = tuple[Pixels, int, int]


def _legend(dice: Dice, words: tuple[str, ...]) -> Pixels:
    canvas = np.zeros((40, 200), np.uint8)
    cv2.putText(
        canvas,
        dice.choice(words),
        (2, 30),
        cv2.FONT_HERSHEY_SIMPLEX,
        1,
        (255,),
        dice.choice((2, 2, 2, 3, 3, 4)),
    )
    x, y, width, height = cv2.boundingRect(canvas)
    size = dice.uniform(0.17, 0.4) * CAP_HEIGHT / height
    return np.asarray(faults.resize(canvas[y : y + height, x : x + width], size), np.uint8)


def _digits(dice: Dice, face: Face, text: str) -> tuple[list[Piece], int]:
    """The pieces of ink on a baseline at 0, and the pen's last position."""
    pieces, pen, size, eight = [], 0.0, 1.0, face.glyph("8")
    tracking, unlit = (
        dice.uniform(-0.12, 0.14) * CAP_HEIGHT,
        dice.uniform(0, 0.2) * dice.chance(0.25),
    )
    decimals, dot = (
        dice.uniform(0.35, 0.75) if dice.chance(0.4) else 1,
        dice.choice((2, 2, 2, 3, 3, 4)),
    )
    plain_seven = dice.chance(0.8)
    for char in text:
        if char == ".":
            pieces.append(
                (
                    np.full((dot + dice.randint(0, 1), dot), dice.randint(170, 255), np.uint8),
                    round(pen - tracking / 2 - dot / 2),
                    dice.randint(-1, 1) - dot,
                )
            )
            size = decimals
            pen += (size < 1) * 2
        elif glyph := face.glyph(char):
            for part, strength in ((glyph, 1), (eight or glyph, unlit)):
                ink = (faults.resize(part.ink, size) * strength).astype(np.uint8)
                if char == "7" and plain_seven and part is glyph:  # the faces give it a hook
                    ink[len(ink) // 7 :, : ink.shape[1] // 2] = 0
                pieces.append((ink, round(pen + part.left * size), round(part.top * size)))
            pen += (glyph.advance + tracking) * size
    return pieces, round(pen)


def _legends(dice: Dice, end: int, small_last: bool) -> list[Piece]:
    """Units after or above the last digit, and signs around the reading."""
    pieces = []
    if dice.chance(0.7):
        units = _legend(dice, UNITS)
        if small_last and dice.chance(0.6):
            pieces.append((units, end - dice.randint(4, 14), -CAP_HEIGHT))
        else:
            y = dice.choice((-CAP_HEIGHT, -len(units), dice.randint(-CAP_HEIGHT, 3)))
            pieces.append((units, end + dice.randint(1, 8), y))
    for above in (True, False):
        if dice.chance(0.35):
            legend = _legend(dice, LEGENDS + UNITS)
            pieces.append(
                (legend, dice.randint(-30, end), -CAP_HEIGHT - 2 - len(legend) if above else 3)
            )
    for y in (-CAP_HEIGHT, -CAP_HEIGHT // 2) if dice.chance(0.25) else ():
        sign = _legend(dice, SIGNS)
        boxed = 255 - np.pad(sign, 1) if dice.chance(0.4) else sign
        pieces.append((boxed, -boxed.shape[1] - dice.randint(2, 8), y))
    return pieces


def _window(dice: Dice, face: Face, text: str) -> Field:
    """The cropped window as ink, with its legends and its bezel."""
    pieces, end = _digits(dice, face, text)
    pieces += _legends(dice, end, len(pieces[-1][0]) < 0.6 * CAP_HEIGHT)
    pieces += [(np.zeros((1, 1), np.uint8), x, y) for x, y in ((-150, -60), (end + 100, 40))]
    panel, left, top = merge(pieces)
    ink = faults.reweigh(panel.astype(np.float32) / 255, dice.uniform(-0.6, 0.7))
    above, below = (CAP_HEIGHT * dice.scale(0.03, 0.45) for _ in range(2))
    before, after = CAP_HEIGHT * dice.scale(0.05, 1.6), CAP_HEIGHT * dice.uniform(0.05, 1.2)
    if dice.chance(0.5):
        ink[: max(round(-top - CAP_HEIGHT - 2 - above * dice.random()), 0)] = dice.uniform(
            -1.5, 2.5
        )
    if dice.chance(0.4):
        ink[round(-top + 3 + below * dice.random()) :] = dice.uniform(-1.5, 2.5)
    if dice.chance(0.25):
        ink[:, : round(-left - 4 - before * dice.random())] = dice.uniform(-1.5, 2.5)
    corners = np.array(
        [
            (-before, -CAP_HEIGHT - above),
            (end + after, -CAP_HEIGHT - above),
            (end + after, below),
            (-before, below),
        ]
    )
    corners[:2, 0] += dice.gauss(-2, 3)
    corners[:, 1] += np.array((-1, -1, 1, 1)) * np.abs(dice.arrays.normal(0, 2.5, 4))
    rise = dice.gauss(0, 5) * dice.chance(0.3)
    corners[:, 1] += (-max(rise, 0), min(rise, 0), max(rise, 0), -min(rise, 0))
    height = dice.randint(26, 44)
    width = round(
        height * (end + before + after) / (CAP_HEIGHT + above + below) * dice.scale(0.8, 1.75)
    )
    target = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    transform = cv2.getPerspectiveTransform((corners - (left, top)).astype(np.float32), target)
    return cv2.warpPerspective(ink, transform, (width, height), borderMode=cv2.BORDER_REPLICATE)


def draw_meter(dice: Dice, face: Face, text: str) -> Pixels:
    ink = _window(dice, face, text)
    if dice.chance(0.5):
        ink = faults.fade(dice, ink, dice.uniform(0.2, 0.8))
    if dice.chance(0.3):
        ink = ink + faults.strokes(dice, ink.shape, dice.randint(1, 3)) * dice.uniform(-0.6, 0.4)
    if dice.chance(0.25):
        ink = ink + faults.specks(dice, np.zeros_like(ink)) * dice.uniform(-1.5, 1)
    ink = faults.blur(ink, dice.scale(0.3, 1.5))
    glare = faults.noise(dice, ink.shape, dice.scale(10, 50), dice.scale(20, 150)) * dice.scale(
        0.04, 0.5
    )
    dirt = faults.texture(dice, ink.shape) * dice.scale(0.01, 0.15)
    grain = faults.noise(dice, ink.shape) * dice.scale(0.01, 0.12)
    pixels = faults.to_pixels(
        dice.uniform(0.3, 0.7) - (ink + glare + dirt + grain) * dice.scale(0.035, 0.35)
    )
    return faults.jpeg(pixels, dice.randint(60, 95)) if dice.chance(0.5) else pixels

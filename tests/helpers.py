"""Lines, folders and small models that the tests make for themselves."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

ROOT = Path(__file__).parents[1]
SENTENCE = "Işık 25 °C üzerinde çalışır."
# Every feature of the recipe that `latin` leaves out, in sizes that are multiples of nothing.
ODD_RECIPE = """
alphabet = "ab 012.\\"*/ğ𝄞"
height = 21
channels = 2
direction = "rtl"
[network]
conv = [
  { filters = 5, kernel = [3, 3], pad_rows = 1, batch_norm = true, pool = [2, 2] },
  { filters = 7, kernel = [4, 5], stride = [3, 3] },
  { filters = 11, kernel = [3, 2] },
]
lstm = [9, 6]
dropout = 0.1
"""


def draw(text, size=32, face="DejaVuSans.ttf", margin=6):
    font = ImageFont.truetype(face, size)
    left, top, right, bottom = font.getbbox(text)
    image = Image.new("L", (right - left + 2 * margin, bottom - top + 2 * margin), 255)
    ImageDraw.Draw(image).text((margin - left, margin - top), text, 0, font)
    return image


def write_lines(folder, texts, groups=1):
    folder.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(texts):
        stem = f"doc{number % groups}__{number:03}"
        draw(text, 24 + number % 9).save(folder / f"{stem}.png")
        (folder / f"{stem}.gt.txt").write_text(text + "\n", encoding="utf-8")
    return folder


def random_weights(recipe, seed=0):
    from inkmote.training.network import build_network, get_weights

    rng = np.random.default_rng(seed)

    def fill(name, shape):
        if name.endswith(("variance", "gamma")):
            return rng.uniform(0.5, 1.5, shape)
        return rng.normal(0, 1.5 / shape[0] ** 0.5 if len(shape) == 2 else 0.2, shape)

    weights = get_weights(build_network(recipe))
    return {name: fill(name, value.shape).astype(np.float32) for name, value in weights.items()}


def run_cli(*arguments, **options):
    command = [sys.executable, "-m", "inkmote", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, **options)


def json_lines(output):
    return [json.loads(line) for line in output.splitlines()]


def compile_c(program, *sources, include=(), defines=()):
    """With the library, under AddressSanitizer and UndefinedBehaviorSanitizer."""
    library = ROOT / "firmware/src"
    folders = [f"-I{folder}" for folder in (library, ROOT / "firmware/app", *include)]
    flags = "-g -O1 -Wall -Wextra -Werror -fsanitize=address,undefined -fno-sanitize-recover=all"
    subprocess.run(
        ["gcc", *flags.split(), *defines, *folders, *sources, *library.rglob("*.c"), "-o", program],
        check=True,
    )
    return program

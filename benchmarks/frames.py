"""Whole pictures: words found, turned receipts, photos without text, and what a frame costs."""

import argparse
import json
import random
import re
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import inkmote
import numpy as np
from inkmote.lines.images import open_grey
from inkmote.synth.backgrounds import photos_of
from PIL import Image
from rapidfuzz.distance import Levenshtein

Change = Callable[[Image.Image], Image.Image]


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W_]{2,}", text.upper()))


def squeezed(text: str) -> str:
    return re.sub(r"[\W_]", "", text.upper())


def in_row_order(picture: Path) -> str:
    boxes = json.loads(picture.with_suffix(".boxes.json").read_bytes())
    rows: list[tuple[float, list[tuple[float, str]]]] = []  # each with its foot
    for (x, y, _, height), text in sorted(
        ((box["box"], box["text"]) for box in boxes), key=lambda item: item[0][1] + item[0][3] / 2
    ):
        if not rows or y + height / 2 >= rows[-1][0]:
            rows.append((y + height, []))
        rows[-1][1].append((x, text))
    return " ".join(text for _, row in rows for _, text in sorted(row))


def read_set(
    reader: inkmote.Reader, folder: Path, change: Change = lambda picture: picture
) -> list[tuple[Path, str, str]]:
    return [
        (
            path,
            path.with_suffix(".gt.txt").read_text(encoding="utf-8").strip(),
            reader.read_page(change(open_grey(path))).text,
        )
        for path in sorted((folder / "test").glob("*.jpg"))
    ]


def f1(rows: list[tuple[Path, str, str]]) -> float:
    both = sum((words(label) & words(text)).total() for _, label, text in rows)
    return 200 * both / sum(words(label).total() + words(text).total() for _, label, text in rows)


def accuracy(reader: inkmote.Reader, frames: Path, photos: Path) -> None:
    def turned(picture: Image.Image) -> Image.Image:
        degrees = dice.uniform(0, 360)
        return picture.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=128)

    dice, receipts = random.Random(0), read_set(reader, frames / "receipts")
    pairs = [(squeezed(in_row_order(path)), squeezed(text)) for path, _, text in receipts]
    cer = sum(Levenshtein.distance(*pair) for pair in pairs) / sum(len(a) for a, _ in pairs)
    plates = [
        squeezed(label).replace("O", "0") in squeezed(text).replace("O", "0")
        for _, label, text in read_set(reader, frames / "cars")
    ]
    litres = [
        int(label) in map(int, re.findall(r"(?<!\d)(\d+)[.,]\d\d(?!\d)", text))
        for _, label, text in read_set(reader, frames / "pumps")
    ]
    silent = [not words(reader.read_page(path).text) for path in photos_of(photos, "held-out")]
    for name, value in {
        "`scenes`, F1": f1(read_set(reader, frames / "scenes")),
        "`scenes` turned, F1": f1(read_set(reader, frames / "scenes", turned)),
        "`receipts`, F1": f1(receipts),
        "`receipts`, CER": 100 * cer,
        "`receipts` turned, F1": f1(read_set(reader, frames / "receipts", turned)),
        "`cars`": 100 * np.mean(plates),
        "`pumps`": 100 * np.mean(litres),
        f"{len(silent)} photos without text": 100 * np.mean(silent),
    }.items():
        print(f"| {name} | {value:.1f} |", flush=True)


def cost(model: str, frames: Path) -> None:
    photos = [open_grey(path) for path in sorted((frames / "scenes/test").glob("*.jpg"))]
    photos = [photo for photo in photos if photo.size == (640, 480)]
    reader, start = inkmote.Reader(model), time.process_time()
    for photo in photos:
        reader.read_page(photo)
    print(f"| Host, 640×480 | {1000 * (time.process_time() - start) / len(photos):.1f} ms |")
    with inkmote.Reader(model, emulate="stm32f405") as board:
        costs = [board.read_page(photo.reduce(2)).reading.cost for photo in photos[::6]]
    on_board = [each for each in costs if each and not each.prepared_on_host]
    finding = [each.stages["find"] for each in on_board]
    print(f"| 320×240 frames that the board took | {len(on_board)} of {len(costs)} |")
    print(f"| Instructions to find: mean, most | {np.mean(finding):,.0f}, {max(finding):,} |")
    print(f"| In all, mean | {np.mean([sum(each.stages.values()) for each in on_board]):,.0f} |")
    print(f"| Peak RAM, with the frame | {max(each.ram_bytes for each in on_board):,} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("frames", type=Path, help="the folder that holds SET/test for each set")
    parser.add_argument("photos", type=Path, help="the folder that training had as --photos")
    parser.add_argument("--model", default="latin")
    parser.add_argument("--only", choices=("accuracy", "cost"))
    args = parser.parse_args()
    if args.only != "cost":
        accuracy(inkmote.Reader(args.model), args.frames, args.photos)
    if args.only != "accuracy":
        cost(args.model, args.frames)


if __name__ == "__main__":
    main()

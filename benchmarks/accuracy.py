"""Int8 and float accuracy on the test folders, and the errors left above each confidence."""

import argparse
from pathlib import Path

import inkmote
from inkmote.scoring.report import by_confidence

# Each set's model, and the distinctions that its labels do not make.
SETS = {
    "tr-documents": ("latin", ["quotes"]),
    "tr-camera": ("latin", ["quotes"]),
    "en-receipts": ("latin", ["quotes", "case", "spaces"]),
    "en-typewriter": ("latin", ["quotes"]),
    "en-scene": ("latin", ["case", "spaces", "punctuation"]),
    "plates": ("latin", ["case", "spaces", "punctuation"]),
    "field-cases": ("latin", ["quotes"]),
    "kab-rendered": ("kabyle", ["quotes"]),
    "tifinagh-rendered": ("kabyle", ["quotes"]),
    "tifinagh-faces": ("kabyle", ["quotes"]),
    "kab-books": ("kabyle", ["quotes"]),
}
THRESHOLDS = (0.5, 0.9)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", type=Path, help="the folder that holds SET/test for each set")
    parser.add_argument("--model", help="only this model's sets")
    args = parser.parse_args()
    print(
        "| Set | CER | Float CER | WER | Exact | Diacritic F1 |", *(f"≥ {t} |" for t in THRESHOLDS)
    )
    for name, (model, ignore) in SETS.items():
        if args.model not in (None, model):
            continue
        int8, exact = (
            inkmote.evaluate(
                args.lines / name / "test", inkmote.Reader(model, engine=engine), ignore=ignore
            )
            for engine in ("native", "float")
        )
        scores = int8.scores
        cells = [
            f"{scores.cer:.2f}%",
            f"{exact.scores.cer:.2f}%",
            f"{scores.wer:.2f}%",
            f"{scores.exact:.1f}%",
        ]
        cells.append(f"{scores.diacritic_f1:.3f}" if scores.diacritic_recall else "–")
        cells += [
            f"{row['kept']:.0f}% / {100 - row['scores'].exact:.1f}%"
            for row in by_confidence(int8.rows)
            if row["threshold"] in THRESHOLDS
        ]
        print(f"| `{name}` |", *(f"{cell} |" for cell in cells), flush=True)


if __name__ == "__main__":
    main()

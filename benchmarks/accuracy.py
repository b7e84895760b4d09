"""Int8 and float accuracy on the test folders, and the errors left above each confidence."""

import argparse
from pathlib import Path

import inkmote
from inkmote.scoring.report import by_confidence

# Each set, with the distinctions that its labels do not make.
LATIN = {
    "tr-documents": ["quotes"],
    "tr-camera": ["quotes"],
    "en-receipts": ["quotes", "case", "spaces"],
    "en-typewriter": ["quotes"],
    "en-scene": ["case", "spaces", "punctuation"],
    "plates": ["case", "spaces", "punctuation"],
    "field-cases": ["quotes"],
}
KABYLE = {
    name: ["quotes"]
    for name in ("kab-rendered", "tifinagh-rendered", "tifinagh-faces", "kab-books")
}
SETS = {"latin": LATIN, "latin-large": LATIN, "kabyle": KABYLE}
THRESHOLDS = (0.5, 0.9)


def row_of(folder: Path, model: str, ignore: list[str]) -> list[str]:
    int8, exact = (
        inkmote.evaluate(folder, inkmote.Reader(model, engine=engine), ignore=ignore)
        for engine in ("native", "float")
    )
    scores = int8.scores
    return [
        f"{scores.cer:.2f}%",
        f"{exact.scores.cer:.2f}%",
        f"{scores.wer:.2f}%",
        f"{scores.exact:.1f}%",
        f"{scores.diacritic_f1:.3f}" if scores.diacritic_recall else "–",
        *(
            f"{row['kept']:.0f}% / {100 - row['scores'].exact:.1f}%"
            for row in by_confidence(int8.rows)
            if row["threshold"] in THRESHOLDS
        ),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", type=Path, help="the folder that holds SET/test for each set")
    parser.add_argument("--model", choices=SETS, nargs="+", default=SETS)
    args = parser.parse_args()
    heads = "Set", "Model", "CER", "Float CER", "WER", "Exact", "Diacritic F1"
    print("|", *(f"{head} |" for head in heads), *(f"≥ {least} |" for least in THRESHOLDS))
    for model in args.model:
        for name, ignore in SETS[model].items():
            cells = row_of(args.lines / name / "test", model, ignore)
            print(f"| `{name}` | `{model}` |", *(f"{cell} |" for cell in cells), flush=True)


if __name__ == "__main__":
    main()

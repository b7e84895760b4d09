"""The ink map and the mirror, each on and off: `arabic` from nothing, on real lines alone."""

import argparse
import csv
from pathlib import Path

import inkmote
from inkmote.lines.datasets import load_dataset
from inkmote.recipe import find_recipe, load_recipe

SETS = ("ar-handwriting", "ar-manuscripts")
STAND_INS = 0x4E00  # a left-to-right block, since a recipe refuses Arabic without the mirror
# Channels, mirrored, and whether labels are reversed to match an unmirrored image.
VARIANTS = {
    "both": (2, True, False),
    "no-ink-map": (1, True, False),
    "no-mirror": (2, False, False),
    "no-mirror-reversed-labels": (2, False, True),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", type=Path, help="the folder that holds each set's train and test")
    parser.add_argument("variant", choices=VARIANTS)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--minutes", type=float, default=8)
    args = parser.parse_args()
    channels, mirrored, reverse = VARIANTS[args.variant]
    alphabet = load_recipe("arabic").alphabet
    stand_ins = {ord(c): STAND_INS + n for n, c in enumerate(alphabet) if not mirrored and c != " "}

    def table(name: str, part: str) -> Path:
        path = args.out / f"{name}-{part}.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            rows = csv.writer(file)
            rows.writerow(("image", "text", "group"))
            for sample in load_dataset(args.lines.resolve() / name / part).samples:
                text = sample.text.translate(stand_ins)[:: -1 if reverse else 1]
                rows.writerow((sample.path, text, sample.group))
        return path

    recipe = find_recipe("arabic").read_text(encoding="utf-8").partition("[data]")[0]
    recipe = recipe.replace("channels = 2", f"channels = {channels}")
    if not mirrored:
        rest = recipe[recipe.index("height") :].replace('"rtl"', '"ltr"')
        recipe = f'alphabet = "{alphabet.translate(stand_ins)}"\n{rest}'
    args.out.mkdir(parents=True)
    (args.out / "recipe.toml").write_text(recipe, encoding="utf-8")
    data = [table(name, "train") for name in SETS]
    result = inkmote.train(args.out, out=args.out, data=data, minutes=args.minutes)
    reader = inkmote.Reader(args.out)
    scores = (inkmote.evaluate(table(name, "test"), reader).scores for name in SETS)
    print(f"| {args.variant} | {result.lines:,} |", *(f"{s.cer:.1f}% |" for s in scores))


if __name__ == "__main__":
    main()

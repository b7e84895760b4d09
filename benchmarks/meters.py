"""Real meters: what is read exactly, and how many of `watch`'s values are wrong by default."""

import argparse
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

import inkmote
from inkmote.lines.images import picture_size


def same_digits(label: str, text: str) -> bool:
    return label == re.sub(r"\D", "", text)


def has_litres(label: str, text: str) -> bool:
    return int(label) in map(int, re.findall(r"(?<!\d)(\d+)\.\d\d(?!\d)", text))


# Each set's field, whether its pictures are cropped to the display, and when a text is right.
SETS: dict[str, tuple[str, bool, Callable[[str, str], bool]]] = {
    "lines/meter-drums": (r"\d+", True, same_digits),
    "lines/meter-lcd": (r"\d+(\.\d+)?", True, str.__eq__),
    "frames/pumps": (r"\d+\.\d\d", False, has_litres),
}


def watched(model: str, pattern: str, picture: Path, is_crop: bool, fields: Path) -> str | None:
    """With no history, and no rule but the pattern."""
    region = f"region = {[0, 0, *picture_size(picture)]}\n" * is_crop
    fields.write_text(f"model = '{model}'\n[fields.x]\n{region}pattern = '{pattern}'\n")
    value = inkmote.Watcher(fields).read(picture)["x"]
    return None if value.value is None else value.text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds lines/ and frames/")
    parser.add_argument("--model", default="meter", help="a shipped one, or an absolute path")
    args = parser.parse_args()
    reader = inkmote.Reader(args.model)
    print("| Set | Pictures | Right | `watch` gives a value | Wrong values |")
    for name, (pattern, is_crop, is_right) in SETS.items():
        right, given = [], []
        with tempfile.TemporaryDirectory() as scratch:
            for picture in sorted((args.data / name / "test").glob("*.*g")):
                label = picture.with_suffix(".gt.txt").read_text(encoding="utf-8").strip()
                read = reader.read(picture) if is_crop else reader.read_page(picture)
                right.append(is_right(label, read.text))
                if text := watched(args.model, pattern, picture, is_crop, Path(scratch, "f.toml")):
                    given.append(is_right(label, text))
        shares = (f"{100 * count / len(right):.1f}% |" for count in (sum(right), len(given)))
        print(f"| `{name}` | {len(right)} |", *shares, f"{given.count(False)} |", flush=True)


if __name__ == "__main__":
    main()

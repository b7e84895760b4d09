"""Instructions and memory on the emulated boards, and time on the host beside Tesseract's."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import inkmote
from inkmote.lines.datasets import load_dataset
from inkmote.synth.language import Language
from pages import make_page
from PIL import Image

DEVICE_SETS = {"stm32f405": ("tr-documents", "tr-camera"), "rv32imc": ("tr-camera",)}


def device_row(board: str, folder: Path) -> None:
    with inkmote.Reader(emulate=board) as reader:
        result = inkmote.bench(folder, reader).as_json()
    shares = " / ".join(
        f"{spent / result['instructions']:.0%}" for spent in result["stages"].values()
    )
    row = "{per_character:,.0f} | {per_mac:.2f} | {ram_bytes:,} | {flash_bytes:,} | "
    row += "{prepared_on_host} | {same_logits}/{lines}"
    print(
        f"| `{board}` | `{folder.parent.name}` | {row.format_map(result)} | {shares} |", flush=True
    )


def best_seconds(command: list[str | Path]) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        subprocess.run(
            command, check=True, capture_output=True, env=os.environ | {"OMP_THREAD_LIMIT": "1"}
        )
        times.append(time.perf_counter() - start)
    return min(times)


def host_row(name: str, images: list[Path], is_page: bool, scratch: Path) -> None:
    listing = scratch / "images.txt"
    listing.write_text("".join(f"{image}\n" for image in images))
    ours = best_seconds([sys.executable, "-m", "inkmote", "read", *["--page"] * is_page, *images])
    theirs = best_seconds(
        ["tesseract", listing, "-", "-l", "tur", "--psm", "3" if is_page else "7"]
    )
    print(f"| {name} | {ours:.3f} s | {theirs:.3f} s |", flush=True)


def time_host(lines: Path) -> None:
    if not shutil.which("tesseract"):
        sys.exit("tesseract is not installed; on Debian: apt install tesseract-ocr-tur")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        print("| Whole process, one thread | inkmote | Tesseract |")
        images = [sample.path for sample in load_dataset(lines / "tr-camera/test").samples]
        host_row(f"{len(images)} lines of `tr-camera`", images, False, scratch)
        host_row("One of them", images[:1], False, scratch)
        page = make_page("latin", Language("tr", None, "held-out"), "A4 at 300 dpi", 1)
        Image.fromarray(page.pixels).save(scratch / "page.png", dpi=(300, 300))
        host_row("A4 at 300 dpi, two columns", [scratch / "page.png"], True, scratch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", type=Path, help="the folder that holds SET/test for each set")
    parser.add_argument("--only", choices=["host", *DEVICE_SETS])
    args = parser.parse_args()
    if args.only in (None, "host"):
        time_host(args.lines)
    for board, names in DEVICE_SETS.items():
        for name in names if args.only in (None, board) else ():
            device_row(board, args.lines / name / "test")


if __name__ == "__main__":
    main()

"""The speed tables of docs/benchmarks.md: instructions by stage, memory, cycles, and host time."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import inkmote
from cycles import profile_reads
from inkmote.lines.datasets import load_dataset
from inkmote.synth.language import Language
from pages import make_page
from PIL import Image
from sized_lines import line_of
from throughput import training_row

# A board, a set, and the step through its lines.
DEVICE_RUNS = (
    ("cortex_m4", "tr-camera", 5),
    ("cortex_m55", "tr-camera", 5),
    ("cortex_m0plus", "tr-camera", 5),
    ("rv32imc", "tr-camera", 5),
)
TRACED_LINES = 5


def images_of(lines: Path, name: str) -> list[Path]:
    return [sample.path for sample in load_dataset(lines / name / "test").samples]


def count_instructions(lines: Path, scratch: Path) -> None:
    print("| Processor | Set | A character | A MAC | Prepare | CNN | LSTM | Head | Decode | Find |")
    for board, name, step in DEVICE_RUNS:
        samples = load_dataset(lines.resolve() / name / "test").samples[::step]
        listing = scratch / f"{name}.tsv"
        listing.write_text("".join(f"{one.path}\t{one.text}\n" for one in samples), "utf-8")
        with inkmote.Reader(emulate=board) as reader:
            result = inkmote.bench(listing, reader).as_json()
        if result["prepared_on_host"] or result["same_logits"] < len(samples):
            sys.exit(f"{board} did not do all of the work, or not as the host does: {result}")
        scale = result["per_character"] / result["instructions"]
        stages = " | ".join(f"{spent * scale:,.0f}" for spent in result["stages"].values())
        totals = "{per_character:,.0f} | {per_mac:.2f}".format_map(result)
        print(f"| `{board}` | `{name}` | {totals} | {stages} |", flush=True)


def measure_memory(_: Path, __: Path) -> None:
    print("| Model | Columns | Peak RAM | Flash |")
    for model in ("latin", "ajami"):
        with inkmote.Reader(model, emulate="stm32f405") as board:
            for columns in (160, 1400, 20000):
                cost = board.read(line_of(columns, model)).cost
                assert cost and board.device
                sizes = columns, cost.ram_bytes, board.device.flash_bytes
                print(f"| `{model}` |", *(f"{size:,} |" for size in sizes))


def estimate_cycles(lines: Path, _: Path) -> None:
    images = images_of(lines, "tr-camera")
    print("| Processor | Estimated cycles an instruction |")
    for board in dict.fromkeys(board for board, _, _ in DEVICE_RUNS):
        instructions, cycles = profile_reads(images[:: len(images) // TRACED_LINES], board=board)
        print(f"| `{board}` | {cycles.total() / instructions.total():.2f} |", flush=True)


def best_seconds(command: list[str | Path], scratch: Path) -> float:
    """With Python's bytecode cached, as pip leaves it."""
    cached = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(scratch)}
    environment = os.environ | cached | {"OMP_THREAD_LIMIT": "1"}
    times = list[float]()
    while len(times) < 3 or sum(times) < 2:
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, env=environment)
        times.append(time.perf_counter() - start)
    return min(times)


def host_row(name: str, images: list[Path], is_page: bool, scratch: Path) -> None:
    listing = scratch / "images.txt"
    listing.write_text("".join(f"{image}\n" for image in images))
    ours: list[str | Path] = [
        Path(sys.executable).with_name("inkmote"),
        "read",
        "--threads=1",
        *images,
    ]
    theirs: list[str | Path] = ["tesseract", listing, "-", "-l", "tur", "--psm"]
    commands = [*ours, *["--page"] * is_page], [*theirs, "3" if is_page else "7"]
    print(f"| {name} |", *(f"{best_seconds(one, scratch):.3f} s |" for one in commands), flush=True)


def time_host(lines: Path, scratch: Path) -> None:
    if not shutil.which("tesseract"):
        sys.exit("tesseract is not installed; on Debian: apt install tesseract-ocr-tur")
    print("| Whole process, one thread | inkmote | Tesseract |")
    images = images_of(lines, "tr-camera")
    host_row(f"{len(images)} lines of `tr-camera`", images, False, scratch)
    by_size = sorted(images, key=lambda path: path.stat().st_size)
    host_row("The middling one of them", [by_size[len(images) // 2]], False, scratch)
    host_row("The smallest", by_size[:1], False, scratch)
    page = make_page("latin", Language("tr", None, "held-out"), "A4 at 300 dpi", 1)
    Image.fromarray(page.pixels).save(scratch / "page.png", dpi=(300, 300))
    host_row("A4 at 300 dpi, two columns", [scratch / "page.png"], True, scratch)


def time_training(_: Path, scratch: Path) -> None:
    print("| Uses of a line | Lines a CPU-second | Cores busy |")
    for uses in (6, 3, 1):
        print(training_row(uses, scratch), flush=True)


PARTS = {
    "host": time_host,
    "training": time_training,
    "memory": measure_memory,
    "cycles": estimate_cycles,
    "instructions": count_instructions,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", type=Path, help="the folder that holds SET/test for each set")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    args = parser.parse_args()
    for name in args.only:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](args.lines, Path(scratch))


if __name__ == "__main__":
    main()

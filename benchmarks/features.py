"""Times each feature on an input of the usual size and on ten times that, to show its growth."""

import argparse
import functools
import itertools
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import inkmote
import month
import numpy as np
from inkmote.core._c import ffi, lib
from inkmote.core.runner import Runner
from inkmote.lines import Pixels
from inkmote.model.folder import load_image
from inkmote.synth.language import Language
from pages import make_page
from PIL import Image
from sized_lines import line_of

Job = Callable[[], object]
FORMATS = ("GREY", "YUYV", "RGB565", "RGB565_BE")


def seconds(job: Job) -> float:
    times = list[float]()
    while sum(times) < 0.5:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def c_read(pixel_format: str, columns: int) -> Job:
    grey = np.asarray(line_of(columns)).astype(np.uint16)
    rgb = (grey >> 3) << 11 | (grey >> 2) << 5 | grey >> 3
    pixels = {
        "GREY": grey.astype("u1"),
        "YUYV": grey.astype("<u2"),
        "RGB565": rgb.astype("<u2"),
        "RGB565_BE": rgb.astype(">u2"),
    }[pixel_format]
    runner, result = Runner(load_image("latin")), ffi.new("inkmote_result *")
    fields = [*grey.shape[::-1], pixels.strides[0], getattr(lib, f"INKMOTE_{pixel_format}")]

    def read() -> None:
        image = ffi.new("inkmote_image *", [ffi.from_buffer("uint8_t[]", pixels), *fields])
        assert lib.inkmote_read(runner.reader, image, result) == lib.INKMOTE_OK

    return read


def meter_features(
    scratch: Path, times: int, command: Callable[..., Job]
) -> Iterator[tuple[str, Job]]:
    frames = [frame.pixels for frame in itertools.islice(month.frames(30, "speed"), 20 * times)]
    fields, paths = scratch / "fields.toml", [scratch / f"{n}.png" for n in range(len(frames))]
    fields.write_text(month.FIELDS, encoding="utf-8")
    for path, frame in zip([scratch / "reference.png", *paths], [frames[0], *frames], strict=True):
        Image.fromarray(frame).save(path)
    plain, matching = inkmote.Reader("meter"), inkmote.Reader("meter", pattern=r"\d{8}")
    readers: dict[str, Callable[[Pixels], object]] = {
        "a region": functools.partial(plain.read, region=month.WINDOW),
        "a region with a pattern": functools.partial(matching.read, region=month.WINDOW),
        "a page with a pattern": matching.read_page,
        "a `Watcher` with a reference": inkmote.Watcher(fields).read,
    }
    for name, read in readers.items():
        yield f"Python, {name}, 20 frames", functools.partial(read_all, read, frames)
    yield "`watch`, 20 frames", command("watch", fields, *paths)
    yield "`read --draw`", command("read", paths[0], "--draw", scratch / "drawn.png")
    yield "`export --fields`", command("export", "--fields", fields, out=True)
    yield "`export --esphome`", command("export", "--fields", fields, "--esphome", scratch / "home")
    with inkmote.Watcher(fields, emulate="stm32f405") as board:
        yield "Serial, a `Watcher`, 2 frames", lambda: read_all(board.read, frames[: 2 * times])
    camera = "--emulate", "stm32f405", "--count", times, "--interval", 0
    yield "Serial, `capture`, 1 frame", command("capture", scratch / "captured", *camera)


def read_all(read: Callable[[Pixels], object], frames: list[Pixels]) -> None:
    for frame in frames:
        read(frame)


def features(scratch: Path, times: int) -> Iterator[tuple[str, Job]]:
    folders = (scratch / str(number) for number in itertools.count())

    def command(*arguments: object, out: bool = False) -> Job:
        def run() -> None:
            words = [sys.executable, "-m", "inkmote", *arguments, *("--out", next(folders)) * out]
            subprocess.run(list(map(str, words)), check=True, capture_output=True)

        return run

    for model in ("latin", "ajami"):
        read = functools.partial(inkmote.Reader(model).read, line_of(700 * times, model))
        yield f"Python, `{model}`, 700 columns", read
    for pixel_format in FORMATS:
        yield f"C on the host, `{pixel_format}`, 700 columns", c_read(pixel_format, 700 * times)
    page = make_page("latin", Language("tr", None, "held-out"), "640x480 frame", 1).pixels
    tall = Image.fromarray(np.tile(page, (times, 1)))
    yield "Python, a 640×480 page", functools.partial(inkmote.Reader().read_page, tall)
    a4 = make_page("latin", Language("tr", None, "held-out"), "A4 at 300 dpi", 1).pixels
    sheets = Image.fromarray(np.tile(a4[:, :2280], (times, 1)))  # within the limit of pixels
    yield "Python, an A4 page at 300 dpi", functools.partial(inkmote.Reader().read_page, sheets)
    noise = np.random.default_rng(0).integers(0, 256, (480 * times, 640), np.uint8)
    yield "Python, 640×480 of noise", functools.partial(inkmote.Reader().read_page, noise)
    sheets.save(scratch / "sheets.png", compress_level=1)
    yield "`read --page`, that A4 page as PNG", command("read", "--page", scratch / "sheets.png")
    yield from meter_features(scratch, times, command)
    for model in ("latin", "meter", "finder"):
        yield (
            f"`synth {model}`, 200 pictures",
            command("synth", model, "--count", 200 * times, out=True),
        )
    lines, few = next(folders), next(folders)
    inkmote.synthesize("latin", out=lines, count=200 * times, held_out=True)
    inkmote.synthesize("latin", out=few, count=60 * times, held_out=True)
    yield "`eval`, 200 lines", command("eval", lines)
    yield "`eval --report`, 200 lines", command("eval", lines, "--report", scratch / "report.html")
    yield "`quantize`, 60 lines", command("quantize", "latin", "--calibration", few, out=True)
    yield "`export`", command("export", "latin", out=True)
    for board in ("stm32f405", "rv32imc"):
        with inkmote.Reader(emulate=board) as device:
            read = functools.partial(device.read, line_of(700 * times))
            yield f"Serial, emulated `{board}`, 700 columns", read
    yield "Starting and stopping the emulator", lambda: inkmote.Reader(emulate="stm32f405").close()


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    rows: dict[str, list[str]] = {}
    for times in (1, 10):
        with tempfile.TemporaryDirectory() as scratch:
            for name, job in features(Path(scratch), times):
                if times == 1 or any(map(str.isdigit, name)):  # else it has no size
                    rows.setdefault(name, []).append(f"{1000 * seconds(job):,.1f} ms")
    print("| Work | Time | Ten times the size |\n|---|---|---|")
    for name, cells in rows.items():
        print(f"| {name} |", *(f"{cell} |" for cell in [*cells, ""][:2]))


if __name__ == "__main__":
    main()

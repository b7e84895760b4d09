"""The commands' options and help."""

import argparse
from typing import NoReturn

from inkmote.defaults import DEFAULT_MODEL, FINE_TUNING_MINUTES, MAX_LOSS, REAL_SHARE, SYNTH_COUNT

MODEL_HELP = f"a shipped model, a model folder or an exported image (default: {DEFAULT_MODEL})"
DATA_HELP = (
    "a folder of images with their labels, or a label file: an image,text,group CSV, a "
    "path<TAB>text list, or that of PPOCRLabel, EasyOCR, docTR, ALTO or PAGE"
)
RECIPE_HELP = (
    "a recipe file, or one of: "
    "latin, latin-large, meter, kabyle, ajami, finder, arabic, erdem, ajami-v11"
)


class _ShowVersion(argparse.Action):
    """argparse's own needs the version at once, and finding it would slow every command."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> NoReturn:
        from importlib.metadata import version

        print("inkmote", version("inkmote"))
        parser.exit()


def _add_reading(parser: argparse.ArgumentParser, engine: bool) -> None:
    parser.add_argument(
        "--model", default=DEFAULT_MODEL, help=MODEL_HELP + ", or a whole-line .tflite" * engine
    )
    parser.add_argument("--allow", metavar="CHARS", help="read only these characters")
    parser.add_argument("--pattern", metavar="REGEX", help="read only text that matches as a whole")
    parser.add_argument(
        "--check",
        metavar="NAME",
        type=str.lower,
        help="verify check digits: luhn, ean, iban, iso6346 or passport",
    )
    parser.add_argument("--ink", choices=("dark", "light"), help="default: either")
    if engine:
        parser.add_argument(
            "--engine",
            choices=("native", "tflm", "float"),
            default="native",
            help="our kernels (default), TensorFlow Lite Micro, or the Keras weights",
        )


def _add_device(parser: argparse.ArgumentParser, required: bool, url: bool = False) -> None:
    device = parser.add_mutually_exclusive_group(required=required)
    device.add_argument("--port", metavar="PORT_OR_URL", help="a flashed board's serial port")
    device.add_argument(
        "--emulate",
        metavar="BOARD",
        help="stm32f405, cortex_m0plus, cortex_m4, cortex_m55, rv32imc or xtensa, under QEMU",
    )
    if url:
        device.add_argument("--url", help="a network camera's address for one picture")


def _add_scoring(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help=DATA_HELP)
    parser.add_argument("--report", metavar="FILE", help="also write an HTML report")
    parser.add_argument(
        "--ignore",
        metavar="LIST",
        type=lambda text: text.split(","),
        default=[],
        help="differences not to count, from: case,spaces,quotes,punctuation",
    )


def _add_corpus(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--corpus", metavar="DIR", help="sentences to render, as LANGUAGE.txt files such as tr.txt"
    )
    parser.add_argument("--photos", metavar="DIR", help="photos without text, to render on")


def _add_quantizing(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--max-loss",
        metavar="POINTS",
        type=float,
        default=MAX_LOSS,
        help="fail if int8 adds more CER than this (default: %(default)s)",
    )
    parser.add_argument(
        "--finder", metavar="MODEL", help="take this model's finder (default: the one that it has)"
    )


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("inkmote", description="OCR that runs on a microcontroller.")
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="print the version")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=purpose, description=purpose)
        sub.add_argument("--json", action="store_true", help="print JSON")
        return sub

    read = command("read", "print the text of images")
    read.add_argument("images", metavar="IMAGE", nargs="+")
    _add_reading(read, engine=True)
    _add_device(read, required=False)
    read.add_argument("--page", action="store_true", help="find all the text of a page or a photo")
    read.add_argument(
        "--region",
        metavar="NUMBERS",
        help="read only X,Y,WIDTH,HEIGHT, or X1,Y1,...,X4,Y4 from the text's top left to its right",
    )
    read.add_argument("--draw", metavar="FILE", help="save the picture with its boxes and text")
    read.add_argument(
        "--threads", metavar="N", type=int, choices=range(1, 1025), help="default: all cores"
    )
    read.add_argument("--save-prepared", metavar="DIR", help="save exactly what the model saw")

    capture = command("capture", "save a camera's pictures, to draw fields on or to train with")
    capture.add_argument("out", metavar="DIR", help="no file in it is replaced")
    _add_device(capture, required=True, url=True)
    capture.add_argument("--count", metavar="N", type=int, default=1, help="default: 1")
    capture.add_argument(
        "--interval", metavar="SECONDS", type=float, default=1.0, help="at least (default: 1)"
    )
    capture.add_argument("--no-light", action="store_true", help="leave the board's light off")
    capture.add_argument("--flip", action="store_true", help="for a sensor that mirrors")
    capture.add_argument(
        "--play",
        metavar="IMAGE",
        nargs="+",
        default=[],
        help="what an emulated camera sees, in turn (default: a drawn meter)",
    )

    watch = command("watch", "give each field's value, or the reason for none, picture by picture")
    watch.add_argument("fields", metavar="FIELDS", help="a TOML file that names what to read")
    watch.add_argument(
        "images", metavar="IMAGE", nargs="+", help="in order; or a folder, as it fills"
    )
    watch.add_argument("--once", action="store_true", help="do not wait for the folder to fill")
    watch.add_argument("--state", metavar="FILE", help="remember the last good values here")
    watch.add_argument(
        "--interval",
        metavar="SECONDS",
        type=float,
        help="between pictures (default: from their EXIF, names or file times)",
    )
    _add_device(watch, required=False)

    studio = command("studio", "label pictures, train and deploy in the browser")
    studio.add_argument("folder", metavar="FOLDER", nargs="?", default=".", help="default: here")
    studio.add_argument(
        "--listen", metavar="PORT", type=int, default=0, help="on loopback (default: a free one)"
    )
    studio.add_argument("--no-browser", action="store_true", help="only print the address")

    synth = command("synth", "render labelled lines, or scenes for a finder")
    synth.add_argument("recipe", metavar="RECIPE", help=RECIPE_HELP)
    synth.add_argument("--out", metavar="DIR", required=True, help="a new or empty folder")
    synth.add_argument(
        "--count", metavar="N", type=int, default=SYNTH_COUNT, help="default: %(default)s"
    )
    synth.add_argument("--seed", metavar="S", type=int, default=0, help="default: 0")
    synth.add_argument(
        "--held-out", action="store_true", help="use faces and sentences that training never sees"
    )
    _add_corpus(synth)

    train = command("train", "train, resume or fine-tune a model, and quantize it")
    train.add_argument(
        "recipe", metavar="RECIPE", nargs="?", help=RECIPE_HELP + " (default: that of --from)"
    )
    train.add_argument(
        "--out", metavar="DIR", required=True, help="the model folder; a run in it resumes"
    )
    train.add_argument(
        "--data", metavar="DATA", action="append", default=[], help=DATA_HELP + "; may repeat"
    )
    train.add_argument(
        "--from", metavar="MODEL", dest="start_from", help="start from this model's weights"
    )
    train.add_argument(
        "--minutes",
        metavar="N",
        type=float,
        help=f"default: the recipe's, {FINE_TUNING_MINUTES:g} with --from, "
        "or the rest of an interrupted run",
    )
    train.add_argument(
        "--real-share",
        metavar="SHARE",
        type=float,
        default=REAL_SHARE,
        help="of training lines from --data; the rest are rendered (default: %(default)s)",
    )
    _add_quantizing(train)
    _add_corpus(train)

    quantize = command("quantize", "calibrate a model, write its int8 graphs and report the loss")
    quantize.add_argument(
        "model", metavar="MODEL", help="a model folder, or a shipped model's name"
    )
    quantize.add_argument(
        "--calibration", metavar="DATA", help=DATA_HELP + " (default: rendered lines)"
    )
    quantize.add_argument(
        "--out", metavar="DIR", help="write a new model folder instead of changing MODEL"
    )
    _add_quantizing(quantize)
    _add_corpus(quantize)

    export = command("export", "write a model as a C array, ready to use as a library")
    export.add_argument("model", metavar="MODEL", nargs="?", help=MODEL_HELP)
    export.add_argument("--fields", metavar="FIELDS", help="also write this fields file as C")
    target = export.add_mutually_exclusive_group(required=True)
    target.add_argument("--out", metavar="DIR")
    target.add_argument(
        "--esphome", metavar="DIR", help="instead write an ESPHome component for --fields"
    )
    export.add_argument(
        "--name", help="of the files and symbols (default: inkmote_model), or of the ESPHome device"
    )
    export.add_argument("--force", action="store_true", help="replace files that differ")
    export.add_argument(
        "--whole-line",
        metavar="WIDTH",
        type=int,
        help="instead write one .tflite for lines of this width, as erdem-ocr has",
    )
    export.add_argument(
        "--calibration",
        metavar="DATA",
        help="lines that calibrate --whole-line (default: rendered lines)",
    )

    flash = command("flash", "build the firmware, upload it and confirm its self-test")
    flash.add_argument("board", metavar="BOARD", help="one that `inkmote info` lists")
    flash.add_argument("--model", default=DEFAULT_MODEL, help=MODEL_HELP)
    flash.add_argument("--port", help="default: the one port that looks like the board's")
    flash.add_argument(
        "--probe",
        metavar="SERIAL",
        help="the ST-LINK that flashes an STM32 (default: that of the port, or the only one)",
    )
    flash.add_argument(
        "--engine", choices=("tflm", "native"), help="default: the faster, as the board measures it"
    )

    evaluate = command("eval", "score a model on labelled lines, on the host")
    _add_scoring(evaluate)
    _add_reading(evaluate, engine=True)

    bench = command("bench", "score a device, with its cost and its agreement with the host")
    _add_scoring(bench)
    _add_reading(bench, engine=False)
    _add_device(bench, required=True)

    info = command("info", "show a model's size and cost, and the boards that it fits")
    info.add_argument("model", metavar="MODEL", nargs="?", default=DEFAULT_MODEL, help=MODEL_HELP)
    return parser

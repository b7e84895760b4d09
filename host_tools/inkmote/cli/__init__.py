"""The `inkmote` command: a thin wrapper over the Python API."""

import contextlib
import io
import json
import os
import sys
import warnings
from collections.abc import Iterator

from inkmote.cli import commands
from inkmote.cli.arguments import make_parser
from inkmote.errors import InkmoteError

OPTIONAL_PACKAGES = (
    "ai_edge_litert", "cv2", "faker", "filelock", "flask", "flatbuffers", "fontTools", "jax",
    "keras", "matplotlib", "msgspec", "numpy", "psutil", "tensorflow", "tflite_micro", "tomlkit",
    "waitress", "werkzeug", "wordfreq",
)  # fmt: skip
COMMAND_EXTRAS = {
    "export": "train", "quantize": "train", "studio": "studio", "synth": "synth", "train": "train",
}  # fmt: skip


@contextlib.contextmanager
def _messages_on_stderr() -> Iterator[None]:
    import logging

    from tqdm.contrib.logging import logging_redirect_tqdm

    logger = logging.getLogger("inkmote")
    logger.setLevel(logging.INFO)
    logger.handlers, logger.propagate = [logging.StreamHandler()], False
    with logging_redirect_tqdm([logger]):
        yield


def _missing_extra(error: ModuleNotFoundError, command: str, engine: str | None) -> str:
    package = str(error.name).partition(".")[0]
    if package not in OPTIONAL_PACKAGES:
        raise error
    extra = COMMAND_EXTRAS.get(command) or {"float": "train", "tflm": "tflm"}.get(
        str(engine), "litert"
    )
    note = " (Linux x86-64 only)" if extra == "tflm" else ""
    return f'this needs the `{extra}` extra{note}; run: pip install "inkmote[{extra}]"'


def main(argv: list[str] | None = None) -> int:
    args = make_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A file name that is not UTF-8 then prints as \udcNN, which JSON also takes.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    warnings.filterwarnings("ignore", module=r"PIL\.")  # a fault that matters gets our own line
    # Reading on the host logs nothing, and these imports would be a third of its time.
    quiet = args.command == "read" and not args.emulate
    try:
        with contextlib.nullcontext() if quiet else _messages_on_stderr():
            return int(getattr(commands, f"run_{args.command}")(args))
    except KeyboardInterrupt:
        resumes = "; run the same command to go on" * (args.command in ("train", "bench"))
        print(f"inkmote: interrupted{resumes}", file=sys.stderr)
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except ModuleNotFoundError as error:
        message = _missing_extra(error, args.command, getattr(args, "engine", None))
    except OSError as error:
        message = f"{error}; check the path, its permissions and the free space"
    except InkmoteError as error:
        message = str(error)
    if args.json:
        print(json.dumps({"error": message}, ensure_ascii=False))
    print(f"inkmote: {message}", file=sys.stderr)
    return 1

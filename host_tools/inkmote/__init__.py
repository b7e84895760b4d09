"""OCR that runs on a microcontroller. docs/python.md describes this API."""

import importlib
from typing import TYPE_CHECKING, Any

from inkmote.errors import DeviceError, InkmoteError

if TYPE_CHECKING:
    from inkmote.core.decoding import Reading
    from inkmote.core.page import Page
    from inkmote.device.capture import capture
    from inkmote.device.flash import flash
    from inkmote.device.info import info
    from inkmote.drawing import draw
    from inkmote.fields.watcher import Watcher
    from inkmote.model.export import export
    from inkmote.quantization.command import quantize
    from inkmote.quantization.whole_line import export_whole_line
    from inkmote.reader import Reader
    from inkmote.scoring.bench import bench
    from inkmote.scoring.evaluate import evaluate
    from inkmote.scoring.report import write_report
    from inkmote.synth.command import synthesize
    from inkmote.training.command import train

__all__ = [
    "DeviceError", "InkmoteError", "Page", "Reader", "Reading", "Watcher", "bench", "capture",
    "draw", "evaluate", "export", "export_whole_line", "flash", "info", "quantize",
    "synthesize", "train", "write_report",
]  # fmt: skip

# Loaded on first use: reading must not wait for TensorFlow, or need it installed.
_HOMES = {
    "Page": "core.page",
    "Reader": "reader",
    "Reading": "core.decoding",
    "Watcher": "fields.watcher",
    "bench": "scoring.bench",
    "capture": "device.capture",
    "draw": "drawing",
    "evaluate": "scoring.evaluate",
    "export": "model.export",
    "export_whole_line": "quantization.whole_line",
    "flash": "device.flash",
    "info": "device.info",
    "quantize": "quantization.command",
    "synthesize": "synth.command",
    "train": "training.command",
    "write_report": "scoring.report",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'inkmote' has no attribute {name!r}")
    return getattr(importlib.import_module(f"inkmote.{_HOMES[name]}"), name)

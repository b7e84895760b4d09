"""Reads with one whole-line .tflite of a fixed width, in erdem-ocr's convention.

Its input is (1, height, width, 1) with 0 for black and 1 for white. Class 0 is padding, the last
class is the blank, and `alphabet.json` beside the file names those between.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from PIL import Image

from inkmote.core.decoding import Decoder, Reading, placement_of
from inkmote.core.options import Options
from inkmote.core.prepare import (
    INK_RANGE,
    MARGIN_FRAMES,
    PAPER,
    Prepared,
    Settings,
    paper_columns,
    prepare,
)
from inkmote.errors import InkmoteError
from inkmote.files import PathLike
from inkmote.lines.datasets import read_text

OWN_PREPARATION = "inkmote_preparation"  # a key that our own export adds to alphabet.json


def _load_description(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InkmoteError(f'{path}: missing; put it beside the .tflite, as {{"alphabet": "..."}}')
    try:
        description = json.loads(read_text(path))
        return dict(description, alphabet="".join(description["alphabet"]))
    except (ValueError, KeyError, TypeError) as error:
        raise InkmoteError(f'{path}: not of the form {{"alphabet": "..."}}; correct it') from error


class WholeLineRunner:
    def __init__(self, model: PathLike, options: Options) -> None:
        path = Path(model)
        content, description = path.read_bytes(), _load_description(path.with_name("alphabet.json"))
        try:
            self._interpreter = Interpreter(
                model_content=content,
                experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
            )
            self._interpreter.allocate_tensors()
        except (ValueError, RuntimeError) as error:
            raise InkmoteError(
                f"{path}: LiteRT cannot load it ({str(error).splitlines()[0]}); "
                "convert it again with built-in operators only"
            ) from error
        self._input = self._interpreter.get_input_details()[0]
        self._output = self._interpreter.get_output_details()[0]
        shape, classes, alphabet = (
            self._input["shape"].tolist(),
            self._output["shape"][-1],
            description["alphabet"],
        )
        if len(shape) != 4 or shape[0] != 1 or shape[3] != 1:
            raise InkmoteError(
                f"{path}: its input is {shape}; "
                "convert it for one grey line, as [1, height, width, 1]"
            )
        if classes != len(alphabet) + 2 or classes > 1024:
            raise InkmoteError(
                f"{path}: it has {classes} classes, and alphabet.json {len(alphabet)} characters "
                "plus padding and blank; use the alphabet that it was trained with"
            )
        self._height, self._width = shape[1:3]
        self._own = description.get(OWN_PREPARATION)
        self.settings = Settings(**self._own["settings"]) if self._own else Settings(self._height)
        self.settings = self.settings._replace(ink=options.ink or self.settings.ink)
        self._stride = max(self._width * classes // int(self._output["shape"].prod()), 1)
        self._decoder = Decoder(alphabet, self._stride, self.settings.mirrored, options)

    def prepare(self, grey: Image.Image) -> Prepared:
        """A file made elsewhere gets its line squeezed to its width, as it was trained."""
        if not self._own:
            size = (self._width, self._height)
            lightness = np.asarray(grey.resize(size, Image.Resampling.BILINEAR), np.int16)
            step = grey.width * 65536 // self._width
            # Its frames start at the image's edge, without our margin.
            x = MARGIN_FRAMES * self._stride * step >> 16
            return Prepared(
                (127 - lightness.T).astype(np.int8).tobytes(), self._height, x, step, grey.width
            )
        line = prepare(grey, self.settings)
        if line.width > self._own["columns"]:
            raise InkmoteError(
                f"the line takes {line.width} columns and this file holds {self._own['columns']}; "
                "export it wider, or read with the model folder"
            )
        return line

    def _lightness(self, line: Prepared) -> Any:
        if not self._own:
            return (127 - np.frombuffer(line.columns, np.int8).astype(np.float32)) / 255
        lead = self._own["lead"]
        padded = (
            paper_columns(lead, line.height)
            + line.columns
            + paper_columns(self._width - lead - line.width, line.height)
        )
        return 1 - (np.frombuffer(padded, np.int8).astype(np.float32) - PAPER) / INK_RANGE

    def read(self, line: Prepared) -> Reading:
        pixels = self._lightness(line).reshape(self._width, self._height).T[None, :, :, None]
        scale, zero = self._input["quantization"]
        if scale:
            limits = np.iinfo(self._input["dtype"])
            pixels = (np.round(pixels / scale) + zero).clip(limits.min, limits.max)
        # The fused LSTM keeps its state from one call to the next.
        self._interpreter.reset_all_variables()
        self._interpreter.set_tensor(self._input["index"], pixels.astype(self._input["dtype"]))
        self._interpreter.invoke()
        scores = self._interpreter.get_tensor(self._output["index"]).astype(np.float32)
        scale, zero = self._output["quantization"]
        scores = ((scores - zero) * (scale or 1)).reshape(-1, scores.shape[-1])
        if scores.min() >= 0 and scores.max() <= 1:  # it ends in a softmax
            scores = np.log(scores + 1e-4)
        blank = np.maximum(scores[:, :1], scores[:, -1:])
        return self._decoder.decode_floats(np.hstack([blank, scores[:, 1:-1]]), placement_of(line))

"""The reader: one image of a line to its text, on the host or on a device."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Self

from PIL import Image

from inkmote.core.decoding import Reading
from inkmote.core.prepare import Prepared, prepare
from inkmote.core.runner import Runner
from inkmote.errors import InkmoteError
from inkmote.files import PathLike
from inkmote.lines.images import ImageSource, open_grey
from inkmote.model.folder import DEFAULT_MODEL, find_model, load_image

if TYPE_CHECKING:
    from serial import SerialBase

    from inkmote.device.client import Greeting

ENGINES = ("native", "tflm", "float")
ReadPrepared = Callable[[Image.Image, Prepared], Reading]


class Reader:
    """Give `port` or `emulate` to read on a device, and then close it or use it in a `with`."""

    def __init__(
        self,
        model: PathLike = DEFAULT_MODEL,
        *,
        engine: str = "native",
        allow: str | None = None,
        port: str | SerialBase | None = None,
        emulate: str | None = None,
    ) -> None:
        if engine not in ENGINES:
            raise InkmoteError(f"{engine}: no such engine; choose one of: {', '.join(ENGINES)}")
        if (port and emulate) or ((port or emulate) and engine != "native"):
            raise InkmoteError(
                "give only one of --port, --emulate and --engine: a device runs the engine that it was flashed with"
            )
        self.model, self.allow = model, allow
        self.device: Greeting | None = None
        self._prepare: Callable[[Image.Image], Prepared]
        with contextlib.ExitStack() as self._resources:
            if str(model).lower().endswith(".tflite"):
                self._read = self._use_whole_line(bool(port or emulate) or engine != "native")
            elif engine == "float":
                self._read = self._use_float()
            else:
                self._read = self._use_int8(engine, port, emulate)
            self._resources = self._resources.pop_all()

    def _use_whole_line(self, elsewhere: bool) -> ReadPrepared:
        from inkmote.model.whole_line import WholeLineRunner

        if elsewhere:
            raise InkmoteError(
                f"{self.model}: a whole-line .tflite runs only on the host, in LiteRT; leave out --engine and the device"
            )
        runner = WholeLineRunner(self.model, self.allow)
        self._prepare = runner.prepare
        return lambda _, line: runner.read(line)

    def _use_float(self) -> ReadPrepared:
        from inkmote.recipe import load_recipe
        from inkmote.training.float_reader import FloatRunner
        from inkmote.training.weights import load_arrays

        folder = find_model(self.model)
        recipe = load_recipe(folder.recipe)
        runner = FloatRunner(recipe, load_arrays(folder.weights), self.allow)
        self._prepare = lambda grey: prepare(grey, recipe.height, recipe.direction == "rtl")
        return lambda _, line: runner.read(line)

    def _use_int8(
        self, engine: str, port: str | SerialBase | None, emulate: str | None
    ) -> ReadPrepared:
        image = load_image(self.model)
        self._prepare = lambda grey: prepare(grey, image.header.height, image.header.mirrored)
        if not (port or emulate):
            runner = Runner(image, engine == "tflm", self.allow)
            return lambda _, line: runner.read(line)
        from inkmote.device.client import Client
        from inkmote.device.emulator import start_emulator
        from inkmote.device.link import Link

        link = Link(port or self._resources.enter_context(start_emulator(str(emulate), image)))
        self._resources.callback(link.close)
        client = Client(link, image, self.allow)
        self.device = client.greeting
        return client.read

    def read(self, image: ImageSource) -> Reading:
        """Takes a path, a Pillow image or a NumPy array."""
        grey = open_grey(image)
        return self._read(grey, self._prepare(grey))

    def prepared(self, image: ImageSource) -> Image.Image:
        """Exactly what the model sees of an image."""
        return self._prepare(open_grey(image)).picture()

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

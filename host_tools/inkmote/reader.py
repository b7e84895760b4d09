"""The reader: an image of a line or a page to its text, on the host or on a device."""

from __future__ import annotations

import contextlib
from itertools import islice
from typing import TYPE_CHECKING, Protocol, Self

from PIL import Image

from inkmote.core.decoding import Reading
from inkmote.core.page import Layout, Page, PageLine, make_page
from inkmote.core.prepare import Prepared, Settings, prepare
from inkmote.core.runner import Runner
from inkmote.defaults import DEFAULT_MODEL
from inkmote.errors import InkmoteError
from inkmote.files import PathLike
from inkmote.lines.images import ImageSource, open_grey
from inkmote.model.folder import find_model, load_image

if TYPE_CHECKING:
    from serial import SerialBase

    from inkmote.device.client import Client, Greeting
    from inkmote.model.whole_line import WholeLineRunner

ENGINES = ("native", "tflm", "float")
MOST_OF_HEIGHT = 0.7  # of an image; a line this high leaves no room for another


class LineRunner(Protocol):
    settings: Settings

    def read(self, line: Prepared) -> Reading: ...


def _is_plain(reading: Reading) -> bool:
    """Whether it is surely text, and not a network's guess at something else."""
    return sum(char.confidence > 0.8 for char in reading.chars) >= max(3, 0.7 * len(reading.chars))


def _float_runner(model: PathLike, allow: str | None) -> LineRunner:
    from inkmote.recipe import load_recipe
    from inkmote.training.float_reader import FloatRunner
    from inkmote.training.weights import load_arrays

    folder = find_model(model)
    return FloatRunner(load_recipe(folder.recipe), load_arrays(folder.weights), allow)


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
        is_whole_line = str(model).lower().endswith(".tflite")
        if bool(port) + bool(emulate) + (engine != "native") + is_whole_line > 1:
            raise InkmoteError(
                "give only one of --port, --emulate, --engine and a .tflite model: a device runs "
                "the engine that it was flashed with, and a .tflite runs in LiteRT on the host"
            )
        self.model, self.allow = model, allow
        self._runner: LineRunner
        self._whole_line: WholeLineRunner | None = None
        self._client: Client | None = None
        self._resources = contextlib.ExitStack()
        if is_whole_line:
            from inkmote.model import whole_line

            self._runner = self._whole_line = whole_line.WholeLineRunner(model, allow)
        elif engine == "float":
            self._runner = _float_runner(model, allow)
        else:
            image = load_image(model)
            self._runner = Runner(image, engine == "tflm", allow)
            if port or emulate:
                from inkmote.device.connect import connect

                self._client = self._resources.enter_context(connect(image, allow, port, emulate))

    @property
    def device(self) -> Greeting | None:
        return self._client.greeting if self._client else None

    def _prepare(self, grey: Image.Image) -> Prepared:
        if self._whole_line:
            return self._whole_line.prepare(grey)
        return prepare(grey, self._runner.settings)

    def _holds_several_lines(self, grey: Image.Image, line: Prepared, reading: Reading) -> bool:
        """A loose crop shows neighbours. If it reads well, only lines clear of its edges count."""
        reads_well = _is_plain(reading)
        if reads_well and abs(line.step) * line.height >> 16 > MOST_OF_HEIGHT * grey.height:
            return False
        layout = Layout(grey, self._runner.settings)
        found = layout.clear_of_edges() if reads_well else range(len(layout.boxes))
        readings = (self._runner.read(layout.prepare(index)) for index in found)
        return len(found) > 1 and len(list(islice(filter(_is_plain, readings), 2))) == 2

    def read(self, image: ImageSource) -> Reading:
        """Read one line, from a path, a Pillow image or a NumPy array."""
        grey = open_grey(image)
        line = self._prepare(grey)
        reading = self._client.read(grey, line) if self._client else self._runner.read(line)
        if not self._whole_line and self._holds_several_lines(grey, line, reading):
            raise InkmoteError(
                "the image holds several lines; read it with --page, or crop it to one"
            )
        return reading

    def _lay_out(self, image: ImageSource) -> tuple[Layout, list[Prepared]]:
        if self._whole_line:
            raise InkmoteError("a whole-line .tflite reads no pages; use a model folder")
        layout = Layout(open_grey(image), self._runner.settings)
        return layout, [layout.prepare(index) for index in range(len(layout.boxes))]

    def read_page(self, image: ImageSource) -> Page:
        """Find the lines and read them: a heading, then column by column."""
        (layout, lines), client = self._lay_out(image), self._client
        if client and (found := client.read_page(layout.frame, lines)):
            return make_page(found)
        readings = (
            client.read(None, line) if client else self._runner.read(line) for line in lines
        )
        return make_page(list(map(PageLine, layout.boxes, readings)))

    def prepared(self, image: ImageSource, page: bool = False) -> Image.Image:
        """Exactly what the model sees of an image; a page's lines one below the other."""
        lines = self._lay_out(image)[1] if page else [self._prepare(open_grey(image))]
        pictures, height = [line.picture() for line in lines], self._runner.settings.height
        width = max((picture.width for picture in pictures), default=1)
        sheet = Image.new("L", (width, height * max(len(pictures), 1)), 255)
        for number, picture in enumerate(pictures):
            sheet.paste(picture, (0, number * height))
        return sheet

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

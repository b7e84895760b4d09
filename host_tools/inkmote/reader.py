"""The reader: a picture to its text, on the host or on a device."""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Self

from PIL import Image

from inkmote.core.decoding import Reading
from inkmote.core.options import Options
from inkmote.core.page import Corners, Found, Page, found_in_crop, join_pages
from inkmote.core.prepare import INKS, Frame, Prepared
from inkmote.core.runner import Runner
from inkmote.defaults import DEFAULT_MODEL
from inkmote.errors import InkmoteError
from inkmote.files import PathLike
from inkmote.lines.images import ImageSource, open_pages
from inkmote.model.folder import find_model, load_image
from inkmote.regions import Region, corners_in

if TYPE_CHECKING:
    from serial import SerialBase

    from inkmote.device.client import Client, Greeting
    from inkmote.model.whole_line import WholeLineRunner
    from inkmote.training.float_reader import FloatRunner

ENGINES = ("native", "tflm", "float")
PIXELS_FOR_THREADS = 1_000_000  # a smaller picture has too few lines to gain from them


class Reader:
    """Threads may share one. Give `port` or `emulate` to read on a device, and then close it or use
    it in a `with`."""

    def __init__(
        self,
        model: PathLike = DEFAULT_MODEL,
        *,
        engine: str = "native",
        allow: str | None = None,
        ink: str | None = None,
        pattern: str | None = None,
        check: str | None = None,
        port: str | SerialBase | None = None,
        emulate: str | None = None,
        threads: int | None = None,
    ) -> None:
        if threads is not None and threads < 1:
            raise InkmoteError("`threads` must be 1 or more")
        if engine not in ENGINES:
            raise InkmoteError(f"{engine}: no such engine; choose one of: {', '.join(ENGINES)}")
        if (ink or "either") not in INKS:
            raise InkmoteError(f"{ink}: no such ink; choose dark or light")
        is_whole_line = str(model).lower().endswith(".tflite")
        if bool(port) + bool(emulate) + (engine != "native") + is_whole_line > 1:
            raise InkmoteError(
                "give only one of --port, --emulate, --engine and a .tflite model: a device runs "
                "the engine that it was flashed with, and a .tflite runs in LiteRT on the host"
            )
        self.model, self.allow, self._engine = model, allow, engine
        self.options = Options(allow, INKS.index(ink or "either"), pattern, check)
        self._threads = (threads or os.cpu_count() or 1) if engine == "native" else 1
        self._whole_line: WholeLineRunner | None = None
        self._float: FloatRunner | None = None
        self._client: Client | None = None
        self._resources, self._idle = contextlib.ExitStack(), list[Runner]()
        self._one_at_a_time = threading.Lock()  # for what is not the C core
        if is_whole_line:
            from inkmote.model import whole_line

            self._whole_line = whole_line.WholeLineRunner(model, self.options)
            return
        if engine == "float":
            from inkmote.training import float_reader

            self._float, self._image = float_reader.open_float(find_model(model), self.options)
        else:
            self._image = load_image(model)
        self._idle.append(self._new_runner())
        if port or emulate:
            from inkmote.device.connect import connect

            connection = connect(self._image, self.options, port, emulate)
            self._client = self._resources.enter_context(connection)

    @property
    def device(self) -> Greeting | None:
        return self._client.greeting if self._client else None

    def _new_runner(self) -> Runner:
        if not self._float:
            return Runner(self._image, self.options, self._engine == "tflm")
        # Keras has its own alphabet. The core need only know whether there is a pattern.
        runner = Runner(
            self._image, Options(None, self.options.ink, "." if self.options.matches else None)
        )
        runner.prepare_as(self._float.settings)
        return runner

    @contextlib.contextmanager
    def _runner(self) -> Iterator[Runner]:
        """Each thread that reads gets memory of its own."""
        try:
            runner = self._idle.pop()
        except IndexError:
            runner = self._new_runner()
        try:
            yield runner
        finally:
            self._idle.append(runner)

    def _read_whole_line(self, grey: Image.Image, wants_more: bool) -> Found:
        assert self._whole_line
        if wants_more:
            raise InkmoteError("a whole-line .tflite reads no pages or regions; use a model folder")
        with self._one_at_a_time:
            reading = self._whole_line.read(self._whole_line.prepare(grey))
        return found_in_crop(reading, corners_in((0, 0, *grey.size), grey.size), [])

    def _read_on_host(
        self, runner: Runner, frame: Frame, as_page: bool, corners: Corners | None
    ) -> Found:
        if self._threads == 1 or len(frame.pixels) < PIXELS_FOR_THREADS:
            return runner.read_picture(frame, as_page, corners)
        from inkmote.core.crew import Crew

        with contextlib.closing(Crew(self._runner, self._threads)) as crew:
            return runner.read_picture(frame, as_page, corners, crew=crew)

    def _look(self, grey: Image.Image, as_page: bool, region: Region | None) -> Found:
        if self._whole_line:
            return self._read_whole_line(grey, as_page or region is not None)
        corners: Corners | None = None if region is None else corners_in(region, grey.size)
        frame = Frame(grey)
        with self._runner() as runner:
            if not (self._client or self._float):
                return self._read_on_host(runner, frame, as_page, corners)
            with self._one_at_a_time:
                if self._client:
                    return self._client.read_picture(runner, frame, as_page, corners)
                assert self._float
                return runner.read_picture(frame, as_page, corners, lines=self._float.read)

    def look(
        self, image: ImageSource, *, page: bool = False, region: Region | None = None
    ) -> list[Found]:
        """Each page of a file, as the command line's `read` needs it."""
        return [self._look(grey, page, region) for grey in open_pages(image)]

    def read(self, image: ImageSource, region: Region | None = None) -> Reading:
        """Read a path, a Pillow image or a NumPy array. Several lines are joined by newlines."""
        return join_pages([found.page for found in self.look(image, region=region)]).reading

    def read_page(self, image: ImageSource, region: Region | None = None) -> Page:
        """Find all the text, and give it line by line in reading order."""
        return join_pages([found.page for found in self.look(image, page=True, region=region)])

    def _prepared_lines(self, grey: Image.Image, found: Found) -> list[Prepared]:
        if self._whole_line:
            return [self._whole_line.prepare(grey)]
        frame, settings = Frame(grey), (self._float or self._image).settings
        return [frame.prepare(band, ink, settings) for band, ink in found.bands]

    def prepared(
        self,
        image: ImageSource,
        page: bool = False,
        region: Region | None = None,
        found: Sequence[Found] | None = None,
    ) -> Image.Image:
        """What the model saw of each line, one below the other. `found` saves reading it again."""
        pages = zip(
            open_pages(image), found or self.look(image, page=page, region=region), strict=True
        )
        pictures = [line.picture() for pair in pages for line in self._prepared_lines(*pair)]
        height = (self._whole_line or self._float or self._image).settings.height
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

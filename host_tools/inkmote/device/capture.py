"""`capture`: saves a camera's pictures as it gives them."""

import contextlib
import io
import itertools
import logging
import time
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from PIL import Image
from serial import SerialBase

from inkmote.device.cameras import LARGEST_PICTURE, Camera, Hiccup, board_camera, emulated_camera
from inkmote.device.snapshots import snapshot_camera
from inkmote.errors import InkmoteError
from inkmote.files import PathLike, refuse_foreign
from inkmote.lines.images import open_grey

ATTEMPTS, PAUSE_SECONDS = 3, 1.0
MOST_PICTURES, LONGEST_INTERVAL = 10**6, 10**6
SUFFIXES = {"JPEG": "jpg", "MPO": "jpg"}
log = logging.getLogger(__name__)


def _sound_picture(camera: Camera, name: str) -> tuple[bytes, str]:
    """Its bytes and its suffix."""
    if len(content := camera()) > LARGEST_PICTURE:
        raise InkmoteError(f"{name}: sent more than {LARGEST_PICTURE >> 20} MB; lower its size")
    try:
        open_grey(io.BytesIO(content))
    except InkmoteError as error:
        raise Hiccup(
            f"{name}: what it sent is no whole picture; "
            "check the connection, and that an address is a snapshot's and not a web page's"
        ) from error
    kind = str(Image.open(io.BytesIO(content)).format)
    return content, SUFFIXES.get(kind, kind.lower())


def _take(camera: Camera, name: str) -> tuple[bytes, str]:
    for _ in range(ATTEMPTS - 1):
        with contextlib.suppress(Hiccup):
            return _sound_picture(camera, name)
        time.sleep(PAUSE_SECONDS)
    return _sound_picture(camera, name)


def _save(folder: Path, when: datetime, content: bytes, suffix: str) -> Path:
    """Named for the time, which `watch` reads from it. A label stands by a picture's stem, so no
    other file may have that."""
    folder.mkdir(parents=True, exist_ok=True)
    moment = f"{when:%Y%m%d-%H%M%S}"
    taken = {path.name.partition(".")[0] for path in folder.glob(f"{moment}*")}
    stems = itertools.chain([moment], (f"{moment}_{number}" for number in itertools.count(2)))
    while True:
        if (path := folder / f"{next(stems)}.{suffix}").stem in taken:
            continue
        with contextlib.suppress(FileExistsError):
            path.touch(exist_ok=False)
            break
    try:
        path.write_bytes(content)
    except BaseException:
        path.unlink()
        raise
    return path


def capture(
    out: PathLike,
    *,
    port: str | SerialBase | None = None,
    emulate: str | None = None,
    url: str | None = None,
    count: int = 1,
    interval: float = 1.0,
    light: bool = True,
    flip: bool = False,
    play: Sequence[PathLike] = (),
) -> list[Path]:
    """Save `count` pictures, at least `interval` seconds apart, as new files in the folder `out`.
    `light` and `flip` are for the board on `port`. An emulated board's camera sees the files of
    `play` in turn, or else a drawn meter. Returns the files."""
    if sum(map(bool, (port, emulate, url))) != 1:
        raise InkmoteError("name one camera, with --port, --url or --emulate")
    if play and not emulate:
        raise InkmoteError("only an emulated camera plays files; leave out --play")
    if (flip or not light) and not port:
        raise InkmoteError("--flip and --no-light are for a board on --port; leave them out")
    if not 1 <= count <= MOST_PICTURES:
        raise InkmoteError(f"--count must be from 1 to {MOST_PICTURES:,}")
    if not 0 <= interval <= LONGEST_INTERVAL:
        raise InkmoteError(f"--interval must be from 0 to {LONGEST_INTERVAL:,} seconds")
    refuse_foreign([Path(out, ".picture")], lambda _: True, "choose another folder")
    saved: list[Path] = []
    with contextlib.ExitStack() as stack:
        if url:
            camera, name = snapshot_camera(url)
        elif emulate:
            camera, name = stack.enter_context(emulated_camera(emulate, play)), emulate
        elif port:
            camera = stack.enter_context(board_camera(port, light, flip))
            name = str(getattr(port, "port", port))
        due = time.monotonic()
        for number in range(1, count + 1):
            time.sleep(max(due - time.monotonic(), 0))
            due = time.monotonic() + interval
            try:
                saved.append(_save(Path(out), datetime.now(), *_take(camera, name)))
            except InkmoteError as error:
                if saved:
                    error.args = (f"{error}. The {len(saved)} so far are in {out}",)
                raise
            if count > 1:
                log.info("picture %d of %d", number, count)
    return saved

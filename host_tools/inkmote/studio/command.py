"""`inkmote studio`: serve a folder to this computer's browser."""

import contextlib
import logging
import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable
from pathlib import Path

from waitress.server import create_server

from inkmote.errors import InkmoteError
from inkmote.files import PathLike
from inkmote.studio.app import make_app
from inkmote.studio.pictures import LARGEST_FILE
from inkmote.studio.runs import Run
from inkmote.studio.studio import Studio

LOOPBACK = "127.0.0.1"
THREADS = 8  # more than the requests that a browser makes at a time


log = logging.getLogger(__name__)


def serve(
    folder: PathLike = ".",
    *,
    port: int = 0,
    opens_browser: bool = True,
    on_ready: Callable[[str], object] = print,
) -> None:
    """Runs until interrupted. `on_ready` gets the page's address, which holds its key."""
    if not Path(folder).is_dir():
        raise InkmoteError(f"{folder} is not a folder; name the one with your pictures, or make it")
    try:
        listener = socket.create_server((LOOPBACK, port))
    except (OSError, OverflowError) as error:
        raise InkmoteError(f"cannot listen on port {port} ({error}); leave out --listen") from error
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with listener, contextlib.closing(Studio(Path(folder).resolve())) as studio:
        key = secrets.token_hex(12)
        server = create_server(
            make_app(studio, key),
            sockets=[listener],
            threads=THREADS,
            max_request_body_size=LARGEST_FILE,
        )
        url = f"http://{LOOPBACK}:{listener.getsockname()[1]}/{key}/"
        on_ready(url)
        if opens_browser:  # some browsers return only when they are closed
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        server.run()
        for run in filter(Run.process, studio.workspace.runs.all()):
            log.info("%s trains on; start the studio again to see or stop it", run.path.name)

"""`inkmote studio`: serve a folder to this computer's browser."""

import webbrowser
from collections.abc import Callable
from pathlib import Path

import flask
import waitress

from inkmote.errors import InkmoteError
from inkmote.files import PathLike


def serve(
    folder: PathLike = ".",
    *,
    port: int = 0,
    opens_browser: bool = True,
    on_ready: Callable[[str], object] = print,
) -> None:
    """Runs until interrupted. `on_ready` gets the page's address."""
    if not Path(folder).is_dir():
        raise InkmoteError(f"{folder} is not a folder; name the one with your pictures")
    app = flask.Flask(__name__)
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]
    app.add_url_rule("/", "page", lambda: "inkmote studio")
    server = waitress.create_server(app, host="127.0.0.1", port=port)
    url = f"http://127.0.0.1:{server.effective_port}/"  # type: ignore[union-attr]
    on_ready(url)
    if opens_browser:
        webbrowser.open(url)
    server.run()

"""The web application, and who may talk to it."""

import mimetypes
import secrets
from typing import Any

from flask import Flask, Response, request
from werkzeug.exceptions import Forbidden, HTTPException

from inkmote.errors import InkmoteError
from inkmote.studio.disk import ConflictError
from inkmote.studio.jobs import explain
from inkmote.studio.routes import routes
from inkmote.studio.studio import Studio

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def make_app(studio: Studio, key: str) -> Flask:
    """Every address starts with `key`, which keeps out this computer's other users."""
    mimetypes.add_type("text/javascript", ".js")  # Windows's registry often says otherwise
    app = Flask(__name__, static_folder="page", static_url_path=f"/{key}")
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]
    app.extensions["studio"] = studio
    app.register_blueprint(routes, url_prefix=f"/{key}/api")
    app.add_url_rule(f"/{key}/", "page", lambda: app.send_static_file("index.html"))

    @app.before_request
    def refuse_strangers() -> None:
        own = request.host_url.removesuffix("/")
        is_ours = request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
        if not is_ours or request.headers.get("Origin", own) != own:
            raise Forbidden("the studio answers only its own page; paste its address into a tab")
        if not secrets.compare_digest(request.path.split("/")[1].encode(), key.encode()):
            raise Forbidden("open the whole address that `inkmote studio` has printed")

    @app.before_request
    def put_the_page_first() -> None:
        if request.endpoint != "api.state":  # which it asks for all the time
            studio.workspace.backlog.give_way()

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    @app.errorhandler(Exception)
    def answer_fault(error: Exception) -> tuple[dict[str, Any], int]:
        if isinstance(error, HTTPException):
            return {"error": error.description}, error.code or 500
        status = 400 if isinstance(error, InkmoteError) else 500
        message = studio.workspace.shorten(explain(error))
        return {"error": message}, 409 if isinstance(error, ConflictError) else status

    return app

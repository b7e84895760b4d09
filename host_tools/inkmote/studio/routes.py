"""What the page may ask for. Pictures, models and runs go by ids, and never by paths."""

import contextlib
import math
from collections.abc import Iterator
from typing import Any

from flask import Blueprint, Response, current_app, request

from inkmote.errors import InkmoteError
from inkmote.lines.corners import from_points
from inkmote.lines.cutting import cut_level
from inkmote.regions import corners_in
from inkmote.studio import deploy, pictures
from inkmote.studio.backlog import Sheet, Summary, Turn
from inkmote.studio.comparison import compare
from inkmote.studio.disk import digest, require_inside
from inkmote.studio.labels import label_from
from inkmote.studio.pictures import Picture
from inkmote.studio.runs import KEPT_OUT
from inkmote.studio.studio import Studio
from inkmote.studio.values import read_values
from inkmote.studio.workspace import Workspace

PAGE_SIZE = 60
SIDES = {"small": 360, "large": 2400}
CROP_SIZE = 2400, 200
LEAST_BOX_SIDE = 3
UNREAD = Summary(None, [], [])
Json = dict[str, Any]
routes = Blueprint("api", __name__)


def _studio() -> Studio:
    return current_app.extensions["studio"]


def _here() -> Workspace:
    return _studio().workspace


@contextlib.contextmanager
def _parsing() -> Iterator[Any]:
    """Gives the request's JSON, if it has any."""
    try:
        yield request.json if request.is_json else None
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError) as error:
        raise InkmoteError(f"the request is faulty ({error!r}); reload the page") from error


def _image(content: bytes, kind: str) -> Response:
    """Its address names the file's version."""
    lasting = {"Cache-Control": "private, max-age=86400, immutable"}
    return Response(content, headers=lasting, mimetype=f"image/{kind}")


def _named(picture: Picture) -> Json:
    return {"id": picture.id, "name": picture.name, "version": picture.version}


def _sheet(sheet: Sheet) -> Json:
    lines = [label._asdict() | {"guess": guess and guess._asdict()} for label, guess in sheet.lines]
    return _named(sheet.picture) | {"size": sheet.size, "lines": lines}


@routes.get("/state")
def state() -> Json:
    return _studio().as_json()


@routes.post("/look-again")
def look_again() -> Json:
    _studio().look_again()
    return state()


@routes.post("/settings")
def choose() -> Json:
    with _parsing() as body:
        settings: Json = {"regions": bool(body["regions"])} if "regions" in body else {}
        settings |= {"model": _here().model(body["model"]).id} if "model" in body else {}
    _here().choose(**settings)
    return state()


@routes.post("/samples")
def make_samples() -> Json:
    _studio().jobs.start("samples", _studio().make_samples)
    return state()


@routes.post("/capture")
def capture() -> Json:
    with _parsing() as body:
        count, interval = int(body["count"]), float(body["interval"])
        keys = ("port", "light", "flip") if body["port"] else ("url",)
        camera = {key: body[key] for key in keys}
    _studio().start_capture(count, interval, camera)
    return state()


@routes.post("/capture/stop")
def stop_capture() -> Json:
    _studio().stops_capture.set()
    return state()


@routes.get("/pictures")
def list_pictures() -> Json:
    here, show = _here(), request.args.get("show", "all")
    wanted, found = request.args.get("find", "").casefold(), []
    for picture in here.usable_pictures():
        summary = here.backlog.summaries.get(picture.id, UNREAD)
        is_done = summary is not UNREAD and not (summary.pending or summary.skipped)
        is_shown = show in ("all", "done" if is_done else "open")
        if is_shown and wanted in f"{picture.name}\n{summary.text}".casefold():
            found.append((picture, summary, is_done))
    pages = max(math.ceil(len(found) / PAGE_SIZE), 1)
    page = min(max(request.args.get("page", 0, int), 0), pages - 1)
    rows = [
        _named(picture) | {"text": summary.text[:200], "read": summary is not UNREAD, "done": done}
        for picture, summary, done in found[page * PAGE_SIZE : (page + 1) * PAGE_SIZE]
    ]
    return {"total": len(found), "page": page, "pages": pages, "pictures": rows}


@routes.post("/pictures")
def add_picture() -> Json:
    taken = request.args.get("taken", 0.0, float)
    name, content = request.args["name"], request.get_data()
    path = pictures.add(_studio().folder, name, content, taken if 0 < taken < 1 << 33 else None)
    return {"name": path and path.name}


@routes.get("/place")
def place() -> Json:
    """A picture among the others; the first one if it is gone."""
    here = _here()
    if not (usable := here.usable_pictures()):
        raise InkmoteError("there are no pictures yet; add some")
    ids = [picture.id for picture in usable]
    at = ids.index(id_) if (id_ := request.args.get("id", "")) in ids else 0
    around = {"previous": ids[at - 1], "next": ids[(at + 1) % len(ids)]}
    return _named(usable[at]) | around | {"number": at + 1, "total": len(ids)}


@routes.get("/pictures/<id_>/<any(small, large):size>")
def show_picture(id_: str, size: str) -> Response:
    return _image(pictures.preview(_here().picture(id_), SIDES[size]), "jpeg")


@routes.get("/pictures/<id_>/crop")
def show_crop(id_: str) -> Response:
    with _parsing():
        numbers = list(map(float, request.args["corners"].split(",")))
        corners = from_points(list(zip(numbers[::2], numbers[1::2], strict=True)))
    line = cut_level(pictures.grey_of(_here().picture(id_)), corners)
    line.thumbnail(CROP_SIZE)
    return _image(pictures.encode(line), "png")


@routes.get("/pictures/<id_>/reading")
def read_picture(id_: str) -> Json:
    return _here().guesser.explain(_here().picture(id_))


@routes.get("/pictures/<id_>/lines")
def show_lines(id_: str) -> Json:
    return _sheet(_here().sheet(id_))


@routes.post("/pictures/<id_>/lines")
def edit_line(id_: str) -> Json:
    here = _here()
    sheet, sources = here.sheet(id_), here.backlog.sources
    with _parsing() as body:
        before, after = (body[key] and label_from(body[key]) for key in ("before", "after"))
        undoes, takes_back_first = body.get("undoes"), bool(body.get("first"))
    if after and not undoes and not (before and before.corners == after.corners):
        corners_in(after.corners, sheet.size)
        if min(cut_level(pictures.grey_of(sheet.picture), after.corners).size) < LEAST_BOX_SIDE:
            raise InkmoteError("that box is too small to hold text; draw it larger")
    is_first = here.labels.edit(
        sheet.picture, before, after, lambda: sources.proposed(sheet.picture), takes_back_first
    )
    return {"sheet": show_lines(id_), "saved": after and after._asdict(), "first": is_first}


@routes.post("/next")
def next_line() -> Json:
    """With the one after it, for the page to fetch ahead."""
    here, start = _here(), None
    with _parsing() as body:
        if turn := body.get("skipped_after"):
            start = Turn(float(turn[0]), str(turn[1]), from_points(turn[2]) if turn[2] else ())
    while turns := here.backlog.next_turns(2, start):
        sheet = here.backlog.note(here.picture(turns[0].picture))
        summary = here.backlog.summaries[turns[0].picture]
        if isinstance(sheet, Sheet) and turns[0] in summary.pending + summary.skipped:
            ahead = [_named(here.picture(t.picture)) | {"corners": t.corners} for t in turns[1:]]
            found = {"turn": turns[0], "sheet": _sheet(sheet), "ahead": ahead}
            return found | {"counts": here.backlog.counts()}
    return {"turn": None, "counts": here.backlog.counts()}


@routes.get("/fields")
def show_fields() -> Json:
    form = _here().fields.form()
    name = str(form["reference"]).removeprefix("./")
    return form | {"reference_id": digest(name) if digest(name) in _here().pictures else None}


@routes.post("/fields")
def edit_fields() -> Json:
    here = _here()
    with _parsing() as body:
        reference = body["reference"]
        if reference and reference != here.fields.form()["reference"]:
            here.picture(digest(reference))
        model = here.models().get(body["model"]) or here.model()
        here.fields.update(body["revision"], body["fields"], reference, model)
    here.refresh()
    return show_fields()


@routes.get("/values")
def list_values() -> Json:
    survey = _here().survey()
    start = request.args.get("start", 0, int) * (request.args.get("version") == survey.version)
    return {"version": survey.version, "total": survey.total, "rows": survey.rows[start:]}


@routes.get("/pictures/<id_>/values")
def show_values(id_: str) -> Json:
    here = _here()
    return read_values(here.fields.watcher(here.model()), here.picture(id_))


@routes.post("/runs")
def start_run() -> Json:
    here = _here()
    with _parsing() as body:
        plan = here.usable_pictures(), here.labels, here.model(body["from"]), float(body["minutes"])
    _studio().jobs.start("train", lambda: here.runs.start(*plan))
    return state()


@routes.post("/runs/<name>/stop")
def stop_run(name: str) -> Json:
    _here().runs.named(name).stop()
    return state()


@routes.post("/runs/<name>/resume")
def resume_run(name: str) -> Json:
    _here().runs.resume(_here().runs.named(name))
    return state()


@routes.get("/runs/<name>/log")
def show_log(name: str) -> Json:
    run = _here().runs.named(name)
    return {"lines": list(map(_here().shorten, run.plan["skipped"] + run.log()))}


@routes.get("/runs/<name>/comparison")
def show_comparison(name: str) -> Json:
    here = _here()
    run = here.runs.named(name)
    models = here.model(run.plan["from"]), here.model(run.as_json()["model"])
    result = compare(require_inside(run.path / KEPT_OUT, here.folder), *models)
    names = run.plan["pictures"][KEPT_OUT]
    errors = [
        error | {"picture": digest(names.get(error["file"].rpartition("-")[0]))}
        for error in result["errors"]
    ]
    return result | {"errors": errors}


@routes.get("/runs/<name>/lines/<file>")
def show_kept_out(name: str, file: str) -> Response:
    folder = _here().runs.named(name).path / KEPT_OUT
    picture = Picture(folder, folder / file, file, file, "")
    return Response(pictures.preview(picture, SIDES["large"]), mimetype="image/jpeg")


@routes.get("/boards")
def list_boards() -> Json:
    return deploy.boards(_here().model())


@routes.get("/ports")
def list_ports() -> Json:
    return {"ports": deploy.ports()}


@routes.post("/emulate")
def emulate() -> Json:
    with _parsing() as body:
        board, sheet, model = str(body["board"]), _here().sheet(body["picture"]), _here().model()
    lines = [label.corners for label, _ in sheet.lines]
    _studio().jobs.start("emulate", lambda: deploy.emulate(board, model, sheet.picture, lines))
    return state()


@routes.post("/flash")
def flash() -> Json:
    with _parsing() as body:
        plan = str(body["board"]), _here().model(), body["port"] or None
    _studio().jobs.start("flash", lambda: deploy.flash(*plan))
    return state()


@routes.get("/download/<any(library, esphome):kind>")
def download(kind: str) -> Response:
    here = _here()
    fields = here.fields.path if here.fields.load() else None
    if kind == "esphome":
        deploy.check_frames(here.fields.load(), here.usable_pictures())
        content = deploy.archive("inkmote_esphome", here.model(), fields, esphome=True)
    else:
        content = deploy.archive("inkmote_model", here.model(), fields)
    return Response(content, mimetype="application/zip")

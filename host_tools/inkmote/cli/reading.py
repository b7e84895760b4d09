"""`read`: many files, on all cores, with their results in the order given."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import inkmote
from inkmote.core.page import Found, join_pages
from inkmote.errors import DeviceError, InkmoteError
from inkmote.regions import parse_region

Outcome = list[Found] | InkmoteError
CROWDED = "too much of it looks like text, so some was left unread; read it in parts with --region"


def _reading_json(reading: "inkmote.Reading", matches: bool) -> dict[str, Any]:
    result = {
        "text": reading.text,
        "confidence": reading.confidence,
        "chars": [char._asdict() for char in reading.chars],
    }
    if matches:
        result["matched"] = reading.matched
    if cost := reading.cost:
        result |= {cost.unit: sum(cost.stages.values())} | cost._asdict()
    return result


def _as_json(pages: list[Found], matches: bool) -> dict[str, Any]:
    whole = join_pages([found.page for found in pages])
    if len(pages) == 1 and pages[0].is_crop:
        return _reading_json(whole.reading, matches)
    lines = [
        {"box": line.box, "corners": line.corners, "page": line.page}
        | _reading_json(line.reading, matches)
        for line in whole.lines
    ]
    return _reading_json(whole.reading, matches) | {"lines": lines, "crowded": whole.crowded}


def _outcomes(reader: "inkmote.Reader", args: Namespace) -> Iterator[Outcome]:
    def look(path: str) -> Outcome:
        try:
            return reader.look(path, page=args.page, region=args.region)
        except DeviceError:
            raise
        except InkmoteError as error:
            return error

    threads = min(args.threads or os.cpu_count() or 1, len(args.images))
    if threads == 1 or reader.device:
        yield from map(look, args.images)
        return
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    try:
        yield from pool.map(look, args.images)
    finally:
        pool.shutdown(cancel_futures=True)


def _savers(args: Namespace) -> list[Callable[["inkmote.Reader", str, list[Found]], object]]:
    savers: list[Callable[[inkmote.Reader, str, list[Found]], object]] = []
    if args.save_prepared:
        from inkmote.cli.prepared import PreparedFolder

        folder = PreparedFolder(Path(args.save_prepared))
        savers.append(
            lambda reader, path, found: folder.save(reader.prepared(path, found=found), path)
        )
    if args.draw:
        from inkmote.drawing import check_drawing, draw

        if len(args.images) > 1:
            raise InkmoteError("--draw saves one picture; give one IMAGE")
        check_drawing(args.draw)
        savers.append(
            lambda _, path, found: draw(path, join_pages([f.page for f in found]), out=args.draw)
        )
    return savers


def read_files(args: Namespace, show: Callable[[dict[str, Any], str], None]) -> bool:
    """Returns whether any failed."""
    failed, savers = False, _savers(args)
    if args.region is not None:
        parse_region(args.region)
    with open_reader(args, args.threads if len(args.images) == 1 else 1) as reader:
        for path, outcome in zip(args.images, _outcomes(reader, args), strict=True):
            try:
                if isinstance(outcome, InkmoteError):
                    raise outcome
                for save in savers:
                    save(reader, path, outcome)
                whole = join_pages([found.page for found in outcome])
                if whole.crowded:
                    print(f"inkmote: {path}: {CROWDED}", file=sys.stderr)
                show(
                    {"path": path} | _as_json(outcome, reader.options.matches) if args.json else {},
                    whole.text,
                )
            except InkmoteError as error:
                failed = True
                print(f"inkmote: {error.about(path)}", file=sys.stderr)
                # In a batch an empty line keeps each later text on its image's line.
                if args.json or len(args.images) > 1:
                    show({"path": path, "error": error.about(path)}, "")
    return failed


def open_reader(args: Namespace, threads: int | None = None) -> "inkmote.Reader":
    names = "engine", "allow", "ink", "pattern", "check", "port", "emulate"
    return inkmote.Reader(
        args.model, threads=threads, **{name: getattr(args, name) for name in names if name in args}
    )

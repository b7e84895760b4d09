"""Each command calls the API, prints its result and returns the exit status."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

import inkmote
from inkmote.cli import summaries
from inkmote.defaults import SHIPPED_PREFIX


def _show(
    args: Namespace, result: dict[str, Any], summary: Callable[[dict[str, Any]], str]
) -> None:
    print(json.dumps(result, ensure_ascii=False) if args.json else summary(result), flush=True)


def _reading_json(reading: "inkmote.Reading") -> dict[str, Any]:
    result = {
        "text": reading.text,
        "confidence": reading.confidence,
        "chars": [char._asdict() for char in reading.chars],
    }
    if cost := reading.cost:
        result |= {cost.unit: sum(cost.stages.values())} | cost._asdict()
    return result


def _read(reader: "inkmote.Reader", path: str, is_page: bool) -> dict[str, Any]:
    if not is_page:
        return _reading_json(reader.read(path))
    page = reader.read_page(path)
    lines = [{"box": line.box} | _reading_json(line.reading) for line in page.lines]
    return _reading_json(page.reading) | {"lines": lines}


def run_read(args: Namespace) -> bool:
    failed, prepared = False, None
    if args.save_prepared:
        from inkmote.cli.prepared import PreparedFolder

        prepared = PreparedFolder(Path(args.save_prepared))
    with inkmote.Reader(
        args.model, engine=args.engine, allow=args.allow, port=args.port, emulate=args.emulate
    ) as reader:
        for path in args.images:
            try:
                result = {"path": path} | _read(reader, path, args.page)
                if prepared:
                    prepared.save(reader.prepared(path, args.page), path)
                _show(args, result, lambda result: result["text"])
            except inkmote.DeviceError:
                raise
            except inkmote.InkmoteError as error:
                failed = True
                print(f"inkmote: {error.about(path)}", file=sys.stderr)
                # In a batch an empty line keeps each later text on its image's line.
                if args.json or len(args.images) > 1:
                    _show(args, {"path": path, "error": error.about(path)}, lambda _: "")
    return failed


def run_synth(args: Namespace) -> bool:
    images = inkmote.synthesize(
        args.recipe,
        out=args.out,
        count=args.count,
        seed=args.seed,
        held_out=args.held_out,
        corpus=args.corpus,
    )
    _show(args, {"out": args.out, "lines": len(images)}, "wrote {lines} lines to {out}".format_map)
    return False


def run_train(args: Namespace) -> bool:
    training = inkmote.train(
        args.recipe,
        out=args.out,
        data=args.data,
        start_from=args.start_from,
        minutes=args.minutes,
        corpus=args.corpus,
        real_share=args.real_share,
    )
    _show(args, training.as_json(), summaries.training)
    return False


def run_quantize(args: Namespace) -> bool:
    report = inkmote.quantize(
        args.model,
        calibration=args.calibration,
        corpus=args.corpus,
        out=args.out,
        max_loss=args.max_loss,
    )
    _show(args, report.as_json(), summaries.quantization)
    return False


def run_export(args: Namespace) -> bool:
    if args.whole_line is None:
        files = inkmote.export(args.model, out=args.out, force=args.force)
    else:
        files = inkmote.export_whole_line(
            args.model,
            out=args.out,
            width=args.whole_line,
            calibration=args.calibration,
            force=args.force,
        )
    _show(args, {"files": list(map(str, files))}, lambda result: "\n".join(result["files"]))
    return False


def run_flash(args: Namespace) -> bool:
    port, greeting = inkmote.flash(
        args.board, model=args.model, port=args.port, engine=args.engine, probe=args.probe
    )
    summary = "{board} ({engine}) passed its self-test; read with --port {port}"
    _show(args, {"port": port} | greeting._asdict(), summary.format_map)
    return False


def _check_report(args: Namespace) -> None:
    from inkmote.scoring.report import check_report_path

    if args.report is not None:
        check_report_path(args.report)


def _show_evaluation(args: Namespace, evaluation: Any) -> bool:
    _show(args, evaluation.as_json(), summaries.evaluation)
    if args.report:
        model = Path(args.model.removeprefix(SHIPPED_PREFIX)).name
        inkmote.write_report(evaluation, args.report, f"{model} on {args.data}")
    return bool(evaluation.errors)


def run_eval(args: Namespace) -> bool:
    _check_report(args)
    reader = inkmote.Reader(args.model, engine=args.engine, allow=args.allow)
    return _show_evaluation(args, inkmote.evaluate(args.data, reader, ignore=args.ignore))


def run_bench(args: Namespace) -> bool:
    _check_report(args)
    with inkmote.Reader(
        args.model, allow=args.allow, port=args.port, emulate=args.emulate
    ) as reader:
        evaluation = inkmote.bench(args.data, reader, ignore=args.ignore)
    return _show_evaluation(args, evaluation) or evaluation.device["same_text"] < len(
        evaluation.rows
    )


def run_info(args: Namespace) -> bool:
    _show(args, inkmote.info(args.model), summaries.info)
    return False

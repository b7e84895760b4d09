"""Each command calls the API, prints its result and returns the exit status."""

import json
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

import inkmote
from inkmote.cli import summaries
from inkmote.cli.reading import open_reader, read_files
from inkmote.defaults import DEFAULT_MODEL, SHIPPED_PREFIX


def _show(
    args: Namespace, result: dict[str, Any], summary: Callable[[dict[str, Any]], str]
) -> None:
    print(json.dumps(result, ensure_ascii=False) if args.json else summary(result), flush=True)


def run_read(args: Namespace) -> bool:
    return read_files(args, lambda result, text: _show(args, result, lambda _: text))


def _show_files(args: Namespace, files: list[Path]) -> bool:
    _show(args, {"files": list(map(str, files))}, lambda result: "\n".join(result["files"]))
    return False


def run_capture(args: Namespace) -> bool:
    files = inkmote.capture(
        args.out,
        port=args.port,
        emulate=args.emulate,
        url=args.url,
        count=args.count,
        interval=args.interval,
        light=not args.no_light,
        flip=args.flip,
        play=args.play,
    )
    return _show_files(args, files)


def run_watch(args: Namespace) -> bool:
    from inkmote.cli.watching import watch

    return watch(args)


def run_studio(args: Namespace) -> bool:
    from inkmote.studio.command import serve

    serve(
        args.folder,
        port=args.listen,
        opens_browser=not args.no_browser,
        on_ready=lambda url: _show(args, {"url": url}, lambda _: f"the studio is at {url}"),
    )
    return False


def run_synth(args: Namespace) -> bool:
    images = inkmote.synthesize(
        args.recipe,
        out=args.out,
        count=args.count,
        seed=args.seed,
        held_out=args.held_out,
        corpus=args.corpus,
        photos=args.photos,
    )
    _show(
        args,
        {"out": args.out, "lines": len(images)},
        "wrote {lines} labelled pictures to {out}".format_map,
    )
    return False


def run_train(args: Namespace) -> bool:
    training = inkmote.train(
        args.recipe,
        out=args.out,
        data=args.data,
        start_from=args.start_from,
        minutes=args.minutes,
        corpus=args.corpus,
        photos=args.photos,
        finder=args.finder,
        max_loss=args.max_loss,
        real_share=args.real_share,
    )
    _show(args, training.as_json(), summaries.training)
    return False


def run_quantize(args: Namespace) -> bool:
    report = inkmote.quantize(
        args.model,
        calibration=args.calibration,
        corpus=args.corpus,
        photos=args.photos,
        finder=args.finder,
        out=args.out,
        max_loss=args.max_loss,
    )
    _show(args, report.as_json(), summaries.quantization)
    return False


def run_export(args: Namespace) -> bool:
    if args.whole_line is None:
        files = inkmote.export(
            args.model,
            out=args.out if args.esphome is None else args.esphome,
            fields=args.fields,
            name=args.name,
            esphome=args.esphome is not None,
            force=args.force,
        )
    elif args.fields or args.name or args.out is None:
        raise inkmote.InkmoteError(
            "a whole-line file has no fields, name or component; give it only --out"
        )
    else:
        files = inkmote.export_whole_line(
            args.model or DEFAULT_MODEL,
            out=args.out,
            width=args.whole_line,
            calibration=args.calibration,
            force=args.force,
        )
    if args.esphome is None or args.json:
        return _show_files(args, files)
    print(summaries.esphome([str(file) for file in files if file.suffix == ".yaml"]))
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
    reader = open_reader(args)
    return _show_evaluation(args, inkmote.evaluate(args.data, reader, ignore=args.ignore))


def run_bench(args: Namespace) -> bool:
    _check_report(args)
    with open_reader(args) as reader:
        evaluation = inkmote.bench(args.data, reader, ignore=args.ignore)
    return _show_evaluation(args, evaluation) or evaluation.device["same_text"] < len(
        evaluation.rows
    )


def run_info(args: Namespace) -> bool:
    _show(args, inkmote.info(args.model), summaries.info)
    return False

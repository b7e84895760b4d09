"""Results as text for people. Each function takes what --json would print."""

import shlex
from typing import Any

Result = dict[str, Any]


def evaluation(result: Result) -> str:
    lines = ["{lines} lines  CER {cer:.2f}%  WER {wer:.2f}%  exact {exact:.1f}%".format_map(result)]
    if result["diacritic_f1"] is not None:
        lines[0] += "  diacritic F1 {diacritic_f1:.3f}".format_map(result)
    for key, meaning in (
        ("errors", "images not read, scored as empty"),
        ("skipped", "files skipped"),
    ):
        if result[key]:
            lines.append(f"{meaning}: {len(result[key])}")
    if "board" not in result:
        return "\n".join(lines)
    total = result[result["unit"]]
    stages = ", ".join(
        f"{name} {spent / max(total, 1):.1%}" for name, spent in result["stages"].items()
    )
    details = {
        "device": "{board}, {engine}" + ", emulated" * (result["unit"] == "instructions"),
        result["unit"]: f"{total:,}: " + "{per_character:,.0f} a character, {per_mac:.2f} a MAC",
        "stages": stages,
        "time": result["seconds"] and "{seconds:.2f} s on the board",
        "peak RAM": "{ram_bytes:,} bytes, stack included",
        "flash": result["flash_bytes"] and "{flash_bytes:,} bytes, model included",
        "same as host": "text on {same_text} of {lines} lines, logits on {same_logits}",
        "too large": "{prepared_on_host} images, prepared on the host instead",
    }
    lines += [f"{name:14}{text.format_map(result)}" for name, text in details.items() if text]
    return "\n".join(lines)


def quantization(result: Result) -> str:
    row = "{name:12}{weight_error:12.2f}%{output_error:13.2f}%{clipped:10.3f}%"
    loss = "CER on {lines} calibration lines: float {float_cer:.2f}%, int8 {int8_cer:.2f}%"
    written = (
        "wrote {written_to}"
        if result["written_to"]
        else "a shipped model stays as it is; keep the result with --out"
    )
    return "\n".join(
        [
            f"{'layer':12}{'weight error':>13}{'output error':>14}{'clipped':>11}",
            *map(row.format_map, result["layers"]),
            loss.format_map(result),
            ("{model_bytes:,} bytes; " + written).format_map(result),
        ]
    )


def training(result: Result) -> str:
    head = (
        "trained on {lines:,} lines in {minutes:.1f} minutes; validation CER {validation_cer:.2f}%"
    )
    return head.format_map(result) + "\n" + quantization(result["quantization"])


def esphome(configurations: list[str]) -> str:
    head = (
        "wrote the component. Put wifi_ssid and wifi_password in secrets.yaml there, and run one:"
    )
    return "\n".join([head, *(f"  esphome run {shlex.quote(path)}" for path in configurations)])


def info(result: Result) -> str:
    lines = [
        "model      {model}: {model_bytes:,} bytes, checksum {checksum}",
        "input      {height} px high, {channels} channel(s), {direction}",
        "cost       {macs_per_column:,} MACs a column",
        "alphabet   {alphabet}",
        "C library  {library}",
    ]
    table = [
        f"\n{'board':15}{'engine':8}{'flash, of':>24}{'RAM at 160 columns, of':>28}  widest line"
    ]
    for fit in result["boards"]:
        row = "{board:15}{engine:8}{flash_bytes:13,}{flash_available:11,}"
        row += "{ram_bytes:17,}{ram_available:11,}  "
        table.append(
            (row + ("{max_columns:,} columns" if fit["fits"] else "does not fit")).format_map(fit)
        )
    return "\n".join([line.format_map(result) for line in lines] + table)

"""`bench`: score a device, add up what it spent, and check it against the host."""

import hashlib
import logging
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Any

from inkmote.core.decoding import Reading, total_cost
from inkmote.core.prepare import Frame
from inkmote.core.runner import Runner
from inkmote.device.client import Greeting
from inkmote.errors import DeviceError, InkmoteError
from inkmote.files import PathLike
from inkmote.lines.cutting import open_sample
from inkmote.lines.datasets import load_dataset
from inkmote.lines.samples import Sample
from inkmote.model.folder import load_image
from inkmote.reader import Reader
from inkmote.scoring.evaluate import Evaluation, read_all
from inkmote.scoring.journal import Journal

log = logging.getLogger(__name__)


def _totals(device: Greeting, evaluation: Evaluation) -> dict[str, Any]:
    rows = [
        (row.label, row.reading.cost) for row in evaluation.rows if row.reading and row.reading.cost
    ]
    whole = total_cost(device.unit, [cost for _, cost in rows])
    total, macs = sum(whole.stages.values()), whole.macs
    return {
        "board": device.board,
        "engine": device.engine,
        "unit": device.unit,
        device.unit: total,
        "stages": whole.stages,
        "macs": macs,
        "per_mac": total / max(macs, 1),
        "per_character": total / max(sum(len(label) for label, _ in rows), 1),
        "seconds": total / device.clock_hz if device.clock_hz else None,
        "ram_bytes": whole.ram_bytes,
        "flash_bytes": device.flash_bytes,
        "prepared_on_host": sum(cost.prepared_on_host for _, cost in rows),
    }


def bench(data: PathLike, reader: Reader, *, ignore: Collection[str] = ()) -> Evaluation:
    """Takes a reader with a device. After an interruption, the same call goes on."""
    if reader.device is None:
        raise InkmoteError("a benchmark needs a device; give --port or --emulate")
    dataset, image = load_dataset(data), load_image(reader.model)
    host = Runner(image, reader.options)
    journal = Journal((Path(data).resolve(), reader.device, reader.options))
    agreement = Counter({"same_text": 0, "same_logits": 0, "resumed": 0})

    def read(sample: Sample) -> Reading:
        grey = open_sample(sample)
        key = hashlib.sha256(repr(grey.size).encode() + grey.tobytes()).hexdigest()
        if reading := journal.readings.get(key):
            agreement["resumed"] += 1
        else:
            journal.add(key, reading := reader.read(grey))
        expected = host.read_picture(Frame(grey), logits=[]).page.reading
        agreement["same_text"] += reading.text == expected.text
        agreement["same_logits"] += reading.logits_checksum == expected.logits_checksum
        if reading.text != expected.text:
            log.warning(
                "%s: the device read %r and the host %r", sample.name, reading.text, expected.text
            )
        return reading

    if journal.readings:
        log.info("resuming after %d lines", len(journal.readings))
    try:
        evaluation = read_all(dataset, read, ignore)
    except DeviceError as error:
        raise DeviceError(
            f"{error}. The results so far are kept: run the same command to go on"
        ) from error
    journal.discard()
    evaluation.device = _totals(reader.device, evaluation) | agreement
    return evaluation

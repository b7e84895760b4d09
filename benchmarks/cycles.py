"""Traces every instruction of a few reads on an emulated board, for a profile by function and an
estimate of cycles. timings.py has what the estimate assumes."""

import argparse
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import inkmote
from inkmote.device.boards import BOARDS, Board
from inkmote.device.build import Firmware
from inkmote.device.emulator import run_elf
from inkmote.model.folder import load_image
from timings import TIMINGS, Instruction

# The protocol's own work, which the firmware's stopwatch leaves out too.
UNTIMED = re.compile(r"port_|frame_[st]|server_|serve_|job_|store|inkmote_crc32|stopwatch_|reset")


class Profile(NamedTuple):
    instructions: Counter[str]
    cycles: Counter[str]


def disassemble(board: Board, elf: Path) -> dict[int, Instruction]:
    assert board.compiler
    objdump = board.compiler.program.replace("gcc", "objdump")
    listing = subprocess.check_output([objdump, "-d", elf], text=True)
    program, function = {}, ""
    for line in listing.splitlines():
        if label := re.fullmatch(r"\w+ <(.+)>:", line):
            function = label[1]
        elif found := re.match(r" *(\w+):\t([\w ]+)\t(\w+)\S*\s*(.*)", line):
            size = len(found[2].replace(" ", "")) // 2
            program[int(found[1], 16)] = Instruction(function, found[3], found[4], size)
    return program


def count_blocks(log: Iterable[str]) -> tuple[dict[int, int], Counter[tuple[int, int]]]:
    """Each translated block's length in bytes, and how often one block led to another."""
    lengths, start = dict[int, int](), 0

    def executed() -> Iterable[int]:
        nonlocal start
        for line in log:
            if line.startswith("Trace"):
                yield int(line.split("/")[1], 16)
            elif line.startswith("IN:"):
                start = 0
            elif line.startswith("0x"):
                address = int(line.partition(":")[0], 16)
                start = start or address
                lengths[start] = max(lengths.get(start, 0), address - start + 1)

    steps = Counter(pairwise(executed()))
    return lengths, steps


def trace(board: Board, elf: Path, images: Sequence[Path], model: str, page: bool) -> Profile:
    with tempfile.NamedTemporaryFile("r") as log:
        tracing = ("-d", "in_asm,exec,nochain", "-D", log.name)
        traced = board._replace(machine=board.machine + tracing)
        with run_elf(traced, elf) as url, inkmote.Reader(model, port=url) as reader:
            for image in images:
                (reader.read_page if page else reader.read)(image)
        lengths, steps = count_blocks(log)
    program, profile = disassemble(board, elf), Profile(Counter(), Counter())
    cycles_of, refill = TIMINGS[board.name]
    for (start, following), count in steps.items():
        address, previous = start, None
        while address in program and address < start + lengths[start]:  # not in a boot ROM
            now = program[address]
            address += now.size
            jumps = address >= start + lengths[start] and address != following
            if not UNTIMED.match(now.function):
                profile.instructions[now.function] += count
                profile.cycles[now.function] += count * (cycles_of(now, previous) + refill * jumps)
            previous = now
    return profile


def profile_reads(
    images: Sequence[Path], model: str = "latin", page: bool = False, board: str = "stm32f405"
) -> Profile:
    """The reads alone: a run without them gives the cost of booting."""
    elf = Firmware(load_image(model), BOARDS[board]).elf()
    whole, boot = (trace(BOARDS[board], elf, read, model, page) for read in (images, []))
    return Profile(whole.instructions - boot.instructions, whole.cycles - boot.cycles)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, nargs="+")
    parser.add_argument("--model", default="latin")
    parser.add_argument("--board", choices=TIMINGS, default="stm32f405")
    parser.add_argument("--page", action="store_true")
    args = parser.parse_args()
    instructions, cycles = profile_reads(args.images, args.model, args.page, args.board)
    for function, count in instructions.most_common(22):
        share, ratio = count / instructions.total(), cycles[function] / count
        print(f"{function:32}{count:12,}{share:7.1%}{ratio:6.2f} cycles each")
    print(f"{instructions.total():,} instructions, about {cycles.total():,} cycles")


if __name__ == "__main__":
    main()

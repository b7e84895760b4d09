"""Traces every instruction of a few reads on the emulated STM32F405, for a profile by function and
an estimate of cycles. The timings are those of the Cortex-M4 Technical Reference Manual, with
memory that never waits."""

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
from inkmote.device.boards import BOARDS
from inkmote.device.build import Firmware
from inkmote.device.emulator import run_elf
from inkmote.model.folder import load_image

BOARD = BOARDS["stm32f405"]
REFILL = 2  # cycles after a taken branch: 1 to 3
DIVIDE = 7  # 2 to 12
# The protocol's own work, which the firmware's stopwatch leaves out too.
UNTIMED = re.compile(r"port_|frame_[st]|server_|serve_|job_|store|inkmote_crc32|stopwatch_|reset")


class Instruction(NamedTuple):
    function: str
    mnemonic: str
    operands: str
    size: int


class Profile(NamedTuple):
    instructions: Counter[str]
    cycles: Counter[str]


def disassemble(elf: Path) -> dict[int, Instruction]:
    listing = subprocess.check_output(["arm-none-eabi-objdump", "-d", elf], text=True)
    program, function = {}, ""
    for line in listing.splitlines():
        if label := re.fullmatch(r"\w+ <(.+)>:", line):
            function = label[1]
        elif found := re.match(r" *(\w+):\t([\w ]+)\t(\w+)\S*\s*(.*)", line):
            size = len(found[2].replace(" ", "")) // 2
            program[int(found[1], 16)] = Instruction(function, found[3], found[4], size)
    return program


def cycles_of(instruction: Instruction, previous: Instruction | None) -> int:
    """A load next to another shares a cycle with it. A store costs one."""
    name = instruction.mnemonic
    if name.startswith(("ldm", "stm", "push", "pop")):
        return 2 + instruction.operands.partition("{")[2].count(",")
    if name.startswith(("ldrd", "strd")):
        return 3
    if name.startswith("ldr"):
        return 1 if previous and re.match("ldr(?!d)", previous.mnemonic) else 2
    return DIVIDE if name.startswith(("sdiv", "udiv")) else 1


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


def trace(elf: Path, images: Sequence[Path], model: str, page: bool) -> Profile:
    with tempfile.NamedTemporaryFile("r") as log:
        tracing = ("-d", "in_asm,exec,nochain", "-D", log.name)
        board = BOARD._replace(machine=BOARD.machine + tracing)
        with run_elf(board, elf) as url, inkmote.Reader(model, port=url) as reader:
            for image in images:
                (reader.read_page if page else reader.read)(image)
        lengths, steps = count_blocks(log)
    program, profile = disassemble(elf), Profile(Counter(), Counter())
    for (start, following), count in steps.items():
        address, previous = start, None
        while address < start + lengths[start]:
            now = program[address]
            address += now.size
            jumps = address >= start + lengths[start] and address != following
            if not UNTIMED.match(now.function):
                profile.instructions[now.function] += count
                profile.cycles[now.function] += count * (cycles_of(now, previous) + REFILL * jumps)
            previous = now
    return profile


def profile_reads(images: Sequence[Path], model: str = "latin", page: bool = False) -> Profile:
    """The reads alone: a run without them gives the cost of booting."""
    elf = Firmware(load_image(model), BOARD).elf()
    whole, boot = trace(elf, images, model, page), trace(elf, [], model, page)
    return Profile(whole.instructions - boot.instructions, whole.cycles - boot.cycles)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, nargs="+")
    parser.add_argument("--model", default="latin")
    parser.add_argument("--page", action="store_true")
    args = parser.parse_args()
    instructions, cycles = profile_reads(args.images, args.model, args.page)
    for function, count in instructions.most_common(22):
        share, ratio = count / instructions.total(), cycles[function] / count
        print(f"{function:32}{count:12,}{share:7.1%}{ratio:6.2f} cycles each")
    print(f"{instructions.total():,} instructions, about {cycles.total():,} cycles")


if __name__ == "__main__":
    main()

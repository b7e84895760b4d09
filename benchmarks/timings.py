"""Cycles for one instruction on each emulated processor, with memory that never waits. They are
estimates, which serve to compare two versions of a loop."""

import re
from collections.abc import Callable
from typing import NamedTuple

DIVIDE = 7  # 2 to 12 on a Cortex-M4


class Instruction(NamedTuple):
    function: str
    mnemonic: str
    operands: str
    size: int

    @property
    def listed_registers(self) -> int:
        """Of an Arm instruction that loads or stores several; else 0."""
        several = self.mnemonic.startswith(("ldm", "stm", "push", "pop"))
        return several * (1 + self.operands.partition("{")[2].count(","))


class Timing(NamedTuple):
    cycles: Callable[[Instruction, Instruction | None], int]  # given the one before it
    refill: int  # more after a taken branch


def cortex_m4(now: Instruction, previous: Instruction | None) -> int:
    """A load next to another shares a cycle with it. A store costs one."""
    if now.listed_registers:
        return 1 + now.listed_registers
    if now.mnemonic.startswith(("ldrd", "strd")):
        return 3
    if now.mnemonic.startswith("ldr"):
        return 1 if previous and re.match("ldr(?!d)", previous.mnemonic) else 2
    return DIVIDE if now.mnemonic.startswith(("sdiv", "udiv")) else 1


def cortex_m0plus(now: Instruction, _: Instruction | None) -> int:
    """With the one-cycle multiplier, as in an RP2040."""
    return 1 + (
        now.listed_registers or now.mnemonic.startswith(("ldr", "str")) or now.mnemonic == "bl"
    )


def _vector_unit(instruction: Instruction | None) -> str | None:
    if not instruction or not re.search(r"\bq\d", instruction.operands):
        return None
    if instruction.mnemonic.startswith(("vld", "vst")):
        return "memory"
    return "multiplier" if re.search("mul|mla", instruction.mnemonic) else "adder"


def cortex_m55(now: Instruction, previous: Instruction | None) -> int:
    """A vector takes two cycles in its unit, of which one overlaps another unit's. A gather takes
    one for each element, and two words load at once."""
    if re.search(r"\[(\w+, )?q\d", now.operands):
        return 4
    if unit := _vector_unit(now):
        return 1 if _vector_unit(previous) not in (None, unit) else 2
    if now.mnemonic.startswith(("sdiv", "udiv")):
        return DIVIDE
    return 1 + now.listed_registers // 2


def rv32imc(now: Instruction, previous: Instruction | None) -> int:
    """No one chip: a short pipeline that waits a cycle to use what it has just loaded."""
    if now.mnemonic.startswith(("div", "rem")):
        return 16
    if previous and re.fullmatch("l[bhw]u?", previous.mnemonic):
        return 1 + (previous.operands.split(",")[0] in re.findall(r"\w+", now.operands)[1:])
    return 1


TIMINGS = {
    "stm32f405": Timing(cortex_m4, 2),
    "cortex_m4": Timing(cortex_m4, 2),
    "cortex_m55": Timing(cortex_m55, 1),
    "cortex_m0plus": Timing(cortex_m0plus, 1),
    "rv32imc": Timing(rv32imc, 2),
}

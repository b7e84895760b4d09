"""Emulated instructions are exact, so a change that costs more fails here. Each budget lies about
2% above what Debian 12's GCC gives. Lower it when a change gains."""

import inkmote
import pytest
from sized_lines import line_of


@pytest.mark.parametrize(
    ("model", "board", "columns", "instructions", "ram", "flash"),
    [
        ("latin", "stm32f405", 160, 12_150_000, 25_900, 294_000),
        ("latin", "stm32f405", 1000, 65_900_000, 80_000, 294_000),
        ("latin", "cortex_m4", 1400, 94_800_000, 106_500, 294_000),
        ("latin", "rv32imc", 1400, 241_800_000, 106_500, 303_000),
        ("latin", "cortex_m55", 1400, 23_800_000, 106_700, 295_300),
        ("latin", "cortex_m0plus", 1400, 295_800_000, 106_700, 297_800),
        ("ajami", "stm32f405", 400, 97_500_000, 81_400, 415_500),
    ],
)
def test_a_line_stays_within_its_budgets(model, board, columns, instructions, ram, flash):
    with inkmote.Reader(model, emulate=board) as device:
        cost = device.read(line_of(columns, model)).cost
        assert not cost.prepared_on_host
        assert sum(cost.stages.values()) <= instructions
        assert cost.ram_bytes <= ram
        assert device.device.flash_bytes <= flash


@pytest.mark.parametrize("zoom", [1.2, 1.3, 1.5, 2])
def test_1400_columns_take_under_100_kb_whatever_the_image(zoom):
    line = line_of(1400)
    with inkmote.Reader(emulate="stm32f405") as device:
        larger = line.resize((round(line.width * zoom), round(line.height * zoom)))
        assert device.read(larger).cost.ram_bytes <= 100_000


def test_cost_grows_no_faster_than_the_width():
    with inkmote.Reader(emulate="cortex_m4") as device:
        short, long = (device.read(line_of(columns)).cost for columns in (450, 4500))
    assert not long.prepared_on_host
    assert sum(long.stages.values()) < 10.6 * sum(short.stages.values())


def test_both_cortex_m4_machines_count_alike():
    totals = []
    for board in ("stm32f405", "cortex_m4"):
        with inkmote.Reader(emulate=board) as device:
            totals.append(sum(device.read(line_of(400)).cost.stages.values()))
    assert totals[0] == pytest.approx(totals[1], rel=0.001)

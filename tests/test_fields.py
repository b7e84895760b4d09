"""Fields: their rules, following a camera that moves, `watch`, and the exported C."""

import functools
import json
import os
import subprocess
import sys
from decimal import Decimal

import inkmote
import numpy as np
import pytest
from helpers import ROOT, compile_c, draw, run_cli
from hypothesis import given
from hypothesis import strategies as st
from inkmote.core._c import ffi, lib
from PIL import Image, ImageDraw

WATER = """
reference = "reference.png"
[fields.water]
region = [200, 150, 240, 56]
pattern = '\\d{8}'
decimals = 3
unit = "m³"
range = [0, 99999]
never_falls = true
max_rise_a_minute = 0.05
"""


class Rules:
    """The core's rules alone, for texts that come a minute apart."""

    def __init__(self, **members):
        self.field = ffi.new("inkmote_field *", {"decimals": -1, "frames": 1} | members)
        self.state, self.now = ffi.new("inkmote_field_state *"), 1000

    def take(self, text, confidence=65535):
        value = ffi.new("inkmote_value *", {"text": text.encode(), "confidence": confidence})
        self.now += 60
        lib.inkmote_accept_or_refuse(self.field, self.now, self.state, value)
        return (
            ffi.string(value.value).decode()
            or ffi.string(lib.inkmote_status_name(value.status)).decode()
        )

    def __call__(self, texts):
        return " ".join(map(self.take, texts.split()))


def counter(**members):
    return Rules(never_falls=True, has_most_rise=True, most_rise_a_minute=5_000_000, **members)


@pytest.mark.parametrize(
    ("decimals", "text", "value"),
    [
        (3, "00054281", "54.281"),
        (3, "7", "0.007"),
        (2, "0054,28", "54.28"),
        (1, "00 542 8", "542.8"),
        (2, "54.281", "not-a-number"),
        (0, "5A", "not-a-number"),
        (-1, "-.50", "-0.50"),
        (-1, "000", "0"),
        (-1, "1,234", "1,234"),
        (-1, "12 34", "12 34"),
        (-1, "0123456789012345678901", "123456789012345678901"),
    ],
)
def test_values_are_exact_decimals(decimals, text, value):
    assert Rules(decimals=decimals).take(text) == value


@given(st.integers(0, 10**12 - 1), st.integers(0, 6))
def test_any_counter_keeps_every_digit(digits, decimals):
    assert Decimal(Rules(decimals=decimals).take(f"{digits:012}")) == Decimal(digits).scaleb(
        -decimals
    )


def test_each_rule_gives_its_reason():
    rules = counter(has_range=True, least=0, most=9_000_000_000, least_confidence=50000)
    assert rules("0100 0104 0103 0180 9500 01O5 0106") == (
        "100 104 fell rose-too-fast out-of-range not-a-number 106"
    )
    assert rules.take("0107", confidence=40000) == "unsure"


def test_frames_must_agree():
    assert (
        Rules(frames=2)("AB1 A81 AB1 AB1 AB1").split() == ["awaiting-agreement"] * 3 + ["AB1"] * 2
    )
    assert counter(frames=2)("0100 0103 0107").split() == ["awaiting-agreement", "103", "107"]


@pytest.mark.parametrize("before", ["", "0100 " * 40])
def test_one_wrong_value_does_not_block_the_right_ones(before):
    rules = Rules(never_falls=True)
    rules(before)
    assert rules("8100 0101 0101 0101 0102") == "8100 fell fell 101 102"


def test_a_lasting_misreading_must_outlast_much_to_overturn_a_good_history():
    rules = counter()
    rules("0100 " * 40)
    assert set(rules("0700 " * 19).split()) == {"rose-too-fast"}
    assert rules("0101") == "101"


def test_a_replaced_meter_is_taken_up():
    rules = counter()
    rules("7100 " * 40)
    assert rules(" ".join(f"{n:04}" for n in range(22))).split() == ["fell"] * 19 + [
        "19",
        "20",
        "21",
    ]


def test_a_counter_rolls_over():
    assert counter()("9996 9999 0002 9998") == "9996 9999 2 rose-too-fast"


def test_a_damaged_state_starts_afresh_and_a_clock_may_be_set_back():
    rules = counter()
    rules("0100 " * 40)
    rules.now = 0
    assert rules("0400 0400 0401") == "rose-too-fast rose-too-fast 401"
    rules.state.accepted.millionths += 1
    assert rules("0007") == "7"


@functools.cache
def casing():
    image, rng = Image.new("L", (640, 480), 150), np.random.default_rng(0)
    pen = ImageDraw.Draw(image)
    for x, y, size, grey in rng.integers(0, (640, 480, 70, 256), (60, 4)).tolist():
        pen.rectangle((x, y, x + size, y + size // 2), grey)
    pen.ellipse((130, 50, 510, 430), 210, 40, 8)
    image.paste(draw("Type 20451178", 26), (220, 270))
    return image


def meter(text, degrees=0, shift=(0, 0), light=1):
    image = casing().copy()
    ImageDraw.Draw(image).rectangle((196, 146, 444, 210), 255, 30, 3)
    image.paste(draw(text, 44, margin=0), (208, 162))
    moved = image.rotate(degrees, Image.Resampling.BICUBIC, translate=shift, fillcolor=120)
    return moved.point(lambda grey: grey * light)


@pytest.fixture
def water(tmp_path):
    meter("00054281").save(tmp_path / "reference.png")
    (tmp_path / "fields.toml").write_text(WATER, encoding="utf-8")
    return tmp_path / "fields.toml"


@pytest.mark.parametrize("degrees", [-3, 0, 1.4, 3])
@pytest.mark.parametrize("shift", [(0, 0), (64, 48), (-64, 20), (7, -48)])
def test_regions_follow_the_camera(water, degrees, shift):
    value = inkmote.Watcher(water).read(meter("00067395", degrees, shift, light=0.5))["water"]
    assert (value.value, value.status) == (Decimal("67.395"), "ok")
    true = (complex(200 - 320, 150 - 240)) * np.exp(-1j * np.radians(degrees)) + complex(*shift)
    assert abs(complex(*value.region[0]) - (320 + 240j) - true) < 4


def test_another_scene_gives_no_value(water):
    watcher = inkmote.Watcher(water)
    for picture in (
        Image.new("L", (640, 480)),
        casing().crop((0, 0, 130, 480)).resize((640, 480)),
        meter("00054281", 0, (250, 0)),
    ):
        assert watcher.read(picture)["water"][::3] == (None, "not-aligned")
    with pytest.raises(inkmote.InkmoteError, match="not of the reference picture's size"):
        watcher.read(Image.new("L", (320, 240)))


def test_without_a_region_the_match_that_stands_out_is_taken(tmp_path):
    (tmp_path / "any.toml").write_text("[fields.n]\npattern = '\\d{8}'")
    watcher, picture = inkmote.Watcher(tmp_path / "any.toml"), meter("00054281")
    assert watcher.read(picture)["n"].value == 54281
    picture.paste(draw("77310462", 44), (210, 330))
    assert watcher.read(picture)["n"].status == "ambiguous"


@pytest.mark.parametrize("device", [[], ["--emulate", "stm32f405"]])
def test_watch_times_pictures_and_remembers_across_runs(water, tmp_path, device):
    def watch(*shots):
        for name, text in shots:
            meter(text).save(tmp_path / name)
        arguments = "--json", "--state", "state.json", *device, water, *(name for name, _ in shots)
        rows = run_cli("watch", *arguments, cwd=tmp_path).stdout.splitlines()
        return [json.loads(row, parse_float=str)["fields"]["water"] for row in rows]

    first = watch(("2027-01-02 10.00.png", "00054280"), ("2027-01-02 10.01.png", "00054480"))
    assert [(row["value"], row["status"]) for row in first] == [
        ("54.280", "ok"),
        (None, "rose-too-fast"),
    ]
    later = watch(("20270102-100900.png", "00054270"), ("20270102-101000.png", "00054480"))
    assert [row["status"] for row in later] == ["fell", "ok"]


def test_watch_follows_a_folder_as_it_fills(water, tmp_path):
    (folder := tmp_path / "camera").mkdir()
    for name, text in (("10.png", "00054282"), ("9.png", "00054281")):
        meter(text).save(folder / name)
    command = [sys.executable, "-m", "inkmote", "watch", water, folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as run:
        try:
            lines = [run.stdout.readline() for _ in range(2)]
            meter("00054283").save(folder / "9.png")
            lines.append(run.stdout.readline())
        finally:
            run.kill()
    assert [line.split("water: ")[1] for line in lines] == [f"54.28{n} m³\n" for n in (1, 2, 3)]


def test_a_state_file_replaces_nothing_else(water, tmp_path):
    run = run_cli("watch", water, tmp_path / "reference.png", "--state", water)
    assert "not inkmote's to replace" in run.stderr
    assert water.read_text(encoding="utf-8") == WATER


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("never_falls", "never_fall", r"\[fields.water\] unknown key `never_fall`; did you mean"),
        ("decimals = 3", 'decimals = "3"', "`decimals` must be a whole number"),
        ("decimals = 3", "decimals = 9", "`decimals` must be from 0 to 6"),
        ("[0, 99999]", "[5, 1]", r"`range` must be \[least, most\]"),
        ("0.05", "nan", "takes numbers"),
        ("'\\d{8}'", '"\\d{8}"', "put a pattern in 'single quotes'"),
        ("{8}", "{8", "unsupported syntax"),
        ("{8}", "漢", "field water: .* not in the model's alphabet"),
        ("200, 150", "900, 150", "field water: the region lies outside"),
        ("reference.png", "missing.png", "missing.png: no such file"),
    ],
)
def test_a_fault_in_the_file_is_named(water, old, new, cause):
    water.write_text(WATER.replace(old, new), encoding="utf-8")
    with pytest.raises(inkmote.InkmoteError, match=cause):
        inkmote.Watcher(water)


def test_the_exported_fields_give_the_hosts_values(water, tmp_path):
    name = 'a "*/ ??/ \\n ğ1'
    water.write_text(WATER.replace("fields.water", f"fields.'{name}'"), encoding="utf-8")
    inkmote.export(out=tmp_path / "c", fields=water)
    sources = ROOT / "tests/c/run_fields.c", *(tmp_path / "c").glob("*.c")
    program = compile_c(tmp_path / "fields", *sources, include=[tmp_path / "c"])
    frames = [meter("00054281"), meter("00054290", 2, (30, -20)), meter("00054100")]
    printed = subprocess.check_output([program], input=b"".join(f.tobytes() for f in frames))
    assert printed.decode().split(os.linesep)[:-1] == [
        f"{name}: {result}" for result in ("54.281 ok", "54.290 ok", " fell")
    ]


def test_the_last_value_again_needs_less_confidence_than_a_new_one():
    rules = counter(least_confidence=50000)
    assert rules.take("100", 40000) == "unsure"
    assert rules.take("100") == "100"
    assert [rules.take(*each) for each in (("100", 40000), ("100", 30000), ("101", 40000))] == [
        "100",
        "unsure",
        "unsure",
    ]
    plain = Rules(least_confidence=50000)
    assert [plain.take("100"), plain.take("100", 40000)] == ["100", "unsure"]

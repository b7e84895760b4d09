"""Patterns, against Python's `re` and against brute force, and check digits."""

import itertools
import re
from collections import Counter

import inkmote
import numpy as np
import pytest
from helpers import draw, json_lines, run_cli
from hypothesis import assume, given
from hypothesis import strategies as st
from inkmote.core._c import ffi, lib
from inkmote.core.decoding import Decoder
from inkmote.core.options import CHECKS, Options
from PIL import Image

ALPHABET = "a1ğ"
ATOMS = st.sampled_from([*ALPHABET, r"\d", r"\w", ".", "[a1]", "[^a]", "[a-z]", r"[\dğ]"])
COUNTS = st.sampled_from(["", "", "?", "*", "+", "{2}", "{1,2}", "{2,}", "{,2}"])
PATTERNS = st.recursive(
    st.tuples(ATOMS, COUNTS).map("".join),
    lambda inner: st.one_of(
        st.tuples(inner, inner).map("".join),
        st.tuples(inner, inner).map("|".join),
        st.tuples(st.sampled_from(["(", "(?:"]), inner, st.just(")"), COUNTS).map("".join),
    ),
    max_leaves=4,
)


def fits(pattern, text):
    return bool(re.fullmatch(pattern, text, re.ASCII))


@given(PATTERNS)
def test_a_pattern_takes_what_re_takes(pattern):
    compiled = Options(pattern=pattern).compiled_pattern()
    for length in range(1, 5):
        for text in map("".join, itertools.product(ALPHABET, repeat=length)):
            state = 0
            for char in text:
                takers = lib.inkmote_positions_of(compiled, ord(char))
                if not (state := lib.inkmote_next_positions(compiled, state) & takers):
                    break
            assert bool(state & compiled.last) == fits(pattern, text), text


@given(PATTERNS, st.integers(1, 5), st.integers(0, 999))
def test_the_search_finds_what_brute_force_finds(pattern, frames, seed):
    logits = np.round(np.random.default_rng(seed).normal(0, 2.5, (frames, 4)) * 16) / 16
    odds = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    texts = Counter()
    for path in itertools.product(range(4), repeat=frames):
        text = "".join(ALPHABET[each - 1] for each, _ in itertools.groupby(path) if each)
        texts[text] += odds[range(frames), path].prod() * bool(text and fits(pattern, text))
    (best, most), (_, next_most) = texts.most_common(2)
    assume(not 0.0015 < texts.total() < 0.004 and (most > 1.05 * next_most or not most))
    decoder = Decoder(ALPHABET, 4, False, Options(pattern=pattern))
    reading = decoder.decode_floats(logits, ffi.new("inkmote_placement *", [0, 65536, 99, 20]))
    assert reading.text == (best if texts.total() > 0.002 else "")
    assert reading.matched == bool(reading.text)
    posterior = most / (texts.total() + (1 - texts.total()) / 50)
    assert reading.confidence == pytest.approx(posterior * reading.matched, abs=0.04)


@pytest.mark.parametrize(
    "pattern",
    ["", "(", "a)", "[a", "[z-a]", "*a", "a**", "a+?", "a{2", "a{3,2}", "a{0}", "()", r"\b", "\\",
     r"(a)\1", "(?=a)", "(?i)a", "a^b", "a$b", "[[:digit:]]"],
)  # fmt: skip
def test_unsupported_syntax_is_named(pattern):
    with pytest.raises(inkmote.InkmoteError, match=r"near character \d+: .*unsupported syntax"):
        inkmote.Reader(pattern=pattern)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"pattern": r"\d{65}"}, "more than 64 characters"),
        ({"pattern": "((a{9}){9}){99999999999}"}, "more than 64 characters"),
        ({"pattern": "(" * 9 + "a" + ")" * 9}, "8 nested groups"),
        ({"pattern": r"漢\d"}, "not in the model's alphabet"),
        ({"pattern": r"\d", "model": "ajami"}, "right to left"),
        ({"check": "isbn"}, "no such check; choose one of: luhn"),
    ],
)
def test_other_faults_are_named(options, cause):
    with pytest.raises(inkmote.InkmoteError, match=cause):
        inkmote.Reader(**options)


@pytest.mark.parametrize(
    ("check", "text"),
    [
        ("luhn", "7992 7398 713"),
        ("ean", "4006381333931"),
        ("ean", "9638-5074"),
        ("iban", "GB82 WEST 1234 5698 7654 32"),
        ("iso6346", "CSQU 305438 3"),
        ("passport", "L898902C36UTO7408122F1204159ZE184226B<<<<<10"),
        ("passport", "D231458907UTO7408122F1204159<<<<<<<6"),
        ("passport", "I<UTOD231458907<<<<<<<<<<<<<<<"),
    ],
)
def test_a_check_passes_its_standards_example_and_no_wrong_digit(check, text):
    def passes(text):
        chars = ffi.new("inkmote_char[]", [[ord(char)] for char in text])
        return lib.inkmote_passes_check(CHECKS.index(check), chars, len(text))

    assert passes(text)
    assert re.fullmatch(ffi.string(lib.inkmote_usual_pattern(CHECKS.index(check))).decode(), text)
    for found in re.finditer(r"\d", text):
        assert not passes(
            text[: found.start()] + str((int(found[0]) + 1) % 10) + text[found.end() :]
        )


@pytest.mark.parametrize("engine", ["native", "float"])
def test_look_alikes_match_and_prose_does_not(engine):
    reader = inkmote.Reader(engine=engine, pattern=r"^[A-Z]{3}-\d{4}$")
    reading = reader.read(draw("KOB-1O57", face="LiberationMono-Regular.ttf"))
    assert (reading.text, reading.matched) == ("KOB-1057", True)
    for prose in ("the quick fox", "WARNING", "KOB-10577", "KOB-105"):
        assert reader.read(draw(prose))[:3] == ("", 0, [])


def test_a_wrong_check_digit_gives_no_text():
    reader = inkmote.Reader(check="ean")
    assert reader.read(draw("4006381333931")).text == "4006381333931"
    assert not reader.read(draw("4006381333937")).matched


def test_a_page_gives_only_what_matches_and_the_same_on_a_board(tmp_path):
    page = Image.new("L", (320, 200), 255)
    for number, text in enumerate(["Staff parking only", "HKT-4821", "Level 3", "BRM-7765"]):
        page.paste(draw(text, 24), (20, 10 + 45 * number))
    page.save(tmp_path / "page.png")
    draw("Level 3").save(tmp_path / "crop.png")
    arguments = "read", "--json", "--pattern", r"[A-Z]{3}-\d{4}", "page.png", "crop.png"
    on_host, on_board = (
        json_lines(run_cli(*arguments, *device, cwd=tmp_path).stdout)
        for device in ([], ["--emulate", "stm32f405"])
    )
    assert [(row["text"], row["matched"]) for row in on_host] == [
        ("HKT-4821\nBRM-7765", True),
        ("", False),
    ]
    assert on_host[0]["confidence"] > 0.5
    assert all(b.items() >= h.items() for b, h in zip(on_board, on_host, strict=True))


def test_a_pattern_costs_a_board_little():
    totals = []
    for pattern in (None, r"\d{6}\.\d"):
        with inkmote.Reader(pattern=pattern, emulate="stm32f405") as board:
            reading = board.read(draw("004542.8"))
        assert reading.text == "004542.8"
        totals.append(sum(reading.cost.stages.values()))
    assert totals[1] < 1.05 * totals[0]

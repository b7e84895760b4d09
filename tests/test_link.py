"""The serial link, against the emulated STM32F405."""

import itertools
import random

import inkmote
import pytest
from faulty_port import NOISE, faulty_port
from helpers import draw, write_lines
from hypothesis import given
from hypothesis import strategies as st
from inkmote.core._c import lib
from inkmote.device import link
from inkmote.device.emulator import SCENE
from inkmote.device.wire import WORD, Message, data_chunks, decode_frame, encode_frame
from serial.urlhandler.protocol_loop import Serial as Loop


@pytest.fixture
def port(latin, monkeypatch):
    monkeypatch.setattr(link, "FIRST_WAIT", 0.04)
    with faulty_port(latin) as port:
        yield port


def test_a_thousand_faulted_transfers_give_no_wrong_text(port, reader):
    rng = random.Random(1)
    images = [draw(str(number), 13, margin=2) for number in range(10, 100, 7)]
    expected = [reader.read(image)[:3] for image in images]
    assert len({text for text, *_ in expected}) == len(images)
    faults = [(side, fault) for side in ("request", "reply") for fault in NOISE] * 10
    faults += [("reset", None)] * 6 + [("glitch", None)]
    with inkmote.Reader(port=port) as board:
        for transfer in range(1000):
            # Every transfer has at least four requests, so the first of its faults always lands.
            port.plan = {port.writes + rng.randint(1, last): rng.choice(faults) for last in (8, 4)}
            assert (
                board.read(images[transfer % len(images)])[:3] == expected[transfer % len(images)]
            )
    assert len(port.injected) == 10
    assert port.injected.total() > 1000


def test_a_pulled_cable_is_named_and_the_bench_resumes(port, tmp_path, monkeypatch):
    lines = write_lines(tmp_path, ["one", "two", "three", "four", "five"])
    with inkmote.Reader(port=port) as board:
        start = port.writes
        whole = inkmote.bench(lines, board)
        port.plan = {port.writes + (port.writes - start) // 2: ("unplug", None)}
        with monkeypatch.context() as patch:
            patch.setattr(link, "PATIENCE", 0.5)
            with pytest.raises(inkmote.DeviceError, match=r"check the cable.*run the same command"):
                inkmote.bench(lines, board)
    port.plugged = True
    with inkmote.Reader(port=port) as board:
        resumed = inkmote.bench(lines, board)
    assert 0 < resumed.device["resumed"] < 5
    assert resumed.as_json() | {"resumed": 0} == whole.as_json()


def test_pictures_arrive_whole_through_faults_and_resets(latin, tmp_path, monkeypatch):
    monkeypatch.setattr(link, "FIRST_WAIT", 0.04)
    monkeypatch.setattr("inkmote.device.capture.PAUSE_SECONDS", 0)
    with faulty_port(latin, tmp_path) as port:
        with pytest.raises(inkmote.DeviceError, match="the camera gives no picture"):
            inkmote.capture(tmp_path / "new", port=port)
        draw("a scene").save(tmp_path / SCENE, "BMP")
        noise = itertools.cycle(itertools.product(("request", "reply"), NOISE))
        port.plan = {port.writes + write: next(noise) for write in range(3, 60, 3)}
        port.plan[port.writes + 20] = "reset", None
        saved = inkmote.capture(tmp_path / "new", port=port, count=2, interval=0)
    assert len(port.injected) == 9
    assert [path.read_bytes() for path in saved] == [(tmp_path / SCENE).read_bytes()] * 2


def test_a_board_without_a_camera_says_so(port, tmp_path):
    def as_on_hardware(rng, frame):
        reply = decode_frame(frame.rstrip(b"\0"))
        return encode_frame(reply._replace(status=lib.LINK_NO_CAMERA)) if reply else frame

    port.plan = dict.fromkeys(range(1, 200), ("reply", as_on_hardware))
    with pytest.raises(inkmote.DeviceError, match="no camera; run `inkmote flash esp32cam`"):
        inkmote.capture(tmp_path, port=port)


def test_another_model_on_the_board(port, odd_model):
    with pytest.raises(inkmote.DeviceError, match="holds another model"):
        inkmote.Reader(odd_model, port=port)


def test_another_protocol_version(port):
    def newer(rng, frame):
        hello = decode_frame(frame.rstrip(b"\0"))
        return (
            encode_frame(hello._replace(payload=WORD.pack(3) + b"new fields")) if hello else frame
        )

    port.plan = dict.fromkeys(range(1, 200), ("reply", newer))
    with pytest.raises(inkmote.DeviceError, match="speaks protocol 3 and this inkmote 2"):
        inkmote.Reader(port=port)


def test_a_board_that_keeps_resetting_is_given_up(port):
    with inkmote.Reader(port=port) as board:
        port.plan = {port.writes + write: ("reset", None) for write in range(2, 400, 4)}
        with pytest.raises(inkmote.DeviceError, match="power supply"):
            board.read(draw("a line of many chunks"))


@pytest.mark.parametrize("echoes", [False, True])
def test_a_silent_or_echoing_port(monkeypatch, echoes):
    monkeypatch.setattr(link, "PATIENCE", 0.3)
    port = Loop()
    port.port = "loop://"
    if not echoes:
        port.write = len
    with pytest.raises(inkmote.DeviceError, match="loop://: no answer"):
        inkmote.Reader(port=port)


@given(st.lists(st.tuples(st.binary(min_size=1, max_size=200), st.integers(1, 300)), max_size=8))
def test_chunks_hold_the_pixels_and_fit_the_receive_buffer(pieces):
    pixels, unpacked = b"".join(piece + piece[-1:] * run for piece, run in pieces), b""
    for chunk in data_chunks(pixels):
        assert len(encode_frame(Message(lib.LINK_DATA, False, 0, 1, chunk))) <= 256
        assert WORD.unpack_from(chunk) == (len(unpacked),)
        runs = chunk[4:]
        while runs:
            size = 1 if runs[0] > 127 else runs[0] + 1
            unpacked += runs[1 : 1 + size] * (257 - runs[0] if runs[0] > 127 else 1)
            runs = runs[1 + size :]
    assert unpacked == pixels

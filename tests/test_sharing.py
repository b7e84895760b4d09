"""The C interface when it is called in turns, or in the wrong order."""

import pytest
from helpers import draw
from inkmote.core._c import ffi, lib
from inkmote.core.engines import NATIVE
from inkmote.core.prepare import Frame
from inkmote.model.folder import load_image


@pytest.fixture
def two(latin):
    memory, images = ffi.new("char[]", 90000), (latin, load_image("kabyle"))
    readers = [ffi.new("inkmote_reader *") for _ in images]
    for reader, image in zip(readers, images, strict=True):
        assert not lib.inkmote_init(reader, image.start, len(image.content), NATIVE, memory, 90000)
        if image is latin:
            assert not lib.inkmote_allow(reader, b"0123456789")
    yield readers


def read(reader, text):
    frame, result = Frame(draw(text)), ffi.new("inkmote_result *")
    assert not lib.inkmote_read(reader, frame.image, result)
    return ffi.string(result.text).decode(), result.confidence


def test_readers_take_turns_with_one_memory(two):
    for _ in range(2):
        assert read(two[0], "1O5")[0] == "105"
        assert read(two[1], "tameṭṭut")[0] == "tameṭṭut"


@pytest.mark.parametrize("text", ["kWh", "Warning", "Max 40", "40 max", "4 km 7"])
def test_ink_that_is_not_allowed_lowers_the_confidence(two, text):
    assert read(two[0], text)[1] < 0.05 * lib.INKMOTE_CERTAIN


def test_steps_out_of_order_are_refused(two):
    (first, second), result = two, ffi.new("inkmote_result *")
    placement, columns = ffi.new("inkmote_placement *", [0, 65536, 8, 8]), ffi.new("int8_t[320]")
    assert lib.inkmote_finish(first, result) == lib.INKMOTE_OUT_OF_ORDER
    assert lib.inkmote_feed(first, columns, 1) == lib.INKMOTE_OUT_OF_ORDER
    assert lib.inkmote_finish(ffi.new("inkmote_reader *"), result) == lib.INKMOTE_OUT_OF_ORDER
    assert not lib.inkmote_begin(first, placement)
    assert lib.inkmote_feed(first, columns, 9) == lib.INKMOTE_OUT_OF_ORDER
    assert not lib.inkmote_feed(first, columns, 8)
    assert not lib.inkmote_finish(first, result)
    assert lib.inkmote_finish(first, result) == lib.INKMOTE_OUT_OF_ORDER
    assert not lib.inkmote_begin(first, placement)
    read(second, "azul")
    assert lib.inkmote_finish(first, result) == lib.INKMOTE_OUT_OF_ORDER

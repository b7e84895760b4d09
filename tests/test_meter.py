"""The shipped `meter` model, on drawings that share no code with its training lines."""

import inkmote
import month
import numpy as np
import pytest
from helpers import draw
from inkmote.synth.dice import Dice
from PIL import Image, ImageDraw, ImageOps


@pytest.fixture(scope="module")
def meter():
    return inkmote.Reader("meter")


def photo(litres):
    return month.photograph(Dice(str(litres)), month.face_at(litres), 10, False)


def lcd(text, ground=150, ink=60):
    digits = draw(text, 40, "DSEG7Classic-Italic.ttf", margin=9)
    return ImageOps.colorize(digits, (ink,) * 3, (ground,) * 3).convert("L")


@pytest.mark.parametrize("litres", [12_345_670.0, 497_653.3, 8_016_248.5, 70_391.6])
def test_a_wheel_between_two_digits_reads_as_the_lower(meter, litres):
    assert meter.read(photo(litres), month.WINDOW).text == f"{int(litres):08}"


@pytest.mark.parametrize("before", [199, 45_999, 7_309])
def test_a_carry_reads_as_before_or_after_it_and_never_goes_back(meter, before):
    read = [meter.read(photo(before + turn), month.WINDOW).text for turn in np.arange(0, 1.01, 0.1)]
    assert set(read) == {f"{before:08}", f"{before + 1:08}"}
    assert read == sorted(read)


@pytest.mark.parametrize("text", ["000542.8", "-12.75", "1471", "23:59", "0.036"])
@pytest.mark.parametrize(("ground", "ink"), [(150, 60), (50, 35), (15, 240)])
def test_displays_keep_their_points_and_signs(meter, text, ground, ink):
    assert meter.read(lcd(text, ground, ink)).text == text


def test_a_dark_display_is_found_in_a_photo_and_its_legend_is_no_number(meter):
    frame = Image.new("L", (480, 270), 205)
    ImageDraw.Draw(frame).rectangle((90, 60, 400, 130), 55)
    frame.paste(lcd("141.07", 55, 25), (210, 66))
    frame.paste(ImageOps.colorize(draw("LITRES"), "black", (205,) * 3), (180, 160))
    assert meter.read_page(frame).text == "141.07"
    assert meter.read(draw("LITRES")).confidence < 0.1


@pytest.mark.parametrize("litres", [497_654.2, 498_687.0, 499_254.4])
def test_the_wheels_are_found_without_their_unit_and_not_the_serial_number(meter, litres, tmp_path):
    assert meter.read_page(photo(litres)).lines[-1].reading.text == f"{int(litres):08}"
    (tmp_path / "fields.toml").write_text("model = 'meter'\n[fields.x]\npattern = '\\d{8}'")
    assert inkmote.Watcher(tmp_path / "fields.toml").read(photo(litres))["x"].value == int(litres)


def test_days_of_glare_night_a_knock_and_a_restart_give_no_wrong_value(tmp_path):
    counts = month.watch(tmp_path, days=2, seed="test")
    assert counts["wrong"] == 0
    assert counts["ok"] >= 0.9 * counts.total()

"""The kinds of source that a recipe can mix: what each says, in which faces, and how it looks."""

from collections.abc import Callable
from dataclasses import dataclass

from inkmote.recipe import FontGroup, StyleName
from inkmote.synth import codes, instruments, looks, odometers, things
from inkmote.synth.looks import Draw, close_up_of, photo_of
from inkmote.synth.texts import Writer

Texts = dict[Callable[[Writer, int], str], float]


@dataclass(frozen=True)
class Style:
    texts: Texts
    lengths: tuple[int, int]
    fonts: dict[FontGroup, float]
    draw: Draw
    bold: bool = False


_PROSE: Texts = {
    Writer.prose: 80.0,
    Writer.label: 45,
    Writer.contact: 3,
    Writer.sales: 5,
    Writer.scramble: 5,
    codes.quantity: 4,
    codes.identifier: 3,
    Writer.accented: 12,
}
_SIGNS: Texts = {
    Writer.word: 76,
    Writer.label: 12,
    Writer.prose: 4,
    Writer.scramble: 3,
    Writer.sales: 3,
    codes.quantity: 2,
    Writer.accented: 2,
}
_LABELS: Texts = {
    codes.quantity: 30,
    codes.with_unit: 30,
    codes.identifier: 20,
    codes.figures: 20,
    codes.short_code: 7,
    codes.foreign: 10,
    Writer.label: 10,
    Writer.accented: 6,
    Writer.scramble: 3,
}
_SIGN_FONTS: dict[FontGroup, float] = {
    "common": 20, "text": 36, "decorative": 34, "script": 16, "mono": 2,
}  # fmt: skip
_LABEL_FONTS: dict[FontGroup, float] = {"common": 50, "text": 28, "mono": 20, "plate": 2}
_WHEEL_FONTS: dict[FontGroup, float] = {"common": 35, "plate": 35, "text": 20, "mono": 10}
_BOOK_FONTS: dict[FontGroup, float] = {"common": 50, "text": 42, "mono": 5, "decorative": 3}

STYLES: dict[StyleName, Style] = {
    "print": Style(
        {**_PROSE, Writer.jotting: 0.4 * sum(_PROSE.values())},
        (4, 70),
        _BOOK_FONTS,
        looks.draw_print,
    ),
    "scan": Style(_PROSE, (5, 55), _BOOK_FONTS, looks.draw_scan),
    "camera": Style({**_PROSE, Writer.prose: 180}, (6, 60), _BOOK_FONTS, looks.draw_camera),
    "typewriter": Style(_PROSE, (8, 45), {"typewriter": 85, "mono": 15}, looks.draw_typewriter),
    "receipt": Style(
        {
            Writer.sales: 66,
            Writer.contact: 13,
            Writer.prose: 8,
            Writer.label: 7,
            Writer.scramble: 3,
            codes.figures: 5,
        },
        (3, 32),
        {"mono": 40, "pixel": 20, "common": 25, "typewriter": 8, "text": 7},
        looks.draw_receipt,
    ),
    "sign": Style(_SIGNS, (2, 12), _SIGN_FONTS, looks.draw_sign, bold=True),
    "scene": Style(_SIGNS, (2, 14), _SIGN_FONTS, photo_of(things.sign, 0.85, 0.1), bold=True),
    "label": Style(_LABELS, (2, 12), _LABEL_FONTS, photo_of(things.label, 0.35, 0.02)),
    "tag": Style(
        {Writer.label: 4, codes.short_code: 3, codes.stamp: 2, Writer.sales: 2},
        (6, 14),
        _LABEL_FONTS,
        photo_of(things.tag, 0.35),
        bold=True,
    ),
    "plate": Style(
        {codes.plate: 1},
        (7, 7),
        {"plate": 70, "mono": 10, "common": 12, "text": 8},
        photo_of(things.plate, 0.75),
        bold=True,
    ),
    "cell": Style(
        {codes.figures: 4, codes.quantity: 1, Writer.sales: 3, Writer.word: 2},
        (2, 12),
        _LABEL_FONTS,
        photo_of(things.table_cell, 0.25),
    ),
    "boxes": Style(
        {codes.digits: 5, codes.plate: 2, Writer.word: 2},
        (3, 9),
        _LABEL_FONTS,
        photo_of(things.comb_boxes, 0.25),
    ),
    "wheels": Style(
        {codes.digits: 1},
        (4, 8),
        _WHEEL_FONTS,
        photo_of(odometers.settled, 0.6),
        bold=True,
    ),
    "odometer": Style({codes.count: 1}, (4, 9), _WHEEL_FONTS, close_up_of(odometers.odometer, 1.2)),
    "dots": Style(
        {codes.stamp: 6, codes.identifier: 1, Writer.sales: 2, Writer.word: 1},
        (4, 14),
        {"pixel": 6, "mono": 4},
        photo_of(things.dot_matrix, 0.5, 0.04, smallest=11),
    ),
    "segments": Style(
        {Writer.reading: 1, codes.figures: 1},
        (4, 8),
        {"segment": 1},
        photo_of(things.screen, 0.6, smallest=12),
    ),
    "screen": Style(
        {codes.quantity: 3, Writer.label: 3, Writer.sales: 2, Writer.reading: 2},
        (3, 14),
        {"pixel": 4, "common": 4, "mono": 2},
        photo_of(things.screen, 0.6),
    ),
    "passport": Style({codes.passport_line: 1}, (30, 44), {"mono": 1}, looks.draw_scan),
    "display": Style(
        {Writer.reading: 1}, (4, 8), {"segment": 85, "pixel": 8, "mono": 7}, looks.draw_display
    ),
    "meter": Style({codes.measure: 1}, (3, 9), _LABEL_FONTS, close_up_of(instruments.lcd, 1.9)),
    "lamps": Style({codes.measure: 1}, (3, 8), _LABEL_FONTS, close_up_of(instruments.lamps, 1.3)),
    "readout": Style(
        {codes.measure: 1},
        (3, 9),
        {"pixel": 3, "segment": 2, "common": 3, "mono": 1, "text": 1},
        photo_of(things.screen, 0.6, smallest=11),
    ),
    "legend": Style(
        {codes.measure: 1}, (2, 4), _LABEL_FONTS, close_up_of(instruments.legend), bold=True
    ),
    "pen": Style(
        {Writer.passage: 1}, (12, 44), {"handwriting": 55, "common": 20, "text": 25}, looks.draw_pen
    ),
    "manuscript": Style(
        {Writer.passage: 1},
        (12, 44),
        {"handwriting": 25, "common": 55, "text": 20},
        looks.draw_manuscript,
    ),
    "blank": Style({}, (1, 1), _BOOK_FONTS, looks.draw_blank),
}

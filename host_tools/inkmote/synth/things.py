"""Things that carry one line of text. The line starts at x = 0, on a baseline at y = 0."""

import string
from collections.abc import Callable

import cv2
import numpy as np

from inkmote.lines import Pixels
from inkmote.synth import faults
from inkmote.synth.artwork import Artwork, Rectangle, Tones, pick_tones
from inkmote.synth.dice import Dice
from inkmote.synth.dotted import DottedFace
from inkmote.synth.fonts import CAP_HEIGHT as CAP
from inkmote.synth.fonts import Face, merge
from inkmote.synth.typeset import Setting, set_line

Thing = Callable[[Dice, Face, str], Artwork]
RELIEF_ROOM = 7  # pixels around the ink, for an outline or a shadow


def _body(ink: Pixels, baseline: int) -> Rectangle:
    return Rectangle(0, min(-baseline, -0.75 * CAP), ink.shape[1], max(len(ink) - baseline, 0))


def around(dice: Dice, area: Rectangle, least: float, most: float) -> Rectangle:
    """Margins are in cap heights, and alike on all sides, more or less."""
    margin = CAP * dice.scale(least, most)
    left, top, right, bottom = (margin * dice.uniform(0.6, 1.3) for _ in range(4))
    return Rectangle(area.left - left, area.top - top, area.right + right, area.bottom + bottom)


def _join(parts: list[tuple[Pixels, int]], gap: float) -> tuple[Pixels, int]:
    first, second = parts
    start = round(first[0].shape[1] + gap)
    ink, _, top = merge([(first[0], 0, -first[1]), (second[0], start, -second[1])])
    return ink, -top


def _set_in_two_sizes(dice: Dice, face: Face, text: str, setting: Setting) -> tuple[Pixels, int]:
    """A value beside a small unit, or a large first letter."""
    words, size = text.split(), dice.scale(0.36, 0.8)
    if len(words) > 1:
        cut = dice.choice((1, len(words) - 1))
        halves, gap = [" ".join(words[:cut]), " ".join(words[cut:])], CAP * dice.uniform(0.3, 0.6)
        small = int(dice.chance(0.8))
    else:
        halves, gap, small, size = [text[:1], text[1:]], 2, 1, max(size, dice.uniform(0.65, 0.85))
    parts = [set_line(dice, face, half, setting) for half in halves]
    raised = CAP * (1 - size) * dice.choice((0, 0, 0, 0.5, 1)) * (len(words) > 1)
    ink, baseline = parts[small]
    parts[small] = np.asarray(faults.resize(ink, size), np.uint8), round(baseline * size + raised)
    return _join(parts, gap)


def _set(dice: Dice, face: Face, text: str, two_sizes: float) -> tuple[Pixels, int]:
    tracking = dice.uniform(0.1, 0.45) if dice.chance(0.1) else dice.uniform(-0.09, 0.08)
    jitter, uneven_ink = dice.uniform(0.02, 0.07) * dice.chance(0.08), 0.6 * dice.chance(0.06)
    setting = Setting(tracking, dice.scale(0.8, 1.4), jitter, uneven_ink, tabs=0)
    if len(text) > 2 and dice.chance(two_sizes):
        return _set_in_two_sizes(dice, face, text, setting)
    return set_line(dice, face, text, None if dice.chance(0.25) else setting)


def _letter(dice: Dice, art: Artwork, text: str, ink: Pixels, baseline: int, tones: Tones) -> None:
    """Paints the line with an outline, a shadow, depth or embossing."""
    mask = np.pad(ink, RELIEF_ROOM) * np.float32(1 / 255)
    x, y, kind = -RELIEF_ROOM, -RELIEF_ROOM - baseline, dice.random()
    across, down = dice.choice((-1, 0, 1, 1)), dice.choice((-1, 1, 1, 1))
    other, face_tone = dice.choice((0, 1, dice.random())), tones.ink
    other = other if abs(other - face_tone) > 0.25 else round(1 - face_tone)
    if kind < 0.4:
        pen = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (dice.choice((3, 5, 5, 7, 9)),) * 2)
        if dice.chance(0.45):  # hollow, or nearly
            other, face_tone = tones.ink, tones.mixed(dice.uniform(-0.5, 0.15))
        art.paint(cv2.dilate(mask, pen), x, y, other)
    elif kind < 0.65:
        shadow, far = faults.blur(mask, dice.scale(0.3, 2.5)), dice.uniform(1, 4)
        art.paint(shadow * dice.uniform(0.5, 1), x + across * far, y + down * far, other)
    elif kind < 0.85:
        for depth in range(dice.randint(2, 5), 0, -1):
            art.paint(mask, x + across * depth, y + down * depth, other)
    else:
        for side, tone in ((1, 0), (-1, 1)):
            art.paint(mask * dice.uniform(0.4, 0.9), x + side * across, y + side * down * 1.4, tone)
        face_tone = tones.mixed(dice.uniform(0, 0.5))
    art.paint(mask, x, y, face_tone)
    art.note(text, Rectangle(0, -CAP, ink.shape[1], 0), tones.light)


def scrap(dice: Dice, face: Face, length: int) -> tuple[str, Pixels, int]:
    """Words that are no part of the label."""
    letters = string.ascii_lowercase if dice.chance(0.4) else string.ascii_uppercase + string.digits
    signs = [sign for sign in letters if face.glyph(sign)] or [" "]
    words = "".join(dice.choices([*signs, *"    "], k=length)).strip() or signs[0]
    return " ".join(words.split()), *set_line(dice, face, words, Setting(tabs=0))


def _add_neighbours(dice: Dice, art: Artwork, face: Face, body: Rectangle, tones: Tones) -> None:
    for above in (True, False):
        if dice.chance(0.7):
            size = dice.choice((1, dice.uniform(0.4, 1)))
            words = scrap(dice, face, round(body.right / CAP / size * 1.3) + 1)
            gap = CAP * dice.scale(0.1, 0.8)
            y = body.top - gap if above else body.bottom + gap + CAP * size
            art.write(*words, dice.gauss(0, CAP / 2), y, tones, size)


def _add_ornament(dice: Dice, art: Artwork, body: Rectangle, tones: Tones) -> None:
    """A rule above or below the line, a stripe behind it, or an emblem beside it."""
    kind, tone = dice.random(), tones.mixed(dice.uniform(0.6, 1))
    if kind < 0.35:
        gap, rule = CAP * dice.scale(0.05, 0.4), dice.scale(1.5, 6)
        y = body.bottom + gap if dice.chance(0.6) else body.top - gap - rule
        art.fill(body.grown(dice.uniform(-CAP, CAP), 0)._replace(top=y, bottom=y + rule), tone)
    elif kind < 0.65:
        start = dice.uniform(0, 1)
        edge = {"top": -CAP * start} if dice.chance(0.5) else {"left": body.right * start}
        art.fill(art.extent._replace(**edge), tones.mixed(dice.uniform(-0.5, 0.4)))
    else:
        side, gap = round(CAP * dice.uniform(1.3, 2.2)), CAP * dice.uniform(0.25, 0.7)
        blots = faults.noise(dice, (side, side), dice.scale(4, 16)) + dice.uniform(0, 1)
        x = body.right + gap if dice.chance(0.4) else body.left - gap - side
        art.paint((3 * blots).clip(0, 1), x, -(CAP + side) / 2, tone)


def _add_finish(dice: Dice, art: Artwork, ink: Pixels, baseline: int, tones: Tones) -> None:
    """Letters of chrome, or filled with a gradient or a pattern."""
    bands = faults.noise(dice, ink.shape, dice.scale(8, 30), across=8 * CAP)
    pattern = bands if dice.chance(0.5) else faults.texture(dice, ink.shape)
    mask = ink * np.float32(1 / 255) * (0.5 + pattern).clip(0, 1)
    art.paint(mask, 0, -baseline, tones.mixed(dice.uniform(0.25, 0.7)))


def _sign(dice: Dice, face: Face, text: str, relief: float, two_sizes: float) -> Artwork:
    ink, baseline = _set(dice, face, text, two_sizes)
    tones, body = pick_tones(dice, 0.45 if relief else 0.2), _body(ink, baseline)
    crowded = dice.chance(0.25)
    panel = around(dice, body.grown(2, 2 + 1.6 * CAP * crowded), 0.15, 1.3)
    art = Artwork(panel, around(dice, body, 0.04, 0.4))
    art.fill(panel, tones.ground)
    if dice.chance(0.2):
        inset = dice.uniform(0, 2)
        art.outline(panel.grown(-inset, -inset), dice.scale(1, 4), tones.mixed(dice.uniform(-1, 1)))
    if relief and dice.chance(0.15):  # lettering on a shop window or over a picture
        art.grey *= (veil := dice.uniform(0.45, 0.9))
        art.cover *= veil
    if dice.chance(0.25 if relief else 0.08):
        _add_ornament(dice, art, body, tones)
    if dice.chance(relief):
        _letter(dice, art, text, ink, baseline, tones)
    else:
        mask = faults.reweigh(ink * np.float32(1 / 255), dice.uniform(-0.4, 0.9) * dice.chance(0.3))
        worn = faults.fade(dice, mask, dice.uniform(0.2, 0.7)) if dice.chance(0.2) else mask
        art.write(text, worn, baseline, 0, 0, tones)
    if dice.chance(0.4 * relief):
        _add_finish(dice, art, ink, baseline, tones)
    if crowded:
        _add_neighbours(dice, art, face, body, tones)
    return art


def sign(dice: Dice, face: Face, text: str) -> Artwork:
    return _sign(dice, face, text, relief=0.35, two_sizes=0.05)


def label(dice: Dice, face: Face, text: str) -> Artwork:
    return _sign(
        dice, face, text, relief=0, two_sizes=(0.65 if text[0].isdigit() else 0.15) * (" " in text)
    )


def tag(dice: Dice, face: Face, text: str) -> Artwork:
    """Part of the line is light on dark, and the rest dark on light."""
    first, space, second = text.partition(" ") if dice.chance(0.6) else text.rpartition(" ")
    if not space:
        return label(dice, face, text)
    parts = [set_line(dice, face, part, Setting(tabs=0)) for part in (first, second)]
    gap, tones = CAP * dice.uniform(0.4, 0.9), pick_tones(dice, 0.3, 0.4)
    starts, body = (0, parts[0][0].shape[1] + gap), _body(*_join(parts, gap))
    inverted, box = dice.randrange(2), body.grown(0, CAP * dice.uniform(0.12, 0.4))
    pad = gap * dice.uniform(0.35, 0.6)
    art = Artwork(around(dice, box.grown(pad, 0), 0.3, 1), around(dice, box, 0.05, 0.3))
    art.fill(art.extent, tones.ground)
    for index, (x, (ink, baseline)) in enumerate(zip(starts, parts, strict=True)):
        if index == inverted:
            art.fill(Rectangle(x - pad, box.top, x + ink.shape[1] + pad, box.bottom), tones.ink)
        art.paint(ink, x, -baseline, tones.ground if index == inverted else tones.ink)
    wider = int(parts[1][0].shape[1] > parts[0][0].shape[1])
    art.note(text, Rectangle(0, -CAP, body.right, 0), tones.light != (wider == inverted))
    return art


def _set_plate(dice: Dice, face: Face, text: str) -> tuple[Pixels, list[float]]:
    """Returns the ink from the capitals' top, and the middles of the gaps between groups."""
    if dice.chance(0.4):  # some countries' faces draw these alike
        text = text.replace("1", "I").replace("O", "0")
    gap, cell = CAP * dice.uniform(0.05, 0.22), CAP * dice.uniform(0.42, 0.75)
    even, space, dot = dice.chance(0.55), CAP * dice.uniform(0.25, 0.7), dice.chance(0.5)
    pieces, gaps, pen = [(np.zeros((CAP, 1), np.uint8), 0, 0)], [], 0.0
    for char in text:
        glyph = face.glyph(char)
        if not glyph or char == " ":
            gaps.append(pen + (space - gap) / 2)
            pen += space
            continue
        ink = glyph.ink[:, : len(glyph.ink) + 1] if char == "-" and dot else glyph.ink
        if even and ink.shape[1] > 0.4 * CAP and char.isalnum():
            ink = np.asarray(faults.stretch(ink, cell / ink.shape[1]), np.uint8)
        pieces.append((ink, round(pen), max(glyph.top + CAP, 0)))
        pen += ink.shape[1] + gap * (1 if ink.shape[1] > 0.3 * CAP else 1.6)
    return merge(pieces)[0], gaps


def _add_badge(dice: Dice, art: Artwork, face: Face, area: Rectangle, tones: Tones) -> None:
    art.fill(area, tones.mixed(dice.uniform(0.3, 1)))
    middle, width = (area.left + area.right) / 2, area.right - area.left
    art.disc(middle, -0.8 * CAP, 0.3 * width, tones.mixed(dice.uniform(0.2, 0.8)))
    letters = faults.resize(scrap(dice, face, dice.randint(1, 2))[1], dice.uniform(0.2, 0.35))
    art.paint(letters, middle - letters.shape[1] / 2, -0.3 * CAP, tones.ground)


def plate(dice: Dice, face: Face, text: str) -> Artwork:
    """A number plate with its rim, holder, badge, seals, screws and small print."""
    ink, gaps = _set_plate(dice, face, text)
    tones, width = pick_tones(dice, 0.15, 0.3), ink.shape[1]
    captions = [dice.chance(0.5), dice.chance(0.25)]
    above, below = (CAP * dice.uniform(*(0.35, 0.65) if has else (0.1, 0.3)) for has in captions)
    badges = [CAP * dice.uniform(0.4, 0.7) * dice.chance(odds) for odds in (0.35, 0.08)]
    side = CAP * dice.uniform(0.12, 0.55)
    sheet = Rectangle(-side - badges[0], -CAP - above, width + side + badges[1], below)
    holder = around(dice, sheet, 0.03, 0.3)
    art = Artwork(holder, dice.choice((sheet.grown(-2, -2), sheet, holder, holder.grown(3, 2))))
    art.fill(holder, dice.choice((0.05, 0.15, dice.random())))
    art.fill(sheet, tones.ground)
    if badges[0]:
        _add_badge(dice, art, face, sheet._replace(right=-side), tones)
    if badges[1]:
        _add_badge(dice, art, face, sheet._replace(left=width + side), tones)
    if dice.chance(0.6):
        art.outline(sheet.grown(-1, -1), dice.uniform(1, 2), tones.mixed(dice.uniform(0.4, 1)))
    if dice.chance(0.25):  # embossed
        art.paint(ink, dice.choice((-1, 1)), -CAP + 1, tones.mixed(dice.uniform(-0.6, 0.5)))
    mask = faults.reweigh(ink * np.float32(1 / 255), dice.uniform(-0.5, 0.9))
    art.write(text, faults.fade(dice, mask, dice.uniform(0, 0.6)), CAP, 0, 0, tones)
    for has, room, is_above in zip(captions, (above, below), (True, False), strict=True):
        if has:
            size = min(room / CAP * dice.uniform(0.4, 0.8), 0.38)
            caption, words, baseline = scrap(
                dice, face, round(width / CAP / size * dice.uniform(0.4, 1))
            )
            away = dice.uniform(0.4, 0.55) * room
            y = (-CAP - away if is_above else away) + CAP * size / 2
            art.write(caption, words, baseline, (width - words.shape[1] * size) / 2, y, tones, size)
    for x in gaps:
        for y in dice.choice(((), (), (), (-0.5,), (-0.72, -0.28))):
            art.disc(x, y * CAP, CAP * dice.uniform(0.12, 0.2), tones.mixed(dice.uniform(0.2, 0.6)))
    screw, height = dice.uniform(0.05, 0.3), dice.uniform(-CAP - above + 3, -0.9 * CAP)
    for share in (screw, 1 - screw) * dice.chance(0.7):
        art.disc(share * width, height, dice.uniform(1, 4), dice.random() ** 2)
    return art


def table_cell(dice: Dice, face: Face, text: str) -> Artwork:
    ink, baseline = set_line(dice, face, text, Setting(tabs=0))
    tones, body = pick_tones(dice, 0.1, 0.3), _body(ink, baseline)
    cell = around(dice, body, 0.12, 0.6)
    before, after = (CAP * dice.scale(0.05, 2.5) * dice.chance(0.5) for _ in range(2))
    cell = cell._replace(left=cell.left - before, right=cell.right + after)
    art = Artwork(cell.grown(CAP / 2, CAP / 2), around(dice, cell, 0.02, 0.25))
    art.fill(art.extent, tones.ground)
    art.fill(cell, tones.mixed(dice.uniform(0, 0.35) * dice.chance(0.2)))
    rule, tone, on = dice.scale(1, 3.5), tones.mixed(dice.uniform(0.5, 1)), dice.choice((0, CAP))
    for y in (cell.top - rule, cell.bottom):
        if dice.chance(0.85):
            art.fill(Rectangle(cell.left - on - rule, y, cell.right + on + rule, y + rule), tone)
    for x in (cell.left - rule, cell.right):
        if dice.chance(0.85):
            art.fill(Rectangle(x, cell.top - on, x + rule, cell.bottom + on), tone)
    art.write(text, ink, baseline, 0, 0, tones)
    return art


def _cells(face: Face, text: str, room: float) -> tuple[float, list[Rectangle]]:
    """The pitch, and a cell for each character, as high as a capital."""
    widths = [glyph.ink.shape[1] for glyph in map(face.glyph, text + "0") if glyph]
    pitch = max(widths) + room
    return pitch, [Rectangle(n * pitch, -CAP, (n + 1) * pitch, 0) for n in range(len(text))]


def centre(art: Artwork, face: Face, char: str, x: float, y: float, tone: float) -> None:
    if (glyph := face.glyph(char)) and glyph.ink.size:
        art.paint(glyph.ink, x - glyph.ink.shape[1] / 2, y + glyph.top, tone)


def comb_boxes(dice: Dice, face: Face, text: str) -> Artwork:
    """A form's field, with a box or a pair of ticks for each character."""
    tones, apart = pick_tones(dice, 0.08, 0.35), dice.uniform(2, 6) * dice.chance(0.3)
    room = CAP * dice.uniform(0.25, 0.75) + apart
    pitch, cells = _cells(face, text + " " * dice.choice((0, 0, 0, 1, 2)), room)
    down, rule, ticks = CAP * dice.uniform(0.15, 0.45), dice.scale(1, 2.5), dice.chance(0.2)
    row = Rectangle(0, -CAP - down, cells[-1].right, down)
    art = Artwork(around(dice, row, 0.3, 0.8), around(dice, row, 0.02, 0.3))
    art.fill(art.extent, tones.ground)
    tone, wander = tones.mixed(dice.uniform(0.35, 1)), dice.uniform(0, 1.6)
    for cell in cells:
        box = cell.grown((rule - apart) / 2, down)
        art.outline(box, rule, tone)
        if ticks:
            art.fill(box.grown(1, 1)._replace(bottom=-CAP / 3), tones.ground)
    for char, cell in zip(text, cells, strict=False):
        x = cell.left + pitch / 2 + dice.gauss(0, wander)
        centre(art, face, char, x, dice.gauss(0, wander), tones.ink)
    art.note(text, Rectangle(room / 2, -CAP, len(text) * pitch - room / 2, 0), tones.light)
    return art


def dot_matrix(dice: Dice, face: Face, text: str) -> Artwork:
    """An inkjet's code on a package, or a display of lamps."""
    ink, baseline = set_line(dice, DottedFace(dice, face), text, Setting(0, 1, tabs=0))
    tones, body = pick_tones(dice, 0.3, 0.4), _body(ink, baseline)
    art = Artwork(around(dice, body, 0.3, 1.2), around(dice, body, 0.08, 0.5))
    art.fill(art.extent, tones.ground)
    art.write(text, ink, baseline, 0, 0, tones)
    return art


def screen(dice: Dice, face: Face, text: str) -> Artwork:
    """A display behind its bezel: segments with their ghosts, or text with rows of pixels."""
    setting = Setting(dice.uniform(-0.03, 0.2) * dice.chance(0.7), tabs=0)
    has_unit = " " in text and text[0].isdigit() and dice.chance(0.4)
    ink, baseline = (_set_in_two_sizes if has_unit else set_line)(dice, face, text, setting)
    tones, body = pick_tones(dice, 0.4, 0.15), _body(ink, baseline)
    glass = around(dice, body.grown(2, 1), 0.1, 0.6)
    glass = glass._replace(left=glass.left - CAP * dice.scale(0.1, 2) * dice.chance(0.5))
    art = Artwork(around(dice, glass, 0.1, 0.6), glass.grown(*[dice.uniform(-3, 6)] * 2))
    art.fill(art.extent, dice.random())
    art.fill(glass, tones.ground)
    mask = faults.reweigh(ink * np.float32(1 / 255), dice.uniform(-0.5, 0.6))
    if tones.light and dice.chance(0.5):
        art.paint(faults.blur(np.pad(mask, 6), 3), -6, -6 - baseline, tones.ink)
    if "seg" in face.family.lower() and dice.chance(0.4):
        eights = set_line(dice, face, "".join(c if c in ".: " else "8" for c in text), setting)[0]
        x = ink.shape[1] - eights.shape[1]
        art.paint(eights, x, -baseline, tones.mixed(dice.uniform(0.04, 0.2)))
    art.write(text, mask, baseline, 0, 0, tones)
    if dice.chance(0.25):
        rows = np.arange(len(art.grey), dtype=np.float32)[:, None] * dice.uniform(1.2, 2.6)
        art.grey *= 1 - dice.uniform(0.05, 0.25) * (1 + np.sin(rows))
    return art

"""A picture with its lines' outlines and text drawn over it."""

import functools
import io
import math
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, PngImagePlugin

from inkmote.core.page import Page, PageLine
from inkmote.errors import InkmoteError
from inkmote.files import PathLike, refuse_foreign, write_output
from inkmote.lines.images import ImageSource, open_pages

MARK = "inkmote drawing"
REMEDY = "choose another name for --draw"
SURE, DOUBTFUL = (0, 140, 70), (215, 95, 0)
LEAST_SURE = 0.5
LEAST_SIDE = 800  # to which a small picture is enlarged, so that its labels have room
MOST_PIXELS = 100_000_000
FACES = "DejaVuSans.ttf", "arial.ttf", "Arial Unicode.ttf"  # Linux's, Windows's and macOS's


@functools.cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for face in FACES:
        try:
            return ImageFont.truetype(face, size)
        except OSError:
            continue
    return ImageFont.load_default(size)


def _write_above(
    picture: Image.Image, corners: list[tuple[int, int]], text: str, colour: tuple[int, ...]
) -> None:
    """Along the box's top edge, so that it covers none of what was read."""
    (x0, y0), (x1, y1) = corners[:2]
    size = round(min(max(math.dist(corners[0], corners[3]) * 0.4, 11), 11 + picture.height / 20))
    font = _font(size)
    label = Image.new("RGBA", (round(font.getlength(text)) + 6, round(size * 1.25)), colour)
    ImageDraw.Draw(label).text((3, 0), text, "white", font)
    angle = math.atan2(y1 - y0, x1 - x0)
    turned = label.rotate(-math.degrees(angle), Image.Resampling.BICUBIC, expand=True)
    x = x0 + (math.cos(angle) * label.width + math.sin(angle) * label.height - turned.width) / 2
    y = y0 + (math.sin(angle) * label.width - math.cos(angle) * label.height - turned.height) / 2
    picture.paste(turned, (max(round(x), 0), max(round(y), 0)), turned)


def _draw_page(grey: Image.Image, lines: list[PageLine]) -> Image.Image:
    zoom = max(LEAST_SIDE // max(grey.size), 1)
    picture = grey.resize((grey.width * zoom, grey.height * zoom)).convert("RGB")
    for line in lines:
        corners = [(x * zoom, y * zoom) for x, y in line.corners]
        colour = SURE if line.reading.confidence >= LEAST_SURE else DOUBTFUL
        ImageDraw.Draw(picture).line([*corners, corners[0]], colour, 2)
        _write_above(picture, corners, line.reading.text, colour)
    return picture


def _is_drawing(path: Path) -> bool:
    return MARK.encode() in path.read_bytes()


def check_drawing(out: PathLike) -> None:
    if Path(out).suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise InkmoteError(f"{out}: a drawing is a .png or a .jpg; name it so")
    refuse_foreign([Path(out)], _is_drawing, REMEDY)


def draw(image: ImageSource, page: Page, *, out: PathLike | None = None) -> Image.Image:
    """A file's pages stand one below the other. Given `out`, it is saved there too."""
    pictures, pixels = [], 0
    for number, grey in enumerate(open_pages(image), 1):
        pictures.append(_draw_page(grey, [line for line in page.lines if line.page == number]))
        if (pixels := pixels + math.prod(pictures[-1].size)) > MOST_PIXELS:
            raise InkmoteError("too many pages for one drawing; draw them from separate files")
    sheet = Image.new("RGB", (max(p.width for p in pictures), sum(p.height for p in pictures)))
    top = 0
    for picture in pictures:
        sheet.paste(picture, (0, top))
        top += picture.height
    if out is not None:
        check_drawing(out)
        content, notes = io.BytesIO(), PngImagePlugin.PngInfo()
        notes.add_text("Software", MARK)
        kind = "PNG" if Path(out).suffix.lower() == ".png" else "JPEG"
        sheet.save(content, kind, pnginfo=notes, comment=MARK, quality=90)
        write_output({Path(out): content.getvalue()}, _is_drawing, REMEDY)
    return sheet

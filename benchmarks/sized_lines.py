"""Lines that come to a chosen number of a model's columns."""

from inkmote.core.prepare import prepare
from inkmote.model.folder import load_image
from PIL import Image, ImageDraw, ImageFont

# A face, its size as a share of the height, and a text. What a model cannot read costs retries.
LATIN = "DejaVuSans.ttf", 0.7, "Pack my box with five dozen jugs, lot 4471. "
AJAMI = "Harmattan-Regular.ttf", 0.7, "مُوتَا تَا ڟَیَا أَ کَاسُوَا "


def line_of(columns: int, model: str = "latin") -> Image.Image:
    """As high as the model's input, and cut off at the first width that is wide enough."""
    settings = load_image(model).settings
    face, size, text = AJAMI if settings.mirrored else LATIN
    font = ImageFont.truetype(face, settings.height * size)
    line = Image.new("L", (2 * columns, settings.height), 255)
    ImageDraw.Draw(line).text((2, 2), text * (1 + columns // 150), 0, font)
    width = columns * 3 // 4
    while (missing := columns - prepare(line.crop((0, 0, width, line.height)), settings).width) > 0:
        width += 1 + missing // 2
    return line.crop((0, 0, width, line.height))

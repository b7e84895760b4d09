"""Draws the README's picture: lines in held-out faces, each above what the shipped model reads."""

import inkmote
from inkmote.recipe import StyleName
from inkmote.synth.dice import Dice
from inkmote.synth.fonts import pick_face
from inkmote.synth.styles import STYLES
from PIL import Image, ImageDraw, ImageFont

LINES: dict[StyleName, str] = {
    "print": "Işık 25 °C üzerinde çalışır.",
    "camera": "Son kullanma tarihi: 14.03.2028",
    "scan": "Conserver à l’abri de la lumière",
    "receipt": "TOTAL (2 items) €18.40",
    "sign": "PLATFORM",
    "typewriter": "Keep this side up.",
}
CELL_WIDTH, CELL_HEIGHT = 440, 84


def main() -> None:
    reader, font = inkmote.Reader(), ImageFont.truetype("DejaVuSansMono.ttf", 17)
    picture = Image.new("RGB", (2 * CELL_WIDTH, len(LINES) // 2 * CELL_HEIGHT), "white")
    for number, (style, text) in enumerate(LINES.items()):
        dice = Dice(text)
        face = pick_face(dice, ["Charis SIL", "Carlito"], bold=False)
        line = Image.fromarray(STYLES[style].draw(dice, face, text))
        zoom = min((CELL_WIDTH - 24) / line.width, 44 / line.height)
        x, y = 10 + number % 2 * CELL_WIDTH, 6 + number // 2 * CELL_HEIGHT
        picture.paste(line.resize((round(line.width * zoom), round(line.height * zoom))), (x, y))
        ImageDraw.Draw(picture).text((x, y + 48), reader.read(line).text, "#0645ad", font)
    picture.save("docs/lines.png", optimize=True)


if __name__ == "__main__":
    main()

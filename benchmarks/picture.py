"""Draws the README's picture: held-out lines, each above what the shipped model reads."""

import inkmote
from inkmote.recipe import StyleName, load_recipe
from inkmote.synth.renderer import Renderer
from PIL import Image, ImageDraw, ImageFont

STYLES: tuple[StyleName, ...] = ("print", "camera", "scan", "receipt", "sign", "typewriter")
CELL_WIDTH, CELL_HEIGHT = 440, 84


def main() -> None:
    renderer, reader = Renderer(load_recipe("latin"), "held-out"), inkmote.Reader()
    picture = Image.new("RGB", (2 * CELL_WIDTH, len(STYLES) // 2 * CELL_HEIGHT), "white")
    font = ImageFont.truetype("DejaVuSansMono.ttf", 17)
    for number, style in enumerate(STYLES):
        lines = (renderer.render(f"picture/{number}/{seed}", style) for seed in range(999))
        line = next(
            line for line in lines if (6 if style == "sign" else 20) <= len(line.text) <= 30
        )
        shown = Image.fromarray(line.pixels)
        zoom = min((CELL_WIDTH - 24) / shown.width, 44 / shown.height)
        x, y = 10 + number % 2 * CELL_WIDTH, 6 + number // 2 * CELL_HEIGHT
        picture.paste(shown.resize((round(shown.width * zoom), round(shown.height * zoom))), (x, y))
        ImageDraw.Draw(picture).text((x, y + 48), reader.read(line.pixels).text, "#0645ad", font)
    picture.save("docs/lines.png", optimize=True)


if __name__ == "__main__":
    main()

"""Page CER against that of the same lines cropped, on rendered pages in held-out faces."""

import argparse
from pathlib import Path

import inkmote
from inkmote.lines.metrics import score
from inkmote.recipe import load_recipe
from inkmote.synth.dice import Dice
from inkmote.synth.fonts import matching_families, pick_face
from inkmote.synth.language import Language
from inkmote.synth.pages import RenderedPage, render_page

# Size in pixels, the range of type sizes, and the most columns.
FORMATS = {
    "320x240 frame": ((320, 240), (13, 20), 1),
    "640x480 frame": ((640, 480), (13, 18), 2),
    "A4 at 150 dpi": ((1240, 1754), (19, 26), 3),
    "A4 at 300 dpi": ((2480, 3508), (38, 52), 3),
}


def make_page(model: str, language: Language, name: str, number: int) -> RenderedPage:
    recipe, dice = load_recipe(model), Dice(f"{name}/{number}")
    assert recipe.data
    size, type_sizes, columns = FORMATS[name]
    face = pick_face(dice, matching_families(recipe.data.held_out_fonts), bold=False)
    sentences = dice.choices(language.sentences, k=1000) if language.sentences else []
    words = " ".join(sentences).split() or [language.word(dice) for _ in range(3000)]
    usable = [word for word in words if set(word) <= set(recipe.alphabet) and face.covers(word)]
    return render_page(dice, face, usable, size, dice.randint(*type_sizes), 1 + number % columns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="latin")
    parser.add_argument("--language", default="tr")
    parser.add_argument("--corpus", type=Path)
    parser.add_argument("--pages", type=int, default=24, help="of each format")
    args = parser.parse_args()
    reader, language = inkmote.Reader(args.model), Language(args.language, args.corpus, "held-out")
    print("| Pages | Page CER | Cropped lines' CER |\n|---|---|---|")
    for name in FORMATS:
        whole, cropped = [], []
        for number in range(args.pages):
            page = make_page(args.model, language, name, number)
            label = "\n".join(page.texts)
            whole.append((label, reader.read_page(page.pixels).text))
            cropped.append((label, "\n".join(reader.read(crop).text for crop in page.crops)))
        print(f"| {name} | {score(whole).cer:.2f}% | {score(cropped).cer:.2f}% |", flush=True)


if __name__ == "__main__":
    main()

"""`synth`: rendered lines as a folder of image and label pairs."""

from pathlib import Path

from PIL import Image
from tqdm import tqdm

from inkmote.defaults import SYNTH_COUNT
from inkmote.errors import InkmoteError
from inkmote.files import PathLike
from inkmote.lines.datasets import LABEL_SUFFIX
from inkmote.recipe import load_recipe
from inkmote.synth.renderer import Renderer


def synthesize(
    recipe: PathLike,
    *,
    out: PathLike,
    count: int = SYNTH_COUNT,
    seed: int = 0,
    held_out: bool = False,
    corpus: PathLike | None = None,
) -> list[Path]:
    """`held_out` renders sentences and faces that training never sees. Returns the images."""
    folder, images = Path(out), []
    if count < 1:
        raise InkmoteError("--count must be at least 1")
    # Lines left from another run would pass as this one's, and could mix held-out with training.
    if folder.exists() and any(folder.iterdir()):
        raise InkmoteError(f"{folder} is not empty; choose a new --out")
    renderer = Renderer(
        load_recipe(recipe), "held-out" if held_out else "train", Path(corpus) if corpus else None
    )
    folder.mkdir(parents=True, exist_ok=True)
    for number in tqdm(range(count), "rendering", unit=" lines", disable=None):
        line = renderer.render(f"{seed}-{number:06}")
        stem = f"{line.group}__{line.name}"
        images.append(folder / f"{stem}.png")
        Image.fromarray(line.pixels).save(images[-1], compress_level=1)
        (folder / f"{stem}{LABEL_SUFFIX}").write_text(line.text + "\n", encoding="utf-8")
    return images

"""`synth`: rendered lines, or scenes for a finder, as a folder of image and label pairs."""

import json
from pathlib import Path

from PIL import Image
from tqdm import tqdm

from inkmote.defaults import SYNTH_COUNT
from inkmote.errors import InkmoteError
from inkmote.files import PathLike
from inkmote.lines.datasets import LABEL_SUFFIX
from inkmote.recipe import FinderRecipe, load_any_recipe
from inkmote.synth.language import Split
from inkmote.synth.renderer import Renderer
from inkmote.synth.scenes import CAPITALS_OF_BOX, Scene, SceneRenderer


def _boxes(scene: Scene) -> str:
    """As a person would draw them. A line that runs out of the picture counts as illegible."""
    boxes = []
    for outline in scene.outlines:
        top, bottom = outline.points[[0, 2]], outline.points[[3, 5]]
        room = (bottom - top) * (1 / CAPITALS_OF_BOX - 1) / 2
        corners = [*(top - room), *(bottom + room)[::-1]]
        inside = [
            (point >= 0).all() and (point <= len(scene.pixels)).all() for point in outline.points
        ]
        if any(inside):
            rounded = [[round(float(x), 1), round(float(y), 1)] for x, y in corners]
            boxes.append(
                {"text": outline.text if all(inside) and outline.text else None, "corners": rounded}
            )
    return json.dumps(boxes, ensure_ascii=False) + "\n"


def synthesize(
    recipe: PathLike,
    *,
    out: PathLike,
    count: int = SYNTH_COUNT,
    seed: int = 0,
    held_out: bool = False,
    corpus: PathLike | None = None,
    photos: PathLike | None = None,
) -> list[Path]:
    """`held_out` renders sentences and faces that training never sees. Returns the images."""
    folder, images = Path(out), []
    if count < 1:
        raise InkmoteError("--count must be at least 1")
    # Lines left from another run would pass as this one's, and could mix held-out with training.
    if folder.exists() and any(folder.iterdir()):
        raise InkmoteError(f"{folder} is not empty; choose a new --out")
    settings = load_any_recipe(recipe)
    split: Split = "held-out" if held_out else "train"
    sources = split, Path(corpus) if corpus else None, Path(photos) if photos else None
    renderer = (
        SceneRenderer(settings, *sources)
        if isinstance(settings, FinderRecipe)
        else Renderer(settings, *sources)
    )
    folder.mkdir(parents=True, exist_ok=True)
    for number in tqdm(range(count), "rendering", unit=" pictures", disable=None):
        made = renderer.render(name := f"{seed}-{number:06}")
        if isinstance(made, Scene):
            stem, suffix, label = name, ".corners.json", _boxes(made)
        else:
            stem, suffix, label = f"{made.group}__{made.name}", LABEL_SUFFIX, made.text + "\n"
        images.append(folder / f"{stem}.png")
        Image.fromarray(made.pixels).save(images[-1], compress_level=1)
        (folder / f"{stem}{suffix}").write_text(label, encoding="utf-8")
    return images

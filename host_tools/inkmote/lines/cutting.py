"""Opens the pixels of a labelled line, cut level out of its picture if it is a box."""

import functools
import math
from pathlib import Path

from PIL import Image, ImageStat

from inkmote.errors import InkmoteError
from inkmote.lines.images import MAX_PIXELS, count_pages, open_grey
from inkmote.lines.samples import Corners, Sample


def cut_level(picture: Image.Image, corners: Corners) -> Image.Image:
    top_left, top_right, bottom_right, bottom_left = corners
    width = round(max(math.dist(top_left, top_right), math.dist(bottom_left, bottom_right)))
    height = round(max(math.dist(top_left, bottom_left), math.dist(top_right, bottom_right)))
    xs, ys = zip(*corners, strict=True)
    left, right = max(math.floor(min(xs)), 0), min(math.ceil(max(xs)), picture.width)
    top, bottom = max(math.floor(min(ys)), 0), min(math.ceil(max(ys)), picture.height)
    if left >= right or top >= bottom or not 0 < width * height <= MAX_PIXELS:
        raise InkmoteError(
            f"the box is empty, or outside the picture's {picture.width} x {picture.height} "
            "pixels; label the picture at its present size"
        )
    # Black beyond the picture's edge would look like ink.
    paper = ImageStat.Stat(picture.crop((left, top, right, bottom))).median[0]
    quad = (*top_left, *bottom_left, *bottom_right, *top_right)
    return picture.transform(
        (width, height), Image.Transform.QUAD, quad, Image.Resampling.BICUBIC, fillcolor=paper
    )


def open_labelled(path: Path) -> Image.Image:
    """A picture as 8-bit grey. Labels name no page, so a file of several is refused."""
    if (pages := count_pages(path)) > 1:
        raise InkmoteError(f"{path}: holds {pages} pages; save and label each as its own image")
    return open_grey(path)


@functools.lru_cache(maxsize=1)
def _last_picture(path: Path, version: tuple[int, int]) -> Image.Image:
    return open_labelled(path)


def open_sample(sample: Sample) -> Image.Image:
    """8-bit grey. Boxes that follow one another on a picture decode it once."""
    if sample.corners is None or not sample.path.is_file():
        return open_labelled(sample.path)
    status = sample.path.stat()
    picture = _last_picture(sample.path, (status.st_mtime_ns, status.st_size))
    return cut_level(picture, sample.corners)

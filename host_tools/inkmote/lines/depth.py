"""Brings 16-bit and floating-point pixels to 8 bits, whatever part of their range they use."""

import math
from array import array

from PIL import Image, ImageFilter, ImageMath, ImageOps

SAMPLED_PIXELS = 100_000
FEW_PIXELS = 12  # fewer than any text has
RARE_SHARE = 0.005  # of the pixels, at each end of the range
STRAY_DISTANCE = 2  # beyond the other pixels, in multiples of their whole range
LARGEST = 1e37  # so that differences stay finite


def _extrema(deep: Image.Image) -> tuple[float, float]:
    return deep.getextrema()  # type: ignore[return-value]


def _common_tones(deep: Image.Image) -> tuple[float, float, float]:
    """The lowest, the median and the highest, from an even sample and without the rare ones."""
    step = math.ceil(math.sqrt(deep.width * deep.height / SAMPLED_PIXELS))
    size = math.ceil(deep.width / step), math.ceil(deep.height / step)
    sample = array("f", deep.resize(size, Image.Resampling.NEAREST).tobytes())
    tones = sorted(tone for tone in sample if abs(tone) <= LARGEST) or [0.0]
    rare = min(max(int(RARE_SHARE * len(tones)), FEW_PIXELS), len(tones) // 4)
    return tones[rare], tones[len(tones) // 2], tones[-1 - rare]


def _stroke_tones(deep: Image.Image, paper: float) -> tuple[float, float]:
    """The range that three pixels of some 3 x 3 reach, as those of the thinnest stroke do."""
    padded = ImageOps.expand(deep, 1, paper)  # type: ignore[arg-type]
    darker, lighter = (padded.filter(ImageFilter.RankFilter(3, rank)) for rank in (2, 6))
    return _extrema(darker)[0], _extrema(lighter)[1]


def _near(deep: Image.Image, low: float, high: float) -> Image.Image:
    """A mask of the pixels in or near that range, which NaN never is."""
    reach = STRAY_DISTANCE * (high - low)
    return ImageMath.lambda_eval(
        lambda names: (names["deep"] >= low - reach) * (names["deep"] <= high + reach) * 255,
        deep=deep,
    ).convert("L")


def to_eight_bits(deep: Image.Image) -> Image.Image:
    """Stretches an image of mode F. Hot, dead and NaN pixels become paper first, or they would
    leave the text no contrast."""
    low, paper, high = _common_tones(deep)
    blank, kept = Image.new("F", deep.size, paper), _near(deep, low, high)
    if kept.histogram()[0] > FEW_PIXELS:  # the rare tones may be a little text on much paper
        numbers = Image.composite(deep, blank, _near(deep, -LARGEST, LARGEST))
        kept = _near(deep, *_stroke_tones(numbers, paper))
    deep = Image.composite(deep, blank, kept)
    low, high = _extrema(deep)
    gain = 255 / ((high - low) or 1)
    return deep.point(lambda value: value * gain + (0.5 - low * gain)).convert("L")

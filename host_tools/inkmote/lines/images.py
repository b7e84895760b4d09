"""Opens any ordinary image as 8-bit grey."""

import warnings
from typing import Any

from PIL import Image, ImageChops, ImageOps, ImageStat, UnidentifiedImageError

from inkmote.errors import InkmoteError
from inkmote.files import PathLike

MAX_PIXELS = 80_000_000
MAX_SIDE = 65535
ImageSource = PathLike | Image.Image | Any  # the last is a NumPy array of rows


def _too_large(name: object) -> InkmoteError:
    return InkmoteError(
        f"{name}: larger than {MAX_PIXELS:,} pixels or {MAX_SIDE:,} a side; "
        "crop it or scale it down"
    )


def _flatten(image: Image.Image) -> Image.Image:
    """Put a transparent image on a ground that its ink stands out from."""
    grey, alpha = image.convert("RGBA").convert("LA").split()
    if alpha.getextrema() == (255, 255):
        return grey
    solid = alpha.point(lambda value: 255 * (value >= 128))
    shown = ImageStat.Stat(grey, solid if solid.getbbox() else alpha)
    if not shown.count[0]:
        return Image.new("L", image.size, 255)
    # Opaque parts of two tones bring their own paper: continue it. Else they are the ink.
    ground = shown.median[0] if shown.stddev[0] > 30 else 255 * (shown.mean[0] < 128)
    return ImageChops.composite(grey, Image.new("L", image.size, ground), alpha)


def _to_grey(image: Image.Image) -> Image.Image:
    if image.mode in ("I", "F") or image.mode.startswith("I;16"):
        deep = image.convert("F")
        low, high = (float(value) for value in deep.getextrema())  # type: ignore[arg-type]
        gain = 255 / ((high - low) or 1)
        return deep.point(lambda value: value * gain + (0.5 - low * gain)).convert("L")
    if image.mode == "LAB":
        return image.getchannel("L")
    return _flatten(image) if image.has_transparency_data else image.convert("L")


def open_grey(source: ImageSource) -> Image.Image:
    """Takes a path, a Pillow image or an array. Applies EXIF rotation."""
    if hasattr(source, "__array_interface__") and not isinstance(source, Image.Image):
        source = Image.fromarray(source)  # type: ignore[arg-type]
    name = "the image" if isinstance(source, Image.Image) else source
    try:
        with warnings.catch_warnings(action="ignore"):
            image = source if isinstance(source, Image.Image) else Image.open(source)
            if image.width * image.height > MAX_PIXELS or max(image.size) > MAX_SIDE:
                raise _too_large(name)
            return _to_grey(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError as error:
        raise _too_large(name) from error
    except UnidentifiedImageError as error:
        raise InkmoteError(
            f"{name}: not an image; give a PNG, JPEG, TIFF, BMP or WebP file"
        ) from error
    except (OSError, SyntaxError, ValueError) as error:
        if reason := getattr(error, "strerror", None):
            raise InkmoteError(f"{name}: {reason.lower()}; check the path") from error
        raise InkmoteError(f"{name}: damaged image ({error}); save or copy it again") from error

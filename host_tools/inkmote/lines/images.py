"""Opens any ordinary image, or each of its pages, as 8-bit grey."""

import contextlib
import os
import struct
from collections.abc import Generator, Iterator
from typing import Any

from PIL import ExifTags, Image, ImageChops, ImageOps, ImageStat, UnidentifiedImageError

from inkmote.errors import InkmoteError
from inkmote.files import PathLike

MAX_PIXELS = 80_000_000
MAX_SIDE = 65535
MAX_PAGES = 1000
# Their further frames are previews, depth maps or layers of the one picture.
ONE_PAGE_FORMATS = ("MPO", "PSD")
TIFF_SUBFILE_TYPE, TIFF_THUMBNAIL_OR_MASK = 254, 0b101
ON_ITS_SIDE = (5, 6, 7, 8)  # EXIF orientations
LUMA = (0.299, 0.587, 0.114)
# Pillow turns these into its own error only for a file's first frame.
DECODER_FAULTS = (OSError, SyntaxError, ValueError, EOFError, LookupError, TypeError, struct.error)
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


def _to_grey(image: Image.Image, name: object) -> Image.Image:
    if image.width * image.height > MAX_PIXELS or max(image.size) > MAX_SIDE:
        raise _too_large(name)
    if not image.width * image.height:
        raise InkmoteError(f"{name}: has no pixels; check how it was cropped")
    image = ImageOps.exif_transpose(image)
    if image.mode in ("I", "F") or image.mode.startswith("I;16"):
        from inkmote.lines.depth import to_eight_bits  # rare, and slow to import

        return to_eight_bits(image.convert("F"))
    if image.mode == "LAB":
        return image.getchannel("L")
    return _flatten(image) if image.has_transparency_data else image.convert("L")


def _from_array(source: Any) -> Image.Image:
    import numpy as np

    rows = np.asarray(source)
    channels = rows.shape[2] if rows.ndim == 3 else 1
    if rows.ndim not in (2, 3) or not 1 <= channels <= 4 or rows.dtype.kind not in "buif":
        raise InkmoteError(
            f"the image: an array of {rows.dtype} in the shape {rows.shape}; "
            "give numbers as height x width, or height x width x 1 to 4 channels"
        )
    rows = rows.reshape(*rows.shape[:2], channels)
    if rows.dtype == np.uint8 or (rows.dtype.kind in "ui" and ((rows >= 0) & (rows <= 255)).all()):
        return Image.fromarray((rows if channels > 1 else rows[..., 0]).astype(np.uint8))
    # Pillow has no deep colour, so the channels are mixed here.
    rows = rows.astype(np.float32)
    grey = rows[..., :3] @ np.array(LUMA, np.float32) if channels >= 3 else rows[..., 0]
    if channels in (2, 4):
        alpha = np.nan_to_num(rows[..., -1]).clip(0)
        opacity = Image.fromarray((alpha / (alpha.max(initial=0) or 1) * 255).astype(np.uint8))
        return Image.merge("LA", (_to_grey(Image.fromarray(grey), "the image"), opacity))
    return Image.fromarray(grey)


@contextlib.contextmanager
def _explaining_faults(name: object) -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError as error:
        raise _too_large(name) from error
    except UnidentifiedImageError as error:
        raise InkmoteError(
            f"{name}: not an image; give a PNG, JPEG, TIFF, BMP or WebP file"
        ) from error
    except DECODER_FAULTS as error:
        if reason := getattr(error, "strerror", None):
            raise InkmoteError(f"{name}: {reason.lower()}; check the path") from error
        raise InkmoteError(f"{name}: damaged image ({error}); save or copy it again") from error


def _page_frames(image: Image.Image, name: object) -> list[int]:
    """The numbers of the frames that are pages."""
    if image.format in ONE_PAGE_FORMATS or not getattr(image, "is_animated", False):
        return [image.tell()]
    pages = []
    for frame in range(getattr(image, "n_frames", 1)):
        if image.format == "TIFF":
            image.seek(frame)
            if image.getexif().get(TIFF_SUBFILE_TYPE, 0) & TIFF_THUMBNAIL_OR_MASK:
                continue
        pages.append(frame)
        if len(pages) > MAX_PAGES:
            raise InkmoteError(f"{name}: more than {MAX_PAGES:,} pages; split the file")
    return pages or [0]


@contextlib.contextmanager
def _open_file(path: PathLike) -> Iterator[tuple[Image.Image, list[int]]]:
    with contextlib.ExitStack() as stack:
        with _explaining_faults(path):
            image = stack.enter_context(Image.open(path))
            if image.format == "TIFF":
                image.filename = ""  # else Pillow maps the file, which garbles a turned picture
            frames = _page_frames(image, path)
        yield image, frames


def count_pages(path: PathLike) -> int:
    with _open_file(path) as (_, frames):
        return len(frames)


def picture_size(path: PathLike) -> tuple[int, int]:
    """As `open_grey` would give it."""
    with _open_file(path) as (image, _), _explaining_faults(path):
        # Pillow has turned a TIFF's size already.
        orientation = image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation)
        return (image.height, image.width) if orientation in ON_ITS_SIDE else image.size


def open_pages(source: ImageSource) -> Generator[Image.Image, None, None]:
    """Each page or frame of a file, decoded when its turn comes and turned as its EXIF says.
    An array is one page, and so is a Pillow image: the frame that its owner has chosen."""
    if isinstance(source, Image.Image) or hasattr(source, "__array_interface__"):
        with _explaining_faults("the image"):
            image = source if isinstance(source, Image.Image) else _from_array(source)
            page = _to_grey(image, "the image")
        yield page
        return
    if not isinstance(source, str | os.PathLike) and not hasattr(source, "read"):
        raise InkmoteError(
            f"the image: {type(source).__name__} is not an image; "
            "give a path, a Pillow image or a NumPy array"
        )
    with _open_file(source) as (image, frames):
        for frame in frames:
            with _explaining_faults(source):
                image.seek(frame)
                page = _to_grey(image, source)
            yield page


def open_grey(source: ImageSource) -> Image.Image:
    """The first page of a path, a Pillow image or an array."""
    with contextlib.closing(open_pages(source)) as pages:
        return next(pages)

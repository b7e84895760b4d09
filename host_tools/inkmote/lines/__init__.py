"""Line images and their labels, as files and in memory."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Pixels = NDArray[np.uint8]
else:
    Pixels = Any  # `inkmote read` starts faster without NumPy


UNKNOWN = "\ufffd"  # in an alphabet, it stands for every sign that the alphabet lacks


class Outline(NamedTuple):
    """Where a line's capitals are, as the six points of an inkmote_strip, in pixels."""

    points: Any
    light: bool  # on a darker ground
    is_found: bool = False  # by the finder, and so with its errors
    text: str = ""


class Line(NamedTuple):
    """A labelled image. Lines of one group share a font, a document or a writer."""

    pixels: Pixels
    text: str
    group: str
    name: str
    outline: Outline | None = None

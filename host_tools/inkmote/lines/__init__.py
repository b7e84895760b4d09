"""Line images and their labels, as files and in memory."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Pixels = NDArray[np.uint8]
else:
    Pixels = Any  # `inkmote read` starts faster without NumPy


class Line(NamedTuple):
    """A labelled image. Lines of one group share a font, a document or a writer."""

    pixels: Pixels
    text: str
    group: str
    name: str

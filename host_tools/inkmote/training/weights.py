"""Float weights on disk: plain arrays, so that loading them runs no code."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkmote.errors import InkmoteError
from inkmote.files import write_atomically

Arrays = dict[str, NDArray[Any]]


def save_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    content = io.BytesIO()
    np.savez(content, **arrays)
    write_atomically(path, content.getvalue())


def load_arrays(path: Path) -> Arrays:
    try:
        with np.load(path, allow_pickle=False) as archive:
            return dict(archive)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise InkmoteError(
            f"{path}: missing or damaged; restore it or train the model again"
        ) from error


def adapt_alphabet(fresh: Arrays, learnt: Arrays, old: str, new: str) -> Arrays:
    """Keep all that was learnt. A new letter starts unlikely, so the old ones still read."""
    kernel, bias = (
        fresh["head.kernel"] * 0.1,
        np.full_like(fresh["head.bias"], learnt["head.bias"].min() - 2),
    )
    for index, source in enumerate([0, *(old.find(char) + 1 or None for char in new)]):
        if source is not None:
            kernel[:, index], bias[index] = (
                learnt["head.kernel"][:, source],
                learnt["head.bias"][source],
            )
    return learnt | {"head.kernel": kernel, "head.bias": bias}

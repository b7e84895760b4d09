"""Imports Keras quietly, on TensorFlow or else on JAX, with the settings that train fastest."""

import contextlib
import importlib.util
import os
from collections.abc import Iterator

if not importlib.util.find_spec("tensorflow") and importlib.util.find_spec("jax"):
    os.environ.setdefault("KERAS_BACKEND", "jax")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# These operations are too small to split finely; running two side by side wastes less.
os.environ.setdefault("TF_NUM_INTRAOP_THREADS", str(max((os.cpu_count() or 1) // 3, 1)))
os.environ.setdefault("TF_NUM_INTEROP_THREADS", "2")


@contextlib.contextmanager
def _without_native_stderr() -> Iterator[None]:
    """TensorFlow prints notices as it loads, before it reads its own log level."""
    with open(os.dup(2), "wb") as original, open(os.devnull, "wb") as sink:  # noqa: PTH123
        os.dup2(sink.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(original.fileno(), 2)


with _without_native_stderr():
    import keras
    from keras import ops

COMPILES_EACH_SHAPE: bool = keras.backend.backend() == "jax"

__all__ = ["COMPILES_EACH_SHAPE", "keras", "ops"]

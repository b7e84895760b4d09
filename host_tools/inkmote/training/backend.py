"""Imports Keras with the settings that train fastest on a CPU."""

import os

os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# These operations are too small to split finely; running two side by side wastes less.
os.environ.setdefault("TF_NUM_INTRAOP_THREADS", str(max((os.cpu_count() or 1) // 3, 1)))
os.environ.setdefault("TF_NUM_INTEROP_THREADS", "2")

import keras
from keras import ops

__all__ = ["keras", "ops"]

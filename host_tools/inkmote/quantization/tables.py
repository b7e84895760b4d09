"""Lookup tables that give what TFLM's int16 LOGISTIC and TANH give."""

import numpy as np

from inkmote.quantization.layers import Array


def sigmoid_knots() -> Array:
    """Q16 at steps of 1/24, each moved to halve the error of interpolating between them."""
    curve = 65536 / (1 + np.exp(-np.arange(-1, 257) / 24))
    knots = np.round(curve[1:-1] - np.diff(curve, 2) / 16).astype(np.int64)
    knots[-1] = 65535
    return knots


def _interpolate(position: Array, bits: int, saturated: int) -> Array:
    knots, index = sigmoid_knots(), np.minimum(position >> bits, 254)
    between = (knots[index] << bits) + position % (1 << bits) * (knots[index + 1] - knots[index])
    return np.where(position >> bits < 255, between, saturated)


def gate_tables() -> tuple[Array, Array]:
    """Sigmoid and tanh in Q15, for each int8 gate from -128 up."""
    gates = np.arange(-128, 128)
    position = np.abs(gates) * 256 * 3
    sigmoid = (_interpolate(position, 9, 0x7FFF << 10) + 512) >> 10
    tanh = (_interpolate(position, 8, 0xFFFF << 8) - (1 << 23) + 128) >> 8
    return np.where(gates < 0, 32768 - sigmoid, sigmoid), np.sign(gates) * tanh

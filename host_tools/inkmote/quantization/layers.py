"""A layer in int8, and the arithmetic of getting there."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkmote.core._c import lib
from inkmote.shapes import Block

Array = NDArray[Any]


class Scale(NamedTuple):
    """real = step * (int8 - zero)"""

    step: float
    zero: int

    def snap(self, values: Array) -> Array:
        return np.asarray(
            ((np.round(values / self.step) + self.zero).clip(-128, 127) - self.zero) * self.step
        )

    def clipped(self, values: Array) -> float:
        steps = values / self.step + self.zero
        return float(np.mean((steps < -128.5) | (steps > 127.5)))


H_SCALE = Scale(1 / 128, 0)
GATE_SCALE = Scale(1 / 16, 0)


def short(scale: Any) -> Array:
    """Round up to 12 significant bits. Products of such scales are exact in float32, so every
    TFLM port derives the same multiplier from them, whichever precision it works in."""
    fraction, exponent = np.frexp(np.asarray(scale, np.float64))
    return np.asarray(np.ldexp(np.ceil(fraction * 4096) / 4096, exponent))


@dataclass(frozen=True)
class Layer:
    name: str
    weights: NDArray[np.int8]  # (output, column, row, channel); (output, input) if dense
    weight_scales: Array  # one for each output of a convolution; one in all for a dense layer
    bias: NDArray[np.int32]
    input: Scale
    output: Scale
    block: Block


def _round_with_feedback(weights: Array, inputs: Array) -> Array:
    """Round one input's weights at a time, and let the later ones make up for the error as far as
    the inputs are correlated (the GPTQ method). Weights are (output, input), in steps."""
    covariance = np.atleast_2d(np.cov(inputs, rowvar=False))
    covariance += np.eye(len(covariance)) * (0.02 * covariance.diagonal().mean() + 1e-9)
    spread = np.linalg.cholesky(np.linalg.inv(covariance)).T
    weights = weights.copy()
    for index in range(weights.shape[1]):
        rounded = weights[:, index].round().clip(-127, 127)
        error = (weights[:, index] - rounded) / spread[index, index]
        weights[:, index:] -= np.outer(error, spread[index, index:])
        weights[:, index] = rounded
    return weights


def quantize_matrix(
    weights: Array, bias: Array, inputs: Array, ends: tuple[Scale, Scale], per_output: bool
) -> tuple[NDArray[np.int8], Array, NDArray[np.int32]]:
    """Weights are (output, input); inputs are a real sample. Returns weights, scales, bias."""
    source, target = ends
    # The floors keep a dead output's shift and bias within what the kernels take.
    floor = np.maximum(
        target.step / source.step * 2.0**-lib.INKMOTE_MAX_SHIFT,
        np.abs(bias) / source.step * 4 / lib.INKMOTE_MAX_BIAS,
    )
    scales = np.maximum(np.abs(weights).max(axis=1) / 127, floor)
    scales = short(scales if per_output else scales.max(keepdims=True))
    rounded = _round_with_feedback(weights / scales[:, None], inputs)
    bias = bias + (weights - rounded * scales[:, None]) @ inputs.mean(axis=0)
    return (
        rounded.astype(np.int8),
        scales,
        np.round(bias / (scales * source.step)).astype(np.int32),
    )

"""The finder in int8: a graph for each layer, which gives a few positions of one output row."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from inkmote.core.finder import SPREAD, UNIT
from inkmote.quantization.calibrate import SAMPLES_A_LAYER, LayerReport, quantize_convolution
from inkmote.quantization.layers import Array, Layer, Scale
from inkmote.recipe import FinderRecipe
from inkmote.shapes import Shape
from inkmote.training.finder_examples import Example
from inkmote.training.finder_network import cell_error, finder_arrays
from inkmote.training.weights import Arrays

LEVEL_SCALE, CELL_SCALE = Scale(1 / SPREAD, 0), Scale(1 / UNIT, 0)


def _patches(shape: Shape, x: Array) -> Array:
    """(picture, row, column, inputs), with the inputs in the order of Keras's kernel."""
    kernel, stride = shape.kernel_rows, shape.stride_rows
    pads = (kernel - stride) // 2, (kernel - stride + 1) // 2
    windows = sliding_window_view(np.pad(x, ((0, 0), pads, pads, (0, 0))), (kernel,) * 2, (1, 2))
    windows = windows[:, ::stride, ::stride].transpose(0, 1, 2, 4, 5, 3)
    return windows.reshape(*windows.shape[:3], -1)


def _run(layer: Layer, patches: Array) -> Array:
    """What the int8 layer gives, as real numbers."""
    matrix = layer.weights.reshape(len(layer.weights), -1) * layer.weight_scales[:, None]
    bias = layer.bias * layer.weight_scales * layer.input.step
    return layer.output.snap(patches @ matrix.T.astype(np.float32) + bias.astype(np.float32))


def calibrate_finder(
    recipe: FinderRecipe, weights: Arrays, examples: Sequence[Example]
) -> tuple[list[Layer], list[LayerReport], float]:
    """Each layer is fitted to the int8 outputs of the one before. Also returns the cell error."""
    x: Array = finder_arrays(list(examples))[0] / np.float32(SPREAD)
    scale, rng, layers, reports = LEVEL_SCALE, np.random.default_rng(0), [], []
    for name, block in recipe.named_blocks.items():
        patches = _patches(block.convolution, x)
        flat = patches.reshape(-1, patches.shape[-1])
        sample = flat[rng.permutation(len(flat))[:SAMPLES_A_LAYER]].astype(np.float64)
        target = CELL_SCALE if name == "head" else None
        # One scale for all of a layer's weights keeps its graph small.
        layer, report = quantize_convolution(name, block, weights, sample, scale, target, False)
        x, scale = _run(layer, patches), layer.output
        # Keras's kernels are by row and then column; the core's are the other way.
        layers.append(replace(layer, weights=np.ascontiguousarray(layer.weights.swapaxes(1, 2))))
        reports.append(report)
    return layers, reports, cell_error([(list(examples), x)])

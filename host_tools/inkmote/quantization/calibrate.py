"""Chooses each layer's int8 grids from the float network's activations on sample lines."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from tqdm import tqdm

from inkmote.core.prepare import INK_RANGE, PAPER, Prepared
from inkmote.quantization.layers import (
    GATE_GRID,
    H_GRID,
    Array,
    Grid,
    Layer,
    quantize_matrix,
    short,
)
from inkmote.recipe import ConvBlock, Recipe
from inkmote.training.backend import keras
from inkmote.training.network import NORM_EPSILON, build_network, network_input, set_weights
from inkmote.training.weights import Arrays

SAMPLES_A_LAYER = 24000
LOGIT_DEPTH = 8  # a class this far below a frame's best adds nothing to any confidence


class LayerReport(NamedTuple):
    """Percentages. Errors are RMS, relative to the spread of the layer's float output."""

    name: str
    weight_error: float
    output_error: float
    clipped: float


def _patches(block: ConvBlock, x: Array) -> Array:
    """A view of (column, row, kernel column, kernel row, channel)."""
    x = np.pad(x, ((0, 0), (block.pad_rows, block.pad_rows), (0, 0)))
    windows = sliding_window_view(x, block.kernel[::-1], axis=(0, 1))
    return windows[:: block.stride[1], :: block.stride[0]].transpose(0, 1, 3, 4, 2)


def _sample_inputs(recipe: Recipe, weights: Arrays, lines: list[Prepared]) -> dict[str, Array]:
    """For each layer, a random sample of the vectors that its weights multiply."""
    network = build_network(recipe)
    set_weights(network, weights)
    blocks = {f"conv{number}": block for number, block in enumerate(recipe.network.conv)}
    steps = list(step_names(recipe))
    taps = {name: network.get_layer(name).input for name in [*blocks, *steps, "head"]}
    taps |= {f"{name}.h": network.get_layer(name).output for name in steps}
    probe = keras.Model(network.input, taps)
    probe.compile(jit_compile=False)
    samples, rng = defaultdict(list), np.random.default_rng(0)
    columns = sum(line.width for line in lines)
    for line in tqdm(lines, "calibrating", unit=" lines", disable=None, leave=False):
        seen = {
            name: batch[0]
            for name, batch in probe.predict_on_batch(network_input(recipe, [line])).items()
        }
        for name in [*blocks, *steps, "head"]:
            if name in blocks:
                vectors = _patches(blocks[name], seen[name])
            elif name in steps:
                earlier_h = np.pad(seen[f"{name}.h"], ((1, 0), (0, 0)))[:-1]
                vectors = np.hstack([seen[name], earlier_h])[:, None]
            else:
                vectors = seen[name][:, None]
            positions = vectors.shape[0] * vectors.shape[1]
            chosen = rng.permutation(positions)[: 2 + SAMPLES_A_LAYER * line.width // columns]
            samples[name].append(
                vectors[np.unravel_index(chosen, vectors.shape[:2])].reshape(len(chosen), -1)
            )
    return {name: np.concatenate(parts).astype(np.float64) for name, parts in samples.items()}


def step_names(recipe: Recipe) -> Iterator[str]:
    for number in range(len(recipe.network.lstm)):
        yield from (f"forward{number}", f"backward{number}")


def _least_scale(weights: Array, source: Grid) -> float:
    """The kernels take only multipliers below a half."""
    return float(2.01 * source.scale * np.abs(weights).max() / 127) + 1e-6


def _relu_grid(outputs: Array, least_scale: float) -> Grid:
    """The range that loses least to rounding and clipping together."""
    active = outputs[outputs > 0]
    highest = float(active.max(initial=1e-3))
    grids = [
        Grid(float(short(max(highest * share / 255, least_scale))), -128)
        for share in np.linspace(0.4, 1, 13)
    ]
    return min(grids, key=lambda grid: float(np.square(grid.snap(active) - active).sum()))


def _logit_grid(logits: Array, least_scale: float) -> Grid:
    best = logits.max(axis=1)
    low, high = min(np.quantile(best, 0.001) - LOGIT_DEPTH, 0), max(np.quantile(best, 0.999), 0)
    scale = float(short(max((high - low) / 255, least_scale)))
    return Grid(scale, int(np.clip(round(127 - high / scale), -128, 127)))


def _report(
    layer: Layer, inputs: Array, bias: Array, outputs: Array, relevant: Array
) -> LayerReport:
    """`relevant` leaves out the outputs that nothing later looks at."""
    matrix = layer.weights.reshape(len(layer.weights), -1) * layer.weight_scales[:, None]
    error = inputs @ matrix.T + bias * layer.weight_scales * layer.input.scale - outputs
    kept = outputs[relevant] if relevant.any() else np.zeros(1)
    spread = float(kept.std()) or 1
    rounding = layer.output.snap(kept) - kept
    return LayerReport(
        layer.name,
        100 * float(np.sqrt(np.mean(error**2))) / spread,
        100 * float(np.sqrt(np.mean(rounding**2))) / spread,
        100 * layer.output.clipped(kept),
    )


def _convolution(
    name: str, block: ConvBlock, weights: Arrays, inputs: Array, source: Grid
) -> tuple[Layer, LayerReport]:
    matrix, bias = weights[f"{name}.kernel"].T.astype(np.float64), weights[f"{name}.bias"]
    if block.batch_norm:
        norm = name.replace("conv", "norm")
        gain = weights[f"{norm}.gamma"] / np.sqrt(weights[f"{norm}.moving_variance"] + NORM_EPSILON)
        matrix = matrix * gain[:, None]
        bias = (bias - weights[f"{norm}.moving_mean"]) * gain + weights[f"{norm}.beta"]
    outputs = inputs @ matrix.T + bias
    target = _relu_grid(outputs, _least_scale(matrix, source))
    rounded, scales, steps = quantize_matrix(
        matrix, bias, inputs, (source, target), per_output=True
    )
    layer = Layer(
        name,
        rounded.reshape(block.filters, *block.kernel[::-1], -1),
        scales,
        steps,
        source,
        target,
        block,
    )
    return layer, _report(layer, inputs, steps, outputs, outputs > 0)


def _step(name: str, weights: Arrays, inputs: Array, source: Grid) -> tuple[Layer, LayerReport]:
    """x and h share one tensor on h's grid, so x's own grid moves into its weights and the bias."""
    of_x, of_h, bias = (
        weights[f"{name}.{part}"].T for part in ("kernel", "recurrent_kernel", "bias")
    )
    width, stretch = of_x.shape[1], source.scale / H_GRID.scale
    matrix = np.hstack([of_x * stretch, of_h]).astype(np.float64)
    inputs = np.hstack([inputs[:, :width] / stretch, inputs[:, width:]])
    outputs = inputs @ matrix.T + bias
    rounded, scales, steps = quantize_matrix(
        matrix, bias, inputs, (H_GRID, GATE_GRID), per_output=False
    )
    shifted = steps - source.zero * rounded[:, :width].sum(axis=1, dtype=np.int32)
    layer = Layer(name, rounded, scales, shifted, H_GRID, GATE_GRID)
    # A gate beyond the grid is fully open or shut either way.
    return layer, _report(layer, inputs, steps, outputs, np.abs(outputs) < 127 * GATE_GRID.scale)


def _head(weights: Arrays, inputs: Array) -> tuple[Layer, LayerReport]:
    matrix, bias = weights["head.kernel"].T.astype(np.float64), weights["head.bias"]
    logits = inputs @ matrix.T + bias
    target = _logit_grid(logits, _least_scale(matrix, H_GRID))
    rounded, scales, steps = quantize_matrix(
        matrix, bias, inputs, (H_GRID, target), per_output=False
    )
    layer = Layer("head", rounded, scales, steps, H_GRID, target)
    return layer, _report(
        layer, inputs, steps, logits, logits > logits.max(axis=1, keepdims=True) - LOGIT_DEPTH
    )


def calibrate(
    recipe: Recipe, weights: Arrays, lines: list[Prepared]
) -> tuple[list[Layer], list[LayerReport]]:
    """The convolutions, the LSTM steps and the head, in that order."""
    inputs = _sample_inputs(recipe, weights, lines)
    done, grid = [], Grid(float(short(1 / INK_RANGE)), PAPER)
    for number, block in enumerate(recipe.network.conv):
        done.append(_convolution(f"conv{number}", block, weights, inputs[f"conv{number}"], grid))
        grid = done[-1][0].output
    for number, name in enumerate(step_names(recipe)):
        done.append(_step(name, weights, inputs[name], grid if number < 2 else H_GRID))
    done.append(_head(weights, inputs["head"]))
    return [layer for layer, _ in done], [report for _, report in done]

"""Chooses each layer's int8 scales from the float network's activations on sample lines."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from tqdm import tqdm

from inkmote.core.prepare import INK_RANGE, PAPER, Prepared
from inkmote.quantization.layers import (
    GATE_SCALE,
    H_SCALE,
    Array,
    Layer,
    Scale,
    quantize_matrix,
    short,
)
from inkmote.recipe import Recipe
from inkmote.shapes import Block, Shape
from inkmote.training.backend import keras
from inkmote.training.network import NORM_EPSILON, Probe, Tensor
from inkmote.training.weights import Arrays

SAMPLES_A_LAYER = 24000
LOGIT_DEPTH = 8  # a class this far below a frame's best adds nothing to any confidence


class LayerReport(NamedTuple):
    """Percentages. Errors are RMS, relative to the spread of the layer's float output."""

    name: str
    weight_error: float
    output_error: float
    clipped: float


def _patches(shape: Shape, x: Array) -> Array:
    """A view of (column, row, kernel column, kernel row, channel)."""
    x = np.pad(x, ((0, 0), (shape.pad_rows, shape.pad_rows), (0, 0)))
    windows = sliding_window_view(x, (shape.kernel_columns, shape.kernel_rows), axis=(0, 1))
    return windows[:: shape.stride_columns, :: shape.stride_rows].transpose(0, 1, 3, 4, 2)


def _sample_inputs(recipe: Recipe, weights: Arrays, lines: list[Prepared]) -> dict[str, Array]:
    """For each layer, a random sample of the vectors that its weights multiply."""
    blocks = {f"conv{number}": block.convolution for number, block in enumerate(recipe.blocks)}
    steps = list(step_names(recipe))

    def taps(network: keras.Model) -> dict[str, Tensor]:
        inputs = {name: network.get_layer(name).input for name in [*blocks, *steps, "head"]}
        return inputs | {f"{name}.h": network.get_layer(name).output for name in steps}

    probe = Probe(recipe, weights, taps)
    samples, rng = defaultdict(list), np.random.default_rng(0)
    columns = sum(line.width for line in lines)
    for line in tqdm(lines, "calibrating", unit=" lines", disable=None, leave=False):
        seen = probe.run(line)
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


def _least_step(weights: Array, source: Scale) -> float:
    """The kernels take only multipliers below a half."""
    return float(2.01 * source.step * np.abs(weights).max() / 127) + 1e-6


def _relu_scale(outputs: Array, least_step: float) -> Scale:
    """The range that loses least to rounding and clipping together."""
    active = outputs[outputs > 0]
    highest = float(active.max(initial=1e-3))
    choices = [
        Scale(float(short(max(highest * share / 255, least_step))), -128)
        for share in np.linspace(0.4, 1, 13)
    ]
    return min(choices, key=lambda scale: float(np.square(scale.snap(active) - active).sum()))


def _logit_scale(logits: Array, least_step: float) -> Scale:
    best = logits.max(axis=1)
    low, high = min(np.quantile(best, 0.001) - LOGIT_DEPTH, 0), max(np.quantile(best, 0.999), 0)
    step = float(short(max((high - low) / 255, least_step)))
    return Scale(step, int(np.clip(round(127 - high / step), -128, 127)))


def _report(
    layer: Layer, inputs: Array, bias: Array, outputs: Array, relevant: Array
) -> LayerReport:
    """`relevant` leaves out the outputs that nothing later looks at."""
    matrix = layer.weights.reshape(len(layer.weights), -1) * layer.weight_scales[:, None]
    error = inputs @ matrix.T + bias * layer.weight_scales * layer.input.step - outputs
    kept = outputs[relevant] if relevant.any() else np.zeros(1)
    spread = float(kept.std()) or 1
    rounding = layer.output.snap(kept) - kept
    return LayerReport(
        layer.name,
        100 * float(np.sqrt(np.mean(error**2))) / spread,
        100 * float(np.sqrt(np.mean(rounding**2))) / spread,
        100 * layer.output.clipped(kept),
    )


def _dense(weights: Array) -> Block:
    return Block(Shape(1, weights.shape[1], len(weights)))


def quantize_convolution(
    name: str,
    block: Block,
    weights: Arrays,
    inputs: Array,
    source: Scale,
    target: Scale | None = None,
    per_output: bool = True,
) -> tuple[Layer, LayerReport]:
    """Without a `target`, it ends in a ReLU."""
    shape, norm = block.convolution, name.replace("conv", "norm")
    matrix, bias = weights[f"{name}.kernel"].T.astype(np.float64), weights[f"{name}.bias"]
    if f"{norm}.gamma" in weights:
        gain = weights[f"{norm}.gamma"] / np.sqrt(weights[f"{norm}.moving_variance"] + NORM_EPSILON)
        matrix = matrix * gain[:, None]
        bias = (bias - weights[f"{norm}.moving_mean"]) * gain + weights[f"{norm}.beta"]
    outputs = inputs @ matrix.T + bias
    relevant = np.abs(outputs) < 127 * target.step if target else outputs > 0
    target = target or _relu_scale(outputs, _least_step(matrix, source))
    rounded, scales, steps = quantize_matrix(matrix, bias, inputs, (source, target), per_output)
    layer = Layer(
        name,
        rounded.reshape(shape.outputs, shape.kernel_columns, shape.kernel_rows, -1),
        scales,
        steps,
        source,
        target,
        block,
    )
    return layer, _report(layer, inputs, steps, outputs, relevant)


def _step(name: str, weights: Arrays, inputs: Array, source: Scale) -> tuple[Layer, LayerReport]:
    """x and h share one tensor on h's scale, so x's own moves into its weights and the bias."""
    of_x, of_h, bias = (
        weights[f"{name}.{part}"].T for part in ("kernel", "recurrent_kernel", "bias")
    )
    width, stretch = of_x.shape[1], source.step / H_SCALE.step
    matrix = np.hstack([of_x * stretch, of_h]).astype(np.float64)
    inputs = np.hstack([inputs[:, :width] / stretch, inputs[:, width:]])
    outputs = inputs @ matrix.T + bias
    rounded, scales, steps = quantize_matrix(
        matrix, bias, inputs, (H_SCALE, GATE_SCALE), per_output=False
    )
    shifted = steps - source.zero * rounded[:, :width].sum(axis=1, dtype=np.int32)
    layer = Layer(name, rounded, scales, shifted, H_SCALE, GATE_SCALE, _dense(rounded))
    # A gate beyond the range is fully open or shut either way.
    return layer, _report(layer, inputs, steps, outputs, np.abs(outputs) < 127 * GATE_SCALE.step)


def _head(weights: Arrays, inputs: Array) -> tuple[Layer, LayerReport]:
    matrix, bias = weights["head.kernel"].T.astype(np.float64), weights["head.bias"]
    logits = inputs @ matrix.T + bias
    target = _logit_scale(logits, _least_step(matrix, H_SCALE))
    rounded, scales, steps = quantize_matrix(
        matrix, bias, inputs, (H_SCALE, target), per_output=False
    )
    layer = Layer("head", rounded, scales, steps, H_SCALE, target, _dense(rounded))
    return layer, _report(
        layer, inputs, steps, logits, logits > logits.max(axis=1, keepdims=True) - LOGIT_DEPTH
    )


def calibrate(
    recipe: Recipe, weights: Arrays, lines: list[Prepared]
) -> tuple[list[Layer], list[LayerReport]]:
    """The convolutions, the LSTM steps and the head, in that order."""
    inputs = _sample_inputs(recipe, weights, lines)
    done, scale = [], Scale(float(short(1 / INK_RANGE)), PAPER)
    for number, block in enumerate(recipe.blocks):
        done.append(
            quantize_convolution(f"conv{number}", block, weights, inputs[f"conv{number}"], scale)
        )
        scale = done[-1][0].output
    for number, name in enumerate(step_names(recipe)):
        done.append(_step(name, weights, inputs[name], scale if number < 2 else H_SCALE))
    done.append(_head(weights, inputs["head"]))
    return [layer for layer, _ in done], [report for _, report in done]

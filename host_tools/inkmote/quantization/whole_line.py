"""Exports a model as one whole-line int8 .tflite with fused LSTMs, in erdem-ocr's convention."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from inkmote.core.prepare import INK_RANGE, MARGIN_FRAMES, PAPER, lead_columns
from inkmote.errors import InkmoteError
from inkmote.files import PathLike
from inkmote.model.export import write_unless_taken
from inkmote.model.folder import find_model
from inkmote.model.whole_line import OWN_PREPARATION
from inkmote.quantization.calibrate import calibrate
from inkmote.quantization.command import calibration_lines
from inkmote.quantization.flatbuffer import Graph
from inkmote.quantization.graphs import CELL, WIDE_GATE, add_convolutions, add_dense
from inkmote.quantization.layers import H_SCALE, Array, Layer, Scale
from inkmote.recipe import Recipe
from inkmote.training.weights import load_trained

MAX_WIDTH = 4096
ABSENT = -1


def _ink_of_lightness(graph: Graph, lightness: int, ink: Scale) -> int:
    """ink = 1 - lightness, turned so that the second axis runs along the line."""
    _, rows, columns, _ = shape = graph.shape(lightness)
    one = graph.constant(np.array([127], np.int8), np.array([ink.step * INK_RANGE / 127]))
    upright = graph.operator("SUB", [one, lightness], graph.tensor(shape, ink), options="Sub")
    order = graph.constant(np.array([0, 2, 1, 3], np.int32))
    return graph.operator("TRANSPOSE", [upright, order], graph.tensor((1, columns, rows, 1), ink))


def _fused_lstm(graph: Graph, x: int, source: Scale, layer: Layer) -> int:
    """Undoes the step graph's folding of x's scale, which this operator handles itself."""
    _, frames, width = graph.shape(x)
    units, scale = len(layer.weights) // 4, layer.weight_scales
    of_x, of_h = layer.weights[:, :width], layer.weights[:, width:]
    bias = layer.bias + source.zero * of_x.sum(axis=1, dtype=np.int32)

    def gates(values: Array, scales: Array) -> list[int]:
        return [graph.constant(gate, scales) for gate in np.split(values, 4)]

    inputs = [
        x,
        *gates(of_x, scale * H_SCALE.step / source.step),
        *gates(of_h, scale),
        *[ABSENT] * 3,  # peepholes
        *gates(bias, scale * H_SCALE.step),
        *[ABSENT] * 2,  # projection
        graph.tensor((1, units), H_SCALE, variable=True),
        graph.tensor((1, units), CELL, "int16", variable=True),
        *[ABSENT] * 4,  # layer norm
    ]
    intermediates = [
        *(graph.tensor((0,), WIDE_GATE, "int16") for _ in range(4)),
        graph.tensor((0,), H_SCALE),
    ]
    return graph.operator(
        "UNIDIRECTIONAL_SEQUENCE_LSTM",
        inputs,
        graph.tensor((1, frames, units), H_SCALE),
        intermediates=intermediates,
        options="UnidirectionalSequenceLSTM",
        fusedActivationFunction=schema.ActivationFunctionType.TANH,
    )


def _bidirectional(graph: Graph, x: int, source: Scale, forward: Layer, backward: Layer) -> int:
    def reverse(tensor: int, scale: Scale) -> int:
        axis = graph.constant(np.array([1], np.int32))
        return graph.operator(
            "REVERSE_V2", [tensor, axis], graph.tensor(graph.shape(tensor), scale)
        )

    halves = [
        _fused_lstm(graph, x, source, forward),
        reverse(_fused_lstm(graph, reverse(x, source), source, backward), H_SCALE),
    ]
    _, frames, units = graph.shape(halves[0])
    return graph.operator(
        "CONCATENATION",
        halves,
        graph.tensor((1, frames, 2 * units), H_SCALE),
        options="Concatenation",
        axis=2,
    )


def _padding_first_blank_last(head: Layer) -> Layer:
    never = round(-256 * head.output.step / (head.input.step * head.weight_scales[0]))
    weights = np.vstack([np.zeros_like(head.weights[0]), np.roll(head.weights, -1, axis=0)])
    return replace(
        head, weights=weights, bias=np.append(never, np.roll(head.bias, -1)).astype(np.int32)
    )


def whole_line_graph(recipe: Recipe, layers: list[Layer], width: int) -> bytes:
    graph, count = Graph("inkmote whole line"), len(recipe.network.conv)
    ink, scale = layers[0].input, layers[count - 1].output
    lightness = graph.tensor((1, recipe.height, width, 1), Scale(ink.step, -1 - PAPER - INK_RANGE))
    x, _ = add_convolutions(graph, _ink_of_lightness(graph, lightness, ink), layers[:count])
    _, frames, _, channels = graph.shape(x)
    shape = np.array([1, frames, channels], np.int32)
    x = graph.operator("RESHAPE", [x, graph.constant(shape)], graph.tensor(shape.tolist(), scale))
    for step in range(count, len(layers) - 1, 2):
        x, scale = _bidirectional(graph, x, scale, *layers[step : step + 2]), H_SCALE
    return graph.finish([lightness], [add_dense(graph, x, _padding_first_blank_last(layers[-1]))])


def export_whole_line(
    model: PathLike,
    *,
    out: PathLike,
    width: int,
    calibration: PathLike | None = None,
    force: bool = False,
) -> list[Path]:
    """Write `model.tflite` for images `width` pixels wide, and its `alphabet.json`."""
    folder = find_model(model)
    recipe, weights = load_trained(folder)
    stride, halo = recipe.stride, recipe.halo
    margins = halo + 2 * MARGIN_FRAMES * stride
    if not margins + stride <= width <= MAX_WIDTH:
        raise InkmoteError(
            f"--whole-line takes a width from {margins + stride} to {MAX_WIDTH} for this model"
        )
    if recipe.channels != 1:
        raise InkmoteError(
            "a whole-line file has one grey channel, and this model needs the ink map too; "
            "export it without --whole-line"
        )
    lines = [line for line, _ in calibration_lines(recipe, calibration)]
    layers, _ = calibrate(recipe, weights, lines)
    preparation = {
        "settings": recipe.settings._asdict(),
        "lead": lead_columns(stride, halo),
        "columns": (width - margins) // stride * stride,
    }
    description = json.dumps(
        {"alphabet": recipe.alphabet, OWN_PREPARATION: preparation}, ensure_ascii=False
    )
    files = {
        "model.tflite": whole_line_graph(recipe, layers, width),
        "alphabet.json": description.encode(),
    }
    return write_unless_taken(Path(out), files, force)

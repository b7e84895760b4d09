"""The stateless int8 graphs: the CNN tile, a step for each LSTM, and the head."""

import math

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from inkmote.quantization.flatbuffer import Graph
from inkmote.quantization.layers import H_SCALE, Layer, Scale
from inkmote.shapes import input_columns

TILE_FRAMES = 12  # wider tiles waste less on their halo, and need a larger arena
FINDER_TILE = 8
WIDE_GATE, Q15, CELL = Scale(2**-12, 0), Scale(2**-15, 0), Scale(2**-11, 0)
RELU, LINEAR = schema.ActivationFunctionType.RELU, schema.ActivationFunctionType.NONE
VALID = schema.Padding.VALID


def _weights_and_bias(graph: Graph, layer: Layer) -> list[int]:
    return [
        graph.constant(layer.weights, layer.weight_scales),
        graph.constant(layer.bias, layer.weight_scales * layer.input.step),
    ]


def add_convolutions(graph: Graph, x: int, layers: list[Layer]) -> tuple[int, list[int]]:
    """A tensor's second axis runs along the line. Returns the output, and every tensor's size."""
    sizes = [math.prod(graph.shape(x))]

    def tensor(columns: int, rows: int, channels: int, scale: Scale) -> int:
        sizes.append(columns * rows * channels)
        return graph.tensor((1, columns, rows, channels), scale)

    for layer in layers:
        shape, pool = layer.block
        columns = graph.shape(x)[1]
        if shape.pad_rows:
            padding = np.array([(0, 0), (0, 0), (shape.pad_rows,) * 2, (0, 0)], np.int32)
            padded = tensor(columns, shape.rows + 2 * shape.pad_rows, shape.channels, layer.input)
            x = graph.operator("PAD", [x, graph.constant(padding)], padded)
        columns = shape.output_columns(columns)
        x = graph.operator(
            "CONV_2D",
            [x, *_weights_and_bias(graph, layer)],
            tensor(columns, shape.output_rows, shape.outputs, layer.output),
            options="Conv2D",
            padding=VALID,
            strideW=shape.stride_rows,
            strideH=shape.stride_columns,
            fusedActivationFunction=RELU if layer.output.zero == -128 else LINEAR,
        )
        if pool:
            x = graph.operator(
                "MAX_POOL_2D",
                [x],
                tensor(pool.output_columns(columns), pool.output_rows, pool.outputs, layer.output),
                options="Pool2D",
                padding=VALID,
                strideW=pool.stride_rows,
                strideH=pool.stride_columns,
                filterWidth=pool.kernel_rows,
                filterHeight=pool.kernel_columns,
            )
    return x, sizes


def add_dense(graph: Graph, x: int, layer: Layer) -> int:
    shape = graph.shape(x)[:-1]
    output = graph.tensor((*shape, len(layer.weights)), layer.output)
    return graph.operator(
        "FULLY_CONNECTED",
        [x, *_weights_and_bias(graph, layer)],
        output,
        options="FullyConnected",
        keepNumDims=len(shape) > 1,
    )


def tile_graph(layers: list[Layer], outputs: int) -> tuple[bytes, list[int]]:
    """Convolutions that give so many columns."""
    graph, first = Graph("inkmote CNN"), layers[0].block.convolution
    columns = input_columns([layer.block for layer in layers], outputs)
    tile = graph.tensor((1, columns, first.rows, first.channels), layers[0].input)
    frames, sizes = add_convolutions(graph, tile, layers)
    return graph.finish([tile], [frames]), sizes


def step_graph(layer: Layer) -> bytes:
    """(x joined with h, c) to (h, c)."""
    graph, units = Graph("inkmote LSTM step"), len(layer.weights) // 4

    def wide(scale: Scale, count: int = units) -> int:
        return graph.tensor((1, count), scale, "int16")

    def multiply(a: int, b: int, scale: Scale) -> int:
        return graph.operator("MUL", [a, b], wide(scale), options="Mul")

    joined, cell = graph.tensor((1, layer.weights.shape[1]), layer.input), wide(CELL)
    gates = graph.operator(
        "QUANTIZE", [add_dense(graph, joined, layer)], wide(WIDE_GATE, 4 * units)
    )
    parts = [wide(WIDE_GATE) for _ in range(4)]
    graph.operator(
        "SPLIT",
        [graph.constant(np.array(1, np.int32)), gates],
        *parts,
        options="Split",
        numSplits=4,
    )
    admit, keep, candidate, show = (
        graph.operator(name, [part], wide(Q15))
        for name, part in zip(("LOGISTIC", "LOGISTIC", "TANH", "LOGISTIC"), parts, strict=True)
    )
    terms = [multiply(keep, cell, CELL), multiply(admit, candidate, CELL)]
    new_cell = graph.operator("ADD", terms, wide(CELL), options="Add")
    wide_h = multiply(show, graph.operator("TANH", [new_cell], wide(Q15)), H_SCALE)
    h = graph.operator("QUANTIZE", [wide_h], graph.tensor((1, units), H_SCALE))
    return graph.finish([joined, cell], [h, new_cell])


def head_graph(layer: Layer) -> bytes:
    graph = Graph("inkmote head")
    frame = graph.tensor((1, layer.weights.shape[1]), layer.input)
    return graph.finish([frame], [add_dense(graph, frame, layer)])

"""The stateless int8 graphs: the CNN tile, a step for each LSTM, and the head."""

import math

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from inkmote.quantization.flatbuffer import Graph
from inkmote.quantization.layers import H_GRID, Grid, Layer
from inkmote.recipe import Recipe

TILE_FRAMES = 12  # wider tiles waste less on their halo, and need a larger arena
WIDE_GATE, Q15, CELL = Grid(2**-12, 0), Grid(2**-15, 0), Grid(2**-11, 0)
RELU, VALID = schema.ActivationFunctionType.RELU, schema.Padding.VALID


def _weights_and_bias(graph: Graph, layer: Layer) -> list[int]:
    return [
        graph.constant(layer.weights, layer.weight_scales),
        graph.constant(layer.bias, layer.weight_scales * layer.input.scale),
    ]


def add_convolutions(graph: Graph, x: int, layers: list[Layer]) -> tuple[int, list[int]]:
    """A tensor's second axis runs along the line. Returns the output, and every tensor's size."""
    sizes = [math.prod(graph.shape(x))]

    def tensor(columns: int, rows: int, channels: int, grid: Grid) -> int:
        sizes.append(columns * rows * channels)
        return graph.tensor((1, columns, rows, channels), grid)

    for layer in layers:
        block = layer.block
        assert block
        _, columns, rows, channels = graph.shape(x)
        if block.pad_rows:
            padding = graph.constant(
                np.array([(0, 0), (0, 0), (block.pad_rows,) * 2, (0, 0)], np.int32)
            )
            x = graph.operator(
                "PAD",
                [x, padding],
                tensor(columns, rows + 2 * block.pad_rows, channels, layer.input),
            )
        rows = block.convolved_rows(rows)
        columns = (columns - block.kernel[1]) // block.stride[1] + 1
        x = graph.operator(
            "CONV_2D",
            [x, *_weights_and_bias(graph, layer)],
            tensor(columns, rows, block.filters, layer.output),
            options="Conv2D",
            padding=VALID,
            strideW=block.stride[0],
            strideH=block.stride[1],
            fusedActivationFunction=RELU,
        )
        if block.pool != (1, 1):
            tall, wide = block.pool
            x = graph.operator(
                "MAX_POOL_2D",
                [x],
                tensor(columns // wide, rows // tall, block.filters, layer.output),
                options="Pool2D",
                padding=VALID,
                strideW=tall,
                strideH=wide,
                filterWidth=tall,
                filterHeight=wide,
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


def tile_graph(recipe: Recipe, layers: list[Layer]) -> tuple[bytes, list[int]]:
    graph = Graph("inkmote CNN tile")
    columns = TILE_FRAMES * recipe.network.stride + recipe.network.halo
    tile = graph.tensor((1, columns, recipe.height, recipe.channels), layers[0].input)
    frames, sizes = add_convolutions(graph, tile, layers)
    return graph.finish([tile], [frames]), sizes


def step_graph(layer: Layer) -> bytes:
    """(x joined with h, c) to (h, c)."""
    graph, units = Graph("inkmote LSTM step"), len(layer.weights) // 4

    def wide(grid: Grid, count: int = units) -> int:
        return graph.tensor((1, count), grid, "int16")

    def multiply(a: int, b: int, grid: Grid) -> int:
        return graph.operator("MUL", [a, b], wide(grid), options="Mul")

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
    wide_h = multiply(show, graph.operator("TANH", [new_cell], wide(Q15)), H_GRID)
    h = graph.operator("QUANTIZE", [wide_h], graph.tensor((1, units), H_GRID))
    return graph.finish([joined, cell], [h, new_cell])


def head_graph(layer: Layer) -> bytes:
    graph = Graph("inkmote head")
    frame = graph.tensor((1, layer.weights.shape[1]), layer.input)
    return graph.finish([frame], [add_dense(graph, frame, layer)])

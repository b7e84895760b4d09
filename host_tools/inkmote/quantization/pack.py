"""Packs graphs, alphabet and settings into the model image, using the C core's own structs."""

import itertools
import zlib
from typing import Any

import numpy as np

from inkmote.core._c import ffi, lib
from inkmote.core.decoding import odds_table
from inkmote.core.image import ModelImage
from inkmote.core.runner import Runner
from inkmote.errors import InkmoteError
from inkmote.quantization.graphs import TILE_FRAMES, head_graph, step_graph, tile_graph
from inkmote.quantization.layers import Layer
from inkmote.quantization.tables import gate_tables, sigmoid_knots
from inkmote.recipe import Recipe

ARENA_A_GRAPH = 2048  # TFLM's records of tensors and operators, with room for other versions


def _scalings(layer: Layer) -> bytes:
    ratio = layer.input.scale * layer.weight_scales / layer.output.scale
    fraction, exponent = np.frexp(np.broadcast_to(ratio, layer.bias.shape))
    shift = -exponent.astype(np.int64)
    if shift.min() < 1 or layer.weights[0].size > lib.INKMOTE_MAX_DEPTH:
        raise InkmoteError(
            f"layer {layer.name} is too large, or its weights are, for int8; train a smaller one"
        )
    totals = layer.weights.reshape(len(shift), -1).sum(axis=1, dtype=np.int64)
    fields = {
        "bias": layer.bias - layer.input.zero * totals,
        "multiplier": np.floor(fraction * 2**31 + 0.5),
        "offset": (layer.output.zero << shift) + (1 << (shift - 1)),
        "shift": shift,
    }
    order = [name for name, _ in ffi.typeof("inkmote_scaling").fields]
    return np.stack([fields[name] for name in order], axis=1).astype("<i4").tobytes()


def _geometry(layer: Layer, rows: int) -> tuple[list[dict[str, int]], int]:
    """The layer's record, then its pool's if it has one; and the rows that they leave."""

    def record(
        rows: int, channels: int, kernel: tuple[int, int], stride: tuple[int, int]
    ) -> dict[str, int]:
        sizes = {"rows": rows, "channels": channels, "outputs": len(layer.weights)}
        return sizes | {
            "kernel_rows": kernel[0],
            "kernel_columns": kernel[1],
            "stride_rows": stride[0],
            "stride_columns": stride[1],
        }

    block, channels = layer.block, layer.weights.shape[-1]
    if block is None:
        return [record(1, channels, (1, 1), (1, 1))], 1
    records = [
        record(rows, channels, block.kernel, block.stride)
        | {"pad_rows": block.pad_rows, "pad_value": layer.input.zero}
    ]
    rows = block.convolved_rows(rows)
    if block.pool != (1, 1):
        records.append(record(rows, block.filters, block.pool, block.pool))
    return records, rows // block.pool[0]


def _arena_bytes(convs: list[Layer], others: list[Layer], tile_sizes: list[int]) -> dict[str, int]:
    """Upper bounds for TFLM on a 32-bit board: its planner's peak, plus what kernels keep."""
    tensors = max(a + b for a, b in itertools.pairwise(tile_sizes))
    im2col = 4 * max(layer.weights[0].size + 3 for layer in convs)
    step_tensors = 8 * max(sum(layer.weights.shape) for layer in others)
    kept = sum(8 * len(layer.weights) for layer in convs) + sum(
        4 * len(layer.weights) for layer in others
    )
    padded_filters = max(
        layer.weights[..., 0].size * -(-layer.weights.shape[-1] // 16) * 16 for layer in convs
    )
    return {
        "tflm_arena": _round_up(
            max(tensors + im2col, step_tensors)
            + kept
            + ARENA_A_GRAPH * (len(others) + 1)
            + 512 * len(convs)
        ),
        "tflm_filter_copies": _round_up(2 * padded_filters + max(tile_sizes)),
    }


def _round_up(size: int) -> int:
    return -(-size // 16) * 16


def _seal(content: bytearray, header: Any) -> ModelImage:
    checked = ffi.offsetof("inkmote_model", "self_test")
    size = ffi.sizeof("inkmote_model")
    header.checksum = zlib.crc32(ffi.buffer(header)[checked:] + content[size:])
    return ModelImage(ffi.buffer(header)[:] + content[size:])


def pack(recipe: Recipe, layers: list[Layer]) -> ModelImage:
    content = bytearray(ffi.sizeof("inkmote_model"))

    def append(section: bytes) -> int:
        content.extend(bytes(-len(content) % 16))
        content.extend(section)
        return len(content) - len(section)

    def append_structs(ctype: str, values: Any) -> int:
        return append(ffi.buffer(ffi.new(ctype, values))[:])

    convs, others = layers[: len(recipe.network.conv)], layers[len(recipe.network.conv) :]
    tile, tile_sizes = tile_graph(recipe, convs)
    graphs = [tile, *map(step_graph, others[:-1]), head_graph(others[-1])]
    places = [(append(graph), len(graph)) for graph in graphs]
    records, rows = [], recipe.height
    for layer, (start, _) in zip(layers, [places[0]] * len(convs) + places[1:], strict=True):
        geometry, rows = _geometry(layer, rows)
        geometry[0] |= {
            "weights": content.index(layer.weights.tobytes(), start),
            "scalings": append(_scalings(layer)),
        }
        records += geometry
    tables = [
        *(table.tolist() for table in gate_tables()),
        sigmoid_knots().tolist(),
        odds_table(others[-1].output.scale),
    ]
    fields = {
        "magic": lib.INKMOTE_MODEL_MAGIC,
        "format": lib.INKMOTE_MODEL_FORMAT,
        "input": tuple(recipe.settings),
        "channels": recipe.channels,
        "stride": recipe.network.stride,
        "halo": recipe.network.halo,
        "tile_frames": TILE_FRAMES,
        "conv_layers": len(records) - len(others),
        "lstm_layers": len(recipe.network.lstm),
        "classes": len(recipe.alphabet) + 1,
        "alphabet": append_structs("uint32_t[]", [0, *map(ord, recipe.alphabet)]),
        "layers": append_structs("inkmote_layer[]", records),
        "graphs": append_structs("inkmote_graph[]", places),
        "tables": append_structs("inkmote_tables *", tables),
    }
    header = ffi.new(
        "inkmote_model *",
        fields | _arena_bytes(convs, others, tile_sizes) | {"bytes": len(content)},
    )
    header.self_test = Runner(_seal(content, header)).pattern_checksum()
    return _seal(content, header)

"""Packs graphs, alphabet and settings into a model image, using the C core's own structs."""

import itertools
from typing import Any

import numpy as np

from inkmote.core._c import ffi, lib
from inkmote.core.decoding import odds_table
from inkmote.core.image import ALIGNMENT, ModelImage, bundle, seal
from inkmote.core.runner import Runner
from inkmote.errors import InkmoteError
from inkmote.model.folder import shipped_network
from inkmote.quantization.graphs import FINDER_TILE, TILE_FRAMES, head_graph, step_graph, tile_graph
from inkmote.quantization.layers import Layer
from inkmote.quantization.tables import gate_tables, sigmoid_knots
from inkmote.recipe import Recipe

ARENA_A_GRAPH = 2048  # TFLM's records of tensors and operators, with room for other versions


def _scalings(layer: Layer) -> bytes:
    ratio = layer.input.step * layer.weight_scales / layer.output.step
    fraction, exponent = np.frexp(np.broadcast_to(ratio, layer.bias.shape))
    shift = -exponent.astype(np.int64)
    if shift.min() < 1:
        raise InkmoteError(
            f"the weights of {layer.name} are too large for int8; train with more `weight_decay`"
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


def _round_up(size: int) -> int:
    return -(-size // ALIGNMENT) * ALIGNMENT


def _arena_bytes(
    convs: list[Layer], others: list[Layer], sizes: list[int], graphs: int
) -> dict[str, int]:
    """Upper bounds for TFLM on a 32-bit board: its planner's peak, plus what kernels keep."""
    tensors = max(a + b for a, b in itertools.pairwise(sizes))
    im2col = 4 * max(layer.weights[0].size + 3 for layer in convs)
    step_tensors = 8 * max((sum(layer.weights.shape) for layer in others), default=0)
    kept = sum(8 * len(layer.weights) + 512 for layer in convs)
    kept += sum(4 * len(layer.weights) for layer in others) + ARENA_A_GRAPH * graphs
    padded_filters = max(
        layer.weights[..., 0].size * _round_up(layer.weights.shape[-1]) for layer in convs
    )
    return {
        "tflm_arena": _round_up(max(tensors + im2col, step_tensors) + kept),
        "tflm_filter_copies": _round_up(2 * padded_filters + max(sizes)),
    }


class _Network:
    """Its header, and the sections that follow."""

    def __init__(self, graphs: list[bytes], layers: list[Layer], homes: list[int]) -> None:
        """`homes` are the graphs that hold each layer's weights."""
        self._content = bytearray(ffi.sizeof("inkmote_model"))
        places = [(self._append(graph), len(graph)) for graph in graphs]
        self.records: list[dict[str, int]] = []
        for layer, home in zip(layers, homes, strict=True):
            first, *pool = (shape._asdict() for shape in layer.block.shapes)
            first["weights"] = self._content.index(layer.weights.tobytes(), places[home][0])
            first |= {"scalings": self._append(_scalings(layer)), "pad_value": layer.input.zero}
            self.records += [first, *pool]
        self._fields = {
            "layers": self.append_structs("inkmote_layer[]", self.records),
            "graphs": self.append_structs("inkmote_graph[]", places),
        }

    def _append(self, section: bytes) -> int:
        self._content += bytes(-len(self._content) % ALIGNMENT) + section
        return len(self._content) - len(section)

    def append_structs(self, ctype: str, values: Any) -> int:
        return self._append(bytes(ffi.buffer(ffi.new(ctype, values))))

    def finish(self, name: str, fields: dict[str, Any]) -> bytes:
        """Runs it once, for the self-test's answer. The core runs a finder only beside a reader."""
        header = ffi.new("inkmote_model *", self._fields | fields)

        def sealed() -> bytes:
            content = bytes(ffi.buffer(header)) + self._content[ffi.sizeof("inkmote_model") :]
            return seal(content, lib.INKMOTE_NETWORK_FORMAT)

        beside = {"reader": shipped_network("reader")} if name == "finder" else {}
        header.self_test = Runner(bundle(beside | {name: sealed()})).self_test_answer(name)
        return sealed()


def pack(recipe: Recipe, layers: list[Layer], finder: bytes) -> ModelImage:
    convs, others = layers[: len(recipe.network.conv)], layers[len(recipe.network.conv) :]
    tile, tile_sizes = tile_graph(convs, TILE_FRAMES)
    graphs = [tile, *map(step_graph, others[:-1]), head_graph(others[-1])]
    network = _Network(graphs, layers, [0] * len(convs) + list(range(1, len(graphs))))
    tables = [
        *(table.tolist() for table in gate_tables()),
        sigmoid_knots().tolist(),
        odds_table(others[-1].output.step),
    ]
    fields = {
        "input": recipe.settings.for_core(),
        "channels": recipe.channels,
        "stride": recipe.stride,
        "halo": recipe.halo,
        "tile_frames": TILE_FRAMES,
        "conv_layers": len(network.records) - len(others),
        "lstm_layers": len(recipe.network.lstm),
        "classes": len(recipe.alphabet) + 1,
        "alphabet": network.append_structs("uint32_t[]", [0, *map(ord, recipe.alphabet)]),
        "tables": network.append_structs("inkmote_tables *", tables),
    }
    reader = network.finish("reader", fields | _arena_bytes(convs, others, tile_sizes, len(graphs)))
    return bundle({"reader": reader, "finder": finder}, recipe.settings.band_percent)


def pack_finder(layers: list[Layer]) -> ModelImage:
    graphs, sizes = zip(*(tile_graph([layer], FINDER_TILE) for layer in layers), strict=True)
    network = _Network(list(graphs), layers, list(range(len(layers))))
    fields = {"tile_frames": FINDER_TILE, "conv_layers": len(layers)}
    arena = _arena_bytes(layers, [], max(sizes, key=sum), len(graphs))
    return bundle({"finder": network.finish("finder", fields | arena)})

"""The engines under the C core's driver."""

from typing import Any

from inkmote.core._c import ffi, lib
from inkmote.core.image import graphs_of

NATIVE = lib.native_engine
_NAME = ffi.new("char[]", b"tflm")
TFLM = ffi.new(
    "inkmote_engine *",
    {"name": _NAME, "invoke": lib.invoke_graph}
    | {
        stage: ffi.addressof(lib, f"inkmote_graph_{stage}")
        for stage in ("memory_bytes", "tile_frames", "convolve", "recur", "classify", "filter")
    },
)


class _Network:
    """The `tflite-micro` wheel's real interpreter for each graph."""

    def __init__(self, network: Any) -> None:
        import numpy as np
        from tflite_micro.python.tflite_micro import runtime

        arena = 2 * network.tflm_arena + 65536  # its pointers are twice as wide as a board's
        self._graphs = [
            runtime.Interpreter.from_bytes(graph, arena_size=arena) for graph in graphs_of(network)
        ]
        self._inputs = [
            [
                np.zeros(details["shape"], details["dtype"])
                for details in map(
                    graph.get_input_details, range(1 + (0 < number <= 2 * network.lstm_layers))
                )
            ]
            for number, graph in enumerate(self._graphs)
        ]

    def invoke(self, number: int, inputs: tuple[Any, Any], outputs: tuple[Any, Any]) -> None:
        graph, tensors = self._graphs[number], self._inputs[number]
        for index, tensor in enumerate(tensors):
            ffi.memmove(tensor, inputs[index], tensor.nbytes)
            graph.set_input(tensor, index)
        graph.invoke()
        for index in range(len(tensors)):
            tensor = graph.get_output(index)
            ffi.memmove(outputs[index], tensor, tensor.nbytes)


class Interpreters(dict[Any, _Network]):
    """By a network's address."""

    def __init__(self, *networks: Any) -> None:
        super().__init__({network: _Network(network) for network in networks if network})


@ffi.def_extern()  # type: ignore[untyped-decorator]
def invoke_graph(
    network: Any, memory: Any, graph: int, source: Any, target: Any, cell: Any
) -> bool:
    """The host keeps a handle to its interpreters where a board keeps the interpreters."""
    interpreters = ffi.from_handle(ffi.cast("void **", memory)[0])
    interpreters[network].invoke(graph, (source, cell), (target, cell))
    return True

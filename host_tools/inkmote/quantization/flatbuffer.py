"""Builds one .tflite graph with the schema's generated API."""

from collections.abc import Sequence
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from inkmote.quantization.layers import Array, Scale

TYPES = {
    "int8": schema.TensorType.INT8,
    "int16": schema.TensorType.INT16,
    "int32": schema.TensorType.INT32,
}


class AlignedBuffer(schema.BufferT):  # type: ignore[misc]
    """The generated code ignores the schema's 16-byte alignment, which vector kernels need."""

    def Pack(self, builder: flatbuffers.Builder) -> Any:
        builder.Prep(16, len(self.data))
        return super().Pack(builder)


class SharingBuilder(flatbuffers.Builder):  # type: ignore[misc]
    """Writes equal vectors of zero points once."""

    def __init__(self) -> None:
        super().__init__()
        self._written: dict[bytes, int] = {}

    def CreateNumpyVector(self, values: Array) -> int:
        if values.dtype != np.int64:
            return super().CreateNumpyVector(values)
        if (key := values.tobytes()) not in self._written:
            self._written[key] = super().CreateNumpyVector(values)
        return self._written[key]


class Graph:
    def __init__(self, description: str) -> None:
        self._graph = schema.SubGraphT(tensors=[], operators=[])
        self._model = schema.ModelT(
            version=3,
            description=description,
            operatorCodes=[],
            subgraphs=[self._graph],
            buffers=[schema.BufferT()],
        )

    def shape(self, tensor: int) -> list[int]:
        return list(self._graph.tensors[tensor].shape)

    def tensor(
        self, shape: Sequence[int], scale: Scale, dtype: str = "int8", variable: bool = False
    ) -> int:
        quantization = schema.QuantizationParametersT(
            scale=[scale.step], zeroPoint=np.array([scale.zero], np.int64)
        )
        return self._add(
            schema.TensorT(
                shape=list(shape), type=TYPES[dtype], quantization=quantization, isVariable=variable
            )
        )

    def constant(self, values: Array, scales: Array | None = None) -> int:
        tensor = schema.TensorT(
            shape=list(values.shape), type=TYPES[values.dtype.name], buffer=len(self._model.buffers)
        )
        if scales is not None:
            tensor.quantization = schema.QuantizationParametersT(
                scale=scales.tolist(), zeroPoint=np.zeros(len(scales), np.int64)
            )
        self._model.buffers.append(AlignedBuffer(data=np.frombuffer(values.tobytes(), np.uint8)))
        return self._add(tensor)

    def _add(self, tensor: Any) -> int:
        self._graph.tensors.append(tensor)
        return len(self._graph.tensors) - 1

    def operator(
        self,
        name: str,
        inputs: list[int],
        *outputs: int,
        options: str = "",
        intermediates: list[int] | None = None,
        **settings: Any,
    ) -> int:
        """`settings` fill the schema's table named `options`. Returns the first output."""
        code, codes = getattr(schema.BuiltinOperator, name), self._model.operatorCodes
        if code not in [known.builtinCode for known in codes]:
            codes.append(
                schema.OperatorCodeT(builtinCode=code, deprecatedBuiltinCode=min(code, 127))
            )
        index = [known.builtinCode for known in codes].index(code)
        operator = schema.OperatorT(
            opcodeIndex=index, inputs=inputs, outputs=list(outputs), intermediates=intermediates
        )
        if options:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, f"{options}Options")
            operator.builtinOptions = getattr(schema, f"{options}OptionsT")(**settings)
        self._graph.operators.append(operator)
        return outputs[0]

    def finish(self, inputs: list[int], outputs: list[int]) -> bytes:
        self._graph.inputs, self._graph.outputs = inputs, outputs
        builder = SharingBuilder()
        builder.Finish(self._model.Pack(builder), b"TFL3")
        return bytes(builder.Output())

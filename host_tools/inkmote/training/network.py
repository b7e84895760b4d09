"""The Keras network. Its input is (line, column, row, channel), as the C core lays lines out.

No convolution pads along the line. The line itself is padded with paper, so a tile of it gives
exactly the frames that the whole line would.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkmote.core.prepare import (
    INK_RANGE,
    MARGIN_FRAMES,
    PAPER,
    Prepared,
    add_ink_map,
    frame_count,
    paper_columns,
)
from inkmote.errors import InkmoteError
from inkmote.recipe import ConvBlock, Recipe
from inkmote.training.backend import keras, ops
from inkmote.training.weights import Arrays

Floats = NDArray[np.float32]
Tensor = Any
NORM_EPSILON = 1e-3


class Convolution(keras.layers.Layer):  # type: ignore[misc]
    """Keeps its kernel as a matrix, the only shape that Keras's Muon optimizer takes on."""

    def __init__(self, block: ConvBlock, name: str) -> None:
        super().__init__(name=name)
        self.block = block

    def build(self, input_shape: tuple[int, ...]) -> None:
        inputs = self.block.kernel[0] * self.block.kernel[1] * input_shape[-1]
        self.kernel = self.add_weight(
            shape=(inputs, self.block.filters), initializer="he_normal", name="kernel"
        )
        self.bias = self.add_weight(shape=(self.block.filters,), initializer="zeros", name="bias")

    def call(self, x: Tensor) -> Tensor:
        block = self.block
        if block.pad_rows:
            x = ops.pad(x, ((0, 0), (0, 0), (block.pad_rows, block.pad_rows), (0, 0)))
        kernel = ops.reshape(self.kernel, (*block.kernel[::-1], -1, block.filters))
        x = ops.conv(x, kernel, block.stride[::-1])
        if keras.backend.backend() == "tensorflow":
            import tensorflow as tf

            return tf.nn.bias_add(x, self.bias)  # fuses with the convolution and the ReLU
        return x + self.bias


class Lstm(keras.layers.LSTM):  # type: ignore[misc]
    """Keras's LSTM, run on TensorFlow by one fused kernel instead of a loop of small ones."""

    def __init__(self, units: int, name: str) -> None:
        super().__init__(units, return_sequences=True, name=name)

    def call(
        self,
        sequences: Tensor,
        initial_state: Tensor = None,
        mask: Tensor = None,
        training: bool = False,
    ) -> Tensor:
        if keras.backend.backend() != "tensorflow":
            return super().call(sequences, initial_state, mask, training)
        import tensorflow as tf

        state, no_peephole = tf.zeros((tf.shape(sequences)[0], self.units)), tf.zeros(self.units)
        # BlockLSTMV2 has Keras's gate order but a wrong gradient; this one swaps the middle gates.
        order = np.arange(4 * self.units).reshape(4, -1)[[0, 2, 1, 3]].ravel()
        outputs = tf.raw_ops.BlockLSTM(
            seq_len_max=tf.shape(sequences, tf.int64)[1],
            x=tf.transpose(sequences, (1, 0, 2)),
            cs_prev=state,
            h_prev=state,
            w=tf.gather(
                tf.concat([self.cell.kernel, self.cell.recurrent_kernel], 0), order, axis=1
            ),
            wci=no_peephole,
            wcf=no_peephole,
            wco=no_peephole,
            b=tf.gather(tf.convert_to_tensor(self.cell.bias), order),
            forget_bias=0.0,
            cell_clip=-1.0,
        )
        return tf.transpose(outputs.h, (1, 0, 2))


def build_network(recipe: Recipe) -> keras.Model:
    """Class 0 is the CTC blank; class n is the alphabet's n-th character, counted from 1."""
    layers = keras.layers
    x = line = keras.Input((None, recipe.height, recipe.channels))
    for number, block in enumerate(recipe.network.conv):
        x = Convolution(block, f"conv{number}")(x)
        if block.batch_norm:
            x = layers.BatchNormalization(epsilon=NORM_EPSILON, name=f"norm{number}")(x)
        x = layers.ReLU(name=f"relu{number}")(x)
        if block.pool != (1, 1):
            x = layers.MaxPooling2D(block.pool[::-1])(x)
    x = ops.squeeze(x, 2)
    for number, units in enumerate(recipe.network.lstm):
        x = layers.Dropout(recipe.network.dropout)(x)
        forward = Lstm(units, name=f"forward{number}")(x)
        backward = Lstm(units, name=f"backward{number}")(ops.flip(x, 1))
        x = layers.Concatenate()([forward, ops.flip(backward, 1)])
    x = layers.Dropout(recipe.network.dropout)(x)
    return keras.Model(line, layers.Dense(len(recipe.alphabet) + 1, name="head")(x))


def _named_variables(network: keras.Model) -> dict[str, Any]:
    return {
        f"{layer.name}.{variable.name}": variable
        for layer in network.layers
        for variable in layer.weights
    }


def get_weights(network: keras.Model) -> Arrays:
    return {
        name: ops.convert_to_numpy(variable) for name, variable in _named_variables(network).items()
    }


def set_weights(network: keras.Model, weights: Arrays) -> None:
    for name, variable in _named_variables(network).items():
        if name not in weights or weights[name].shape != tuple(variable.shape):
            raise InkmoteError(
                f"the weights do not fit the recipe at {name}; "
                "use the height, channels and network that they were trained with"
            )
        variable.assign(weights[name])


def network_input(recipe: Recipe, lines: list[Prepared]) -> Floats:
    """Pad lines with paper to the width that the longest needs."""
    stride, halo, height = recipe.network.stride, recipe.network.halo, recipe.height
    frames = frame_count(max(line.width for line in lines), stride)
    width, lead = frames * stride + halo, MARGIN_FRAMES * stride + halo // 2
    padded = [
        paper_columns(lead, height)
        + line.columns
        + paper_columns(width - lead - line.width, height)
        for line in lines
    ]
    if recipe.channels == 2:
        padded = [add_ink_map(columns, height) for columns in padded]
    values = np.frombuffer(b"".join(padded), np.int8).reshape(
        len(lines), width, height, recipe.channels
    )
    return (values.astype(np.float32) - PAPER) / np.float32(INK_RANGE)


def ctc_loss(labels: Tensor, logits: Tensor) -> Tensor:
    """Labels are padded with zeros. Scaled by the frames, so that every batch weighs the same."""
    lines, frames = ops.shape(logits)[0], ops.shape(logits)[1]
    labels, lengths = ops.cast(labels, "int32"), ops.full((lines,), frames, "int32")
    if keras.backend.backend() == "tensorflow":
        import tensorflow as tf

        # Sparse labels take a native kernel, over three times as fast. It wants the blank as the
        # last class, and one blank as the label of an empty line.
        kept = tf.where((labels > 0) | (tf.range(tf.shape(labels)[1]) == 0))
        values = (tf.gather_nd(labels, kept) - 1) % logits.shape[2]
        sparse = tf.SparseTensor(kept, values, tf.shape(labels, tf.int64))
        losses = tf.compat.v1.nn.ctc_loss(sparse, tf.roll(logits, -1, 2), lengths, time_major=False)
    else:
        losses = ops.ctc_loss(labels, logits, ops.count_nonzero(labels, axis=1), lengths)
    return losses / ops.cast(frames, "float32")

"""The Keras network. Its input is (line, column, row, channel), as the C core lays lines out.

No convolution pads along the line. The line itself is padded with paper, so a tile of it gives
exactly the frames that the whole line would.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkmote.core.prepare import (
    INK_RANGE,
    PAPER,
    Prepared,
    add_ink_map,
    frame_count,
    lead_columns,
    paper_columns,
)
from inkmote.errors import InkmoteError
from inkmote.recipe import ConvBlock, Recipe
from inkmote.shapes import padded_frames, stride_of
from inkmote.training.backend import COMPILES_EACH_SHAPE, keras, ops
from inkmote.training.weights import Arrays

Floats = NDArray[np.float32]
Tensor = Any
NORM_EPSILON = 1e-3
SURE_LOGIT = 30


class Convolution(keras.layers.Layer):  # type: ignore[misc]
    """Keeps its kernel as a matrix, the only shape that Keras's Muon optimizer takes on."""

    def __init__(self, block: ConvBlock, name: str, padding: str = "valid") -> None:
        super().__init__(name=name)
        self.block, self.padding = block, padding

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
        if block.kernel == (x.shape[2], 1):  # a plain product, which is three times as fast
            lines = ops.shape(x)[0]
            x = ops.matmul(ops.reshape(x, (-1, self.kernel.shape[0])), self.kernel)
            x = ops.reshape(x, (lines, -1, 1, block.filters))
        else:
            kernel = ops.reshape(self.kernel, (*block.kernel[::-1], -1, block.filters))
            x = ops.conv(x, kernel, block.stride[::-1], self.padding)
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


def add_block(x: Tensor, number: int, block: ConvBlock, padding: str = "valid") -> Tensor:
    x = Convolution(block, f"conv{number}", padding)(x)
    if block.batch_norm:
        x = keras.layers.BatchNormalization(epsilon=NORM_EPSILON, name=f"norm{number}")(x)
    x = keras.layers.ReLU(name=f"relu{number}")(x)
    return keras.layers.MaxPooling2D(block.pool[::-1])(x) if block.pool != (1, 1) else x


def build_network(recipe: Recipe, padded: bool = False) -> keras.Model:
    """Class 0 is the CTC blank; class n is the alphabet's n-th character, counted from 1.
    A `padded` one also takes `backward_order`, and reads each line as it would without padding."""
    layers, order = keras.layers, keras.Input((None, 1), dtype="int32")

    def reverse(frames: Tensor) -> Tensor:
        return ops.take_along_axis(frames, order, axis=1) if padded else ops.flip(frames, 1)

    line = keras.Input((None, recipe.height, recipe.channels), dtype="int8")
    x = layers.Rescaling(1 / INK_RANGE, -PAPER / INK_RANGE)(line)
    for number, block in enumerate(recipe.network.conv):
        x = add_block(x, number, block)
    x = ops.squeeze(x, 2)
    for number, units in enumerate(recipe.network.lstm):
        x = layers.Dropout(recipe.network.dropout)(x)
        forward = Lstm(units, name=f"forward{number}")(x)
        backward = Lstm(units, name=f"backward{number}")(reverse(x))
        x = layers.Concatenate()([forward, reverse(backward)])
    x = layers.Dropout(recipe.network.dropout)(x)
    logits = layers.Dense(len(recipe.alphabet) + 1, name="head")(x)
    if not padded:
        return keras.Model(line, logits)
    # Or it would learn to put last letters off until frames that reading does not have.
    blank = SURE_LOGIT * np.eye(len(recipe.alphabet) + 1, dtype=np.float32)[0]
    return keras.Model([line, order], ops.where(order > order[:, :1], blank, logits))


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


def network_input(recipe: Recipe, lines: list[Prepared], frames: int = 0) -> NDArray[np.int8]:
    """Pad lines with paper to so many frames, or to what the longest needs."""
    stride, halo, height = recipe.stride, recipe.halo, recipe.height
    frames = frames or frame_count(max(line.width for line in lines), stride)
    width, lead = frames * stride + halo, lead_columns(stride, halo)
    padded = [
        paper_columns(lead, height)
        + line.columns
        + paper_columns(width - lead - line.width, height)
        for line in lines
    ]
    if recipe.channels == 2:
        padded = [add_ink_map(columns, height) for columns in padded]
    return np.frombuffer(b"".join(padded), np.int8).reshape(-1, width, height, recipe.channels)


def backward_order(recipe: Recipe, lines: list[Prepared], frames: int) -> NDArray[np.int32]:
    """Each line's own frames from the last to the first, and then its padding."""
    counts = np.array([[frame_count(line.width, recipe.stride)] for line in lines], np.int32)
    steps = np.arange(frames, dtype=np.int32)
    return np.where(steps < counts, counts - 1 - steps, steps)[..., None]


def padded_inputs(recipe: Recipe, lines: list[Prepared], frames: int) -> list[NDArray[Any]]:
    return [network_input(recipe, lines, frames), backward_order(recipe, lines, frames)]


class Probe:
    """Runs one line at a time, and gives just what it would give without padding."""

    def __init__(
        self, recipe: Recipe, weights: Arrays, taps: Callable[[keras.Model], dict[str, Tensor]]
    ) -> None:
        network = build_network(recipe, padded=True)
        set_weights(network, weights)
        self._recipe, self._model = recipe, keras.Model(network.input, taps(network))
        self._model.compile(jit_compile=COMPILES_EACH_SHAPE)

    def run(self, line: Prepared) -> Arrays:
        frames = frame_count(line.width, self._recipe.stride)
        padded = padded_frames(frames)
        # Twice: without AVX-512, oneDNN runs a batch of one on a kernel that is 40 times as slow.
        inputs = padded_inputs(self._recipe, [line] * 2, padded)
        return {
            name: seen[0][: len(seen[0]) - (padded - frames) * self._columns_a_frame(name)]
            for name, seen in self._model.predict_on_batch(inputs).items()
        }

    def _columns_a_frame(self, tap: str) -> int:
        """A tap that is named for a convolution is that layer's input."""
        return stride_of(self._recipe.blocks[int(tap[4:]) :]) if tap.startswith("conv") else 1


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

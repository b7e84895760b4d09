"""Carries a trained reader into a wider or deeper network, which starts by reading as it did."""

import numpy as np
from msgspec.structs import replace

from inkmote.recipe import ConvBlock, Recipe
from inkmote.training.weights import Arrays

GATES, CANDIDATE = 4, 2  # in Keras's order: input, forget, candidate, output
OPEN_AND_FORGETFUL = 2.5, -2.5, 0, 2.5  # the biases of an LSTM that hands its input on
MAKE_UP_GAIN = 1.5  # for what that LSTM's gates and tanh take away
WAYS = "forward", "backward"


def _form(block: ConvBlock) -> ConvBlock:
    """Weights carry over to another column stride, as they do to narrower writing."""
    return replace(block, filters=1, stride=(block.stride[0], 1))


def _widths(recipe: Recipe) -> tuple[list[int], list[int]]:
    return [block.filters for block in recipe.network.conv], list(recipe.network.lstm)


def can_grow(old: Recipe, new: Recipe) -> bool:
    """Layers may widen, and more may follow the last convolution and the last LSTM."""
    kept, added = (
        new.network.conv[: len(old.network.conv)],
        new.network.conv[len(old.network.conv) :],
    )
    return (
        (old.height, old.channels) == (new.height, new.channels)
        and list(map(_form, old.network.conv)) == list(map(_form, kept))
        and all(block == ConvBlock(filters=block.filters, kernel=block.kernel) for block in added)
        and all(
            len(now) >= len(then)
            and all(width >= then[min(n, len(then) - 1)] for n, width in enumerate(now))
            for then, now in zip(_widths(old), _widths(new), strict=True)
        )
    )


def _with_added_layers(learnt: Arrays, old: Recipe, new: Recipe) -> Arrays:
    """At the old width, each handing its input on."""
    learnt, filters, units = dict(learnt), old.network.conv[-1].filters, old.network.lstm[-1]
    for number in range(len(old.network.conv), len(new.network.conv)):
        kernel = np.zeros((columns := new.network.conv[number].kernel[1], filters, filters))
        kernel[columns // 2] = np.eye(filters)
        learnt |= {f"conv{number}.kernel": kernel, f"conv{number}.bias": np.zeros(filters)}
    for number in range(len(old.network.lstm), len(new.network.lstm)):
        for side, way in enumerate(WAYS):
            kernel = np.zeros((len(WAYS), units, GATES, units))
            kernel[side, :, CANDIDATE] = MAKE_UP_GAIN * np.eye(units)
            learnt[f"{way}{number}.kernel"] = kernel.reshape(-1, GATES * units)
            learnt[f"{way}{number}.recurrent_kernel"] = np.zeros((units, GATES * units))
            learnt[f"{way}{number}.bias"] = np.repeat(OPEN_AND_FORGETFUL, units)
    return learnt


def _parts(recipe: Recipe, name: str) -> tuple[int, int]:
    """How many equal parts an array's inputs and its outputs come in. Each part widens alone."""
    layer, array = name.split(".")
    outputs = GATES if layer.startswith(WAYS) else 1
    if array != "kernel" or layer in ("forward0", "backward0"):
        return 1, outputs
    if layer.startswith("conv"):
        rows, columns = recipe.network.conv[int(layer.removeprefix("conv"))].kernel
        return rows * columns, outputs
    return len(WAYS), outputs


def grow(fresh: Arrays, learnt: Arrays, old: Recipe, new: Recipe) -> Arrays:
    """New units start at random, and the old ones start deaf to them. The alphabets must agree."""
    learnt, grown = _with_added_layers(learnt, old, new), {}
    for name, start in fresh.items():
        inputs, outputs = _parts(new, name)
        wide, narrow = (
            array.reshape(inputs, -1, outputs, array.shape[-1] // outputs)
            for array in (start.copy(), learnt[name])
        )
        old_units = wide[..., : narrow.shape[-1]]
        old_units[:] = 0
        old_units[:, : narrow.shape[1]] = narrow
        grown[name] = wide.reshape(start.shape)
    return grown

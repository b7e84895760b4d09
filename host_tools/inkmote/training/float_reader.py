"""Reads with the Keras weights, between the C core's preparation and its decoder."""

from inkmote.core.decoding import Decoder, Reading, placement_of
from inkmote.core.prepare import Prepared
from inkmote.recipe import Recipe
from inkmote.training.network import build_network, network_input, set_weights
from inkmote.training.weights import Arrays


class FloatRunner:
    def __init__(self, recipe: Recipe, weights: Arrays, allow: str | None = None) -> None:
        self._recipe, self._network = recipe, build_network(recipe)
        self.settings = recipe.settings
        set_weights(self._network, weights)
        self._network.compile(jit_compile=False)
        self._decoder = Decoder(
            recipe.alphabet, recipe.network.stride, self.settings.mirrored, allow
        )

    def read(self, line: Prepared) -> Reading:
        if not line.width:
            return Reading("", 1.0, [])
        logits = self._network.predict_on_batch(network_input(self._recipe, [line]))[0]
        return self._decoder.decode_floats(logits, placement_of(line))

"""Reads with the Keras weights, between the C core's preparation and its decoder."""

from inkmote.core.decoding import Decoder, Reading, placement_of
from inkmote.core.image import ModelImage, bundle
from inkmote.core.options import Options
from inkmote.core.prepare import Prepared
from inkmote.model.folder import ModelFolder, choose_finder, shipped_network
from inkmote.recipe import Recipe
from inkmote.training.network import Probe
from inkmote.training.weights import Arrays, load_trained


class FloatRunner:
    def __init__(self, recipe: Recipe, weights: Arrays, options: Options | None = None) -> None:
        self.settings = recipe.settings
        self._decoder = Decoder(recipe.alphabet, recipe.stride, self.settings.mirrored, options)
        self._probe = Probe(recipe, weights, lambda network: {"logits": network.output})

    def read(self, line: Prepared) -> Reading:
        if not line.width:
            return Reading("", 1.0, [])
        return self._decoder.decode_floats(self._probe.run(line)["logits"], placement_of(line))


def open_float(folder: ModelFolder, options: Options) -> tuple[FloatRunner, ModelImage]:
    """With an image for the core to make its decisions by. Its own reader is never run."""
    runner = FloatRunner(*load_trained(folder), options)
    if folder.image.is_file():
        return runner, folder.load_image()
    return runner, bundle({"reader": shipped_network("reader"), "finder": choose_finder()})

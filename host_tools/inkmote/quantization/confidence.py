"""Measures how often a reading is right at each confidence, on lines that training never saw."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from inkmote.core._c import lib
from inkmote.core.image import ModelImage, bundle
from inkmote.core.prepare import Frame
from inkmote.core.runner import Runner
from inkmote.lines import Line

KNOTS = np.append(1 - 0.5 ** np.arange(lib.INKMOTE_KNOTS - 1), 1)
TRUST_IN_NETWORK = 20  # lines' worth; it decides where there are few


def calibrate_confidence(image: ModelImage, lines: Sequence[Line]) -> ModelImage:
    """It only ever lowers a confidence: users' pictures are seldom easier than these."""
    runner, claimed, right = Runner(image), [], []
    for line in lines:
        reading = runner.read_picture(Frame(Image.fromarray(line.pixels))).page.reading
        claimed.append(reading.confidence)
        right.append(reading.text == line.text)
    nearness = np.array([np.interp(claimed, KNOTS, knot) for knot in np.eye(len(KNOTS))])
    excess = nearness @ np.subtract(claimed, right) / (nearness.sum(axis=1) + TRUST_IN_NETWORK)
    chances = np.minimum.accumulate((KNOTS - excess.clip(0)).clip(0)[::-1])[::-1]
    table = np.round(chances * lib.INKMOTE_CERTAIN).astype(int).tolist()
    return bundle(image.networks, image.settings.band_percent, table)

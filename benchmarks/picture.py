"""Renders a camera frame of a parcel in held-out faces, for `make demo` and the README."""

import argparse
from pathlib import Path

import numpy as np
from inkmote.synth import faults, things
from inkmote.synth.backgrounds import Backgrounds
from inkmote.synth.dice import Dice
from inkmote.synth.fonts import pick_face
from inkmote.synth.posing import Pose, Posed
from PIL import Image

SIZE = 320, 240
# What each thing says, where its middle is, and how it lies.
THINGS = (
    (things.label, "Keep this side up", (150, 40), Pose(size=0.6, turn=-0.1)),
    (things.table_cell, "Net 2.75 kg", (110, 105), Pose(size=0.55, turn=0.06, perspective=0.2)),
    (things.tag, "LOT 4471", (215, 150), Pose(size=0.6, turn=-0.25)),
    (things.plate, "KX-58-207", (115, 200), Pose(size=0.75, turn=0.1)),
)


def frame() -> Image.Image:
    dice = Dice("frame")
    ground = faults.blur(Backgrounds(None, "held-out").cut(dice, SIZE[::-1], (1, 1)), 2)
    for thing, text, middle, pose in THINGS:
        face = pick_face(dice, ["Carlito"], bold=False)
        Posed(thing(dice, face, text), pose).lay_over(ground, np.array(middle, np.float32))
    lit = faults.shade(dice, faults.blur(ground, 0.5), 0.3)
    return Image.fromarray(faults.to_pixels(lit + faults.noise(dice, lit.shape) * 0.012))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    frame().save(parser.parse_args().out)


if __name__ == "__main__":
    main()

"""The recipe file: a model's alphabet, network, rendered data and training settings."""

import math
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from inkmote.core.prepare import Settings
from inkmote.errors import InkmoteError
from inkmote.files import SHIPPED, PathLike
from inkmote.model.folder import choose_shipped

Size = Annotated[int, msgspec.Meta(ge=1, le=1024)]
Extent = Annotated[int, msgspec.Meta(ge=1, le=96)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Weight = Annotated[float, msgspec.Meta(ge=0)]
Stretch = Annotated[float, msgspec.Meta(ge=0.25, le=4)]
Positive = Annotated[float, msgspec.Meta(gt=0)]
StyleName = Literal[
    "print", "scan", "camera", "typewriter", "receipt", "sign", "display", "meter", "blank",
    "pen", "manuscript",
]  # fmt: skip
FontGroup = Literal[
    "common", "text", "mono", "typewriter", "pixel", "decorative", "segment", "handwriting"
]


class Section(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    pass


class ConvBlock(Section):
    """Convolution, optional batch norm, ReLU, optional max pool. Pairs are (rows, columns)."""

    filters: Size
    kernel: tuple[Extent, Extent]
    stride: tuple[Extent, Extent] = (1, 1)
    pad_rows: Annotated[int, msgspec.Meta(ge=0, le=8)] = 0
    batch_norm: bool = False
    pool: tuple[Extent, Extent] = (1, 1)

    def convolved_rows(self, rows: int) -> int:
        return (rows + 2 * self.pad_rows - self.kernel[0]) // self.stride[0] + 1


class Network(Section):
    conv: Annotated[tuple[ConvBlock, ...], msgspec.Meta(min_length=1, max_length=12)]
    lstm: Annotated[tuple[Size, ...], msgspec.Meta(min_length=1, max_length=4)]
    dropout: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0.0

    @property
    def stride(self) -> int:
        """Columns from one frame to the next."""
        return math.prod(block.stride[1] * block.pool[1] for block in self.conv)

    @property
    def halo(self) -> int:
        """Columns that a frame sees beyond its own."""
        seen = 1
        for block in reversed(self.conv):
            seen = (seen * block.pool[1] - 1) * block.stride[1] + block.kernel[1]
        return seen - self.stride


class Spelling(Section):
    """Replaces letters in a share of the lines. `fonts` are then the only ones to draw them."""

    chance: Share
    letters: Annotated[
        dict[Annotated[str, msgspec.Meta(min_length=1)], str], msgspec.Meta(min_length=1)
    ]
    lower_case: bool = False
    fonts: tuple[str, ...] = ()
    reshape: Share = 0.0  # for these lines, if more than the recipe's


class Data(Section):
    """What to render. Fonts are family names, which may hold `*`."""

    languages: dict[str, Weight]
    styles: dict[StyleName, Weight]
    fonts: dict[FontGroup, tuple[str, ...]]
    respell: tuple[Spelling, ...] = ()  # changes the label and the image
    draw_as: tuple[Spelling, ...] = ()  # changes only the image
    written_in: Literal["ajami"] | None = None  # the image's script, if not the label's
    stretch: tuple[Stretch, Stretch] = (1.0, 1.0)  # the range of a further change of width
    reshape: Share = 0.0  # of lines whose letters are bent into a new face
    invented_words: dict[str, str] = {}  # for a language without text: letters, or syllables
    held_out_text: dict[str, str] = {}  # its held-out sentences, one a line
    validation_fonts: tuple[str, ...] = ()
    held_out_fonts: tuple[str, ...] = ()


class Training(Section):
    minutes: Positive = 30.0
    learning_rate: Positive = 0.003
    weight_decay: Weight = 0.03
    batch_columns: Annotated[int, msgspec.Meta(ge=256)] = 10000
    optimizer: Literal["muon", "adamw"] = "muon"
    schedule: Literal["linear", "plateau"] = "linear"
    clip_norm: Positive = 1.0
    augment: Literal["print", "handwriting", "eight-views"] = "print"  # for real lines
    uses_a_line: Annotated[int, msgspec.Meta(ge=1, le=10)] = 3


class Recipe(Section):
    alphabet: Annotated[str, msgspec.Meta(min_length=1, max_length=1023)]
    network: Network
    height: Annotated[int, msgspec.Meta(ge=16, le=96)] = 32
    channels: Literal[1, 2] = 1
    direction: Literal["ltr", "rtl"] = "ltr"
    framing: Literal["find", "whole"] = "find"
    ink: Literal["either", "dark", "light"] = "either"
    data: Data | None = None
    training: Training = msgspec.field(default_factory=Training)

    @property
    def settings(self) -> Settings:
        ink = ("either", "dark", "light").index(self.ink)
        return Settings(self.height, self.direction == "rtl", self.framing == "whole", ink)

    def __post_init__(self) -> None:
        if repeated := "".join(char for char, count in Counter(self.alphabet).items() if count > 1):
            raise ValueError(f"`alphabet` lists {repeated!r} more than once")
        if unusable := [char for char in self.alphabet if unicodedata.category(char) == "Cc"]:
            raise ValueError(f"`alphabet` holds the control character {unusable[0]!r}")
        sides = Counter(map(unicodedata.bidirectional, self.alphabet))
        in_ajami = self.data and self.data.written_in
        if self.direction == "ltr" and (in_ajami or sides["R"] + sides["AL"] > sides["L"]):
            raise ValueError('this script runs from right to left, so set `direction = "rtl"`')
        rows = self.height
        for number, block in enumerate(self.network.conv, 1):
            if block.stride[1] > block.kernel[1]:
                raise ValueError(f"conv block {number} skips columns: its stride passes its kernel")
            rows = block.convolved_rows(rows) // block.pool[0]
            if rows < 1:
                raise ValueError(f"conv block {number} is taller than its input")
        if self.network.stride > 32 or self.network.halo > 256:
            raise ValueError(
                "frames may be at most 32 columns apart and see 256 more; narrow the conv blocks"
            )
        if rows != 1:
            raise ValueError(
                f"the conv blocks leave {rows} rows; end with a kernel {rows} rows high"
            )


def find_recipe(name: PathLike) -> Path:
    """A recipe file, from its path, its model folder or the name of a shipped recipe."""
    own = next(filter(Path.is_file, (Path(name), Path(name, "recipe.toml"))), None)

    def differs_here(folder: Path) -> bool:
        """Not the copy that `train meter --out meter` makes, so that it can resume."""
        return own is not None and own.read_bytes() != (folder / "recipe.toml").read_bytes()

    if folder := choose_shipped(name, differs_here):
        return folder / "recipe.toml"
    if own:
        return own
    shipped = ", ".join(sorted(path.parent.name for path in SHIPPED.glob("models/*/recipe.toml")))
    raise InkmoteError(f"{name}: no such recipe; give a .toml file or one of: {shipped}")


def load_recipe(name: PathLike) -> Recipe:
    path = find_recipe(name)
    try:
        text = unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig"))
        return msgspec.toml.decode(text, type=Recipe)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InkmoteError(
            f"{path}: {error}; correct the recipe and save it as UTF-8 TOML"
        ) from error

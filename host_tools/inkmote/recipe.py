"""The recipe file: a model's alphabet, network, rendered data and training settings."""

import functools
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from inkmote.core._c import ffi, lib
from inkmote.core.prepare import INKS, Settings
from inkmote.defaults import SHIPPED_PREFIX
from inkmote.errors import InkmoteError
from inkmote.files import SHIPPED, PathLike
from inkmote.model.folder import choose_shipped
from inkmote.shapes import Block, Shape, check_block, input_columns, stride_of

Size = Annotated[int, msgspec.Meta(ge=1, le=lib.INKMOTE_MAX_OUTPUTS // 4)]
Extent = Annotated[int, msgspec.Meta(ge=1, le=lib.INKMOTE_MAX_HEIGHT)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Weight = Annotated[float, msgspec.Meta(ge=0)]
Stretch = Annotated[float, msgspec.Meta(ge=0.25, le=4)]
Positive = Annotated[float, msgspec.Meta(gt=0)]
StyleName = Literal[
    "print", "scan", "camera", "typewriter", "receipt", "sign", "display", "meter", "blank",
    "pen", "manuscript", "scene", "label", "tag", "plate", "cell", "boxes", "wheels", "dots",
    "segments", "screen", "passport", "odometer", "lamps", "readout", "legend",
]  # fmt: skip
FontGroup = Literal[
    "common", "text", "mono", "typewriter", "pixel", "decorative", "script", "segment",
    "handwriting", "plate",
]  # fmt: skip
FIXED_IN_A_RUN = {"optimizer", "weight_decay", "clip_norm", "start_from"}


class Section(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    pass


class ConvBlock(Section):
    """Convolution, optional batch norm, ReLU, optional max pool. Pairs are (rows, columns)."""

    filters: Size
    kernel: tuple[Extent, Extent]
    stride: tuple[Extent, Extent] = (1, 1)
    pad_rows: Annotated[int, msgspec.Meta(ge=0, le=lib.INKMOTE_MAX_PAD)] = 0
    batch_norm: bool = False
    pool: tuple[Extent, Extent] = (1, 1)

    def on(self, rows: int, channels: int) -> Block:
        shape = Shape(rows, channels, self.filters, *self.kernel, *self.stride, self.pad_rows)
        pool = Shape(shape.output_rows, self.filters, self.filters, *self.pool, *self.pool)
        return Block(shape, pool if self.pool != (1, 1) else None)


class Network(Section):
    conv: Annotated[
        tuple[ConvBlock, ...],
        msgspec.Meta(min_length=1, max_length=lib.INKMOTE_MAX_CONV_LAYERS // 2),
    ]
    lstm: Annotated[
        tuple[Size, ...], msgspec.Meta(min_length=1, max_length=lib.INKMOTE_MAX_LSTM_LAYERS)
    ]
    dropout: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0.0


class Spelling(Section):
    """Replaces letters in a share of the lines. `fonts` are then the only ones to draw them."""

    chance: Share
    letters: Annotated[
        dict[Annotated[str, msgspec.Meta(min_length=1)], str], msgspec.Meta(min_length=1)
    ]
    lower_case: bool = False
    fonts: tuple[str, ...] = ()
    reshape: Share = 0.0  # for these lines, if more than the recipe's
    skeletons: Share = 0.0  # of these lines, whose Neo-Tifinagh is drawn in an invented face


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
    cooling: Share = 0.6
    clip_norm: Positive = 1.0
    augment: Literal["print", "handwriting", "eight-views"] = "print"  # for real lines
    uses_a_line: Annotated[int, msgspec.Meta(ge=1, le=10)] = 3
    finder_share: Share = 0.3  # of lines that are cut out by the finder itself, given a `band`
    start_from: str | None = None  # a shipped model


class Stage(Training):
    lines: Annotated[int, msgspec.Meta(ge=1)] | None = None  # a budget in place of `minutes`


class Trained(Section):
    training: Training = msgspec.field(default_factory=Training)
    stages: tuple[dict[str, Any], ...] = ()  # each changes some keys of `training`

    def stage(self, **changes: Any) -> Stage:
        return msgspec.convert(msgspec.structs.asdict(self.training) | changes, Stage)

    @property
    def training_stages(self) -> list[Stage]:
        return [self.stage(**changes) for changes in self.stages]

    def __post_init__(self) -> None:
        self.training_stages  # noqa: B018 (it checks them)
        if fixed := FIXED_IN_A_RUN.intersection(key for stage in self.stages for key in stage):
            raise ValueError(f"a stage cannot change `{min(fixed)}`")


class Recipe(Trained, kw_only=True, dict=True):
    alphabet: Annotated[str, msgspec.Meta(min_length=1, max_length=lib.INKMOTE_MAX_CLASSES - 1)]
    network: Network
    height: Annotated[int, msgspec.Meta(ge=16, le=lib.INKMOTE_MAX_HEIGHT)] = 32
    channels: Literal[1, 2] = 1
    direction: Literal["ltr", "rtl"] = "ltr"
    framing: Literal["find", "whole"] = "find"
    ink: Literal["either", "dark", "light"] = "either"
    band: Annotated[float, msgspec.Meta(ge=1.2, le=lib.INKMOTE_MAX_BAND_PERCENT / 100)] | None = (
        None
    )
    data: Data | None = None

    @property
    def blocks(self) -> list[Block]:
        blocks, rows, channels = [], self.height, int(self.channels)
        for block in self.network.conv:
            blocks.append(block.on(rows, channels))
            rows, channels = blocks[-1].shapes[-1].output_rows, block.filters
        return blocks

    @functools.cached_property
    def stride(self) -> int:
        """Columns from one frame to the next."""
        return stride_of(self.blocks)

    @property
    def halo(self) -> int:
        """Columns that a frame sees beyond its own."""
        return input_columns(self.blocks, 1) - self.stride

    @property
    def settings(self) -> Settings:
        ink = INKS.index(self.ink)
        mirrored, whole = self.direction == "rtl", self.framing == "whole"
        return Settings(self.height, mirrored, whole, ink, round(100 * (self.band or 0)))

    def __post_init__(self) -> None:
        super().__post_init__()
        if repeated := "".join(char for char, count in Counter(self.alphabet).items() if count > 1):
            raise ValueError(f"`alphabet` lists {repeated!r} more than once")
        if unusable := [char for char in self.alphabet if unicodedata.category(char) == "Cc"]:
            raise ValueError(f"`alphabet` holds the control character {unusable[0]!r}")
        sides = Counter(map(unicodedata.bidirectional, self.alphabet))
        in_ajami = self.data and self.data.written_in
        if self.direction == "ltr" and (in_ajami or sides["R"] + sides["AL"] > sides["L"]):
            raise ValueError('this script runs from right to left, so set `direction = "rtl"`')
        for number, block in enumerate(self.blocks, 1):
            check_block(block, f"conv block {number}")
        if self.stride > lib.INKMOTE_MAX_STRIDE or self.halo > lib.INKMOTE_MAX_HALO:
            raise ValueError(
                f"frames may be at most {lib.INKMOTE_MAX_STRIDE} columns apart and see "
                f"{lib.INKMOTE_MAX_HALO} more; narrow the conv blocks"
            )
        if (rows := self.blocks[-1].shapes[-1].output_rows) != 1:
            raise ValueError(
                f"the conv blocks leave {rows} rows; end with a kernel {rows} rows high"
            )


class Finder(Section):
    conv: Annotated[
        tuple[ConvBlock, ...],
        msgspec.Meta(min_length=1, max_length=lib.INKMOTE_MAX_FINDER_LAYERS - 1),
    ]
    texts: dict[str, Weight] = {}  # recipes, whose words, faces and styles the scenes show


class FinderRecipe(Trained, kw_only=True):
    finder: Finder

    @property
    def named_blocks(self) -> dict[str, Block]:
        """Each as the core runs it, for one row of its output."""
        blocks, channels = {}, 1
        for number, block in enumerate(self.finder.conv):
            blocks[f"conv{number}"], channels = block.on(block.kernel[0], channels), block.filters
        return blocks | {"head": FINDER_HEAD.on(1, channels)}

    def __post_init__(self) -> None:
        super().__post_init__()
        for number, block in enumerate(self.finder.conv, 1):
            square = len(set(block.kernel)) == len(set(block.stride)) == 1
            if not square or block.pad_rows or block.pool != (1, 1):
                raise ValueError(
                    f"conv block {number} must be square, with no `pool` or `pad_rows`"
                )
        for name, shaped in self.named_blocks.items():
            check_block(shaped, name)
        if stride_of(list(self.named_blocks.values())) != lib.INKMOTE_LEVEL_BLOCK:
            raise ValueError(f"the finder's strides must multiply to {lib.INKMOTE_LEVEL_BLOCK}")


AnyRecipe = Recipe | FinderRecipe
FINDER_HEAD = ConvBlock(filters=lib.INKMOTE_BLOCK_CELLS * ffi.sizeof("inkmote_cell"), kernel=(1, 1))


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


def shipped_first(name: str) -> str:
    """A bare name within a recipe means the shipped one, wherever the command is run."""
    return SHIPPED_PREFIX + name if name.replace("-", "").isalnum() else name


def load_any_recipe(name: PathLike) -> AnyRecipe:
    path = find_recipe(name)
    try:
        text = unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig"))
        if "finder" in msgspec.toml.decode(text):
            return msgspec.toml.decode(text, type=FinderRecipe)
        return msgspec.toml.decode(text, type=Recipe)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InkmoteError(
            f"{path}: {error}; correct the recipe and save it as UTF-8 TOML"
        ) from error


def load_recipe(name: PathLike) -> Recipe:
    recipe = load_any_recipe(name)
    if isinstance(recipe, FinderRecipe):
        raise InkmoteError(f"{name}: this is a finder, which reads nothing; give a reader")
    return recipe

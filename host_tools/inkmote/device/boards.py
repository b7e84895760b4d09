"""The boards. Each is the environment of the same name in platformio.ini."""

from typing import NamedTuple

from inkmote.core.engines import NATIVE, TFLM
from inkmote.core.image import ModelImage
from inkmote.errors import InkmoteError
from inkmote.model.memory import widest_line

KB = 1024
NARROWEST_USEFUL = 160  # columns
FRAME_SIZE = 640, 480  # of the camera firmware
ST_LINK, SILICON_LABS, WCH, FTDI, ESPRESSIF = 0x0483, 0x10C4, 0x1A86, 0x0403, 0x303A
SERIAL_ADAPTERS = (SILICON_LABS, WCH, FTDI)
NATIVE_USB = (ESPRESSIF, *SERIAL_ADAPTERS)
# What a firmware takes beside the model, at most. The figures with an SDK are allowances.
BARE_CODE, ARDUINO_CODE, SDK_CODE = 80 * KB, 96 * KB, 300 * KB
TFLM_CODE, CAMERA_CODE = 160 * KB, 140 * KB
BOTH_ENGINES = "both"


class Tool(NamedTuple):
    program: str
    debian_packages: str


ARM_GCC = Tool("arm-none-eabi-gcc", "gcc-arm-none-eabi libnewlib-arm-none-eabi")
ARM_QEMU = Tool("qemu-system-arm", "qemu-system-arm")
CLOSED_NETWORK = "-nic", "user,restrict=on"  # QEMU warns of a built-in adapter that has no network


class Board(NamedTuple):
    name: str
    flash_bytes: int
    memory_bytes: int  # what its port gives the reader
    code_bytes: int
    usb_vendors: tuple[int, ...] = ()
    compiler: Tool | None = None  # the system's; without one, PlatformIO brings an SDK and TFLM
    emulator: Tool | None = None
    machine: tuple[str, ...] = ()
    uploader: Tool | None = None
    copies_filters: bool = False

    @property
    def engines(self) -> tuple[str, ...]:
        return ("native",) if self.compiler else ("tflm", "native")


BOARDS = {
    board.name: board
    for board in (
        Board(
            "stm32f405", 1024 * KB, 120 * KB, BARE_CODE, SERIAL_ADAPTERS,
            compiler=ARM_GCC,
            emulator=ARM_QEMU,
            machine=("-M", "netduinoplus2"),
            uploader=Tool("st-flash", "stlink-tools"),
        ),
        Board(
            "cortex_m4", 448 * KB, 312 * KB, BARE_CODE,
            compiler=ARM_GCC,
            emulator=ARM_QEMU,
            machine=("-M", "ast1030-evb"),
        ),
        Board(
            "cortex_m55", 2048 * KB, 2040 * KB, BARE_CODE,
            compiler=ARM_GCC,
            emulator=ARM_QEMU,
            machine=("-M", "mps3-an547", *CLOSED_NETWORK),
        ),
        Board(
            "cortex_m0plus", 2048 * KB, 256 * KB, BARE_CODE,
            compiler=ARM_GCC,
            emulator=ARM_QEMU,
            machine=("-M", "mps2-an385", *CLOSED_NETWORK),
        ),
        Board(
            "rv32imc", 4096 * KB, 248 * KB, BARE_CODE,
            compiler=Tool(
                "riscv64-unknown-elf-gcc", "gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf"
            ),
            emulator=Tool("qemu-system-riscv32", "qemu-system-misc"),
            machine=("-M", "virt", "-bios", "none"),
        ),
        Board(
            "xtensa", 4096 * KB, 248 * KB, BARE_CODE,
            compiler=Tool("xtensa-lx106-elf-gcc", "gcc-xtensa-lx106 picolibc-xtensa-lx106-elf"),
            emulator=Tool("qemu-system-xtensa", "qemu-system-misc"),
            machine=("-M", "lx60-nommu"),
        ),
        Board("nucleo_f446re", 512 * KB, 112 * KB, ARDUINO_CODE, (ST_LINK,)),
        Board("nucleo_h743zi", 2048 * KB, 448 * KB, ARDUINO_CODE, (ST_LINK,)),
        Board("esp32", 1500 * KB, 104 * KB, SDK_CODE, SERIAL_ADAPTERS),
        Board("esp32s3", 1500 * KB, 240 * KB, SDK_CODE, NATIVE_USB, copies_filters=True),
        Board("esp32c3", 1500 * KB, 160 * KB, SDK_CODE, NATIVE_USB),
        Board("esp32cam", 1500 * KB, 104 * KB, SDK_CODE + CAMERA_CODE, SERIAL_ADAPTERS),
        Board(
            "xiao_esp32s3", 1500 * KB, 200 * KB, SDK_CODE + CAMERA_CODE, (ESPRESSIF,),
            copies_filters=True,
        ),
    )
}  # fmt: skip


class Fit(NamedTuple):
    board: str
    engine: str
    fits: bool
    flash_bytes: int
    flash_available: int
    ram_bytes: int  # the reader's memory for the narrowest useful line
    ram_available: int
    max_columns: int


def find_board(name: str) -> Board:
    if name.lower() not in BOARDS:
        raise InkmoteError(f"{name}: no such board; choose one of: {', '.join(BOARDS)}")
    return BOARDS[name.lower()]


def fit(image: ModelImage, board: Board, engine: str) -> Fit:
    tflm = engine == "tflm"
    extra = image.filter_copies if tflm and board.copies_filters else 0
    flash = len(image.content) + board.code_bytes + TFLM_CODE * tflm
    ram = image.memory_bytes(TFLM if tflm else NATIVE, NARROWEST_USEFUL) + extra
    fits = flash <= board.flash_bytes and ram <= board.memory_bytes
    widest = widest_line(image, TFLM if tflm else NATIVE, board.memory_bytes - extra)
    return Fit(
        board.name,
        engine,
        fits,
        flash,
        board.flash_bytes,
        ram,
        board.memory_bytes,
        widest * fits,
    )


def choose_engine(image: ModelImage, board: Board, engine: str | None) -> str:
    """What to link. Unless one is pinned that is all that fit, and the board takes the faster."""
    if engine is None and "tflm" in board.engines and fit(image, board, "tflm").fits:
        return BOTH_ENGINES
    _require_fit(image, board, engine or "native")
    return engine or "native"


def _require_fit(image: ModelImage, board: Board, engine: str) -> None:
    if engine not in board.engines:
        raise InkmoteError(
            f"{board.name} has no {engine} engine; "
            f"choose {' or '.join(board.engines)}, or leave out --engine"
        )
    needs = fit(image, board, engine)
    if not needs.fits:
        remedy = (
            "leave out --engine"
            if fit(image, board, "native").fits
            else "use a smaller model, or a board that `inkmote info` lists for it"
        )
        raise InkmoteError(
            f"the model does not fit {board.name}: it needs {needs.flash_bytes:,} of "
            f"{needs.flash_available:,} bytes of flash "
            f"and {needs.ram_bytes:,} of {needs.ram_available:,} bytes of RAM; {remedy}"
        )

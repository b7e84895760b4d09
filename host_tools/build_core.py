"""Describes the C core to cffi. The declarations come from the firmware's own headers."""

import re
import sys
from pathlib import Path

from cffi import FFI

SOURCES = Path("firmware/src")
HEADERS = [
    SOURCES / "inkmote.h",
    SOURCES / "crc32.h",
    SOURCES / "prepare/prepare.h",
    SOURCES / "page/page.h",
    SOURCES / "decode/decode.h",
    SOURCES / "network/model.h",
    SOURCES / "network/engine.h",
    SOURCES / "network/stream.h",
    Path("firmware/app/protocol.h"),
]
HOST_ONLY = """
static const inkmote_engine *const native_engine;
extern "Python" bool invoke_graph(const inkmote_reader *, int32_t, const int8_t *, int8_t *,
                                  int16_t *);
extern "Python" void collect_logits(void *, const int8_t *, int32_t);
"""


def declarations(header: Path) -> str:
    """cffi reads C with no preprocessor, beyond numeric constants."""
    text = re.sub(r"#ifdef __cplusplus.*?#endif", "", header.read_text(), flags=re.DOTALL)
    return re.sub(r"^#(?!define \w+ +-?\d).*", "", text, flags=re.MULTILINE)


builder = FFI()
builder.cdef("".join(map(declarations, HEADERS)) + HOST_ONLY)
builder.set_source(
    "inkmote.core._c",
    "".join(f'#include "{header.as_posix()}"\n' for header in HEADERS)
    + "#define native_engine (&inkmote_native)",
    sources=sorted(map(str, SOURCES.rglob("*.c"))),
    depends=sorted(map(str, Path("firmware").rglob("*.h"))),
    include_dirs=[".", str(SOURCES)],
    extra_compile_args=["/std:c11"] if sys.platform == "win32" else ["-O3", "-fno-wrapv"],
)

"""Describes the C core to cffi. The declarations come from the firmware's own headers."""

import re
import sys
from pathlib import Path

from cffi import FFI

SOURCES = Path("firmware/src")
HEADERS = [
    *(
        SOURCES / f"{name}.h"
        for name in (
            "inkmote_types", "inkmote", "crc32", "pixels/view", "prepare/prepare", "decode/text",
            "decode/decode", "decode/pattern",
            "network/cells", "network/model", "network/image", "network/engine",
            "network/stream", "find/level", "find/candidates", "page/page", "self_test",
            "inkmote_fields", "fields/fields",
        )
    ),
    Path("firmware/app/protocol.h"),
]  # fmt: skip
HOST_ONLY = """
static const inkmote_engine *const native_engine;
extern "Python" bool invoke_graph(const inkmote_model *, void *, int32_t, const int8_t *, int8_t *,
                                  int16_t *);
extern "Python" void collect_logits(void *, const int8_t *, int32_t);
extern "Python" int read_elsewhere(void *, const inkmote_plan *, inkmote_result *);
"""


def declarations(header: Path) -> str:
    """cffi reads C with no preprocessor, beyond numeric constants."""
    text = re.sub(r"#ifdef __cplusplus.*?#endif", "", header.read_text(), flags=re.DOTALL)
    text = text.replace("\\\n", "")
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

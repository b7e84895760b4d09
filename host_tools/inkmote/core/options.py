"""What a user may say about the text, in the forms that the C core takes."""

import unicodedata
from typing import Any, NamedTuple

from inkmote.core._c import ffi, lib
from inkmote.core.prepare import EITHER, explain
from inkmote.errors import InkmoteError

CHECKS = (None, "luhn", "ean", "iban", "iso6346", "passport")  # in the order of inkmote_check


class Options(NamedTuple):
    allow: str | None = None
    ink: int = EITHER
    pattern: str | None = None
    check: str | None = None

    @property
    def matches(self) -> bool:
        return self.pattern is not None or self.check is not None

    @property
    def check_number(self) -> int:
        return CHECKS.index(self.check)

    def allowed_text(self, alphabet: str) -> bytes:
        allow = unicodedata.normalize("NFC", self.allow or "")
        if unknown := "".join(sorted(set(allow) - set(alphabet))):
            raise InkmoteError(
                f"cannot allow {unknown!r}: not in the model's alphabet, which `inkmote info` lists"
            )
        return "".join(dict.fromkeys(allow)).encode()

    @property
    def expression(self) -> bytes:
        return unicodedata.normalize("NFC", self.pattern or "").encode(errors="replace")

    def compiled_pattern(self) -> Any:
        """NULL without one."""
        if self.check not in CHECKS:
            known = ", ".join(filter(None, CHECKS))
            raise InkmoteError(f"{self.check}: no such check; choose one of: {known}")
        if not self.matches:
            return ffi.NULL
        if len(self.expression) >= lib.LINK_PATTERN_BYTES or b"\0" in self.expression:
            raise InkmoteError(
                f"the pattern has a NUL, or {lib.LINK_PATTERN_BYTES:,} bytes or more; shorten it"
            )
        pattern = ffi.new("inkmote_pattern *")
        expression = ffi.NULL if self.pattern is None else self.expression
        if status := lib.inkmote_compile_pattern(pattern, expression, self.check_number):
            at = len(self.expression[: pattern.parsed_bytes].decode(errors="ignore")) + 1
            raise InkmoteError(f"'{self.pattern}', near character {at}: {explain(status)}")
        return pattern

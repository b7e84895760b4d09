"""Finds the line of PlatformIO's output that says why it failed."""

import itertools
import re

# As compilers, the linker, CMake, Python, PlatformIO, esptool, OpenOCD and st-flash put it.
CAUSE = re.compile(
    r"(^|\s)(error|\w*Error|\w+Exception):|^CMake Error|\sERROR\s|A fatal error occurred"
    r"|undefined reference|multiple definition|will not fit|overflowed by"
)
SUMMARY = re.compile(r"\*\*\* \[|=+ \[FAILED\]")


def failure_cause(transcript: str) -> str:
    """The first complaint, or else the last thing said before the summary."""
    lines = [line.strip() for line in transcript.splitlines() if line.strip()]
    for line, following in itertools.pairwise([*lines, ""]):
        if CAUSE.search(line):
            return f"{line} {following}".strip() if line.endswith(":") else line
    said = list(itertools.takewhile(lambda line: not SUMMARY.match(line), lines)) or lines
    return said[-1] if said else "no output"

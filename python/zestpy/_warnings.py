"""The library's warnings, as Python's."""

import sys
import warnings

from . import _core

# Bits of zest_warning.
TOLERANCE_IGNORED = 8
TOLERANCE_BROKEN = 2 | TOLERANCE_IGNORED
INTEGERS_LOST = 4 | 64


class ZestWarning(UserWarning):
    """The stream is valid, but does not hold what you may expect."""


def warn(sentence: str) -> None:
    """Blames the first caller outside the package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(sentence, ZestWarning, level)


def report(stream: _core.Stream, bits: int) -> None:
    """Warns of each bit, and refuses integers that would come back as other numbers altogether."""
    if lost := bits & INTEGERS_LOST:
        raise _core.ZestError(stream.warning(lost & -lost))
    while bits:
        warn(stream.warning(bits & -bits))
        bits &= bits - 1


def report_lossless(bits: int) -> None:
    warn(
        "zfp has no tolerance for int32, int64 and uint64, so the array was coded losslessly."
        if bits & TOLERANCE_IGNORED
        else "Lossy coding cannot keep this tolerance, beside a much larger value or below the "
        "type's precision, so the array was coded losslessly; give the fill value if there is one, "
        "or a wider tolerance."
    )

"""Chunks that any zfp reads: bare blocks, with nothing to keep a missing value in."""

from . import _core
from ._places import HOST
from ._types import Array


def open_stream(threads: int | None = 1) -> _core.Stream:
    stream = HOST.stream(threads)
    _core.use_bare_blocks(stream)
    return stream


def refuse_missing(what: str, remedy: str) -> _core.ZestError:
    return _core.ZestError(
        f"zfp's readers would show numbers in place of {what}; {remedy}, or use Zest."
    )


def encode(stream: _core.Stream, chunk: Array) -> bytes:
    """Readers get no warning, so whatever would need one is refused."""
    blocks = stream.compress(HOST.view_or_copy(chunk))
    if harms := stream.warnings:
        raise _core.ZestError(
            f"zfp's format cannot hold this chunk. {stream.warning(harms & -harms)}"
        )
    return blocks

"""What a stream says about itself."""

import dataclasses
import math

from . import _core, _types
from ._types import MASKED, X_FIRST

# By zest_mode. A fitted tolerance is stored as expert parameters.
MODES = {1: "expert", 2: "rate", 3: "precision", 4: "tolerance", 5: "lossless"}


@dataclasses.dataclass(frozen=True)
class Info:
    """What a stream holds.

    Attributes:
        shape, dtype: Those of the array.
        masked: Whether it was a masked array.
        separate: The axes whose values were coded as unrelated.
        mode: "lossless", "tolerance", "rate", "precision" or "expert". A header does not record
            that a tolerance was fitted, and shows that as "expert". For float32 and float64 the
            tolerance is then within a factor of two of 2**minexp.
        params: zfp's minbits, maxbits, maxprec and minexp.
        nbytes: The bytes of the stream.
        ratio: The array's bytes to those.
        index, checksum: Whether it has these.
        missing: How many values are listed as missing. A lossless stream needs no such list.
    """

    shape: tuple[int, ...]
    dtype: _types.DType
    masked: bool
    separate: tuple[int, ...]
    mode: str
    params: tuple[int, int, int, int]
    nbytes: int
    ratio: float
    index: bool
    checksum: bool
    missing: int


def shape_of(stored: _core.View) -> tuple[int, ...]:
    """The command keeps the Fortran order of a .npy file, whose shape then lists x first."""
    return stored.shape[::-1] if stored.layout & X_FIRST else stored.shape


def describe(reader: _core.Reader, nbytes: int) -> Info:
    stored, summary = reader.stored, reader.describe()
    shape, dtype = shape_of(stored), _types.dtype_of(stored.type)
    bits = range(len(shape)) if stored.layout & X_FIRST else reversed(range(len(shape)))
    return Info(
        shape=shape,
        dtype=dtype,
        masked=bool(stored.layout & MASKED),
        separate=tuple(axis for axis, bit in enumerate(bits) if stored.separate >> bit & 1),
        mode=MODES[summary.mode],
        params=summary.params,
        nbytes=nbytes,
        ratio=math.prod(shape) * dtype.itemsize / nbytes,
        index=summary.index,
        checksum=summary.checksum,
        missing=summary.missing,
    )

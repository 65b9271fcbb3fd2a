"""zest as a numcodecs codec, for Zarr's format 2. Readers find it by its entry point."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np
from numcodecs.abc import Codec
from numcodecs.compat import ensure_contiguous_ndarray, ensure_ndarray, ndarray_copy

from . import _core, _types
from ._chunks import ChunkSettings, bytes_of
from ._places import HOST
from ._types import BIG_ENDIAN, X_FIRST, Array

__all__ = ["Zest"]


@dataclasses.dataclass(frozen=True, kw_only=True, repr=False)
class Zest(ChunkSettings, Codec):  # type: ignore[misc]
    """A compressor with the keywords of `zestpy.compress`.

    >>> zarr.create_array(path, data=a, compressors=Zest(tolerance=1e-3), zarr_format=2)

    Format 2 does not tell a codec the array's fill value. Give it as `fill` if it marks missing
    data, unless it is NaN or a customary one such as -999 or 1e20.
    """

    codec_id = "zest"
    _remembers = True

    def encode(self, buf: Array) -> bytes:
        """Codes an array in C or Fortran order."""
        if np.ma.is_masked(buf):
            raise _core.ZestError("A codec cannot keep a mask: fill the array with NaN first.")
        chunk = np.asarray(buf) if isinstance(buf, np.ndarray) else ensure_ndarray(buf)
        if chunk.dtype == np.uint8 and chunk.ndim == 1 and self._settings().mode()[0] != "lossless":
            raise _core.ZestError(
                "A lossy mode takes numbers, but was given bytes, as a shuffle or a compressor "
                "leaves them; remove that filter."
            )
        return self._encode(chunk, x_first=chunk.flags.f_contiguous > chunk.flags.c_contiguous)

    def decode(self, buf: Array, out: Array = None) -> Array:
        """Gives the array in the order that it had, without its axes of length 1."""
        stored = HOST.view_bytes(ensure_contiguous_ndarray(buf))
        found = _core.ChunkCoder.describe(stored)
        dtype = _types.dtype_of(found.type)
        chunk = np.empty(found.shape, dtype.newbyteorder() if found.layout & BIG_ENDIAN else dtype)
        self._coder(chunk.dtype, chunk.shape, separates=False).decode(stored, bytes_of(chunk))
        return ndarray_copy(chunk.T if found.layout & X_FIRST else chunk, out)

    def get_config(self) -> dict[str, Any]:
        return {"id": self.codec_id, **self._configuration()}

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> "Zest":
        return cls._of_configuration({name: config[name] for name in config if name != "id"})

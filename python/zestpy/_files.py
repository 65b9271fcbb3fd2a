"""Reads parts of a file."""

import builtins
import math
import os
import stat
import threading
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from . import _core, _warnings
from ._info import describe
from ._places import HOST, Place, place_of
from ._regions import Decoder, Region
from ._types import Array, DType

Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]


class File:
    """An array in a file, of which indexing reads only what it needs. `open` makes one.

    Threads may share it, and take turns. A pickled one opens the file again.

    Attributes:
        shape, dtype, ndim, size, nbytes: Those of the array.
        info: What `zestpy.info` says of the stream.
    """

    def __init__(self, path: Path, threads: int | None = None) -> None:
        if not stat.S_ISREG(mode := os.stat(path).st_mode) and not stat.S_ISDIR(mode):
            raise ValueError(f"{os.fsdecode(path)} is no regular file: decompress its bytes.")
        self._path, self._threads = os.path.abspath(os.fsdecode(path)), threads
        self._lock = threading.Lock()
        self._readers: dict[Place, tuple[_core.Stream, _core.Reader]] = {}
        self._file = builtins.open(path, "rb", buffering=0)  # noqa: SIM115
        self.info = describe(self._reader(HOST)[1], os.fstat(self._file.fileno()).st_size)
        self.shape, self.dtype = self.info.shape, self.info.dtype
        self.ndim, self.size = len(self.shape), math.prod(self.shape)
        self.nbytes = self.size * self.dtype.itemsize

    def _reader(self, place: Place) -> tuple[_core.Stream, _core.Reader]:
        """One is kept for each place, since it holds the index, or has had to make one."""
        descriptor = self._file.fileno()
        if place not in self._readers:
            stream = place.new_stream(self._threads)
            self._readers[place] = stream, _core.Reader(stream, descriptor)
        return self._readers[place]

    def read(self, region: Region = None, *, out: Array = None) -> Array:
        """As `decompress`. With `out` on a GPU, the values are decoded there."""
        place = HOST if out is None else place_of(out)
        with self._lock, place.current():
            stream, reader = self._reader(place)

            def read_box(into: _core.View, origin: Sequence[int] | None) -> None:
                if origin is None or into.shape == reader.stored.shape:
                    # In order, which needs no index and verifies a checksum.
                    _core.Reader(stream, self._file.fileno()).read(into, None)
                else:
                    reader.read(into, origin)

            values = Decoder(place, reader.stored, read_box, seeks=True).decode(region, out)
            _warnings.report(stream, stream.warnings)
        return values

    def __getitem__(self, region: Region) -> Array:
        """Takes integers, slices, None and an ellipsis, as NumPy does."""
        return self.read((None,) if region is None else region)

    def __array__(self, dtype: DType | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("The array must be decoded, which is a copy.")
        return np.asanyarray(self.read(), dtype)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("An array with no axes has no length.")
        return self.shape[0]

    def close(self) -> None:
        with self._lock:
            self._readers.clear()
            self._file.close()

    def __enter__(self) -> "File":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        # So that `open(path)[...]` gives no ResourceWarning.
        if hasattr(self, "_file"):
            self._file.close()

    def __reduce__(self) -> tuple[object, ...]:
        return File, (self._path, self._threads)

    def __repr__(self) -> str:
        return f"<zestpy.File {self._path!r}: {self.shape} {self.dtype}>"


def open(path: Path, *, threads: int | None = None) -> File:
    """Opens a file that `save`, the `zest` command or zfp has written with a header.

    At a rate, or with an index, a slice reads only the blocks around it. Otherwise the first slice
    reads the whole file to make an index.
    """
    return File(path, threads)

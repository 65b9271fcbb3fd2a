"""Fitted chunks under zfp's own HDF5 filter, for readers who have no zest."""

import collections
import concurrent.futures
import itertools
import operator
import os
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeAlias

import h5py
import numpy as np

from . import _core, _types, _zfp_chunks
from ._places import HOST
from ._settings import Fit, Settings, count_threads
from ._types import Array

ZFP_FILTER_ID = 32013
ZFP_FILTER_VERSIONS = 0x10105111  # zfp 1.0.1, codec 5, and the filter 1.1.1
ZFP_TYPES = ("float32", "float64", "int32", "int64")

Place: TypeAlias = tuple[int, ...]


class Chunked:
    """An array as zfp's filter sees it: in chunks, each a field without its axes of length 1."""

    def __init__(self, array: Array, chunks: Sequence[int] | bool | None) -> None:
        self.array = (
            array if hasattr(array, "shape") and hasattr(array, "dtype") else np.asarray(array)
        )
        self.shape = tuple(self.array.shape)
        self.code = _types.type_of(self.array.dtype)
        self.dtype = _types.dtype_of(self.code)
        if self.dtype.name not in ZFP_TYPES:
            raise TypeError(
                f"zfp's filter takes {', '.join(ZFP_TYPES)}, not {self.dtype}; use Zest."
            )
        self.chunks = (
            self.choose_chunks()
            if chunks is None or isinstance(chunks, bool)
            else self.check_chunks(chunks)
        )
        self.field = tuple(length for length in self.chunks if length > 1)
        if not 1 <= len(self.field) <= 4:
            raise ValueError(
                f"zfp's filter needs chunks that are longer than 1 along 1 to 4 axes, unlike "
                f"{self.chunks}; use Zest."
            )

    def choose_chunks(self) -> Place:
        """Up to 2^18 values, along the last three axes that have any length."""
        coded = [axis for axis, length in enumerate(self.shape) if length > 1][-3:]
        side = 2 ** (18 // max(len(coded), 1))
        return tuple(
            min(size, side) if axis in coded else 1 for axis, size in enumerate(self.shape)
        )

    def check_chunks(self, given: Sequence[int]) -> Place:
        chunks = tuple(map(operator.index, given if isinstance(given, Iterable) else [given]))
        if len(chunks) != len(self.shape) or min(chunks, default=1) < 1:
            raise ValueError(f"An array of shape {self.shape} cannot have chunks of {chunks}.")
        return tuple(
            min(chunk, size) or chunk for chunk, size in zip(chunks, self.shape, strict=True)
        )

    def places(self) -> Iterator[Place]:
        return itertools.product(*map(range, itertools.repeat(0), self.shape, self.chunks))

    def values_at(self, place: Place) -> Array:
        box = tuple(slice(at, at + length) for at, length in zip(place, self.chunks, strict=True))
        values = HOST.adopt(self.array[box])
        if np.ma.is_masked(values):
            raise _zfp_chunks.refuse_missing("masked values", "fill them in")
        unit_axes = tuple(axis for axis, length in enumerate(self.chunks) if length == 1)
        return np.asarray(values).squeeze(unit_axes)

    def padded(self, values: Array) -> Array:
        """The blocks at the edge repeat their last values, and those beyond it cost one bit."""
        if values.shape == self.field:
            return values
        sizes = zip(values.shape, self.field, strict=True)
        blocks = np.pad(values, [(0, min(-has % 4, wants - has)) for has, wants in sizes], "edge")
        chunk = np.zeros(self.field, self.dtype)
        chunk[tuple(map(slice, blocks.shape))] = blocks
        return chunk


def in_order(
    task: Callable[[Place], Array], places: Iterable[Place], threads: int | None
) -> Iterator[tuple[Place, Array]]:
    """Runs the task on several threads, only a little ahead of the caller."""
    count = count_threads(threads) or len(os.sched_getaffinity(0))
    ahead: collections.deque[concurrent.futures.Future[tuple[Place, Array]]] = collections.deque()
    with concurrent.futures.ThreadPoolExecutor(count) as pool:
        for place in places:
            ahead.append(pool.submit(lambda at: (at, task(at)), place))
            if len(ahead) > 2 * count:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()


class Encoder:
    """All chunks share the one set of parameters that the filter stores, so the whole array is
    scanned first: for missing values, for a fit's magnitude, and for a relative tolerance."""

    def __init__(self, source: Chunked, settings: Settings) -> None:
        self.source, self.settings = source, settings
        self.magnitude = 0.0
        if settings.mode()[0] != "lossless":
            scans = in_order(self.scan, source.places(), settings.threads)
            self.magnitude = max((largest for _, largest in scans), default=0.0)
        if settings.relative is not None:
            self.settings = settings._replace(relative=None, tolerance=self.find_tolerance())

    def open_stream(self) -> _core.Stream:
        stream = HOST.stream(1)
        self.settings.set_options(stream, self.source.code)
        _core.use_bare_blocks(stream)
        stream.set_magnitude(self.magnitude)
        return stream

    def scan(self, place: Place) -> float:
        values, fill = self.source.values_at(place), self.settings.fill
        has_fill = fill is not None and (values == self.source.dtype.type(fill)).any()
        if has_fill or not np.isfinite(values).all():
            raise _zfp_chunks.refuse_missing("NaN, infinities and the fill value", "replace them")
        return self.open_stream().magnitude(HOST.view_or_copy(values))

    def find_tolerance(self) -> float:
        stream, tolerance = self.open_stream(), 0.0
        for number, place in enumerate(self.source.places()):
            view = HOST.view_or_copy(self.source.values_at(place))
            tolerance = stream.set_relative(self.settings.mode()[1], view, number > 0)
        # Only this stream knows whether an undeclared fill value has set the tolerance.
        _zfp_chunks.encode(stream, np.zeros(1, self.source.dtype))
        return tolerance

    def stream_in_mode(self) -> _core.Stream:
        stream = self.open_stream()
        self.settings.set_mode(stream, _core.View(self.source.code, self.source.field), [])
        return stream

    def parameters(self) -> tuple[int, ...]:
        """The filter's cd_values, in the form that it stores."""
        field = _core.View(self.source.code, self.source.field)
        header = _core.zfp_header(self.stream_in_mode(), field)
        header += bytes(-len(header) % 4)
        return ZFP_FILTER_VERSIONS, *struct.unpack(f"<{len(header) // 4}I", header)

    def encode(self, place: Place) -> bytes:
        chunk = self.source.padded(self.source.values_at(place))
        return _zfp_chunks.encode(self.stream_in_mode(), chunk)


def write_zfp(
    group: h5py.Group,
    name: str,
    array: Array,
    chunks: Sequence[int] | bool | None = None,
    *,
    tolerance: float | None = None,
    relative: float | None = None,
    rate: float | None = None,
    precision: int | None = None,
    fit: Fit = True,
    pointwise: float | None = None,
    non_negative: bool = False,
    fill: float | None = None,
    threads: int | None = None,
) -> h5py.Dataset:
    """Writes `array` as a new data set under zfp's filter, 32013, and returns that.

    Stock H5Z-ZFP and hdf5plugin read it. `array` is anything that can be sliced, and is read a
    chunk at a time, by `threads` threads. The keywords are those of `zestpy.compress`; `relative`
    refers to the whole array's range. With `chunks` None or True, they have up to 2^18 values.

    Raises ZestError, and leaves no data set, if those readers would get wrong values: for masked
    ones, and in a lossy mode for NaN, infinities, `fill` and a bound that cannot be kept.
    """
    if name in group:
        raise ValueError(f"{group.name} already has a member {name!r}.")
    source = Chunked(array, chunks)
    settings = Settings(tolerance, relative, rate, precision, fit=fit, pointwise=pointwise)
    encoder = Encoder(
        source, settings._replace(non_negative=non_negative, fill=fill, threads=threads)
    )
    # It has no name until it is complete.
    data_set = group.create_dataset(
        None,
        source.shape,
        source.dtype,
        chunks=source.chunks,
        maxshape=tuple(size or None for size in source.shape),
        compression=ZFP_FILTER_ID,
        compression_opts=encoder.parameters(),
        allow_unknown_filter=True,
    )
    for place, blocks in in_order(encoder.encode, source.places(), threads):
        data_set.id.write_direct_chunk(place, blocks)
    group[name] = data_set
    return group[name]

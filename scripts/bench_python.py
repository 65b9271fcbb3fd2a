#!/usr/bin/env python3
"""Measures zestpy against its speed targets. docs/python.md lists them.

Rivals are timed in turns, and the least time of each counts. The status is 1 if a target is missed.
"""

import argparse
import ctypes
import importlib.util
import math
import operator
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import zestpy

CHUNKS = (64, 64, 64)


class Row(NamedTuple):
    name: str
    figures: str
    target: str
    is_met: bool


def least_times(*calls: Callable[[], object], seconds: float = 1.5) -> list[float]:
    times = [math.inf] * len(calls)
    rounds, end = 0, time.perf_counter() + seconds
    while rounds < 5 or time.perf_counter() < end:
        for number, call in enumerate(calls):
            start = time.perf_counter()
            call()
            times[number] = min(times[number], time.perf_counter() - start)
        rounds += 1
    return times


def speedup(
    name: str, size: int, ours: Callable[[], object], theirs: Callable[[], object], least: float
) -> Row:
    mine, other = least_times(ours, theirs)
    figures = f"{size / mine / 1e6:.0f} against {size / other / 1e6:.0f} MB/s: {other / mine:.1f}x"
    return Row(name, figures, f"{least}x", other / mine >= least)


def waves(shape: tuple[int, int, int], library: Any = np) -> Any:  # noqa: ANN401
    """A smooth field of float32 between about -2 and 2, with a little noise."""
    z, y, x = (np.arange(length, dtype="float32") for length in shape)
    plane = np.sin(y[:, None] / 11 + x / 17) + np.random.default_rng(1).normal(0, 1e-3, shape[1:])
    return library.asarray(plane.astype("float32")) + library.asarray(np.cos(z / 7)[:, None, None])


def one_core(field: Any) -> Iterator[Row]:  # noqa: ANN401
    import zfpy

    theirs = partial(zfpy.compress_numpy, field, rate=8)
    for name, fit in ("compress, rate 8", True), ("compress, rate 8, fit=False", False):
        ours = partial(zestpy.compress, field, rate=8, fit=fit, threads=1)
        yield speedup(f"one core against zfpy: {name}", field.nbytes, ours, theirs, 8)
    data = theirs()
    ours, theirs = partial(zestpy.decompress, data, threads=1), partial(zfpy.decompress_numpy, data)
    yield speedup("one core against zfpy: decompress, rate 8", field.nbytes, ours, theirs, 8)


def small_calls(field: Any) -> Iterator[Row]:  # noqa: ANN401
    block = field[:4, :4, :4].copy()
    modes: dict[str, dict[str, Any]] = {"rate 8": {"rate": 8}, "tolerance": {"tolerance": 1e-3}}
    for mode, keywords in modes.items():
        compress = partial(zestpy.compress, block, **keywords)
        times = least_times(compress, partial(zestpy.decompress, compress()), seconds=0.3)
        for name, seconds in zip(("compress", "decompress"), times, strict=True):
            yield Row(
                f"64 values: {name}, {mode}", f"{seconds * 1e6:.1f} µs", "10 µs", seconds < 1e-5
            )


def in_whole_chunks(field: Any) -> Any:  # noqa: ANN401
    """Mirrored to fill its chunks, since zest would skip the padding that its rivals code."""
    margins = [(0, -length % chunk) for length, chunk in zip(field.shape, CHUNKS, strict=True)]
    return np.pad(field, margins, "symmetric")


def against_stock(store: str, field: Any, ours: Any, theirs: Any, mode: str) -> Iterator[Row]:  # noqa: ANN401
    """Writes and reads two chunked arrays in memory."""
    for name, call, more in ("write", operator.setitem, [field]), ("read", operator.getitem, []):
        mine, other = (partial(call, array, ..., *more) for array in (ours, theirs))
        yield speedup(f"{store}: {name}, {mode}", field.nbytes, mine, other, 4)


def in_hdf5(field: Any) -> Iterator[Row]:  # noqa: ANN401
    import h5py
    import hdf5plugin

    from zestpy.hdf5 import Zest

    field, bound = in_whole_chunks(field), 1e-3 * float(np.ptp(field))
    with h5py.File("memory", "w", driver="core", backing_store=False, rdcc_nbytes=0) as file:
        create = partial(file.create_dataset, None, field.shape, field.dtype, chunks=CHUNKS)
        for mode, ours, theirs in (
            ("rate 8", Zest(rate=8), hdf5plugin.Zfp(rate=8)),
            ("tolerance", Zest(tolerance=bound), hdf5plugin.Zfp(accuracy=bound)),
        ):
            pair = create(**ours), create(**theirs)
            yield from against_stock("h5py against hdf5plugin", field, *pair, mode)


def in_zarr(field: Any) -> Iterator[Row]:  # noqa: ANN401
    import numcodecs
    import zarr

    from zestpy.zarr import Zest

    field, bound = in_whole_chunks(field), 1e-3 * float(np.ptp(field))
    create = partial(zarr.create_array, shape=field.shape, dtype=field.dtype, chunks=CHUNKS)
    for mode, ours, theirs in (
        ("rate 8", Zest(rate=8), numcodecs.ZFPY(mode=2, rate=8)),
        ("tolerance", Zest(tolerance=bound), numcodecs.ZFPY(mode=4, tolerance=bound)),
    ):
        pair = (
            create({}, serializer=ours, compressors=None),
            create({}, compressors=theirs, zarr_format=2),
        )
        yield from against_stock("Zarr against numcodecs", field, *pair, mode)


class CCalls:
    """The library's own calls on a CuPy array, with zestpy's settings and a ready buffer."""

    def __init__(self, array: Any, buffer: Any, mode: str, value: float, fit: bool) -> None:  # noqa: ANN401
        pointer, size = ctypes.c_void_p, ctypes.c_size_t
        self.library = library = ctypes.CDLL(str(Path(zestpy.__file__).parent / "lib/libzest.so"))
        library.zest_stream_open.restype = pointer
        self.stream = pointer(library.zest_stream_open())
        self.call("stream_set_execution", 2)  # ZEST_EXEC_CUDA
        self.call(f"stream_set_{'rate' if mode == 'rate' else 'accuracy'}", ctypes.c_double(value))
        for option, setting in (4, mode != "rate"), (6, 1), (10, fit):  # INDEX, KEEP_MISSING, FIT
            self.call("stream_set_option", option, ctypes.c_int64(setting))
        field = (ctypes.c_uint64 * 12)(3 | 3 << 32, *array.shape[::-1])  # ZEST_FLOAT, in 3D
        self.result = (ctypes.c_uint64 * 8)()
        self.arguments = field, pointer(array.data.ptr), pointer(buffer.data.ptr)
        self.capacity = size(buffer.size)

    def call(self, name: str, *arguments: object) -> None:
        if status := getattr(self.library, f"zest_{name}")(self.stream, *arguments):
            raise RuntimeError(f"zest_{name} gave the status {status}.")

    def compress(self) -> None:
        self.call("compress", *self.arguments, self.capacity, self.result)

    def decompress(self) -> None:
        size = ctypes.c_size_t(self.result[0])
        self.call("decompress", *self.arguments, size, None)


def on_gpu(_: object) -> Iterator[Row]:
    import cupy

    def finished(call: Callable[[], object]) -> Callable[[], object]:
        return lambda: (call(), cupy.cuda.runtime.deviceSynchronize())

    array, buffer = waves((512, 512, 512), cupy), cupy.empty(1 << 30, "uint8")
    for mode, value, fit in ("rate", 8, True), ("rate", 8, False), ("tolerance", 1e-3, True):
        theirs = CCalls(array, buffer, mode, value, fit)
        keywords: dict[str, Any] = {mode: value, "fit": fit, "index": mode != "rate"}
        compress = partial(zestpy.compress, array, **keywords)
        pairs: dict[str, tuple[Callable[[], object], ...]] = {
            "compress": (compress, theirs.compress),
            "decompress": (partial(zestpy.decompress, compress()), theirs.decompress),
        }
        for name, calls in pairs.items():
            mine, other = least_times(*map(finished, calls), seconds=0.2)
            yield Row(
                f"512 MiB in CuPy: {name}, {mode} {value}{'' if fit else ', fit=False'}",
                f"{mine * 1e6:.0f} against {other * 1e6:.0f} µs in C: {mine / other - 1:+.1%}",
                "+10%",
                mine <= 1.1 * other,
            )


# Each group of rows, and the packages that it needs.
GROUPS: dict[str, tuple[Callable[[Any], Iterator[Row]], list[str]]] = {
    "core": (one_core, ["zfpy"]),
    "small": (small_calls, []),
    "hdf5": (in_hdf5, ["h5py", "hdf5plugin"]),
    "zarr": (in_zarr, ["zarr", "zfpy"]),
    "gpu": (on_gpu, ["cupy"]),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=GROUPS, action="append", help="a group of rows")
    parser.add_argument("--field", type=Path, help="a 3D .npy file, in place of synthetic waves")
    arguments = parser.parse_args()
    field = np.load(arguments.field) if arguments.field else waves((128, 128, 128))
    all_met = True
    for name in arguments.only or GROUPS:
        rows, packages = GROUPS[name]
        if absent := [package for package in packages if not importlib.util.find_spec(package)]:
            print(f"{name}: not measured, for want of {' and '.join(absent)}")
            all_met &= not arguments.only
            continue
        for row in rows(field):
            verdict = "met" if row.is_met else "MISSED"
            print(f"{row.name:54} {row.figures:40} {row.target:>6} {verdict}", flush=True)
            all_met &= row.is_met
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Measures the ratio and the speed on one core of zest, zfp, SZ3 and SPERR at the same tolerances.

Prints a table of ratios, and writes a report for scripts/plot. Speeds are from the least CPU time
of several calls. Needs numpy, zfpy, h5py and hdf5plugin.
"""

import argparse
import ctypes
import io
import json
import re
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import hdf5plugin
import numpy as np
import zfpy

FRACTIONS = (1e-1, 3e-2, 1e-2, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5)
TABULATED = (1e-2, 1e-3, 1e-4)
TYPES = {".f32": "<f4", ".f64": "<f8"}
ZEST_TYPES = {"float32": 3, "float64": 4}
ZEST_OPTION_FIT = 10
LEAST_CALLS = 3

Array = Any
# Calls that give the compressed size, and then the decoded array.
Coder = tuple[Callable[[], int], Callable[[], Array]]


def with_zest(library: ctypes.CDLL, effort: int, array: Array, tolerance: float) -> Coder:
    library.zest_stream_open.restype = ctypes.c_void_p
    library.zest_stream_error.restype = ctypes.c_char_p
    stream = ctypes.c_void_p(library.zest_stream_open())
    field = (ctypes.c_uint64 * 12)(
        ZEST_TYPES[array.dtype.name] | array.ndim << 32, *array.shape[::-1]
    )
    result = (ctypes.c_uint64 * 8)()
    buffer, decoded = np.empty(4 * array.nbytes, "u1"), np.empty_like(array)

    def call(name: str, *arguments: object) -> None:
        if getattr(library, name)(stream, *arguments):
            sys.exit(library.zest_stream_error(stream).decode())

    def compress() -> int:
        capacity = ctypes.c_size_t(buffer.size)
        call("zest_compress", field, array.ctypes, buffer.ctypes, capacity, result)
        return int(result[0])

    def decompress() -> Array:
        size = ctypes.c_size_t(result[0])
        call("zest_decompress", field, decoded.ctypes, buffer.ctypes, size, None)
        return decoded

    call("zest_stream_set_accuracy", ctypes.c_double(tolerance))
    call("zest_stream_set_option", ZEST_OPTION_FIT, ctypes.c_int64(effort))
    return compress, decompress


def with_zfp(array: Array, tolerance: float) -> Coder:
    stream = b""

    def compress() -> int:
        nonlocal stream
        stream = zfpy.compress_numpy(array, tolerance=tolerance)
        return len(stream)

    return compress, lambda: zfpy.decompress_numpy(stream)


def with_filter(make_filter: Callable[..., object], array: Array, tolerance: float) -> Coder:
    """One chunk, in memory and with no cache."""
    file = h5py.File(io.BytesIO(), "w", rdcc_nbytes=0)

    def compress() -> int:
        if "field" in file:
            del file["field"]
        options = {"chunks": array.shape, "compression": make_filter(absolute=tolerance)}
        return int(file.create_dataset("field", data=array, **options).id.get_storage_size())

    return compress, lambda: file["field"][...]


def with_sperr(array: Array, tolerance: float) -> Coder | None:
    """It takes two or three axes, so the slowest two of four are merged. `swap` means C order."""
    merged = array.reshape(-1, *array.shape[2:]) if array.ndim == 4 else array
    sperr = partial(hdf5plugin.Sperr, swap=True)
    return with_filter(sperr, merged, tolerance) if array.ndim > 1 else None


def least_seconds(call: Callable[[], object], seconds: float) -> float:
    times: list[float] = []
    while len(times) < LEAST_CALLS or sum(times) < seconds:
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def measure(coder: Coder, array: Array, seconds: float) -> dict[str, float]:
    compress, decompress = coder
    return {
        "ratio": array.nbytes / compress(),
        "max_error": float(abs(decompress().ravel().astype("f8") - array.ravel()).max()),
        "compress_gbps": 1e-9 * array.nbytes / least_seconds(compress, seconds),
        "decompress_gbps": 1e-9 * array.nbytes / least_seconds(decompress, seconds),
    }


def load_field(path: Path) -> tuple[str, Array]:
    named = re.fullmatch(r"(.+)_(\d+(?:x\d+){0,3})", path.stem)
    if not named or path.suffix not in TYPES:
        sys.exit(f"{path} must be named like vorticity_128x128x40.f32, x first")
    shape = [int(size) for size in named[2].split("x")][::-1]
    return named[1], np.fromfile(path, TYPES[path.suffix]).reshape(shape)


def print_table(rows: list[dict[str, Any]], names: list[str]) -> None:
    print(f"| field | tolerance | {' | '.join(names)} |\n|{' --- |' * (len(names) + 2)}")
    cells = {
        (row["field"], row["fraction"], row["compressor"]): f"{row['ratio']:#.3g}".rstrip(".")
        + (r"\*" if row["max_error"] > 1.001 * row["tolerance"] else "")
        for row in rows
    }
    for field in dict.fromkeys(row["field"] for row in rows):
        for fraction in TABULATED:
            ratios = " | ".join(cells.get((field, fraction, name), "") for name in names)
            label = field if fraction == TABULATED[0] else ""
            print(f"| {label} | {fraction:.0e} | {ratios} |".replace("e-0", "e-"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fields", nargs="+", type=Path, help="raw fields with no missing values")
    parser.add_argument("--library", default="build/lib/libzest.so", help="(default: %(default)s)")
    parser.add_argument("--seconds", type=float, default=0.02, help="least time for each figure")
    parser.add_argument("--json", type=Path, help="the report to write")
    arguments = parser.parse_args()

    library = ctypes.CDLL(arguments.library)
    compressors: dict[str, Callable[[Array, float], Coder | None]] = {
        "zfp": with_zfp,
        "zest": partial(with_zest, library, 0),
        "fast fit": partial(with_zest, library, 1),
        "thorough fit": partial(with_zest, library, 2),
        "SZ3": partial(with_filter, hdf5plugin.SZ3),
        "SPERR": with_sperr,
    }
    rows = []
    for field, array in map(load_field, arguments.fields):
        for fraction in FRACTIONS:
            tolerance = fraction * (float(array.max()) - float(array.min()))
            case = {
                "field": field,
                "dims": array.ndim,
                "fraction": fraction,
                "tolerance": tolerance,
            }
            for name, prepare in compressors.items():
                if coder := prepare(array, tolerance):
                    figures = measure(coder, array, arguments.seconds)
                    rows.append(case | {"compressor": name} | figures)
    # Without the fit, zest's ratios are zfp's.
    print_table(rows, [name for name in compressors if name != "zest"])
    if arguments.json:
        arguments.json.write_text(json.dumps({"comparisons": rows}, indent=1))


if __name__ == "__main__":
    main()

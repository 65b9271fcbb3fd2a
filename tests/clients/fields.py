"""The arrays that the clients compress: generated ones, and those under ZEST_TEST_DATA."""

import os
import struct
from pathlib import Path

import numpy as np

RAW_TYPES = {".f32": "<f4", ".f64": "<f8"}
ZFP_FILTER = 32013


def wave(shape, dtype):
    noise = np.random.default_rng(5).normal(scale=3, size=shape)
    axes = np.indices(shape)
    return (noise + sum(1000 * np.sin(axis / (7 + n)) for n, axis in enumerate(axes))).astype(dtype)


def generated():
    for dtype in ("float32", "float64", "int32", "int64"):
        for shape in ((1001,), (37, 50), (13, 18, 23), (5, 6, 9, 10)):
            yield f"{dtype}_{len(shape)}d", wave(shape, dtype)


def real():
    folder = os.environ.get("ZEST_TEST_DATA")
    for path in sorted(Path(folder).glob("*.f[36][24]")) if folder else ():
        shape = [int(size) for size in reversed(path.stem.rsplit("_", 1)[1].split("x"))]
        yield path.stem, np.fromfile(path, RAW_TYPES[path.suffix]).reshape(shape)


def tolerance(array):
    return 1e-4 * float(np.abs(array).max())


def words(number):
    return struct.unpack("II", struct.pack("d", number))


def hdf5_modes(array):
    """The options of the HDF5 filter, which takes 32-bit words."""
    return {
        "rate": (1, 0, *words(8.0)),
        "precision": (2, 0, 14),
        "accuracy": (3, 0, *words(tolerance(array))),
        "expert": (4, 0, 20, 700, 25, -12 & 0xFFFFFFFF),
        "reversible": (5, 0),
    }

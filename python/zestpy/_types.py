"""The types of values, as NumPy and zest name them."""

import functools
import importlib
from typing import Any, TypeAlias

import numpy as np

# An array of any library. They share no class, and are known by what they can do.
Array: TypeAlias = Any
DType: TypeAlias = np.dtype[Any]

# In the order of zest_type, which starts at 1.
NAMES = (
    *("int32", "int64", "float32", "float64", "int8", "uint8", "int16", "uint16", "uint32"),
    *("uint64", "float16", "bfloat16", "complex64", "complex128"),
)
LAST_OF_ZFP = NAMES.index("float64") + 1
BYTE = NAMES.index("uint8") + 1

# Bits of zest_layout.
X_FIRST = 1
BIG_ENDIAN = 2
MASKED = 4


@functools.cache
def type_of(dtype: object) -> int:
    """The zest_type for a dtype of NumPy's, in either byte order, or of PyTorch's."""
    name = dtype.name if isinstance(dtype, np.dtype) else str(dtype).removeprefix("torch.")
    if name not in NAMES:
        advice = "View it as uint8." if name == "bool" else "Convert the array to one of those."
        raise TypeError(
            f"zest takes integers, floats and complex numbers of the usual sizes, not {dtype}. "
            + advice
        )
    return NAMES.index(name) + 1


@functools.cache
def dtype_of(code: int) -> DType:
    name = NAMES[code - 1]
    if name == "bfloat16":
        try:
            importlib.import_module("ml_dtypes")  # which tells NumPy the name
        except ImportError as error:
            raise ImportError("NumPy has bfloat16 only with the package ml-dtypes.") from error
    return np.dtype(name)


def real_type(code: int) -> int:
    """The type of a complex value's parts, or else the same type."""
    name = {"complex64": "float32", "complex128": "float64"}.get(NAMES[code - 1])
    return NAMES.index(name) + 1 if name else code


def bits_of(value: Array, code: int) -> int:
    """The bits of a number in a real type. A float is rounded to it; nothing else may change."""
    dtype = dtype_of(code)
    given = np.asarray(value)
    if given.size != 1 or given.dtype.kind in "cSU":
        raise TypeError(f"The fill value must be one real number, not {value!r}.")
    with np.errstate(all="ignore"):
        stored = given.astype(dtype)
    if dtype.kind in "iu":
        is_held = stored.item() == given.item()
    else:
        is_held = bool(np.isfinite(stored) == np.isfinite(given.astype(float)))
    if not is_held:
        raise ValueError(f"The fill value {value!r} is no value of {dtype}.")
    return int.from_bytes(stored.tobytes(), "little")

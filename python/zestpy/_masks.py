"""Masked arrays. A fill value that no other value equals stands in the mask's places."""

from collections.abc import Iterator

import numpy as np

from . import _core, _types
from ._types import Array


def is_masked(array: Array) -> bool:
    # NumPy imports its `ma` at the first use, which other arrays need not pay for.
    is_subclass = type(array) is not np.ndarray and isinstance(array, np.ndarray)
    return is_subclass and isinstance(array, np.ma.MaskedArray)


def as_bits(values: Array) -> Array:
    """A view of values in the machine's byte order, or of their real parts."""
    real = values.real if values.dtype.kind == "c" else values
    return real.view(f"u{real.itemsize}")


def valid_parts(array: Array) -> Array:
    """The values that are not masked, in one real array."""
    real = _types.dtype_of(_types.real_type(_types.type_of(array.dtype)))
    return np.asarray(array.compressed(), array.dtype.newbyteorder("=")).view(real)


def value_of(bits: int, dtype: _types.DType) -> Array:
    return np.array(bits, f"u{dtype.itemsize}").view(dtype)


def candidates(array: Array, valid: Array) -> Iterator[int]:
    """The bits of fill values, best first. The array's own is lost unless it is the one used."""
    sign = 1 << (8 * valid.itemsize - 1)
    try:
        own = _types.bits_of(np.real(array.fill_value), _types.type_of(valid.dtype))
    except (AttributeError, TypeError, ValueError):  # it has none, or one beyond a narrow type
        own = sign - 1
    if valid.dtype.kind in "iu":
        yield own
        yield from (sign, sign - 1) if valid.dtype.kind == "i" else (2 * sign - 1, 0)
        used = np.unique(as_bits(valid))
        yield from map(int, np.setdiff1d(used + 1, used)[:1])
        return
    # A valid value must not decode as the fill value either.
    finite = valid[np.isfinite(valid)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0, 0)
    if not 2 * low - high <= float(value_of(own, valid.dtype)) <= 2 * high - low:
        yield own
    yield from range(sign - 1, sign - 64, -1)  # NaNs


def choose_fill(array: Array) -> Array:
    valid = valid_parts(array)
    for bits in candidates(array, valid):
        if not (as_bits(valid) == bits).any():
            return value_of(bits, valid.dtype)
    raise ValueError(
        f"The array uses every value of {array.dtype} that could mark its mask: give it a wider "
        "type, or name one as fill, which then comes back masked."
    )


def fill_in(array: Array, fill: Array) -> Array:
    """A plain copy, with the fill value in the mask's places, and in both parts if complex."""
    values = np.array(array.data, array.dtype.newbyteorder("="), order="C")
    bits = _types.bits_of(fill, _types.real_type(_types.type_of(array.dtype)))
    for part in (values.real, values.imag) if values.dtype.kind == "c" else (values,):
        np.copyto(as_bits(part), bits, where=np.ma.getmaskarray(array))
    return values


def holds(array: Array, fill: Array) -> bool:
    return bool((as_bits(valid_parts(array)) == as_bits(fill)).any())


def restore(values: Array, stored: _core.View) -> Array:
    """Masks the places of the stored fill value, without copying the values."""
    fill = value_of(stored.fill, _types.dtype_of(_types.real_type(stored.type)))
    native = values.astype(values.dtype.newbyteorder("="), copy=False)
    return np.ma.MaskedArray(values, as_bits(native) == stored.fill, fill_value=fill[()])

"""The codec `zfp` of Zarr's registry of extensions."""

import asyncio
import dataclasses
import operator
from typing import Any

import numpy as np
from zarr.abc.codec import ArrayBytesCodec
from zarr.core.array_spec import ArraySpec
from zarr.core.buffer import Buffer, NDBuffer

from . import _core, _types, _zfp_chunks
from ._places import HOST
from ._types import Array, DType

KEYS = {
    "reversible": (),
    "fixed_accuracy": ("tolerance",),
    "fixed_rate": ("rate",),
    "fixed_precision": ("precision",),
    "expert": ("minbits", "maxbits", "maxprec", "minexp"),
}
LEAST_LOSSY_MINEXP = -1074


def carrier_of(dtype: DType) -> DType:
    """The type in which zfp codes these values."""
    if dtype.name not in _types.NAMES or dtype.kind == "c":
        raise TypeError(f"The codec zfp takes integers and real floats, not {dtype}.")
    return np.dtype(f"{'i' if dtype.kind in 'iu' else 'f'}{max(dtype.itemsize, 4)}")


def shift_and_bias(dtype: DType) -> tuple[int, int]:
    """How an integer of 8 or 16 bits lies in its carrier."""
    bits = 8 * dtype.itemsize
    return 31 - bits, 1 << (bits - 1) if dtype.kind == "u" else 0


def promote(chunk: Array) -> Array:
    dtype, carrier = chunk.dtype, carrier_of(chunk.dtype)
    if dtype.kind in "iu" and dtype.itemsize < 4:
        shift, bias = shift_and_bias(dtype)
        return (chunk.astype(carrier) - bias) << shift
    if dtype.kind == "u" and chunk.max() > np.iinfo(carrier).max:
        raise _core.ZestError(f"The codec zfp has no values of {dtype} beyond {carrier}; use Zest.")
    return chunk.astype(carrier, copy=False)


def demote(carried: Array, dtype: DType, is_lossy: bool) -> Array:
    if dtype.kind in "iu" and dtype.itemsize < 4:
        shift, bias = shift_and_bias(dtype)
        carried = np.clip((carried >> shift) + bias, np.iinfo(dtype).min, np.iinfo(dtype).max)
    elif dtype.kind == "u":
        carried = np.maximum(carried, 0)
    elif dtype.name == "float16" and is_lossy:
        carried = np.clip(carried, np.finfo(dtype).min, np.finfo(dtype).max)
    return carried.astype(dtype, copy=False)


@dataclasses.dataclass(frozen=True, kw_only=True, repr=False)
class Zfp(ArrayBytesCodec):
    """The registered codec `zfp`, which writes zfp's own bytes, for readers who have no zest.

    Give `tolerance`, `rate`, `precision`, all four expert parameters, or nothing for lossless;
    `mode` then follows. A lossy mode refuses NaN, infinities, a fill value other than zero, and
    values that it would not keep within the tolerance.
    """

    mode: str | None = None
    tolerance: float | None = None
    rate: float | None = None
    precision: int | None = None
    minbits: int | None = None
    maxbits: int | None = None
    maxprec: int | None = None
    minexp: int | None = None

    is_fixed_size = False

    def __post_init__(self) -> None:
        given = tuple(key for keys in KEYS.values() for key in keys if vars(self)[key] is not None)
        modes = [mode for mode, keys in KEYS.items() if keys == given and self.mode in (None, mode)]
        if not modes:
            choices = "; ".join(
                f"{mode}: {', '.join(keys) or 'none'}" for mode, keys in KEYS.items()
            )
            raise ValueError(f"The codec zfp takes the settings of one mode ({choices}).")
        object.__setattr__(self, "mode", modes[0])
        for key in given:
            convert = float if key in ("tolerance", "rate") else operator.index
            object.__setattr__(self, key, convert(vars(self)[key]))
            if key != "minexp" and not 0 <= vars(self)[key] <= (
                np.inf if convert is float else 2**31
            ):
                raise ValueError(f"{key} cannot be {vars(self)[key]}.")
        self._open_stream()

    def __repr__(self) -> str:
        given = (f"{key}={value!r}" for key, value in self._configuration().items())
        return f"Zfp({', '.join(given)})"

    def _configuration(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value is not None}

    def to_dict(self) -> dict[str, Any]:
        return {"name": "zfp", "configuration": self._configuration()}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Zfp":
        configuration = data.get("configuration", {})
        if unknown := configuration.keys() - {each.name for each in dataclasses.fields(cls)}:
            raise ValueError(f"The codec zfp has no setting {min(unknown)!r}.")
        if "mode" not in configuration:
            raise ValueError("The codec zfp needs a mode.")
        return cls(**configuration)

    def evolve_from_array_spec(self, array_spec: ArraySpec) -> "Zfp":
        """Refuses a type when the array is made, rather than at its first chunk."""
        carrier_of(array_spec.dtype.to_native_dtype())
        return self

    def compute_encoded_size(self, input_byte_length: int, chunk_spec: ArraySpec) -> int:
        raise NotImplementedError("A chunk's size depends on its values.")

    @property
    def _is_lossy(self) -> bool:
        return self.mode != "reversible" and (self.minexp or 0) >= LEAST_LOSSY_MINEXP

    def _open_stream(self) -> _core.Stream:
        stream = _zfp_chunks.open_stream()
        if self.tolerance is not None:
            stream.set_accuracy(self.tolerance)
        elif self.rate is not None:
            stream.set_rate(self.rate)
        elif self.precision is not None:
            stream.set_precision(self.precision)
        elif self.mode == "expert":
            _core.set_params(stream, tuple(vars(self)[key] for key in KEYS["expert"]))
        return stream

    @staticmethod
    def _field_shape(spec: ArraySpec) -> tuple[int, ...]:
        if spec.ndim > 4:
            raise _core.ZestError(f"The codec zfp takes 4 axes at most, not {spec.ndim}; use Zest.")
        return spec.shape or (1,)

    def _encode_sync(self, chunk_data: NDBuffer, chunk_spec: ArraySpec) -> Buffer:
        chunk = np.asarray(chunk_data.as_numpy_array(), chunk_spec.dtype.to_native_dtype())
        chunk = chunk.reshape(self._field_shape(chunk_spec))
        fill = chunk_spec.fill_value
        if (
            self._is_lossy
            and fill != 0
            and (chunk == fill if fill == fill else np.isnan(chunk)).any()
        ):
            raise _zfp_chunks.refuse_missing(
                f"the fill value {fill}",
                "if it only pads the chunks at the array's edges, make it 0",
            )
        blocks = _zfp_chunks.encode(self._open_stream(), promote(chunk))
        return chunk_spec.prototype.buffer.from_bytes(blocks)

    def _decode_sync(self, chunk_data: Buffer, chunk_spec: ArraySpec) -> NDBuffer:
        dtype = chunk_spec.dtype.to_native_dtype()
        carried = np.empty(self._field_shape(chunk_spec), carrier_of(dtype))
        blocks = HOST.view_bytes(chunk_data.as_numpy_array())
        self._open_stream().decompress(blocks, HOST.view_or_copy(carried), None)
        chunk = demote(carried, dtype, self._is_lossy).reshape(chunk_spec.shape)
        return chunk_spec.prototype.nd_buffer.from_numpy_array(chunk)

    async def _encode_single(self, chunk_data: NDBuffer, chunk_spec: ArraySpec) -> Buffer:
        return await asyncio.to_thread(self._encode_sync, chunk_data, chunk_spec)

    async def _decode_single(self, chunk_data: Buffer, chunk_spec: ArraySpec) -> NDBuffer:
        return await asyncio.to_thread(self._decode_sync, chunk_data, chunk_spec)

"""Array-to-bytes codecs for Zarr's format 3. Readers find them by their entry points.

>>> zarr.create_array(path, data=a, serializer=Zest(tolerance=1e-3), compressors=None)

For format 2, see `zestpy.numcodecs`.
"""

import asyncio
import contextvars
import dataclasses
import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from zarr.abc.codec import ArrayBytesCodec, ArrayBytesCodecPartialEncodeMixin
from zarr.abc.store import ByteSetter
from zarr.core.array_spec import ArraySpec
from zarr.core.buffer import Buffer, NDBuffer
from zarr.core.indexing import SelectorTuple

from ._chunks import ChunkSettings, bytes_of
from ._places import HOST
from ._types import Array
from ._zarr_zfp import Zfp

__all__ = ["Zest", "Zfp"]


class Old(NamedTuple):
    """What a chunk held before a part of it was written."""

    stored: Buffer
    values: NDBuffer


# Zarr writes part of a chunk by decoding it and then encoding it, both in one task.
DECODED: contextvars.ContextVar[list[Old | None]] = contextvars.ContextVar("decoded")


def keeps_values(old: Array, new: Array, written: SelectorTuple | None, fill: Array) -> bool:
    """Whether any that may have errors remain. A chunk of one value has none, nor has the fill."""
    if (old == old.flat[0]).all():
        return False
    kept = np.asarray((old == new) & (old != fill))
    if written is not None:
        kept[written] = False
    return bool(kept.any())


def is_whole(values: Array, selection: SelectorTuple, spec: ArraySpec) -> bool:
    is_box = isinstance(selection, tuple) and not any(
        isinstance(each, np.ndarray) for each in selection
    )
    return is_box and values.size == math.prod(spec.shape)


def merge(
    old: Old | None, values: Array, selection: SelectorTuple, spec: ArraySpec
) -> NDBuffer | None:
    """The chunk with these values in it, or None if it need not be stored."""
    dtype, wrap = spec.dtype.to_native_dtype(), spec.prototype.nd_buffer.from_numpy_array
    if is_whole(values, selection, spec):
        chunk = values.reshape(spec.shape)
    else:
        chunk = (
            np.full(spec.shape, spec.fill_value, dtype)
            if old is None
            else old.values.as_numpy_array().copy()
        )
        # Zarr leaves out the axes that an orthogonal selection gives as one number.
        chunk[selection] = values.reshape(np.shape(chunk[selection])) if values.ndim else values
    corner = chunk.flat[:1]
    is_empty = all(wrap(part).all_equal(spec.fill_value) for part in (corner, chunk))
    return None if is_empty and not spec.config.write_empty_chunks else wrap(chunk)


@dataclasses.dataclass(frozen=True, kw_only=True, repr=False)
class Zest(ChunkSettings, ArrayBytesCodec, ArrayBytesCodecPartialEncodeMixin):
    """The codec `zest`, with the keywords of `zestpy.compress`.

    NaN, infinities and the array's fill value come back exactly. A chunk whose values the mode
    would harm is stored losslessly, with a warning.
    """

    is_fixed_size = False

    def to_dict(self) -> dict[str, Any]:
        return {"name": "zest", "configuration": self._configuration()}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Zest":
        return cls._of_configuration(data.get("configuration", {}))

    def evolve_from_array_spec(self, array_spec: ArraySpec) -> "Zest":
        """Refuses a type or an axis when the array is made, rather than at its first chunk."""
        dtype = array_spec.dtype.to_native_dtype()
        self._coder(dtype, (1,) * array_spec.ndim, array_spec.fill_value).check_mode()
        return self

    def compute_encoded_size(self, input_byte_length: int, chunk_spec: ArraySpec) -> int:
        raise NotImplementedError("A chunk's size depends on its values.")

    async def decode(
        self, chunks_and_specs: Iterable[tuple[Buffer | None, ArraySpec]]
    ) -> Iterable[NDBuffer | None]:
        batch = list(chunks_and_specs)
        chunks = list(await super().decode(batch))
        pairs = zip((stored for stored, _ in batch), chunks, strict=True)
        DECODED.set([None if s is None or chunk is None else Old(s, chunk) for s, chunk in pairs])
        return chunks

    async def encode(
        self, chunks_and_specs: Iterable[tuple[NDBuffer | None, ArraySpec]]
    ) -> Iterable[Buffer | None]:
        batch = list(chunks_and_specs)
        olds = DECODED.get([])
        DECODED.set([])
        if len(olds) != len(batch):
            olds = [None] * len(batch)
        return await asyncio.gather(
            *(
                asyncio.to_thread(self._encode_over, old, new, spec)
                for old, (new, spec) in zip(olds, batch, strict=True)
            )
        )

    def _encode_over(
        self,
        old: Old | None,
        new: NDBuffer | None,
        spec: ArraySpec,
        written: SelectorTuple | None = None,
    ) -> Buffer | None:
        if new is None:
            return None
        # Some filters flatten a chunk, and do not say so.
        chunk = np.asarray(new.as_numpy_array(), spec.dtype.to_native_dtype()).reshape(spec.shape)
        earlier = None
        if old and keeps_values(old.values.as_numpy_array(), chunk, written, spec.fill_value):
            earlier = HOST.view_bytes(old.stored.as_numpy_array())
        stored = self._encode(chunk, spec.fill_value, earlier=earlier)
        return spec.prototype.buffer.from_bytes(stored)

    async def _encode_partial_single(
        self,
        byte_setter: ByteSetter,
        chunk_array: NDBuffer,
        selection: SelectorTuple,
        chunk_spec: ArraySpec,
    ) -> None:
        """Zarr calls this if there is no other codec. Its own way of writing compares every value
        with the fill value, on its one thread, which takes longer than the coding."""
        values, old = chunk_array.as_numpy_array(), None
        if not is_whole(values, selection, chunk_spec):
            stored = await byte_setter.get(prototype=chunk_spec.prototype)
            if stored is not None:
                old = Old(stored, await self._decode_single(stored, chunk_spec))

        def encode() -> Buffer | None:
            new = merge(old, values, selection, chunk_spec)
            return self._encode_over(old, new, chunk_spec, selection)

        stored = await asyncio.to_thread(encode)
        await (byte_setter.delete() if stored is None else byte_setter.set(stored))

    async def _encode_single(self, chunk_data: NDBuffer, chunk_spec: ArraySpec) -> Buffer | None:
        return await asyncio.to_thread(self._encode_over, None, chunk_data, chunk_spec)

    async def _decode_single(self, chunk_data: Buffer, chunk_spec: ArraySpec) -> NDBuffer:
        chunk = np.empty(chunk_spec.shape, chunk_spec.dtype.to_native_dtype())
        stored = HOST.view_bytes(chunk_data.as_numpy_array())
        await asyncio.to_thread(
            self._coder(chunk.dtype, chunk.shape).decode, stored, bytes_of(chunk)
        )
        return chunk_spec.prototype.nd_buffer.from_numpy_array(chunk)

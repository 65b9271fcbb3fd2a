"""The three stores of chunks, behind one interface."""

import io

import h5py
import numpy as np
import zarr

import zestpy.hdf5
import zestpy.numcodecs
import zestpy.zarr


class Hdf5:
    """With no cache, so that every write is coded at once and every read decoded."""

    warns = False

    def __init__(self, shape, dtype, chunks, store_fill=None, **keywords):
        self.file = h5py.File(io.BytesIO(), "w", rdcc_nbytes=0)
        codec = zestpy.hdf5.Zest(**keywords)
        self.array = self.file.create_dataset(
            "a", shape, dtype, chunks=chunks, fillvalue=store_fill, **codec
        )

    def size(self):
        return self.array.id.get_storage_size()

    def first_chunk(self):
        return self.array.id.read_direct_chunk((0,) * self.array.ndim)[1]

    def replace_first_chunk(self, stored):
        self.array.id.write_direct_chunk((0,) * self.array.ndim, stored)


class Zarr3:
    warns = True

    def __init__(self, shape, dtype, chunks, store_fill=None, **keywords):
        self.keys = {}
        self.array = zarr.create_array(
            self.keys,
            shape=shape,
            dtype=dtype,
            chunks=chunks,
            fill_value=store_fill or 0,
            **self.codecs(keywords),
        )

    def codecs(self, keywords):
        return {"serializer": zestpy.zarr.Zest(**keywords), "compressors": None}

    def chunk_keys(self):
        return sorted(key for key in self.keys if key[0] not in ".z")

    def size(self):
        return sum(len(self.keys[key]) for key in self.chunk_keys())

    def first_chunk(self):
        return self.keys[self.chunk_keys()[0]].to_bytes()

    def replace_first_chunk(self, stored):
        key = self.chunk_keys()[0]
        self.keys[key] = type(self.keys[key]).from_bytes(stored)


class Zarr2(Zarr3):
    def codecs(self, keywords):
        return {"compressors": zestpy.numcodecs.Zest(**keywords), "zarr_format": 2}


STORES = [Hdf5, Zarr3, Zarr2]


def written(store, values, chunks=None, **keywords):
    values = np.asarray(values)
    made = store(values.shape, values.dtype, chunks or values.shape, **keywords)
    made.array[...] = values
    return made

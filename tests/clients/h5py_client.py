"""Writes an HDF5 file through the zfp filter, and prints digests of its chunks and its values."""

import sys
from hashlib import sha256

import h5py

import fields

with h5py.File(sys.argv[1], "w") as file:
    for name, array in [*fields.generated(), *fields.real()]:
        edge = 4 if array.size < 10_000 else 32
        chunks = tuple(min(edge, size) for size in array.shape)
        for mode, options in fields.hdf5_modes(array).items():
            file.create_dataset(
                f"{name}-{mode}",
                data=array,
                chunks=chunks,
                compression=fields.ZFP_FILTER,
                compression_opts=options,
            )

with h5py.File(sys.argv[1]) as file:
    for name, dataset in file.items():
        stored = sha256()
        for box in dataset.iter_chunks():
            skipped_filters, chunk = dataset.id.read_direct_chunk([side.start for side in box])
            assert not skipped_filters, name
            stored.update(chunk)
        print(name, stored.hexdigest(), sha256(dataset[...]).hexdigest())

"""Stored HDF5 files and Zarr arrays keep opening, and are written again unless they are fitted."""

import hashlib
import json
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest
import zarr

import zestpy.hdf5
import zestpy.numcodecs
import zestpy.zarr
from fields import largest_error

GOLDEN = Path(__file__).parents[1] / "golden"
SHAPE, CHUNKS, FILL = (6, 1, 9, 10), (4, 1, 8, 10), 77

# The type, the keywords, and the largest error.
CASES = {
    "lossless": (">i2", {"checksum": True}, 0),
    "tolerance": ("<f4", {"tolerance": 0.25, "fit": False}, 0.25),
    "in_parts": ("<f8", {"tolerance": 0.25, "fit": False}, 0.25),
    "rate": ("<c8", {"rate": 12.5, "fit": False, "separate": 0}, 0.25),
    "precision": ("<u1", {"precision": 12, "fill": 3}, 1),
    "relative": (">f2", {"relative": 0.01, "pointwise": 0.001, "non_negative": True}, 1),
    "psnr": ("<f4", {"psnr": 50, "fit": "thorough"}, 1),
    "ratio": ("<f8", {"ratio": 2, "index": False}, 1),
}
ZFP_CASES = {
    "reversible": ("<u2", {}, 0),
    "fixed_accuracy": ("<f4", {"tolerance": 0.25}, 0.25),
    "fixed_rate": ("<f8", {"rate": 8}, 0.25),
    "fixed_precision": ("<i1", {"precision": 14}, 1),
    "expert": ("<f2", {"minbits": 64, "maxbits": 2000, "maxprec": 20, "minexp": -2}, 0.25),
}


# Of what all of those decode to.
DIGEST, ZFP_DIGEST = "4ffc534b13ee048b", "ec56e29220abf106"


def values_of(dtype):
    """Whole numbers and quarters, which are the same on every machine."""
    z, _, y, x = np.indices(SHAPE)
    values = 5 + (z * z + y * (y + x) + (x * 7 + y) % 3) / 4
    values[:, :, 2:4, 3:7] = FILL
    return values.astype(dtype)


def fill_in(array, name):
    values = values_of(array.dtype)
    for part in range(len(values)) if name == "in_parts" else [...]:
        array[part] = values[part]


def write_hdf5(path):
    with h5py.File(path, "w", rdcc_nbytes=0) as file:
        for name, (dtype, keywords, _) in CASES.items():
            codec = zestpy.hdf5.Zest(**keywords)
            fill = np.array(FILL, dtype)
            fill_in(
                file.create_dataset(name, SHAPE, dtype, chunks=CHUNKS, fillvalue=fill, **codec),
                name,
            )


def zarr_arrays(kind):
    """The name, the type and the keywords of `create_array` for each array."""
    for name, (dtype, keywords, _) in (ZFP_CASES if kind == "zfp" else CASES).items():
        if kind == "numcodecs":
            codec = zestpy.numcodecs.Zest(**{"fill": FILL} | keywords)
            how = {"compressors": codec, "order": "F" if name == "tolerance" else "C"}
        elif kind == "zfp":
            how = {"serializer": zestpy.zarr.Zfp(**keywords), "compressors": None}
        else:
            how = {
                "serializer": zestpy.zarr.Zest(**keywords),
                "compressors": None,
                "fill_value": FILL,
            }
        yield name, dtype, how


def write_zarr(store, kind):
    group = zarr.create_group(store, zarr_format=2 if kind == "numcodecs" else 3)
    for name, dtype, how in zarr_arrays(kind):
        fill_in(group.create_array(name, shape=SHAPE, dtype=dtype, chunks=CHUNKS, **how), name)
    return group


def check_values(group, cases, digest):
    whole = hashlib.sha256()
    for name, (dtype, _, error) in cases.items():
        decoded = np.ascontiguousarray(group[name][...], dtype)
        assert largest_error(decoded, values_of(dtype)) <= error
        whole.update(decoded.tobytes())
    assert whole.hexdigest()[:16] == digest


def is_fitted(name):
    return name in ("relative", "psnr", "ratio")


def test_hdf5(tmp_path):
    write_hdf5(tmp_path / "new.h5")
    with h5py.File(GOLDEN / "filter_1.h5") as old, h5py.File(tmp_path / "new.h5") as new:
        check_values(old, CASES, DIGEST)
        for name in CASES:
            one, other = old[name].id, new[name].id
            assert one.get_create_plist().get_filter(0) == other.get_create_plist().get_filter(0)
            for number in range(0 if is_fitted(name) else one.get_num_chunks()):
                place = one.get_chunk_info(number).chunk_offset
                assert one.read_direct_chunk(place) == other.read_direct_chunk(place)


@pytest.mark.parametrize(
    ("kind", "digest"), [("zest", DIGEST), ("numcodecs", DIGEST), ("zfp", ZFP_DIGEST)]
)
def test_zarr(kind, digest):
    new = {}
    write_zarr(new, kind)
    with zarr.storage.ZipStore(GOLDEN / f"zarr_{kind}_1.zip") as store:
        check_values(
            zarr.open_group(store, mode="r"), ZFP_CASES if kind == "zfp" else CASES, digest
        )
    with zipfile.ZipFile(GOLDEN / f"zarr_{kind}_1.zip") as old:
        assert sorted(old.namelist()) == sorted(new)
        for key, stored in new.items():
            if key.endswith((".zarray", "zarr.json")):
                documents = json.loads(old.read(key)), json.loads(stored.to_bytes())
                one, other = ([each.get("codecs"), each.get("compressor")] for each in documents)
                assert one == other
            elif not is_fitted(key.split("/")[0]):
                assert old.read(key) == stored.to_bytes()

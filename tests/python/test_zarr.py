"""What is particular to Zarr: the codec `zest` in both formats, and numcodecs on its own."""

import json
import subprocess
import sys

import numcodecs
import numpy as np
import pytest
import xarray as xr
import zarr
from zarr.codecs import TransposeCodec
from zarr.codecs.numcodecs import Delta

import zestpy
import zestpy.numcodecs
from fields import largest_error, smooth
from zestpy.zarr import Zest, Zfp

VALUES = smooth((20, 30, 40))


def test_readers_need_no_import(tmp_path):
    np.save(tmp_path / "a.npy", VALUES)
    zarr.create_array(tmp_path / "0", data=VALUES, serializer=Zest(tolerance=0.1))
    zarr.create_array(tmp_path / "1", data=VALUES, serializer=Zfp(tolerance=0.1))
    codec = zestpy.numcodecs.Zest(tolerance=0.1)
    zarr.create_array(tmp_path / "2", data=VALUES, compressors=codec, zarr_format=2)
    script = """
import numpy, zarr
for name in "012":
    assert 0 < abs(zarr.open(name)[...] - numpy.load("a.npy")).max() <= 0.1
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_the_configuration_is_plain_and_versioned():
    codec = Zest(rate=np.int8(8), fit="fast", fill=np.nan, separate=[-1], index=0, threads=3)
    stored = {"version": 1, "rate": 8.0, "separate": [-1], "index": False}
    assert json.dumps(codec.to_dict()) == json.dumps({"name": "zest", "configuration": stored})
    assert Zest.from_dict(codec.to_dict()) == codec
    for more, cause in [({"version": 2}, "version 2"), ({"level": 3}, "no setting 'level'")]:
        with pytest.raises(zestpy.ZestError, match=cause):
            Zest.from_dict({"name": "zest", "configuration": stored | more})


@pytest.mark.parametrize(
    "layout",
    [
        {"chunks": (8, 16, 16), "shards": (16, 32, 32)},
        {"chunks": (8, 16, 32), "filters": [TransposeCodec(order=(2, 0, 1))]},
        {"chunks": (8, 16, 32), "config": {"order": "F"}},
    ],
)
def test_beside_other_codecs(layout):
    codec = Zest(tolerance=0.1, threads=2)
    stored = zarr.create_array({}, shape=VALUES.shape, dtype="f4", serializer=codec, **layout)
    for start in range(0, 20, 5):
        stored[start : start + 5] = VALUES[start : start + 5]
    assert 0 < largest_error(stored[...], VALUES) <= 0.1
    assert np.array_equal(stored[3, 5:29:3, -1], stored[...][3, 5:29:3, -1])


@pytest.mark.parametrize("shards", [None, (8, 16, 32)])
def test_every_kind_of_selection_writes_what_zarrs_own_codec_does(shards):
    keys = {}, {}
    layout = {"shape": (9, 20, 30), "chunks": (4, 16, 16), "shards": shards, "compressors": None}
    ours, theirs = (
        zarr.create_array(store, dtype="f4", fill_value=-1, serializer=codec, **layout)
        for store, codec in zip(keys, (Zest(), "auto"), strict=True)
    )
    values = VALUES[:9, :20, :30]
    writes = [
        lambda array: array.set_basic_selection((2, 3, 4), 5),
        lambda array: array.set_basic_selection(np.s_[1:8:3, 17], values[:3, 0]),
        lambda array: array.set_basic_selection(np.s_[4:8, :16], values[:4, :16]),
        lambda array: array.set_basic_selection(np.s_[:4], 7),
        lambda array: array.set_basic_selection(np.s_[8], values[0]),
        lambda array: array.set_basic_selection(np.s_[8], -1),
    ]
    if not shards:  # Zarr's shards cannot take these
        writes += [
            lambda array: array.set_orthogonal_selection(
                np.s_[[3, 1, 2, 0], :16, :16], values[:4, :16, :16]
            ),
            lambda array: array.set_orthogonal_selection(
                np.s_[[0, 5], 3, [1, 9]], values[:2, 0, :2]
            ),
            lambda array: array.set_coordinate_selection(([1, 8], [2, 2], [3, 29]), [8, 9]),
            lambda array: array.set_mask_selection(values > 60, values[values > 60]),
        ]
    for write in writes:
        write(ours)
        write(theirs)
        assert np.array_equal(ours[...], theirs[...])
        assert keys[0].keys() == keys[1].keys()


@pytest.mark.filterwarnings("ignore:Numcodecs codecs are not")
def test_after_a_filter_that_flattens():
    values = VALUES.astype("i4")
    stored = zarr.create_array({}, data=values, filters=[Delta(dtype="i4")], serializer=Zest())
    assert np.array_equal(stored[...], values)


def test_arrays_with_no_axes_or_no_values():
    assert zarr.create_array({}, data=np.array(1.5), serializer=Zest(tolerance=1))[...] == 1.5
    assert zarr.create_array({}, shape=(0, 3), dtype="f4", serializer=Zest())[...].shape == (0, 3)


@pytest.mark.parametrize("compressors", [None, "auto"])
def test_overwriting_part_of_a_chunk_adds_no_error(compressors):
    codecs = {"serializer": Zest(tolerance=0.5), "compressors": compressors}
    stored = zarr.create_array({}, data=VALUES, chunks=(10, 30, 40), **codecs)
    expected = VALUES.copy()
    for place in range(3):
        expected[place, 5:9] += 10
        with pytest.warns(zestpy.ZestWarning, match="overwritten"):
            stored[place, 5:9] = expected[place, 5:9]
    assert largest_error(stored[...], expected) <= 0.5
    stored[...] = 7  # whole chunks, and parts over a constant, need no such care
    stored[:3] = VALUES[:3]
    assert 0 < largest_error(stored[:3], VALUES[:3]) <= 0.5
    assert (stored[3:] == 7).all()


@pytest.mark.parametrize("zarr_format", [2, 3])
def test_xarray_appends_steps_and_keeps_its_mask(tmp_path, zarr_format):
    values = np.where(VALUES[:1] > 70, np.nan, VALUES[:6])
    data = xr.Dataset({"a": (("time", "y", "x"), values)})
    codecs = {
        2: {"compressors": [zestpy.numcodecs.Zest(tolerance=0.1)]},
        3: {"serializer": Zest(tolerance=0.1), "compressors": None},
    }
    encoding = {"a": {"chunks": (4, 16, 32), **codecs[zarr_format]}}
    how = {"zarr_format": zarr_format, "consolidated": False}
    data.isel(time=[0]).to_zarr(tmp_path, encoding=encoding, **how)
    for step in range(1, 6):
        data.isel(time=[step]).to_zarr(tmp_path, append_dim="time", **how)
    decoded = xr.open_zarr(tmp_path, chunks=None, **how)["a"].values
    assert np.array_equal(np.isnan(decoded), np.isnan(values))
    assert 0 < np.nanmax(abs(decoded - values)) <= 0.1


def test_numcodecs_takes_its_mode_from_the_keyword():
    codec = numcodecs.get_codec({"id": "zest", "rate": 8})
    assert codec.get_config() == {"id": "zest", "version": 1, "rate": 8.0}
    values = smooth((32, 32))
    assert 1024 < len(codec.encode(values)) < 1024 + 48


@pytest.mark.parametrize("order", "CF")
def test_numcodecs_keeps_order_and_fills_out(order):
    codec = zestpy.numcodecs.Zest(tolerance=0.1, separate=0)
    values = np.array(VALUES[:3] * np.float32([1, -30, 500])[:, None, None], ">f4", order=order)
    stored = codec.encode(values)
    assert len(stored) < 0.9 * len(zestpy.numcodecs.Zest(tolerance=0.1).encode(values))
    decoded = codec.decode(bytearray(stored))
    assert (decoded.dtype, decoded.strides) == (values.dtype, values.strides)
    assert largest_error(decoded, values) <= 0.1
    assert np.array_equal(codec.decode(stored, out=np.empty_like(values)), decoded)
    array = zarr.create_array(
        {}, data=values, chunks=(2, 16, 32), compressors=codec, order=order, zarr_format=2
    )
    assert largest_error(array[...], values) <= 0.1


def test_numcodecs_refuses_a_shuffle_and_a_mask():
    codec = zestpy.numcodecs.Zest(rate=4)
    with pytest.raises(zestpy.ZestError, match="shuffle"):
        filters = [numcodecs.Shuffle(4)]
        zarr.create_array({}, data=VALUES, filters=filters, compressors=codec, zarr_format=2)
    with pytest.raises(zestpy.ZestError, match="mask"):
        codec.encode(np.ma.masked_less(VALUES, 50))
    lossless = zestpy.numcodecs.Zest()
    assert lossless.decode(lossless.encode(b"any bytes")).tobytes() == b"any bytes"

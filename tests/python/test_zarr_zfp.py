"""The registered codec `zfp`, with zfpy as the oracle for its bytes."""

import pickle

import numpy as np
import pytest
import zarr
import zfpy

import zestpy
from fields import largest_error, smooth
from zestpy.zarr import Zfp


def store(values, codec, chunks=None, **keywords):
    keys = {}
    array = zarr.create_array(
        keys,
        data=values,
        chunks=chunks or values.shape,
        serializer=codec,
        compressors=None,
        **keywords,
    )
    return array, keys[min(keys)].to_bytes()


def same_blocks(ours, theirs):
    """zfp pads to a byte or to eight, as it was built."""
    return ours == theirs + bytes(-len(theirs) % 8)


@pytest.mark.parametrize("shape", [(50,), (9, 10), (1, 9, 10), (5, 6, 7, 3)])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("mode", [{}, {"tolerance": 0.05}, {"rate": 10.5}, {"precision": 19}])
def test_the_bytes_and_values_are_zfps(shape, dtype, mode):
    values = smooth(shape, dtype)
    array, blocks = store(values, Zfp(**mode))
    assert same_blocks(blocks, zfpy.compress_numpy(values, write_header=False, **mode))
    assert np.array_equal(array[...], zfpy.decompress_numpy(zfpy.compress_numpy(values, **mode)))


def test_expert_parameters():
    values = smooth((9, 10))
    _, blocks = store(values, Zfp(minbits=1, maxbits=16658, maxprec=64, minexp=-4))
    assert same_blocks(blocks, zfpy.compress_numpy(values, tolerance=2**-4, write_header=False))


@pytest.mark.parametrize(
    ("dtype", "promote"),
    [
        ("i1", lambda v: v.astype("i4") << 23),
        ("u1", lambda v: (v.astype("i4") - 128) << 23),
        (">i2", lambda v: v.astype("i4") << 15),
        ("u2", lambda v: (v.astype("i4") - 32768) << 15),
        ("u4", lambda v: v.astype("i4")),
        ("u8", lambda v: v.astype("i8")),
        ("i8", lambda v: v),
        ("f2", lambda v: v.astype("f4")),
    ],
)
def test_types_are_promoted_as_the_specification_says(dtype, promote):
    values = smooth((9, 10)).astype(dtype)
    array, blocks = store(values, Zfp())
    assert same_blocks(blocks, zfpy.compress_numpy(promote(values), write_header=False))
    assert np.array_equal(array[...], values)


@pytest.mark.parametrize(
    "ends", [np.uint8([0, 255]), np.int16([-32768, 32767]), np.float16([0, 65504])]
)
def test_values_stop_at_the_ends_of_their_type(ends):
    values = np.tile(ends[[0, 1, 1, 1, 0, 1, 0]], (9, 3))
    assert largest_error(store(values, Zfp(precision=10))[0][...], values) < np.ptp(ends * 0.1)


def test_an_array_with_no_axes_is_one_value():
    array, blocks = store(np.array(1.5), Zfp())
    assert same_blocks(blocks, zfpy.compress_numpy(np.array([1.5]), write_header=False))
    assert array[...] == 1.5


@pytest.mark.parametrize(
    ("values", "mode", "fill", "cause"),
    [
        (np.float32([1, np.nan, 3, 4]), {"tolerance": 1e-3}, 0, "NaN"),
        (np.float32([1, np.inf, 3, 4]), {"rate": 8}, 0, "infinite"),
        (np.float32([1, 9.97e36, 3, 4]), {"tolerance": 1e-3}, 0, "above the tolerance"),
        (np.arange(1, 7, dtype="f4"), {"tolerance": 1e-3}, 9.97e36, "fill value"),
        (np.arange(1, 7, dtype="f4"), {"rate": 8}, np.nan, "make it 0"),
        (np.int32([1, 2, 3, 4]), {"tolerance": 1e-3}, 0, "no tolerance for integers"),
        (np.uint32([2**31 - 1, 2**31, 1, 2]), {"rate": 16}, 0, "beyond int32"),
        (np.ones((4, 1, 1, 1, 1)), {}, 0, "4 axes at most"),
    ],
)
def test_what_other_readers_would_get_wrong_is_refused(values, mode, fill, cause):
    with pytest.raises(zestpy.ZestError, match=cause):
        store(values, Zfp(**mode), (4, *values.shape[1:]), fill_value=fill)


def test_lossless_keeps_missing_values():
    values = np.float32([1, np.nan, np.inf, 4, 5, 6])
    array, _ = store(values, Zfp(), (4,), fill_value=np.nan)
    assert np.array_equal(array[...], values, equal_nan=True)


def test_the_configuration_is_the_registered_one():
    codec = Zfp(tolerance=np.float32(0.5))
    stored = {"name": "zfp", "configuration": {"mode": "fixed_accuracy", "tolerance": 0.5}}
    assert codec.to_dict() == stored
    assert Zfp.from_dict(stored) == codec == pickle.loads(pickle.dumps(codec))
    for configuration in [
        {"tolerance": 0.5},
        {"mode": "reversible", "rate": 8},
        {"mode": "fixed_rate"},
        {"mode": "fixed_rate", "rate": 0},
        {"mode": "fixed_precision", "precision": -1},
        {"mode": "expert", "minbits": 9, "maxbits": 8, "maxprec": 8, "minexp": 0},
        {"mode": "reversible", "write_header": True},
    ]:
        with pytest.raises(ValueError, match=r"codec zfp|rate|precision|minbits"):
            Zfp.from_dict({"name": "zfp", "configuration": configuration})
    with pytest.raises(TypeError, match="not complex64"):
        zarr.create_array({}, shape=(4,), dtype="c8", serializer=Zfp())

"""Any array-like goes in, and any part of it comes out."""

import array as standard_array
from pathlib import Path

import dask.array
import ml_dtypes  # noqa: F401 (gives NumPy its bfloat16)
import netCDF4
import numpy as np
import pytest
import xarray

import zestpy
from fields import largest_error, random_regions, round_trip, same_bits, smooth

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = ["float16", "bfloat16", "float32", "float64", "complex64", "complex128"]
FIELD = smooth((9, 10, 11))


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
@pytest.mark.parametrize(
    "shape", [(), (1,), (0,), (3, 0, 2), (1, 1), (7,), (1, 6, 1, 5), (2, 3, 2, 2, 3, 2, 2, 5)]
)
def test_every_type_and_shape_comes_back(dtype, shape):
    array = smooth(shape, dtype)
    assert same_bits(round_trip(array), array)
    if dtype not in ("int32", "int64", "uint64"):
        assert largest_error(round_trip(array, tolerance=2), array) <= 2


@pytest.mark.parametrize("mode", ["relative", "rate", "precision", "psnr", "ratio"])
def test_an_empty_array_takes_any_mode(mode):
    assert round_trip(np.empty((4, 0)), **{mode: 8}).shape == (4, 0)


def misaligned(values):
    return np.frombuffer(b"\0" + values.tobytes(), values.dtype, offset=1).reshape(values.shape)


@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        misaligned,
        lambda a: a[::-1, 1::2, ::-3],
        lambda a: a.transpose(1, 2, 0),
        lambda a: a.astype(a.dtype.newbyteorder()),
        lambda a: np.broadcast_to(a[0, :, :1], (3, 10, 5)),
        lambda a: np.lib.stride_tricks.sliding_window_view(a[0, 0], 5),
        lambda a: np.rec.fromarrays([a, a.real.astype("uint8")]).f0,
    ],
)
@pytest.mark.parametrize("dtype", ["float32", "float16", "complex128"])
def test_the_layout_changes_no_byte(form, dtype):
    array = form(smooth((9, 10, 11), dtype))
    expected = zestpy.compress(np.array(array, dtype, order="C"), relative=0.01)
    assert zestpy.compress(array, relative=0.01) == expected


@pytest.mark.parametrize(
    "like",
    [
        [[1.5, 2], [3, 4]],
        2.5,
        np.int8(3),
        range(5),
        standard_array.array("q", [1, 2]),
        memoryview(FIELD),
        xarray.DataArray(FIELD).chunk(4),
        xarray.DataArray(FIELD[0]).to_pandas(),
    ],
    ids=type,
)
def test_array_likes_are_taken_as_numpy_takes_them(like):
    assert same_bits(round_trip(like), np.asarray(like))


@pytest.mark.parametrize("dtype", [bool, object, "U3", "datetime64[s]", np.longdouble, "f4,f4"])
def test_other_types_are_refused_by_name(dtype):
    with pytest.raises(TypeError, match="zest takes integers"):
        zestpy.compress(np.zeros(4, dtype))


def test_an_axis_may_be_too_long_for_zfp():
    array = smooth((5000, 3, 2, 4))
    data = zestpy.compress(array)
    assert same_bits(zestpy.decompress(data), array) and zestpy.info(data).separate == (2,)
    assert zestpy.info(zestpy.compress(array[:4096])).separate == ()


def test_nine_axes_are_refused():
    with pytest.raises(zestpy.ZestError, match="at most 8 axes"):
        zestpy.compress(np.zeros((2,) * 9))


def test_a_stream_that_outgrows_its_likely_size_is_whole():
    array = np.random.default_rng(3).integers(0x7F800001, 2**31, 5000, "uint32").view("float32")
    assert same_bits(round_trip(array, rate=4), array)


def test_a_stream_may_be_any_buffer():
    data = zestpy.compress(FIELD)
    for form in bytearray, memoryview, lambda z: np.repeat(np.frombuffer(z, "uint8"), 2)[::2]:
        assert same_bits(zestpy.decompress(form(data)), FIELD)


@pytest.mark.parametrize("call", [zestpy.decompress, zestpy.info])
def test_what_is_no_stream_is_refused(call):
    for data in b"", b"hello, world, and more of it":
        with pytest.raises(zestpy.StreamError):
            call(data)
    with pytest.raises(TypeError, match=r"zestpy\.open"):
        call("field.zfp")


def test_a_header_cannot_claim_a_huge_array():
    data = bytearray(zestpy.compress(FIELD, rate=8))
    data[5:10] = b"\xff" * 5
    with pytest.raises(zestpy.StreamError, match="cut short"):
        zestpy.decompress(data)


# ---- out and region ----


@pytest.mark.parametrize(
    "out",
    [
        np.zeros(FIELD.shape, "float32"),
        np.zeros(FIELD.shape, ">f4"),
        np.zeros(FIELD.shape, "float32", order="F"),
        np.zeros((9, 20, 11), "float32")[::-1, ::2],
        np.zeros(FIELD.shape, "f4,u1")["f0"],
    ],
)
def test_out_is_filled_and_returned(out):
    assert zestpy.decompress(zestpy.compress(FIELD), out=out) is out
    assert np.array_equal(out, FIELD)


@pytest.mark.parametrize(
    ("out", "words"),
    [
        (np.zeros(FIELD.shape), "out is of float64"),
        (np.zeros(FIELD.size, "float32"), "out has the shape"),
        (np.broadcast_to(np.float32(0), FIELD.shape), "read-only"),
        ([0.0], "must be an array"),
    ],
)
def test_a_wrong_out_is_refused(out, words):
    with pytest.raises((TypeError, ValueError), match=words):
        zestpy.decompress(zestpy.compress(FIELD), out=out)


def test_regions_are_numpy_indices():
    array = smooth((9, 1, 10, 11), "float16")
    data = zestpy.compress(array)
    for region in random_regions(array.shape, 300):
        expected = array[region]
        part = zestpy.decompress(data, region=region)
        assert type(part) is type(expected) and same_bits(part, expected), region
        out = np.zeros(expected.shape, "float16")
        assert same_bits(zestpy.decompress(data, region=region, out=out), expected), region


@pytest.mark.parametrize("region", [9, -10, (0, 0, 0, 0), (..., ...), [1, 2], True, 1.0, FIELD > 1])
def test_other_indices_are_refused(region):
    with pytest.raises(IndexError):
        zestpy.decompress(zestpy.compress(FIELD), region=region)


# ---- Masks ----


def assert_same_mask(decoded, array, tolerance=0):
    assert isinstance(decoded, np.ma.MaskedArray)
    assert np.array_equal(np.ma.getmaskarray(decoded), np.ma.getmaskarray(array))
    assert largest_error(decoded.compressed(), array.compressed()) <= tolerance


@pytest.mark.parametrize("dtype", [*INTEGERS, *FLOATS, ">f4", ">i2"])
def test_a_mask_is_kept(dtype):
    array = np.ma.masked_where(FIELD > 70, smooth(FIELD.shape, dtype))
    assert_same_mask(round_trip(array), array)
    if dtype not in ("int32", "int64", "uint64"):
        assert_same_mask(round_trip(array[::-1].T, rate=32), array[::-1].T, 4)
        assert_same_mask(round_trip(array, tolerance=1), array, 1)


@pytest.mark.parametrize("mask", [np.ma.nomask, True])
@pytest.mark.parametrize("shape", [(), (0,), (5, 6)])
def test_nothing_or_everything_may_be_masked(mask, shape):
    array = np.ma.MaskedArray(smooth(shape), mask)
    assert_same_mask(round_trip(array, tolerance=0.1), array, 0.1)


def test_masks_in_other_containers_are_kept():
    array = np.ma.masked_greater(FIELD, 70)
    assert_same_mask(round_trip(dask.array.from_array(array, 4, asarray=False)), array)
    with netCDF4.Dataset("in memory", "w", diskless=True) as file:
        variable = file.createVariable("a", "f4", [file.createDimension("x", array.size)])
        variable[:] = array.ravel()
        assert_same_mask(round_trip(variable), array.ravel())
    assert_same_mask(round_trip(list(array)), array)
    assert round_trip([1.0, np.ma.masked]).tolist() == [1, None]


def test_what_lies_under_a_mask_counts_for_nothing():
    array = np.ma.masked_greater(np.where(FIELD > 70, np.float32(1e30), FIELD), 100)
    assert_same_mask(round_trip(array, relative=1e-3), array, 0.07)
    assert array.data.max() == np.float32(1e30)


def test_a_far_fill_value_comes_back_and_a_near_one_masks_nothing_else():
    values = np.array([0, -999, np.nan, 1, 2], "float32")
    decoded = round_trip(np.ma.MaskedArray(values, [0, 1, 0, 0, 0], fill_value=-999), tolerance=0.1)
    assert decoded.fill_value == -999 and decoded.mask.tolist() == [0, 1, 0, 0, 0]
    for fill in 0, -999, np.nan:
        array = np.ma.MaskedArray(values, [0, 0, 0, 1, 0], fill_value=fill)
        assert round_trip(array, tolerance=0.1).mask.tolist() == [0, 0, 0, 1, 0]


def test_integers_give_up_any_unused_value_for_their_mask():
    array = np.ma.masked_equal(np.arange(256, dtype="uint8"), 77)
    array.fill_value = 0
    assert_same_mask(round_trip(array), array)
    with pytest.raises(ValueError, match="uses every value"):
        zestpy.compress(np.ma.concatenate([array, array.data]))


def test_a_mask_reaches_regions_and_out():
    array = np.ma.masked_greater(FIELD, 70)
    data = zestpy.compress(array)
    assert_same_mask(zestpy.decompress(data, region=np.s_[2:, ::-2]), array[2:, ::-2])
    plain, masked = np.zeros_like(FIELD), np.ma.masked_all_like(FIELD)
    decoded = zestpy.decompress(data, out=plain)
    assert_same_mask(decoded, array)
    assert np.shares_memory(decoded, plain)
    assert zestpy.decompress(data, out=masked) is masked
    assert_same_mask(masked, array)
    assert not zestpy.decompress(zestpy.compress(FIELD), out=masked).mask.any()


@pytest.mark.parametrize("dtype", ["float32", "int16"])
def test_golden_masked_arrays_are_read_and_written(dtype):
    values = (np.arange(54).reshape(6, 9) ** 2 // 7).astype(dtype)
    array = np.ma.MaskedArray(values, values % 5 == 0, fill_value=-9999)
    stored = (Path(__file__).parents[1] / f"golden/array_masked_{dtype}.zest").read_bytes()
    assert_same_mask(zestpy.decompress(stored), array, 2)
    assert zestpy.compress(array, tolerance=2, fit=False) == stored

"""What HDF5 and both of Zarr's formats must do alike."""

import contextlib
import itertools
import pickle

import numpy as np
import pytest

import zestpy
from fields import largest_error, smooth
from stores import STORES, Zarr2, written

pytestmark = pytest.mark.parametrize("store", STORES)

FILL = np.float32(9.97e36)
TYPES = ["f2", "f4", "f8", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "c8", "c16"]


def lossless_for(store, cause):
    return (
        pytest.warns(zestpy.ZestWarning, match=cause) if store.warns else contextlib.nullcontext()
    )


@pytest.mark.parametrize("dtype", [order + name for name in TYPES for order in "<>"])
def test_every_type_in_either_byte_order(store, dtype):
    values = smooth((22, 35 + (dtype[0] == ">")), np.dtype(dtype).name).astype(dtype)
    exact = written(store, values, (16, 16))
    assert np.array_equal(exact.array[...], values)
    has_tolerance = dtype[1:] not in ("i4", "i8", "u8")
    with contextlib.nullcontext() if has_tolerance else lossless_for(store, "integers"):
        bounded = written(store, values, (16, 16), tolerance=3)
    assert largest_error(bounded.array[...], values) <= 3 * has_tolerance
    assert (bounded.size() < exact.size()) == has_tolerance


@pytest.mark.parametrize(
    ("shape", "chunks"),
    [
        ((1001,), (300,)),
        ((9, 33, 17), (8, 32, 16)),
        ((3, 1, 20, 1, 21), (2, 1, 20, 1, 8)),
        ((3,) * 8, (2, 3, 2, 3, 2, 3, 2, 3)),
        ((2,) * 10, (1, 2, 1, 2, 2, 2, 2, 2, 2, 2)),
        ((3, 2), (1, 1)),
        ((2, 3, 2, 4100), (2, 3, 2, 4100)),
    ],
)
def test_partial_chunks_of_any_shape(store, shape, chunks):
    values = smooth(shape)
    assert largest_error(written(store, values, chunks, tolerance=0.1).array[...], values) <= 0.1


def test_more_than_eight_axes_are_refused(store):
    with pytest.raises(ValueError, match="at most 8 axes"):
        written(store, smooth((2,) * 9))


def test_unit_axes_cost_nothing(store):
    flat = smooth((32, 32))
    sizes = {
        written(store, flat.reshape(shape), rate=8).size() for shape in [(32, 32), (1, 32, 1, 32)]
    }
    assert len(sizes) == 1
    assert 1024 < sizes.pop() < 1024 + 48


def test_targets_and_relative_bounds_hold_for_the_whole_array(store):
    values = smooth((40, 50, 50)) + 1e4  # far from the zeros that pad the chunks
    span = np.ptp(values)
    decoded = written(store, values, (32, 32, 32), relative=1e-3).array[...]
    assert span * 1e-4 < largest_error(decoded, values) <= span * 1e-3
    decoded = written(store, values, (32, 32, 32), psnr=50).array[...]
    assert 50 <= 20 * np.log10(span / 2 / np.sqrt(np.mean((decoded - values) ** 2))) < 56
    assert 12 <= values.nbytes / written(store, values, (32, 32, 32), ratio=12).size() < 12.7


def test_padding_does_not_harm_the_edge(store):
    values = smooth((18, 18)) + 1e4
    alone = written(store, values, rate=16).array[...]
    padded = store((64, 64), "f4", (32, 32), rate=16)
    padded.array[:18, :18] = values
    assert np.array_equal(padded.array[:18, :18], alone)
    assert not padded.array[18:].any()


def test_large_chunks_have_an_index_unless_it_is_refused(store):
    for side, has_index in (32, True), (16, False):
        values = smooth((side,) * 3)
        sizes = [
            written(store, values, tolerance=0.1, **more).size() for more in ({}, {"index": False})
        ]
        assert (sizes[0] > sizes[1]) == has_index


def test_the_fit_and_its_bounds(store):
    values = np.maximum(smooth((32, 32, 32)) - 50, 0)
    sizes = [
        written(store, values, tolerance=0.1, fit=fit).size() for fit in (False, True, "thorough")
    ]
    assert sizes[0] > sizes[1] > sizes[2]
    decoded = written(store, values, tolerance=1e-3, pointwise=0.05, non_negative=True).array[...]
    assert (abs(decoded - values) <= 1e-3 + 0.05 * values).all()
    assert largest_error(decoded, values) > 0.1
    assert decoded.min() == 0


@pytest.mark.parametrize("axis", [2, -1])
def test_separate_axes(store, axis):
    values = smooth((32, 32, 1)) * np.float32([1, -30, 500])
    apart = written(store, values, tolerance=0.1, separate=axis)
    assert largest_error(apart.array[...], values) <= 0.1
    assert apart.size() < 0.8 * written(store, values, tolerance=0.1).size()
    with pytest.raises(ValueError, match=r"ax[ie]s"):
        written(store, values[0], tolerance=0.1, separate=3 * axis)


@pytest.mark.parametrize(
    ("dtype", "fill"), [("f4", 3e25), (">f8", -55.5), (">i2", -77), ("f2", -9)]
)
def test_missing_values_come_back_exactly(store, dtype, fill):
    values = smooth((30, 40)).astype(dtype)
    values[5:11, 7:29] = fill
    if values.dtype.kind == "f":
        values[20, 3:6] = np.nan, np.inf, -np.inf
    valid = np.isfinite(values) & (values != fill)
    for how in [{"fill": fill}] + [{"store_fill": fill}] * (store is not Zarr2):
        stored = written(store, values, (16, 32), tolerance=2, **how)
        decoded = stored.array[...]
        assert np.array_equal(decoded[~valid], values[~valid], equal_nan=True)
        assert 0 < largest_error(decoded[valid], values[valid]) <= 2


@pytest.mark.parametrize(
    ("dtype", "marker"),
    [
        *(("f4", marker) for marker in (FILL, -1e34, 1e20, 1e15, -999, -99.9, -9.99e8, 99999)),
        *((">f8", 1e20), ("c8", -9999), ("i2", -32767), ("u2", 65535), ("u4", 999)),
    ],
)
def test_customary_markers_need_no_declaration(store, dtype, marker):
    values = smooth((30, 40)).astype(dtype)
    values[5:11, 7:29] = values[25, 35] = marker
    for store_fill in [None] + [np.nan] * (values.dtype.kind == "f"):
        decoded = written(store, values, (16, 32), store_fill=store_fill, relative=0.03).array[...]
        assert np.array_equal(decoded == values[25, 35], values == values[25, 35])
        assert 0 < largest_error(decoded, values) <= 3


def test_a_huge_fill_that_pads_a_chunk(store):
    values = np.arange(1, 7, dtype="f4")
    decoded = written(store, values, (4,), store_fill=FILL, tolerance=1e-3).array[...]
    assert largest_error(decoded, values) <= 1e-3


def test_unsigned_integers_around_the_sign_bit(store):
    values = (2**31 + 2**20 * np.arange(-8, 8)).astype("u4")
    assert largest_error(written(store, values, rate=16).array[...], values) < 2**20


@pytest.mark.parametrize(
    ("values", "keywords", "cause"),
    [
        (np.float32([1, 3e25, 3, 4]), {"tolerance": 1e-3}, "fill value"),
        (np.float32([1, 3e25, 3e25, 3, 4]), {"relative": 1e-3}, "fill value"),
        (np.int32([1, 2, 3, 4]), {"tolerance": 1e-3}, "no tolerance for integers"),
        (np.int32([100, 200, 300, 400]), {"precision": 16}, "decode as zero"),
        (np.int32([2**31 - 1, -(2**31), 5, 6]), {"rate": 16}, "wrap"),
        (np.float32([1, -1e-9, 3, 4]), {"tolerance": 0.1, "non_negative": True}, "negative"),
        (smooth((8, 8)), {"ratio": 1000}, "ratio"),
    ],
)
def test_values_that_the_mode_would_harm_are_kept_exactly(store, values, keywords, cause):
    # Values that have just been read from a like chunk would keep its bytes, with no warning.
    values = np.tile(values, 1 + STORES.index(store))
    with lossless_for(store, cause):
        stored = written(store, values, **keywords)
    assert np.array_equal(stored.array[...], values)


SLICES = [[(slice(None),) * axis + (place,) for place in range(20)] for axis in range(3)]
TILES = list(itertools.product([slice(0, 7), slice(7, 20)], repeat=3))


@pytest.mark.parametrize("parts", [*SLICES, SLICES[0][::-1], TILES, TILES[3:] + TILES[:3]])
@pytest.mark.parametrize("store_fill", [None, np.nan])
def test_a_chunk_written_in_parts_keeps_the_tolerance(store, parts, store_fill):
    values = smooth((20, 20, 20))
    values[:, 3:6, 4:9] = np.nan
    stored = store(values.shape, "f4", (16, 20, 16), store_fill, tolerance=0.5)
    for part in parts:
        stored.array[part] = values[part]
    assert np.array_equal(np.isnan(stored.array[...]), np.isnan(values))
    assert np.nanmax(abs(stored.array[...] - values)) <= 0.5
    assert stored.size() < values.nbytes / 2


@pytest.mark.parametrize("shape", [(64,), (32, 32)])
def test_parts_in_any_order_keep_the_tolerance(store, shape):
    """Small ones make a chunk lossless for a while, and leave gaps among its values."""
    values = smooth(shape)
    tiles = list(itertools.product(*([slice(at, at + 2) for at in range(0, n, 2)] for n in shape)))
    stored = store(shape, "f4", shape, tolerance=0.5)
    with lossless_for(store, "It was written in parts"):
        for number in [-1, *np.random.default_rng(1).permutation(len(tiles) - 1)]:
            stored.array[tiles[number]] = values[tiles[number]]
    assert largest_error(stored.array[...], values) <= 0.5


def test_a_chunk_written_by_single_values_stays_near_its_raw_size(store):
    values = smooth((64,))
    stored = store(values.shape, "f4", (64,), tolerance=0.5)
    with lossless_for(store, "parts too small"):
        for place, value in enumerate(values):
            stored.array[place] = value
    assert largest_error(stored.array[...], values) <= 0.5
    assert stored.size() < 1.2 * values.nbytes


def test_reading_one_array_does_not_change_how_another_is_coded(store):
    values = smooth((20, 20))
    loose = written(store, values, (16, 16), tolerance=4).size()
    decoded = written(store, values, (16, 16), tolerance=1e-3).array[...]
    assert written(store, decoded, (16, 16), tolerance=4).size() < 1.1 * loose


def test_a_lossless_chunk_shrinks_once_its_fill_value_is_declared(store):
    values = np.where(smooth((32, 32)) > 80, np.float32(3e25), smooth((32, 32)))
    with lossless_for(store, "fill value"):
        undeclared = written(store, values, tolerance=0.1)
    assert (
        written(store, undeclared.array[...], tolerance=0.1, fill=3e25).size()
        < undeclared.size() / 2
    )


def test_damage_is_an_error(store):
    stored = written(store, smooth((12, 12)), tolerance=0.1, checksum=True)
    sound = stored.first_chunk()
    other_shape = written(store, smooth((12, 16)), tolerance=0.1).first_chunk()
    cases = [
        (sound[:-9], "checksum"),
        (sound[:9] + bytes([sound[9] ^ 1]) + sound[10:], "checksum"),
        (sound[:2] + b"\2" + sound[3:], "version 2"),
        (bytes(100), "does not start"),
        (other_shape, "shape"),
        (other_shape[:-16], "cut short"),
    ]
    for damaged, cause in cases:
        stored.replace_first_chunk(damaged)
        # Recent releases of HDF5 drop what a filter says of a chunk.
        with pytest.raises((OSError, ValueError), match=f"{cause}|filter returned failure"):
            stored.array[...]


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"tolerance": 1, "rate": 8}, "not both"),
        ({"tolerance": -1}, "not negative"),
        ({"relative": np.nan}, "finite"),
        ({"rate": 0}, "positive"),
        ({"precision": 65}, "1 to 64"),
        ({"ratio": -2}, "ratio"),
        ({"rate": 8, "non_negative": True}, "need a tolerance"),
        ({"tolerance": 1, "pointwise": 1}, "below 1"),
        ({"tolerance": 1, "fit": "best"}, "thorough"),
        ({"tolerance": "0.1"}, "number"),
    ],
)
def test_bad_keywords_are_refused_at_once(store, keywords, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        store((8,), "f4", (8,), **keywords)


@pytest.mark.parametrize("dtype", ["bool", "S4", "i2,f4"])
@pytest.mark.filterwarnings("ignore:The data type")
def test_other_types_are_refused(store, dtype):
    with pytest.raises((TypeError, ValueError), match="integers"):
        written(store, np.ones(8, dtype), tolerance=1)


def test_codecs_pickle(store):
    module = {"Hdf5": zestpy.hdf5, "Zarr3": zestpy.zarr, "Zarr2": zestpy.numcodecs}[store.__name__]
    codec = module.Zest(tolerance=np.float32(0.5), fill=np.int16(-9), separate=np.int64(0))
    assert repr(codec) == "Zest(tolerance=0.5, fill=-9, separate=(0,))"
    assert {pickle.loads(pickle.dumps(codec))} == {codec} != {module.Zest(tolerance=0.5)}

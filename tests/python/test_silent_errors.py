"""Inputs from which zfpy 1.0.1 returns wrong values without a word. Each is right, or refused."""

import numpy as np
import pytest

import zestpy
from fields import largest_error, round_trip, same_bits, smooth

VALUES = np.array([1, 2, 3, 4], "float32")


@pytest.mark.parametrize("odd", [np.nan, np.inf, -np.inf])
def test_what_is_not_finite_is_kept(odd):
    array = np.array([1, odd, 3, 4], "float32")
    np.testing.assert_allclose(round_trip(array, tolerance=1e-3), array, rtol=0, atol=1e-3)


@pytest.mark.parametrize("dtype", ["int32", "int64", "uint64"])
def test_wide_integers_keep_a_tolerance(dtype):
    with pytest.warns(zestpy.ZestWarning, match="no tolerance for int32.*losslessly"):
        assert round_trip(VALUES.astype(dtype), tolerance=1e-3).tolist() == [1, 2, 3, 4]


def test_a_huge_value_does_not_wipe_out_its_neighbours():
    array = np.array([1, 9.97e36, 3, 4], "float32")
    with pytest.warns(zestpy.ZestWarning, match="losslessly; give the fill value"):
        assert same_bits(round_trip(array, tolerance=1e-3), array)
    assert largest_error(round_trip(array, tolerance=1e-3, fill=9.97e36), array) <= 1e-3


def test_a_mask_is_not_lost():
    decoded = round_trip(np.ma.masked_equal(VALUES, 2), tolerance=1e-3)
    assert decoded.tolist() == pytest.approx([1, None, 3, 4], abs=1e-3)


def test_integers_that_would_become_zeros_are_refused():
    with pytest.raises(zestpy.ZestError, match="all decode as zero"):
        zestpy.compress(np.array([100, 200, 300, 400], "int32"), precision=16)


def test_integers_that_would_wrap_around_are_refused():
    with pytest.raises(zestpy.ZestError, match="wrap around"):
        zestpy.compress(np.array([2**31 - 1, -(2**31), 5, 2**31 - 1], "int32"), rate=16)


def test_tiny_values_are_kept():
    tiny = VALUES * np.float32(1e-32)
    np.testing.assert_allclose(round_trip(tiny, precision=32), tiny, rtol=1e-4)


def test_a_broadcast_is_followed():
    assert round_trip(np.broadcast_to(VALUES, (2, 4))).tolist() == [[1, 2, 3, 4]] * 2


def test_a_field_of_odd_records_is_followed():
    records = np.zeros(4, "f4,i2")
    records["f0"] = VALUES
    assert round_trip(records["f0"]).tolist() == [1, 2, 3, 4]


def test_an_axis_of_length_one_does_not_raise_the_rate():
    array = smooth((1, 32, 32))
    data = zestpy.compress(array, rate=8)
    assert len(data) == 32 * 32 + 72 and zestpy.decompress(data).shape == array.shape


@pytest.mark.parametrize("mode", [{}, {"tolerance": 1e-3}, {"rate": 8}, {"precision": 20}])
def test_a_stream_that_is_cut_short_is_refused(mode):
    with pytest.raises(zestpy.StreamError, match="cut short"):
        zestpy.decompress(zestpy.compress(smooth((16, 16)), **mode)[:-16])

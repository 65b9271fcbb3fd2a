"""Each keyword of `compress` does what it says, or is refused."""

import subprocess
import sys

import numpy as np
import pytest
import zfpy

import zestpy
from fields import largest_error, round_trip, same_bits, smooth

FIELD = smooth((20, 30, 40))


def test_with_no_mode_every_bit_comes_back():
    bits = np.random.default_rng(2).integers(0, 2**32, (9, 10), dtype="uint32")
    assert same_bits(round_trip(bits.view("float32")), bits.view("float32"))


def test_each_fit_keeps_the_tolerance_in_fewer_bytes():
    streams = [zestpy.compress(FIELD, tolerance=0.1, fit=fit) for fit in (False, True, "thorough")]
    assert len(streams[0]) > len(streams[1]) > len(streams[2])
    assert all(0 < largest_error(zestpy.decompress(data), FIELD) <= 0.1 for data in streams)
    assert zestpy.compress(FIELD, tolerance=0.1) == streams[1]


@pytest.mark.parametrize("shape", [(50,), (9, 10, 11), (2, 3, 5, 6, 7), (3, 2, 2, 5, 6, 7)])
@pytest.mark.parametrize("step", [1, -2])
def test_a_relative_tolerance_is_one_of_the_range(shape, step):
    array = smooth(shape)[::step][..., ::step]
    bound = 1e-3 * (float(array.max()) - float(array.min()))
    assert zestpy.compress(array, relative=1e-3) == zestpy.compress(array, tolerance=bound)


def test_a_rate_fixes_the_size():
    assert len(zestpy.compress(smooth((8, 16, 32)), rate=6)) == 16 + 8 * 16 * 32 * 6 // 8


@pytest.mark.parametrize("dtype", ["float32", "float16", "uint16", "complex128"])
def test_targets_are_met(dtype):
    array = smooth((40, 50, 60), dtype)
    assert 8 <= zestpy.info(zestpy.compress(array, ratio=8)).ratio <= 8.4
    parts, decoded = (
        a.view(array.real.dtype).astype(float) for a in (array, round_trip(array, psnr=36))
    )
    assert 36 <= 20 * np.log10(np.ptp(parts) / 2 / np.sqrt(np.mean((decoded - parts) ** 2))) <= 36.5


def test_a_pointwise_bound_keeps_small_values():
    array = np.exp(FIELD / 5 - 10)
    decoded = round_trip(array, tolerance=1e-9, pointwise=0.01)
    assert np.allclose(decoded, array, rtol=0.01, atol=1e-9) and largest_error(decoded, array) > 1


def test_no_value_turns_negative():
    rain = np.maximum(FIELD - 55, 0)
    assert round_trip(rain, tolerance=0.5).min() < 0
    assert round_trip(rain, tolerance=0.5, non_negative=True).min() == 0
    with pytest.raises(zestpy.ZestError, match="negative value"):
        zestpy.compress(rain - 1, tolerance=0.5, non_negative=True)


@pytest.mark.parametrize(
    ("dtype", "fill"), [("float32", 9.97e36), ("float16", -9999), ("int16", -32768), (">f8", 1e300)]
)
def test_a_fill_value_comes_back_and_harms_no_neighbour(dtype, fill):
    array = FIELD.astype(dtype)
    array[FIELD > 70] = fill
    decoded = round_trip(array, relative=0.02, fill=fill)
    assert (decoded[FIELD > 70] == array[FIELD > 70]).all() and largest_error(decoded, array) < 1.4


def test_separate_axes_are_counted_as_in_numpy():
    components = np.stack([FIELD, -FIELD * 3, FIELD[::-1]], -1)
    data = zestpy.compress(components, tolerance=0.1, separate=-1)
    assert zestpy.info(data).separate == (3,)
    assert len(data) < 0.7 * len(zestpy.compress(components, tolerance=0.1))
    assert largest_error(zestpy.decompress(data), components) <= 0.1
    assert zestpy.info(zestpy.compress(components, separate=np.array([0, 3]))).separate == (0, 3)


def test_a_checksum_finds_damage():
    data = bytearray(zestpy.compress(FIELD, rate=8, checksum=True))
    data[1000] ^= 1
    with pytest.raises(zestpy.StreamError, match="checksum"):
        zestpy.decompress(data)


def test_threads_change_no_byte():
    array = smooth((64, 64, 128))
    streams = {zestpy.compress(array, tolerance=0.01, threads=count) for count in (None, 1, 3)}
    assert len(streams) == 1


def test_info_describes_the_stream():
    array = np.where(FIELD > 80, np.nan, FIELD)
    data = zestpy.compress(array, precision=20, index=True, checksum=True)
    assert zestpy.info(data) == zestpy.Info(
        shape=(20, 30, 40),
        dtype=np.dtype("float32"),
        masked=False,
        separate=(),
        mode="precision",
        params=(1, 16658, 20, -1074),
        nbytes=len(data),
        ratio=FIELD.nbytes / len(data),
        index=True,
        checksum=True,
        missing=(FIELD > 80).sum(),
    )


@pytest.mark.parametrize("mode", [{}, {"tolerance": 0.01}, {"rate": 8}, {"precision": 14}])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_zfpy_and_zest_read_each_other(mode, dtype):
    array = FIELD.astype(dtype)
    ours, theirs = zestpy.compress(array, index=True, **mode), zfpy.compress_numpy(array, **mode)
    assert same_bits(zfpy.decompress_numpy(ours), zestpy.decompress(ours))
    assert same_bits(zestpy.decompress(theirs), zfpy.decompress_numpy(theirs))
    assert zestpy.compress(array, fit=False, **mode) == theirs


def test_the_command_writes_the_same_stream(tmp_path):
    np.save(tmp_path / "a.npy", FIELD)
    command = [sys.executable, "-m", "zestpy", "-q", "--psnr=60", "-h", "-i", "a.npy", "-z", "-"]
    assert subprocess.check_output(command, cwd=tmp_path) == zestpy.compress(FIELD, psnr=60)


def test_a_warning_of_the_library_points_at_the_caller():
    with pytest.warns(zestpy.ZestWarning, match="The value 1.*declare it as the fill") as caught:
        zestpy.compress(np.where(FIELD > 70, np.float32(1e30), FIELD), relative=1e-3)
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    ("keywords", "kind", "words"),
    [
        ({"tolerance": 1, "rate": 8}, ValueError, "tolerance or rate, not both"),
        ({"tolerance": -1}, zestpy.ZestError, "not negative"),
        ({"tolerance": float("nan")}, zestpy.ZestError, "finite"),
        ({"tolerance": "0.1"}, TypeError, "tolerance must be a number"),
        ({"rate": True}, TypeError, "rate must be a number"),
        ({"rate": 0}, zestpy.ZestError, "positive"),
        ({"precision": 0}, ValueError, "1 to 64"),
        ({"precision": 8.5}, ValueError, "1 to 64"),
        ({"ratio": 1e9}, zestpy.ZestError, "ratio"),
        ({"psnr": 60, "fit": False}, ValueError, "fit=False"),
        ({"fit": "best"}, ValueError, "thorough"),
        ({"pointwise": 0.1}, zestpy.ZestError, "need a tolerance"),
        ({"tolerance": 1, "pointwise": 2}, zestpy.ZestError, "below 1"),
        ({"rate": 8, "non_negative": True}, zestpy.ZestError, "need a tolerance"),
        ({"fill": 1e60}, ValueError, "no value of float32"),
        ({"fill": "none"}, TypeError, "one real number"),
        ({"separate": 3}, ValueError, "has 3 axes"),
        ({"threads": -1}, ValueError, "threads"),
    ],
)
def test_meaningless_keywords_are_refused(keywords, kind, words):
    with pytest.raises(kind, match=words):
        zestpy.compress(FIELD, **keywords)

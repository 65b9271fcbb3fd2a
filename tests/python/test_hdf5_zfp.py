"""write_zfp, judged by stock hdf5plugin and by the system's own H5Z-ZFP."""

import io
import subprocess
import sys

import h5py
import hdf5plugin
import numpy as np
import pytest

import zestpy
from fields import largest_error, smooth
from zestpy.hdf5 import write_zfp


@pytest.fixture
def file():
    with h5py.File(io.BytesIO(), "w", rdcc_nbytes=0) as opened:
        yield opened


@pytest.mark.parametrize(
    ("shape", "chunks"),
    [
        ((1001,), (300,)),
        ((70, 50), None),
        ((70, 1, 50), True),
        ((21, 34, 35), (16, 16, 64)),
        ((3, 1, 18, 19), (1, 1, 9, 10)),
        ((2, 5, 6, 7, 9), (1, 4, 4, 7, 8)),
    ],
)
@pytest.mark.parametrize("dtype", ["<f4", ">f8"])
def test_stock_readers_get_the_tolerance(file, shape, chunks, dtype):
    values = (smooth(shape) * np.linspace(1, 1000, shape[-1])).astype(dtype)
    made = write_zfp(file, "group/a", values, chunks=chunks, tolerance=3)
    assert made == file["group/a"]
    assert made.id.get_create_plist().get_filter(0)[0] == hdf5plugin.ZFP_ID
    assert 1 < largest_error(made[...], values) <= 3


def test_it_is_smaller_than_the_stock_filter_and_the_same_on_any_threads(file):
    values = smooth((40, 40, 40))
    stock = file.create_dataset(
        "s", data=values, chunks=(8, 40, 40), **hdf5plugin.Zfp(accuracy=0.5)
    )
    plain = write_zfp(file, "plain", values, (8, 40, 40), tolerance=0.5, fit=False)
    assert np.array_equal(plain[...], stock[...])
    one, many = (
        write_zfp(file, str(n), values, (8, 40, 40), tolerance=0.5, threads=n) for n in (1, 5)
    )
    assert np.array_equal(one[...], many[...])
    assert one.id.get_storage_size() == many.id.get_storage_size() < stock.id.get_storage_size() / 2


def test_other_modes_and_sources(file):
    values = np.maximum(smooth((30, 30, 30)) - 50, 0)
    source = file.create_dataset("source", data=values)
    error = largest_error(write_zfp(file, "a", source, (8, 8, 8), relative=0.01)[...], values)
    assert 0.005 < error / np.ptp(values) <= 0.01
    bounded = write_zfp(file, "b", values, tolerance=1e-3, pointwise=0.1, non_negative=True)[...]
    assert (abs(bounded - values) <= 1e-3 + 0.1 * values).all()
    assert bounded.min() == 0
    assert write_zfp(file, "c", values[:28, :28, :28], rate=8).id.get_storage_size() == 28**3
    assert largest_error(file["c"][...], values[:28, :28, :28]) < 0.1
    assert largest_error(write_zfp(file, "d", values, precision=20)[...], values) < 0.01
    assert write_zfp(file, "e", [[1, 2, 3]] * 2)[...].tolist() == [[1, 2, 3]] * 2
    assert np.isnan(write_zfp(file, "f", [1, np.nan, 3])[1])
    assert write_zfp(file, "g", np.zeros((0, 5)), tolerance=1).shape == (0, 5)


def late(*values):
    """The odd values come in the last chunk, when others have been written."""
    return np.concatenate([smooth((4000,)), np.float32(values)])


@pytest.mark.parametrize(
    ("values", "keywords", "cause"),
    [
        (late(1, np.nan, 3, 4), {"tolerance": 1e-3}, "in place of NaN"),
        (late(1, np.inf, 3, 4), {"rate": 8}, "infinities"),
        (late(1, -999, 3, 4), {"tolerance": 1e-3, "fill": -999}, "fill value"),
        (late(1, 9.97e36, 3, 4), {"tolerance": 1e-3}, "above the tolerance"),
        (late(1, 1e20, 1e20, 4), {"relative": 1e-3}, "again and again"),
        (np.ma.masked_less(late(-1), 0), {}, "masked"),
        (np.int32([1, 2, 3, 4]), {"tolerance": 1e-3}, "no tolerance for integers"),
        (np.int32([100, 200, 300, 400]), {"precision": 16}, "decode as zero"),
    ],
)
def test_what_stock_readers_would_get_wrong_is_refused(file, values, keywords, cause):
    with pytest.raises(zestpy.ZestError, match=cause):
        write_zfp(file, "a", values, (100,), **keywords)
    assert not list(file)


def test_other_refusals(file):
    with pytest.raises(TypeError, match="not uint32"):
        write_zfp(file, "a", np.uint32([2**31 - 1, 2**31]), rate=16)
    for shape, chunks in [((), None), ((4, 4), (1, 1)), ((2,) * 5, (2,) * 5), ((4, 4), (4,))]:
        with pytest.raises(ValueError, match="chunks"):
            write_zfp(file, "a", np.ones(shape), chunks)
    write_zfp(file, "a", np.ones(4))
    with pytest.raises(ValueError, match="already has"):
        write_zfp(file, "a", np.ones(4))


def test_the_writer_needs_no_zfp_and_the_systems_filter_reads_it(tmp_path):
    np.save(tmp_path / "a.npy", values := smooth((20, 30, 30)))
    script = """
import h5py, numpy, zestpy.hdf5
assert not h5py.h5z.filter_avail(32013)
with h5py.File("a.h5", "w") as file:
    zestpy.hdf5.write_zfp(file, "a", numpy.load("a.npy"), (16, 16, 16), tolerance=0.1)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    subprocess.run(
        ["h5dump", "-d", "a", "-b", "LE", "-o", "a.raw", "a.h5"], cwd=tmp_path, check=True
    )
    decoded = np.fromfile(tmp_path / "a.raw", "f4").reshape(values.shape)
    assert 0.05 < largest_error(decoded, values) <= 0.1

"""`save` and `open`."""

import os
import pickle
import resource
import subprocess
import sys
import warnings
from pathlib import Path

import dask.array
import h5py
import netCDF4
import numpy as np
import pytest

import zestpy
from fields import largest_error, random_regions, same_bits, smooth
from zestpy._places import HOST

FIELD = smooth((21, 30, 43))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "field.zfp"


@pytest.fixture
def small_slabs(monkeypatch):
    monkeypatch.setattr(HOST, "slab_values", 700)


def bytes_read():
    return int(Path("/proc/self/io").read_text().split()[1])


@pytest.mark.usefixtures("small_slabs")
@pytest.mark.parametrize(
    "mode", [{}, {"tolerance": 0.5}, {"relative": 0.01}, {"rate": 7}, {"psnr": 40}, {"ratio": 3}]
)
@pytest.mark.parametrize(
    ("shape", "dtype", "separate"),
    [
        ((21, 30, 43), "float32", None),
        ((9001,), ">f8", None),
        ((3, 1, 6, 1203), "float16", None),
        ((5, 18, 70, 3), "float32", (0, 3)),
        ((13, 9, 70), "complex64", None),
        ((3, 2, 6, 5, 9, 10), "float64", None),
    ],
)
def test_a_file_written_in_slabs_has_the_bytes_of_compress(path, mode, shape, dtype, separate):
    array = smooth(shape, dtype)
    array.flat[-5] = np.nan
    keywords = {"separate": separate, "checksum": True, **mode}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*margin")
        zestpy.save(path, array, **keywords)
        assert path.read_bytes() == zestpy.compress(array, index=True, **keywords)


@pytest.mark.parametrize("array", [np.float16(3), np.empty((0, 3)), [[1.0, 2.0]]])
@pytest.mark.parametrize("mode", [{}, {"tolerance": 0.1}])
def test_tiny_arrays_are_saved(path, array, mode):
    zestpy.save(path, array, **mode)
    assert largest_error(zestpy.open(path)[...], np.asarray(array)) <= 0.1


@pytest.mark.usefixtures("small_slabs")
def test_arrays_on_disk_are_read_in_slabs(tmp_path, path):
    class Sliced:
        def __init__(self, array):
            self.array, self.shape, self.dtype = array, array.shape, array.dtype

        def __getitem__(self, key):
            assert self.array[key].size <= 700
            return self.array[key]

    zestpy.save(tmp_path / "first", FIELD)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["a"] = FIELD
        lazy = dask.array.from_array(FIELD, 16)
        for source in Sliced(FIELD), file["a"], lazy, zestpy.open(tmp_path / "first"):
            zestpy.save(path, source, tolerance=0.1)
            assert path.read_bytes() == zestpy.compress(FIELD, tolerance=0.1, index=True)


@pytest.mark.usefixtures("small_slabs")
def test_masks_are_saved(tmp_path, path):
    array = np.ma.masked_greater(FIELD, 80)
    with netCDF4.Dataset(tmp_path / "a.nc", "w") as file:
        axes = [
            file.createDimension(name, length)
            for name, length in zip("zyx", array.shape, strict=True)
        ]
        variable = file.createVariable("a", "f4", axes, fill_value=-999)
        variable[:] = array
        for source in array, variable:
            zestpy.save(path, source, relative=1e-3)
            part = zestpy.open(path)[3:, ::9]
            assert np.array_equal(part.mask, array.mask[3:, ::9]) and part.mask.any()
            assert abs(part - array[3:, ::9]).max() < 0.08
        assert part.fill_value == -999


@pytest.mark.usefixtures("small_slabs")
def test_a_fill_value_that_turns_up_unmasked_is_refused(path):
    array = np.ma.MaskedArray(np.arange(2000, dtype="int16"), False, fill_value=1500)
    with pytest.raises(ValueError, match="Give as fill"):
        zestpy.save(path, dask.array.from_array(array, 500, asarray=False))


@pytest.mark.usefixtures("small_slabs")
def test_a_tolerance_that_breaks_late_gives_a_lossless_file(path):
    array = FIELD.copy()
    array[-1, -1, -1] = 1e36
    with pytest.warns(zestpy.ZestWarning, match="losslessly"):
        zestpy.save(path, array, tolerance=0.1)
    assert path.read_bytes() == zestpy.compress(array, index=True)


@pytest.mark.usefixtures("small_slabs")
@pytest.mark.parametrize(
    "keywords", [{"tolerance": 0.1}, {"rate": 8}, {"index": False}, {"separate": 1}]
)
def test_slices_are_those_of_the_whole(path, keywords):
    zestpy.save(path, np.where(FIELD > 80, np.nan, FIELD), **keywords)
    with zestpy.open(path) as file:
        whole = np.asarray(file)
        assert same_bits(whole, zestpy.decompress(path.read_bytes()))
        for region in random_regions(FIELD.shape, 60):
            assert same_bits(file[region], whole[region]), region
        assert file[None].shape == (1, *FIELD.shape)
    with pytest.raises(ValueError, match="closed"):
        file[0]


@pytest.mark.parametrize("mode", [{"tolerance": 1e-3}, {"rate": 8}])
@pytest.mark.parametrize("region", [np.s_[500:504], np.s_[::400], np.s_[7, ..., 5]])
def test_a_slice_reads_little_of_the_file(path, mode, region):
    zestpy.save(path, smooth((1024, 64, 64)), **mode)
    before = bytes_read()
    zestpy.open(path)[region]
    assert bytes_read() - before < path.stat().st_size / 20


def test_a_file_describes_itself_and_can_be_pickled(path):
    zestpy.save(os.fsencode(path), FIELD, tolerance=0.1)
    file = pickle.loads(pickle.dumps(zestpy.open(str(path))))
    assert (file.shape, file.dtype, file.ndim, len(file)) == (FIELD.shape, FIELD.dtype, 3, 21)
    assert file.info == zestpy.info(path.read_bytes())
    assert same_bits(dask.array.from_array(file, 10).compute(), file.read())


def test_reading_a_whole_file_verifies_its_checksum(path):
    zestpy.save(path, FIELD, rate=8, checksum=True)
    data = bytearray(path.read_bytes())
    data[5000] ^= 1
    path.write_bytes(data)
    with pytest.raises(zestpy.StreamError, match="checksum"):
        zestpy.open(path)[:]


def test_the_command_and_the_package_read_each_other(tmp_path, path):
    def command(*arguments):
        subprocess.run([sys.executable, "-m", "zestpy", "-q", *arguments], check=True, cwd=tmp_path)

    array = np.asfortranarray(FIELD, ">f2")
    np.save(tmp_path / "in.npy", array)
    command("-R", "--separate=0", "-i", "in.npy", "-z", path)
    file = zestpy.open(path)
    assert same_bits(file[...], array) and same_bits(file[2:9, 4, ::-9], array[2:9, 4, ::-9])
    assert file.info.separate == (0,)

    masked = np.ma.masked_greater(FIELD, 80)
    zestpy.save(path, masked)
    command("-z", path, "-o", "out.npy")
    assert same_bits(np.load(tmp_path / "out.npy"), masked.filled())


def test_a_failure_leaves_the_older_file(tmp_path, path):
    path.write_bytes(b"older")
    with pytest.raises(zestpy.ZestError, match="negative"):
        zestpy.save(path, -FIELD, tolerance=1, non_negative=True)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            zestpy.save(path, FIELD)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == b"older"


def test_a_file_is_replaced_behind_its_link_with_its_permissions(tmp_path, path):
    path.touch(0o600)
    (tmp_path / "link").symlink_to(path)
    zestpy.save(tmp_path / "link", FIELD)
    assert path.stat().st_mode & 0o777 == 0o600 and same_bits(zestpy.open(path)[:], FIELD)


@pytest.mark.parametrize("call", [zestpy.open, lambda path: zestpy.save(path, FIELD)])
def test_bad_paths_are_named(tmp_path, call):
    with pytest.raises(FileNotFoundError, match="absent/field"):
        call(tmp_path / "absent/field")
    with pytest.raises(IsADirectoryError):
        call(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(ValueError, match="no regular file"):
        call(tmp_path / "pipe")

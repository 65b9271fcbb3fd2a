"""What is particular to the HDF5 filter, through h5py, h5netcdf, xarray and netCDF4."""

import io
import os
import subprocess
import sys

import h5netcdf
import h5py
import ml_dtypes
import numpy as np
import pytest
import xarray as xr

from fields import largest_error, smooth
from stores import Hdf5, written
from zestpy.hdf5 import FILTER_ID, PLUGIN_PATH, Zest


@pytest.fixture
def file():
    with h5py.File(io.BytesIO(), "w", rdcc_nbytes=0) as opened:
        yield opened


def of_type(file, stored_type, values, parameters):
    """A data set of a type that NumPy cannot name, written and read with no conversion."""
    properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    properties.set_chunk((16, 16))
    properties.set_filter(FILTER_ID, h5py.h5z.FLAG_MANDATORY, parameters)
    space = h5py.h5s.create_simple(values.shape)
    made = h5py.h5d.create(file.id, None, stored_type, space, properties)
    made.write(space, space, values, stored_type)
    decoded = np.empty_like(values)
    made.read(space, space, decoded, stored_type)
    return decoded


def test_bfloat16_and_the_complex_class(file):
    brain = h5py.h5t.IEEE_F32LE.copy()
    brain.set_fields(15, 7, 8, 0, 7)
    brain.set_precision(16)
    brain.set_size(2)
    values = smooth((20, 30)).astype(ml_dtypes.bfloat16)
    decoded = of_type(file, brain, values.view("u2"), Zest(tolerance=2).filter_options)
    assert 0 < largest_error(decoded.view(values.dtype), values) <= 2
    values = smooth((20, 30), "complex128").astype(">c16")
    decoded = of_type(file, h5py.h5t.COMPLEX_IEEE_F64BE, values, Zest(tolerance=2).filter_options)
    assert 0 < largest_error(decoded, values) <= 2


def test_types_with_other_fields_are_refused(file):
    padded = h5py.h5t.STD_I32LE.copy()
    padded.set_precision(20)
    biased = h5py.h5t.IEEE_F32LE.copy()
    biased.set_ebias(100)
    for stored_type in padded, biased, h5py.h5t.NATIVE_LDOUBLE:
        with pytest.raises(ValueError, match="not one that zest codes"):
            of_type(file, stored_type, np.zeros((16, 16), "c16"), ())


def test_it_follows_no_other_filter(file):
    with pytest.raises(ValueError, match="cannot follow a shuffle"):
        file.create_dataset("a", data=np.float32([1, 2, 3, 4]), shuffle=True, **Zest(tolerance=1))
    with pytest.raises(ValueError, match="must be a data set's first"):
        file.create_dataset("a", data=np.int16([1, 2, 3, 4]), scaleoffset=0, **Zest())
    values = smooth((9, 9))
    checked = file.create_dataset("a", data=values, fletcher32=True, compression=Zest(tolerance=1))
    assert 0 < largest_error(checked[...], values) <= 1


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ((2, 1, 1, 3), "version"),
        ((1, 1), "needs its number"),
        ((1, 7, 1), "no mode 7"),
        ((1, 3, 0), "rate must be"),
        ((1, 1, 1, 3, 3), "exclude each other"),
        ((1, 1, 1, 3, 64), "unknown"),
        ((1, 1, 1, 3, 0, 10**9), "below 1"),
    ],
)
def test_bad_parameters_are_named(file, parameters, cause):
    with pytest.raises(ValueError, match=cause):
        file.create_dataset("a", (8,), "f4", compression=FILTER_ID, compression_opts=parameters)


def test_parameters_are_decimal_and_never_loosen_a_bound():
    assert Zest(tolerance=1e-3).filter_options == (1, 1, 1, 3)
    assert Zest(psnr=60).filter_options == (1, 5, 60, 0)
    assert Zest(tolerance=2 / 3).filter_options == (1, 1, 666666666, 9)
    assert Zest(ratio=10 / 3).filter_options == (1, 6, 333333334, 8)
    values = smooth((16, 16), "float64") * 1e200
    assert 0 < largest_error(written(Hdf5, values, tolerance=1e199).array[...], values) <= 1e199
    for keywords in {"threads": 4}, {"separate": 12}, {"fill": 2**63 - 1}:
        with pytest.raises(ValueError, match=next(iter(keywords))):
            Zest(**keywords)


def test_a_data_set_made_like_another_learns_its_own_type_and_chunks(file):
    first = file.create_dataset(
        "a", (32, 32), "f4", chunks=(8, 8), fillvalue=7, **Zest(tolerance=1)
    )
    values = smooth((32, 32), "float64")
    second = file.create_dataset(
        "b", data=values, chunks=(32, 16), dcpl=first.id.get_create_plist().copy()
    )
    assert 0 < largest_error(second[...], values) <= 1


def test_steps_appended_to_a_reopened_file_keep_the_tolerance(tmp_path):
    values = smooth((12, 30, 30))
    with h5py.File(tmp_path / "a.h5", "w") as file:
        shape = {"shape": (0, 30, 30), "maxshape": (None, 30, 30), "chunks": (8, 16, 16)}
        file.create_dataset("a", dtype="f4", **shape, **Zest(tolerance=0.5))
    for step, plane in enumerate(values):
        with h5py.File(tmp_path / "a.h5", "a") as file:
            file["a"].resize(step + 1, axis=0)
            file["a"][step] = plane
    with h5py.File(tmp_path / "a.h5") as file:
        assert largest_error(file["a"][...], values) <= 0.5


def test_h5netcdf(tmp_path):
    values = smooth((20, 30))
    values[3:9, 5:8] = -999
    with h5netcdf.File(tmp_path / "a.nc", "w") as file:
        file.dimensions = {"y": 20, "x": 30}
        file.create_variable("a", ("y", "x"), data=values, fillvalue=-999, **Zest(tolerance=0.5))
    with h5netcdf.File(tmp_path / "a.nc") as file:
        assert 0 < largest_error(file["a"][...], values) <= 0.5
        assert np.array_equal(file["a"][...] == -999, values == -999)


@pytest.mark.parametrize("fill", [np.nan, 1e20])
def test_xarray_keeps_its_mask(tmp_path, fill):
    values = smooth((6, 20, 30))
    values[:, 3:9, 5:8] = np.nan
    encoding = {"a": {**Zest(tolerance=0.5), "chunksizes": (1, 16, 16), "_FillValue": fill}}
    data = xr.Dataset({"a": (("time", "y", "x"), values)})
    data.to_netcdf(tmp_path / "a.nc", engine="h5netcdf", encoding=encoding)
    decoded = xr.load_dataset(tmp_path / "a.nc", engine="h5netcdf")["a"].values
    assert np.array_equal(np.isnan(decoded), np.isnan(values))
    assert 0 < np.nanmax(abs(decoded - values)) <= 0.5


TWO_LIBRARIES = """
import ctypes, sys, h5py, netCDF4, numpy as np, zestpy.hdf5
values = np.float32(np.sin(np.arange(999) / 9))
words = zestpy.hdf5.Zest(tolerance=0.01).filter_options
netcdf = ctypes.CDLL(netCDF4._netCDF4.__file__)
with h5py.File("by_h5py.nc", "w") as one, netCDF4.Dataset("by_netcdf.nc", "w") as other:
    one.create_dataset("a", data=values, **zestpy.hdf5.Zest(tolerance=0.01))
    other.createDimension("x", values.size)
    made = other.createVariable("a", "f4", ["x"], chunksizes=[500])
    given = ctypes.c_size_t(len(words)), (ctypes.c_uint * len(words))(*words)
    assert not netcdf.nc_def_var_filter(made._grpid, made._varid, zestpy.hdf5.FILTER_ID, *given)
    made[:] = values
with netCDF4.Dataset("by_h5py.nc") as one, h5py.File("by_netcdf.nc") as other:
    for decoded in one["a"][:], other["a"][:]:
        assert 0 < abs(decoded - values).max() <= 0.01
"""


def test_two_copies_of_hdf5_in_one_process(tmp_path):
    environment = {**os.environ, "HDF5_PLUGIN_PATH": PLUGIN_PATH}
    subprocess.run([sys.executable, "-c", TWO_LIBRARIES], cwd=tmp_path, env=environment, check=True)

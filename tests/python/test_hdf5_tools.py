"""The plugin in the system's own h5repack, h5dump and nccopy, whose HDF5 is not h5py's."""

import os
import subprocess

import h5netcdf
import h5py
import numpy as np
import pytest

from fields import largest_error, smooth
from zestpy.hdf5 import FILTER_ID, PLUGIN_PATH, Zest

VALUES = smooth((40, 40, 40))


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run_tool(*command, check=True):
        environment = {**os.environ, "HDF5_PLUGIN_PATH": PLUGIN_PATH}
        return subprocess.run(command, env=environment, check=check, capture_output=True, text=True)

    return run_tool


def read(path, name="a"):
    """The values, chunks and ratio of a data set that has zest's filter alone."""
    with h5py.File(path) as file:
        stored = file[name]
        properties = stored.id.get_create_plist()
        assert (properties.get_nfilters(), properties.get_filter(0)[0]) == (1, FILTER_ID)
        return stored[...], stored.chunks, stored.nbytes / stored.id.get_storage_size()


def test_h5repack_applies_and_removes_the_filter(run):
    with h5py.File("in.h5", "w") as file:
        file.create_dataset("a", data=VALUES.astype(">f4"), shuffle=True, compression="gzip")
        file["count"] = np.arange(5000)
        file["names"] = np.array([b"one", b"two"] * 500)
    run("h5repack", "-f", "UD=41333,0,4,1,1,1,1", "in.h5", "out.h5")
    decoded, _, ratio = read("out.h5")
    assert largest_error(decoded, VALUES) <= 0.1
    assert ratio > 8
    assert np.array_equal(read("out.h5", "count")[0], np.arange(5000))
    run("h5repack", "-f", "NONE", "out.h5", "plain.h5")
    with h5py.File("plain.h5") as file:
        assert file["a"].id.get_create_plist().get_nfilters() == 0
        assert np.array_equal(file["a"][...], decoded)
        assert file["names"][-1] == b"two"


@pytest.mark.parametrize("chunks", [(32, 32, 32), (1, 40, 7)])
@pytest.mark.parametrize("tolerance", [None, 0.1])
def test_h5repack_changes_the_chunks(run, chunks, tolerance):
    with h5py.File("in.h5", "w") as file:
        file.create_dataset("a", data=VALUES, chunks=(16, 16, 16), **Zest(tolerance=tolerance))
    run("h5repack", "-l", "a:CHUNK={}x{}x{}".format(*chunks), "in.h5", "out.h5")
    decoded, new_chunks, _ = read("out.h5")
    assert new_chunks == chunks
    assert largest_error(decoded, read("in.h5")[0]) <= (tolerance or 0)


def write_netcdf(values, **keywords):
    with h5netcdf.File("in.nc", "w") as file:
        file.dimensions = dict(zip("zyx", values.shape, strict=True))
        file.create_variable("a", ("z", "y", "x"), data=values, **keywords)


@pytest.mark.parametrize(("fill", "more"), [(9.96921e36, ""), (-999, ""), (-5.5, ",16,0,-5.5d")])
def test_nccopy_keeps_the_fill_value_and_changes_the_chunks(run, fill, more):
    values = VALUES.copy()
    values[:, 5:20, 11:30] = fill = np.float32(fill)
    write_netcdf(values, fillvalue=fill, chunks=(16, 16, 16))
    run("nccopy", "-F", "a,41333,1,1,1,1" + more, "in.nc", "out.nc")
    decoded, _, ratio = read("out.nc")
    assert np.array_equal(decoded == fill, values == fill)
    assert largest_error(decoded, values) <= 0.1
    assert ratio > 6
    run("nccopy", "-c", "a:8,40,40", "out.nc", "rechunked.nc")
    again, chunks, _ = read("rechunked.nc")
    assert chunks == (8, 40, 40)
    assert largest_error(again, decoded) <= 0.1


def test_nccopy_refuses_another_filter_first(run):
    write_netcdf(VALUES, fletcher32=True)
    assert run("nccopy", "-F", "a,41333,1,1,1,1", "in.nc", "out.nc", check=False).returncode


def test_h5dump_names_the_damage(run):
    with h5py.File("a.h5", "w") as file:
        made = file.create_dataset("a", data=VALUES, chunks=VALUES.shape, **Zest(tolerance=1))
        made.id.write_direct_chunk((0, 0, 0), made.id.read_direct_chunk((0, 0, 0))[1][:-16])
    dump = run("h5dump", "--enable-error-stack", "-d", "a", "a.h5", check=False)
    assert dump.returncode
    assert "zest: The chunk is damaged or cut short." in dump.stderr

"""The examples of docs/storage.md run as they stand, in order."""

import os
import subprocess

import h5py
import pytest

from fields import largest_error
from pages import examples_in
from zestpy.hdf5 import FILTER_ID, PLUGIN_PATH


@pytest.mark.filterwarnings("ignore:Consolidated metadata")
def test_the_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(examples_in("docs/storage.md")), names := {})
    (commands,) = examples_in("docs/storage.md", "sh")
    environment = {**os.environ, "HDF5_PLUGIN_PATH": PLUGIN_PATH}
    subprocess.run(["sh", "-ec", commands], env=environment, check=True)
    with h5py.File("packed.h5") as packed, h5py.File("rechunked.h5") as rechunked:
        assert 0 < largest_error(packed["plain"][...], names["a"]) <= 1e-3
        assert rechunked["a"].chunks == (8, 90, 120)
    with h5py.File("packed.nc") as packed:
        filter_id, _, parameters, _ = packed["sst"].id.get_create_plist().get_filter(0)
        assert (filter_id, parameters[:4]) == (FILTER_ID, (1, 1, 5, 2))

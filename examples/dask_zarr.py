"""Writes an ocean's temperatures to Zarr from two Dask workers, and checks what comes back.

The data is larger than both workers' memory together, and land is NaN. For many machines, give
`Client` the address of your own scheduler; its workers need only have zestpy installed.
"""

import argparse

import dask.array
import numpy as np
import xarray as xr
from distributed import Client, LocalCluster

from zestpy.zarr import Zest

TOLERANCE = 0.01


def ocean(days: int) -> xr.Dataset:
    """Each chunk is computed only when a worker needs it."""
    day = xr.DataArray(dask.array.arange(days, chunks=8, dtype="f4"), dims="day")
    lat = xr.DataArray(np.linspace(-1.5, 1.5, 512, dtype="f4"), dims="lat").chunk(256)
    lon = xr.DataArray(np.linspace(0, 6.28, 1024, dtype="f4"), dims="lon").chunk(512)
    temperature = 3 * np.sin(day / 58 + 7 * lat + 5 * lon) + 28 * np.cos(lat) ** 2
    is_sea = np.sin(3 * lon) * np.cos(4 * lat) + np.sin(17 * lat + 11 * lon) / 5 < 0.3
    return xr.Dataset({"temperature": temperature.where(is_sea)})


def two_workers() -> LocalCluster:
    return LocalCluster(
        host="127.0.0.1",
        n_workers=2,
        threads_per_worker=1,
        memory_limit="400MB",
        dashboard_address=None,
    )


def write_and_check(path: str, days: int) -> None:
    """Each of Dask's chunks is one of Zarr's, so that no chunk is written twice."""
    data = ocean(days)
    encoding = {"temperature": {"serializer": Zest(tolerance=TOLERANCE), "compressors": None}}
    data.to_zarr(path, mode="w-", encoding=encoding, consolidated=False)

    stored = xr.open_zarr(path, consolidated=False).temperature
    error, changed = dask.compute(
        abs(stored - data.temperature).max(), (stored.isnull() != data.temperature.isnull()).sum()
    )
    print(f"{data.nbytes / 1e6:.0f} MB; largest error {float(error):.5f}")
    if not error <= TOLERANCE or changed:
        raise SystemExit("The stored data is wrong.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", help="the Zarr store to make")
    parser.add_argument("--days", type=int, default=400, help="2 MB each (default: 400)")
    arguments = parser.parse_args()
    with two_workers() as cluster, Client(cluster):
        write_and_check(arguments.path, arguments.days)

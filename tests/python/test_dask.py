"""The Dask example, on its own cluster of two worker processes."""

import os
import sys
from pathlib import Path

import dask
import pytest
import xarray as xr
from distributed import Client

sys.path.insert(0, str(Path(__file__).parents[2] / "examples"))
import dask_zarr

DAYS = 400


@pytest.fixture(scope="module")
def client():
    # Dask limits OpenMP on its own workers, which would hide a codec that does not.
    environment = {"distributed.nanny.pre-spawn-environ.OMP_NUM_THREADS": 8}
    with dask.config.set(environment), dask_zarr.two_workers() as cluster, Client(cluster) as made:
        yield made


def test_more_than_the_workers_can_hold_goes_to_zarr_and_back(client, tmp_path):
    def survey():
        """The worker, its setting for OpenMP, and the threads that Python did not start."""
        import threading

        foreign = len(os.listdir("/proc/self/task")) - threading.active_count()
        return os.getpid(), os.environ["OMP_NUM_THREADS"], foreign

    limits = client.run(lambda dask_worker: dask_worker.memory_manager.memory_limit)
    assert dask_zarr.ocean(DAYS).nbytes > sum(limits.values())
    dask_zarr.write_and_check(tmp_path / "ocean", DAYS)

    workers = client.run(survey).values()
    assert len({os.getpid(), *(process for process, _, _ in workers)}) == 3
    assert all(setting == "8" and foreign < 3 for _, setting, foreign in workers)
    stored = xr.open_zarr(tmp_path / "ocean", consolidated=False, chunks=None).temperature
    assert 0.1 < stored[-1].isnull().mean() < 0.5
    assert sum(path.stat().st_size for path in tmp_path.rglob("*")) < stored.nbytes / 20

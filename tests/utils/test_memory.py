"""Resident memory follows --slab, whatever the size and shape of the field."""

import subprocess

import numpy as np
import pytest
from helpers import read


def peak_mebibytes(program, arguments):
    """Through time(1), since a child of Python itself would start out as large as Python."""
    command = ["/usr/bin/time", "-f%M", *program.command(arguments)]
    return int(subprocess.run(command, capture_output=True, check=True).stderr.split()[-1]) / 1024


@pytest.mark.parametrize("shape", ["256,256,256", "4,2048,2048", "4,4,1048576"])
def test_memory_stays_bounded(zest, shape):
    with open("in.raw", "wb") as file:
        file.truncate(128 << 20)
    common = "--slab 2M -x omp=2 -z f.zfp"
    assert peak_mebibytes(zest, f"-d --shape {shape} -r 2 -s -i in.raw {common}") < 24
    assert peak_mebibytes(zest, f"-d --shape {shape} -r 2 -o /dev/null {common}") < 24


@pytest.mark.parametrize(
    "array",
    [
        "-t f16 --shape 4,4096,4096",
        "-t c64 --shape 1024,128,128",
        "-f --shape 512,128,128,4 --separate 3",
        "-t u8 --shape 2,4,4096,4096 --separate 0",
        "-t i16 --shape 64,64,4,16,16,16",
    ],
)
def test_memory_stays_bounded_for_other_arrays(zest, array):
    with open("in.raw", "wb") as file:
        file.truncate(128 << 20)
    common = "--slab 2M -x omp=2 -z f.zest"
    assert peak_mebibytes(zest, f"{array} -r 2 -s -i in.raw {common}") < 32
    assert peak_mebibytes(zest, f"-o /dev/null {common}") < 32


@pytest.mark.parametrize("shape", ["8388608", "4,512,4096"])
def test_a_large_trailer_is_held_once(zest, shape):
    """Each value is a NaN with a payload of its own. In 3D the slabs' values interleave."""
    (np.arange(1 << 23, dtype="uint32") % 4000037 + 0x7FC00000).tofile("in.raw")
    common = "--slab 2M -x omp=2 -z f.zfp"
    writing = peak_mebibytes(zest, f"-f --shape {shape} -a 1 -h -i in.raw {common}")
    # The rest takes 21 to 25 MiB, as the threads happen to run. A second copy would take 49.
    allowed = len(read("f.zfp")) / 2**20 + 32
    assert allowed > 80
    assert writing < allowed
    assert peak_mebibytes(zest, f"--info {common}") < 8
    assert peak_mebibytes(zest, f"--index --checksum {common}") < allowed
    assert peak_mebibytes(zest, f"-o f.raw {common}") < allowed
    assert read("f.raw") == read("in.raw")

"""Resident memory follows --slab, whatever the size and shape of the field."""

import subprocess

import pytest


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

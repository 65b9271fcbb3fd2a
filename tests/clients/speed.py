"""Prints how many times faster zfpy and h5py are with the libzfp in a given folder.

Each library runs in processes of its own, in turns, and the least processor time counts.
"""

import io
import json
import os
import subprocess
import sys
import time
import timeit

import h5py
import zfpy

import fields

TURNS = 3


def seconds(work):
    return min(timeit.repeat(work, timer=time.process_time, repeat=5, number=1))


def through_zfpy(array, **mode):
    stream = zfpy.compress_numpy(array, **mode)
    return [
        seconds(lambda: zfpy.compress_numpy(array, **mode)),
        seconds(lambda: zfpy.decompress_numpy(stream)),
    ]


def through_h5py(array, options):
    image = io.BytesIO()
    edge = {1: 32768, 2: 128, 3: 32, 4: 16}[array.ndim]
    chunks = tuple(min(edge, size) for size in array.shape)

    def write():
        image.truncate(0)
        with h5py.File(image, "w") as file:
            file.create_dataset(
                "u",
                data=array,
                chunks=chunks,
                compression=fields.ZFP_FILTER,
                compression_opts=options,
            )

    def read():
        with h5py.File(image) as file:
            return file["u"][...]

    return [seconds(write), seconds(read)]


def measure():
    arrays = dict(fields.real()) or {"wave_128x128x64": fields.wave((64, 128, 128), "f4")}
    return {
        name: through_zfpy(array, rate=8)
        + through_zfpy(array, tolerance=fields.tolerance(array))
        + through_h5py(array, fields.hdf5_modes(array)["rate"])
        + through_h5py(array, fields.hdf5_modes(array)["accuracy"])
        for name, array in arrays.items()
    }


def measure_with(folder):
    environment = {**os.environ, "LD_LIBRARY_PATH": folder}
    return json.loads(subprocess.check_output([sys.executable, __file__], env=environment))


def compare(folder):
    ours, theirs = [], []
    for _ in range(TURNS):
        ours.append(measure_with(folder))
        theirs.append(measure_with(""))
    titles = ("zfpy rate 8", "zfpy tolerance", "h5py rate 8", "h5py tolerance")
    print(f"{'compress / decompress':26}" + "".join(f"{title:>16}" for title in titles))
    for name in ours[0]:
        ratios = [
            min(turn[name][i] for turn in theirs) / min(turn[name][i] for turn in ours)
            for i in range(2 * len(titles))
        ]
        print(f"{name:26}" + ("  {:5.1f}x / {:4.1f}x" * len(titles)).format(*ratios))


if __name__ == "__main__":
    if sys.argv[1:]:
        compare(sys.argv[1])
    else:
        print(json.dumps(measure()))

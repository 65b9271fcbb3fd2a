"""As much of CuPy as zestpy and test_gpu.py use, on the memory of tests/gpu/emulator.

The host faults on that memory, as it would on a GPU's, unless an array is large.
"""

import contextlib
import ctypes
import math
import os
from types import SimpleNamespace

import numpy as np

runtime = ctypes.CDLL(os.environ["ZEST_TEST_EMULATOR"])
# What has been asked of a side stream. It is done only once a consumer has asked to follow it.
queued = []


@contextlib.contextmanager
def on_device():
    runtime.emu_set_to_work(True)
    try:
        yield
    finally:
        runtime.emu_set_to_work(False)


class Device:
    current = 0

    def __init__(self, number):
        self.id = number

    def __enter__(self):
        self.earlier = self.select(self.id)

    def __exit__(self, *exception):
        self.select(self.earlier)

    @staticmethod
    def select(number):
        assert runtime.emuSetDevice(number) == 0
        earlier, Device.current = Device.current, number
        return earlier


cuda = SimpleNamespace(Device=Device, runtime=SimpleNamespace(getDevice=lambda: Device.current))


class ndarray:
    __module__ = "cupy"

    def __init__(self, shape, dtype):
        size, address = math.prod(shape) * np.dtype(dtype).itemsize, ctypes.c_void_p()
        assert runtime.emuMalloc(ctypes.byref(address), ctypes.c_size_t(size)) == 0
        self.values = np.ndarray(shape, dtype, (ctypes.c_char * size).from_address(address.value))
        self.device = Device(Device.current)

    def __getattr__(self, name):
        if name not in ("dtype", "flags", "itemsize", "ndim", "shape", "strides"):
            raise AttributeError(name)
        return getattr(self.values, name)

    @property
    def data(self):
        def copy_from_device_async(source, size):
            self[:size] = source.array[:size]

        return SimpleNamespace(array=self, copy_from_device_async=copy_from_device_async)

    def viewing(self, values):
        view = object.__new__(ndarray)
        view.values, view.device = values, self.device
        return view

    def __getitem__(self, key):
        key = key if isinstance(key, tuple) else (key,)
        return self.viewing(self.values[key if ... in key else (*key, ...)])

    def __setitem__(self, key, other):
        with on_device():
            self.values[key] = other.values

    def reshape(self, shape):
        return self.viewing(self.values.reshape(shape))

    def swapaxes(self, first, second):
        return self.viewing(self.values.swapaxes(first, second))

    def copy(self):
        return asarray(self.values)

    def get(self):
        with on_device():
            return self.values.copy()

    def __dlpack_device__(self):
        return 2, self.device.id

    def __dlpack__(self, *, stream):
        assert stream == 1 and self.device.id == Device.current
        while queued:
            queued.pop(0)()
        return self.values.view("uint16" if self.itemsize == 2 else self.dtype).__dlpack__()


def asarray(values):
    array = ndarray(values.shape, values.dtype)
    with on_device():
        array.values[...] = values
    return array


def broadcast_to(array, shape):
    # NumPy would not export its own, which are read-only.
    strides = np.broadcast_to(array.values, shape).strides
    return array.viewing(np.lib.stride_tricks.as_strided(array.values, shape, strides))

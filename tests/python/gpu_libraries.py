"""CuPy, PyTorch and JAX behind one face, for test_gpu.py. Each is skipped if it has no GPU."""

import contextlib
import os
import sys

import numpy as np
import pytest

# Long enough that a consumer which did not wait would surely come first.
DELAY_CYCLES = 200_000_000


def require(condition, reason):
    if not condition:
        pytest.skip(reason)


class CuPy:
    def __init__(self):
        self.module = pytest.importorskip("cupy")
        require(self.module.cuda.is_available(), "CuPy has no GPU")

    def put(self, values):
        return self.module.asarray(values)

    def get(self, array):
        assert isinstance(array, self.module.ndarray)
        return array.get()

    def side_stream(self):
        return self.module.cuda.Stream(non_blocking=True)

    def copy_late(self, to, source):
        """On the current stream, after a delay."""
        code = """extern "C" __global__ void delay(long long cycles) {
            for (long long start = clock64(); clock64() - start < cycles;) {} }"""
        self.module.RawKernel(code, "delay")((1,), (1,), (np.int64(DELAY_CYCLES),))
        to.data.copy_from_device_async(source.data, source.nbytes)


class Emulated(CuPy):
    def __init__(self):
        require("ZEST_TEST_EMULATOR" in os.environ, "ctest runs these as python-gpu-emulated")
        self.module = sys.modules["cupy"] = pytest.importorskip("emulated_cupy")

    def side_stream(self):
        return contextlib.nullcontext()

    def copy_late(self, to, source):
        self.module.queued.append(lambda: to.__setitem__(..., source))


class Torch:
    def __init__(self):
        self.module = pytest.importorskip("torch")
        require(self.module.cuda.is_available(), "PyTorch has no GPU")

    def put(self, values):
        if values.dtype.name == "bfloat16":
            return self.put(values.view("int16")).view(self.module.bfloat16)
        return self.module.tensor(values, device="cuda")

    def get(self, array):
        assert array.is_cuda
        if array.dtype == self.module.bfloat16:
            return self.get(array.view(self.module.int16)).view("bfloat16")
        return array.cpu().numpy()

    def side_stream(self):
        return self.module.cuda.stream(self.module.cuda.Stream())

    def copy_late(self, to, source):
        self.module.cuda._sleep(DELAY_CYCLES)
        to.copy_(source)


class Jax:
    def __init__(self):
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        self.jax = pytest.importorskip("jax")
        self.module = self.jax.numpy
        require(self.jax.default_backend() == "gpu", "JAX has no GPU")

    def put(self, values):
        return self.jax.device_put(values)

    def get(self, array):
        assert [device.platform for device in array.devices()] == ["gpu"]
        return np.asarray(array)


LIBRARIES = {"cupy": CuPy, "torch": Torch, "jax": Jax, "emulated": Emulated}

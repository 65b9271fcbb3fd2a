"""Where an array lies: on the host, or on a GPU as an array of CuPy's, PyTorch's or JAX's."""

import contextlib
import ctypes
import functools
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager

import numpy as np

from . import _core, _types
from ._masks import is_masked
from ._settings import Settings, count_threads
from ._types import Array

CUDA, HIP = 2, 3  # of zest_exec
# For DLPack's CUDA, ROCm and managed CUDA memory: the policy, and the legacy default stream.
GPUS = {2: (CUDA, 1), 10: (HIP, 0), 13: (CUDA, 1)}
NOTHING = contextlib.nullcontext()


class Place:
    """The host. Its arrays are NumPy's, and its streams are bytes."""

    # Files are coded in parts of about this size, between which Python can see a Ctrl-C.
    slab_values = 4 << 20

    def current(self) -> AbstractContextManager[object]:
        """The context in which to call the other methods."""
        return NOTHING

    def new_stream(self, threads: int | None) -> _core.Stream:
        stream = _core.Stream()
        stream.use_host(count_threads(threads))
        return stream

    # A stream for one call.
    stream = new_stream

    def adopt(self, array: Array) -> Array:
        """The same values as the place's own kind of array, with no copy where that can be."""
        if type(array) is np.ndarray:
            return array
        if isinstance(array, list | tuple) and any(map(is_masked, array)):
            return np.ma.stack(array)
        if hasattr(array, "__dask_graph__"):
            array = array.compute()  # its __array__ would drop a mask
        return Torch.as_numpy(array) if library_of(array) is Torch else np.asanyarray(array)

    def adopt_output(self, out: Array) -> Array:
        if library_of(out) is Torch:
            return Torch.as_numpy(Torch.writable(out))
        if not isinstance(out, np.ndarray):
            raise TypeError(f"out must be an array that can be written, not {type(out).__name__}.")
        if not out.flags.writeable:
            raise ValueError("out is read-only.")
        return np.asarray(out)

    def view(self, array: Array) -> _core.View | None:
        """None if the library cannot follow the array's layout."""
        dtype = array.dtype
        code = _types.type_of(dtype)
        return _core.View.of_buffer(array, code) if dtype.isnative else None

    def view_or_copy(self, array: Array) -> _core.View:
        view = self.view(array) or self.view(self.copy(array))
        assert view
        return view

    def view_bytes(self, data: Array) -> _core.View:
        if type(data) is not bytes:
            if isinstance(data, str | os.PathLike):
                raise TypeError("This takes the bytes of a stream. For a file, use zestpy.open.")
            data = memoryview(self.adopt(data) if library_of(data) else data)
            data = data if data.c_contiguous else data.tobytes()
        return _core.View.of_bytes(data)

    def empty(self, shape: tuple[int, ...], code: int) -> Array:
        return np.empty(shape, _types.dtype_of(code))

    def copy(self, array: Array) -> Array:
        """In C order, and the machine's byte order."""
        return np.array(array, array.dtype.newbyteorder("="), order="C")

    def flip(self, array: Array, axis: int) -> Array:
        return array[(*[slice(None)] * axis, slice(None, None, -1))]

    def compress(self, stream: _core.Stream, view: _core.View, settings: Settings) -> Array:
        return stream.compress(view)


class Kept(threading.local):
    """A GPU's stream takes milliseconds to open, so each thread keeps its own."""

    stream: _core.Stream | None = None


@functools.lru_cache(maxsize=256)
def longest_stream(bound: int, mode: tuple[str, float]) -> list[int]:
    """Holds the size of the longest stream so far of an array of this bound, in this mode.

    The next is usually alike, and in a buffer of about that size it needs no copy to a smaller one.
    """
    return [0]


class Gpu(Place):
    """One GPU, and one library's arrays on it. Streams are such arrays too, of uint8.

    Every array is taken through DLPack for the legacy default stream, which the producer then holds
    back behind the caller's. zest's calls wait for that stream, and are done when they return.
    """

    slab_values = 64 << 20

    def __init__(self, device_type: int, sample: Array) -> None:
        self.policy, self.default_stream = GPUS[device_type]
        self.device = sample.device
        self.kept = Kept()

    def stream(self, threads: int | None) -> _core.Stream:
        stream = self.kept.stream
        if not stream:
            stream = self.kept.stream = self.new_stream(threads)
        stream.configure(0, 0.0, False, False, False, False)
        return stream

    def new_stream(self, threads: int | None) -> _core.Stream:
        stream = _core.Stream()
        stream.use_gpu(self.policy)
        return stream

    def adopt(self, array: Array) -> Array:
        return array

    def adopt_output(self, out: Array) -> Array:
        return out

    def view(self, array: Array) -> _core.View | None:
        code = _types.type_of(array.dtype)
        return _core.View.of_tensor(array.__dlpack__(stream=self.default_stream), code)

    def view_bytes(self, data: Array) -> _core.View:
        if data.ndim != 1 or _types.type_of(data.dtype) != _types.BYTE:
            raise TypeError(
                f"A stream on a GPU is a 1D array of uint8, not a {data.ndim}D one of {data.dtype}."
            )
        view = self.view(data)
        return view if view and view.is_contiguous else self.view_or_copy(self.copy(data))

    def copy(self, array: Array) -> Array:
        return array.copy()

    def compress(self, stream: _core.Stream, view: _core.View, settings: Settings) -> Array:
        bound, capacity = stream.likely_capacity(view), 0
        longest = longest_stream(bound, settings.mode())
        size = min(longest[0] + longest[0] // 12, bound) or bound
        while size > capacity:
            capacity = size
            buffer = self.empty((capacity,), _types.BYTE)
            size = stream.compress_into(view, self.view_or_copy(buffer))
        longest[0] = max(longest[0], size)
        # A slice keeps the whole buffer alive.
        return self.cut(buffer, size, copies=8 * size < 7 * capacity)

    def cut(self, buffer: Array, size: int, copies: bool) -> Array:
        return self.copy(buffer[:size]) if copies else buffer[:size]


class CuPy(Gpu):
    def current(self) -> AbstractContextManager[object]:
        cuda = sys.modules["cupy"].cuda
        number = self.device.id
        return NOTHING if cuda.runtime.getDevice() == number else cuda.Device(number)

    def view(self, array: Array) -> _core.View | None:
        # CuPy would round a stride that is no whole number of values.
        if not array.flags.c_contiguous and any(step % array.itemsize for step in array.strides):
            return None
        return super().view(array)

    def empty(self, shape: tuple[int, ...], code: int) -> Array:
        return sys.modules["cupy"].ndarray(shape, _types.dtype_of(code))

    def cut(self, buffer: Array, size: int, copies: bool) -> Array:
        if not copies:
            return buffer[:size]
        # CuPy's own copy is a kernel that moves single bytes.
        data = self.empty((size,), _types.BYTE)
        data.data.copy_from_device_async(buffer.data, size)
        return data


class Torch(Gpu):
    def current(self) -> AbstractContextManager[object]:
        cuda = sys.modules["torch"].cuda
        return NOTHING if cuda.current_device() == self.device.index else cuda.device(self.device)

    def adopt(self, array: Array) -> Array:
        return array.detach().resolve_conj().resolve_neg()

    def adopt_output(self, out: Array) -> Array:
        return self.writable(out)

    def empty(self, shape: tuple[int, ...], code: int) -> Array:
        torch = sys.modules["torch"]
        return torch.empty(shape, dtype=getattr(torch, _types.NAMES[code - 1]), device=self.device)

    def copy(self, array: Array) -> Array:
        return array.clone(memory_format=sys.modules["torch"].contiguous_format)

    def flip(self, array: Array, axis: int) -> Array:
        return array.flip(axis)

    @staticmethod
    def writable(out: Array) -> Array:
        if out.is_conj() or out.is_neg():
            raise ValueError("out is a conjugated or negated view of another tensor.")
        return out.detach()

    @staticmethod
    def as_numpy(tensor: Array) -> Array:
        tensor = tensor.detach().resolve_conj().resolve_neg()
        dtype = _types.dtype_of(_types.type_of(tensor.dtype))
        if dtype.name == "bfloat16":
            return tensor.view(sys.modules["torch"].int16).numpy().view(dtype)
        return tensor.numpy()


class Jax(Gpu):
    """JAX's arrays never change, so zest writes only to new ones that nothing else has seen."""

    def __init__(self, device_type: int, sample: Array) -> None:
        super().__init__(device_type, sample)
        (self.device,) = sample.devices()

    def new_stream(self, threads: int | None) -> _core.Stream:
        # JAX has no current device. zest needs one only here, to bind the stream to it.
        with cuda_device(self.device.local_hardware_id) if self.policy == CUDA else NOTHING:
            return super().new_stream(threads)

    def view(self, array: Array) -> _core.View | None:
        return super().view(array.block_until_ready())

    def adopt_output(self, out: Array) -> Array:
        raise TypeError("A JAX array cannot be written, so it cannot be out.")

    def empty(self, shape: tuple[int, ...], code: int) -> Array:
        jax, dtype = sys.modules["jax"], _types.dtype_of(code)
        if jax.dtypes.canonicalize_dtype(dtype) != dtype:
            raise TypeError(f"JAX has {dtype} only with jax_enable_x64.")
        return jax.numpy.zeros(shape, dtype, device=self.device)

    def cut(self, buffer: Array, size: int, copies: bool) -> Array:
        return buffer[:size]  # always a copy


@contextlib.contextmanager
def cuda_device(number: int) -> Iterator[None]:
    driver, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
    status = driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), number)
    if status or (status := driver.cuCtxPushCurrent_v2(context)):
        raise RuntimeError(f"CUDA cannot select device {number}: error {status}.")
    try:
        yield
    finally:
        driver.cuCtxPopCurrent_v2(ctypes.byref(context))


HOST = Place()
LIBRARIES: dict[str, type[Gpu]] = {"cupy": CuPy, "torch": Torch, "jax": Jax, "jaxlib": Jax}
KNOWN_CLASSES: dict[type, type[Gpu] | None] = {}
KNOWN_PLACES: dict[tuple[type[Gpu], int, int], Gpu] = {}


def library_of(array: Array) -> type[Gpu] | None:
    """Goes by the names of modules, so that none has to be imported."""
    kind = type(array)
    if kind not in KNOWN_CLASSES:
        bases = kind.__mro__ if hasattr(kind, "__dlpack_device__") else ()
        names = (base.__module__.partition(".")[0] for base in bases)
        KNOWN_CLASSES[kind] = next((LIBRARIES[name] for name in names if name in LIBRARIES), None)
    return KNOWN_CLASSES[kind]


def place_of(array: Array) -> Place:
    library = library_of(array)
    if not library:
        return HOST
    device_type, number = array.__dlpack_device__()
    if device_type not in GPUS:
        return HOST
    key = library, device_type, number
    return KNOWN_PLACES.get(key) or KNOWN_PLACES.setdefault(key, library(device_type, array))

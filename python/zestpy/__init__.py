"""Fast, error-bounded compression of NumPy, CuPy, PyTorch and JAX arrays, in zfp's format.

>>> z = zestpy.compress(a, tolerance=1e-3)
>>> b = zestpy.decompress(z)

`save` and `open` do the same with files, which may be larger than memory.
"""

import importlib
from types import ModuleType

from ._buffers import compress, decompress, info
from ._core import StreamError, ZestError
from ._core import version as __version__
from ._files import File, open
from ._info import Info
from ._saving import save
from ._warnings import ZestWarning

__all__ = [
    "File",
    "Info",
    "StreamError",
    "ZestError",
    "ZestWarning",
    "__version__",
    "compress",
    "decompress",
    "info",
    "open",
    "save",
]


def __getattr__(name: str) -> ModuleType:
    """These need packages that zestpy does not, so they are imported at their first use."""
    if name in ("hdf5", "numcodecs", "zarr"):
        return importlib.import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

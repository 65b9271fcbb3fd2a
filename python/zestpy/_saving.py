"""Writes an array to a file, a slab at a time."""

import contextlib
import itertools
import math
import os
import secrets
import stat
from collections.abc import Iterator, Sequence
from typing import Any

from . import _core, _masks, _types, _warnings
from ._files import Path
from ._places import Place, place_of
from ._settings import Axes, Fit, Settings
from ._types import Array


def cut(whole: _core.View, most: int) -> list[tuple[slice, ...]]:
    """Slabs whose blocks follow each other, of about `most` values where zest.h's rule allows."""
    shape = whole.shape
    if math.prod(shape) <= most:
        return [()]
    steps = [1 if whole.separate >> bit & 1 else 4 for bit in reversed(range(len(shape)))]
    last = steps.index(4) if 4 in steps else len(shape) - 1
    is_real = _types.real_type(whole.type) == whole.type
    if is_real and all(steps[axis] == 4 or shape[axis] == 1 for axis in range(last, len(shape))):
        last = len(shape) - 1
    for axis in range(last + 1):
        thinnest = math.prod(map(min, steps, shape[: axis + 1])) * math.prod(shape[axis + 1 :])
        if thinnest <= most:
            break
    steps[axis] *= max(most // thinnest, 1)
    cuts = (
        [slice(start, start + step) for start in range(0, length, step)]
        for length, step in zip(shape[: axis + 1], steps, strict=False)
    )
    return list(itertools.product(*cuts))


class Slabs(Sequence[_core.View]):
    """An array as the views of its slabs, each taken from it only when that is asked for."""

    def __init__(self, place: Place, array: Array, settings: Settings) -> None:
        can_be_cut = all(hasattr(array, name) for name in ("shape", "dtype", "__getitem__"))
        is_large = can_be_cut and math.prod(array.shape) > place.slab_values
        self.place, self.array = place, array if is_large else place.adopt(array)
        # Only their values show that a variable of netCDF4's, or an array of Dask's, is masked.
        sample = self.take((slice(4),) * len(array.shape) if is_large else ())
        self.whole = _core.View(_types.type_of(sample.dtype), tuple(self.array.shape))
        settings.set_axes(self.whole)
        _core.Stream().complete_axes(self.whole)
        self.keys = cut(self.whole, place.slab_values)
        self.masked = _masks.is_masked(sample)
        self.fill: Array = settings.fill
        self.doubts_fill = False
        if self.masked and self.fill is None:
            self.doubts_fill = not _masks.is_masked(self.array)
            self.fill = _masks.choose_fill(sample if self.doubts_fill else self.array)

    def take(self, key: tuple[slice, ...]) -> Array:
        return self.place.adopt(self.array[key if len(key) > 1 else key[0]] if key else self.array)

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, number: Any) -> Any:  # noqa: ANN401
        slab = self.take(self.keys[number])
        if _masks.is_masked(slab):
            if self.fill is None or (self.doubts_fill and _masks.holds(slab, self.fill)):
                raise ValueError("Give as fill a value that can stand in this array's mask.")
            slab = _masks.fill_in(slab, self.fill)
        return self.place.view_or_copy(slab)

    def __iter__(self) -> Iterator[_core.View]:
        # The inherited method would take an IndexError of the array's for the end.
        return map(self.__getitem__, range(len(self)))


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[int]:
    """Gives the descriptor of a new file, which takes the path's place only if all goes well."""
    target = os.path.realpath(os.fsdecode(path))
    mode = os.stat(target).st_mode if os.path.exists(target) else None
    if mode is not None:
        if not stat.S_ISREG(mode) and not stat.S_ISDIR(mode):
            raise ValueError(f"{os.fsdecode(path)} is no regular file: write what compress gives.")
        os.close(os.open(path, os.O_WRONLY))  # fails where writing it in place would
    temporary = os.path.join(os.path.dirname(target), f".zest-{secrets.token_hex(8)}")
    try:
        with open(temporary, "xb+", buffering=0) as file:
            if mode is not None:
                os.chmod(temporary, stat.S_IMODE(mode))
            yield file.fileno()
            os.fsync(file)
        os.replace(temporary, target)
    except BaseException as error:
        with contextlib.suppress(OSError):
            os.unlink(temporary)
        if isinstance(error, OSError) and error.filename == temporary:
            error.filename = os.fspath(path)
        raise


def write(descriptor: int, stream: _core.Stream, slabs: Slabs, settings: Settings) -> None:
    settings.apply(stream, slabs.whole, slabs, slabs.masked)
    if settings.needs_magnitude():
        stream.set_magnitude(max(map(stream.magnitude, slabs)))
    writer = _core.Writer(stream, descriptor, slabs.whole)
    for slab in slabs:
        writer.write(slab)
    writer.finish()


def save(
    path: Path,
    array: Array,
    *,
    tolerance: float | None = None,
    relative: float | None = None,
    rate: float | None = None,
    precision: int | None = None,
    psnr: float | None = None,
    ratio: float | None = None,
    fit: Fit = True,
    pointwise: float | None = None,
    non_negative: bool = False,
    fill: float | None = None,
    separate: Axes = None,
    index: bool = True,
    checksum: bool = False,
    threads: int | None = None,
) -> None:
    """Compresses an array to a file, which `open` and the `zest` command read.

    The keywords are those of `compress`, but there is an index by default. An array that can be
    sliced, such as a memory map or one of h5py's, Zarr's or Dask's, is read in slabs and may be
    larger than memory. A fitted or relative tolerance reads it twice, and a target several times.

    The file appears only when it is complete. An error or a Ctrl-C leaves an older one as it was.
    """
    settings = Settings(
        tolerance, relative, rate, precision, psnr, ratio,
        fit, pointwise, non_negative, fill, separate, index, checksum, threads,
    )  # fmt: skip
    place = place_of(array)
    with replacing(path) as descriptor, place.current():
        slabs = Slabs(place, array, settings)
        settings = settings._replace(fill=slabs.fill)
        stream = place.stream(threads)
        write(descriptor, stream, slabs, settings)
        if settings.is_broken_by(stream.warnings):
            _warnings.report_lossless(stream.warnings)
            os.ftruncate(descriptor, os.lseek(descriptor, 0, os.SEEK_SET))
            write(descriptor, stream, slabs, settings.lossless())
        _warnings.report(stream, stream.warnings)

"""The keywords of compression, and how they become a stream's settings."""

import operator
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, TypeAlias

from . import _core, _types
from ._warnings import TOLERANCE_BROKEN

Fit: TypeAlias = bool | Literal["fast", "thorough"]
Axes: TypeAlias = int | Iterable[int] | None

MODES = ("tolerance", "relative", "rate", "precision", "psnr", "ratio")
EFFORTS: dict[Fit, int] = {False: 0, True: 1, "fast": 1, "thorough": 2}
TARGETS = {"psnr": 1, "ratio": 2}


def count_threads(threads: int | None) -> int:
    """The library's number, in which 0 is as many as OpenMP offers."""
    if threads is not None and not 0 <= operator.index(threads) <= 4096:
        raise ValueError(f"threads must be 1 to 4096, or None for all, not {threads}.")
    return threads or 0


class Settings(NamedTuple):
    """The keywords of `compress`, which describes them."""

    tolerance: float | None = None
    relative: float | None = None
    rate: float | None = None
    precision: int | None = None
    psnr: float | None = None
    ratio: float | None = None
    fit: Fit = True
    pointwise: float | None = None
    non_negative: bool = False
    fill: float | None = None
    separate: Axes = None
    indexed: bool = False  # the keyword `index`, which is a tuple's method
    checksum: bool = False
    threads: int | None = None

    def mode(self) -> tuple[str, float]:
        """The keyword that chooses the mode, or "lossless", and its value."""
        found = "lossless", 0.0
        for name, value in zip(MODES, self[:6], strict=True):
            if value is not None:
                if found[0] != "lossless":
                    raise ValueError(f"Give {found[0]} or {name}, not both.")
                if not hasattr(value, "__float__") or value is True or value is False:
                    raise TypeError(f"{name} must be a number, not {value!r}.")
                found = name, float(value)
        return found

    def lossless(self) -> "Settings":
        return Settings(
            fill=self.fill,
            separate=self.separate,
            indexed=self.indexed,
            checksum=self.checksum,
            threads=self.threads,
        )

    def needs_magnitude(self) -> bool:
        """Whether a writer must be told the largest one. The other modes that fit have seen it."""
        return self.tolerance is not None and bool(self.fit or self.pointwise or self.non_negative)

    def is_broken_by(self, warnings: int) -> bool:
        """Whether a tolerance was asked for, and these warnings say that it was not kept."""
        return bool(warnings & TOLERANCE_BROKEN) and self.mode()[0] in ("tolerance", "relative")

    def separate_axes(self, shape: tuple[int, ...]) -> int:
        """As zest_array.separate. zfp pads an axis of length 1 to 4, which is seldom meant."""
        dims = len(shape)
        if self.separate is None:
            if dims == 1 or 1 not in shape:
                return 0
            return sum(1 << bit for bit, length in enumerate(reversed(shape)) if length == 1)
        bits = 0
        for axis in self.separate if isinstance(self.separate, Iterable) else [self.separate]:
            if not -dims <= operator.index(axis) < dims:
                raise ValueError(f"separate names axis {axis}, but the array has {dims} axes.")
            bits |= 1 << (dims - 1 - int(axis) % dims)
        return bits

    def set_axes(self, whole: _core.View) -> None:
        shape = whole.shape
        axes = self.separate_axes(shape)
        # zfp's header shares 48 bits among the axes. Any separate axis brings zest's own header.
        is_plain = whole.type <= _types.LAST_OF_ZFP and 1 < len(shape) <= 4 and not axes
        if is_plain and self.separate is None and max(shape) > 2 ** (48 // len(shape)):
            axes = 1 << (len(shape) - 1 - shape.index(min(shape)))
        whole.separate = axes

    def set_options(self, stream: _core.Stream, code: int) -> None:
        """Leaves the stream lossless, with all but the mode set for values of this type."""
        if self.fit not in EFFORTS:
            raise ValueError(f'fit must be True, False or "thorough", not {self.fit!r}.')
        stream.configure(
            EFFORTS[self.fit],
            float(self.pointwise or 0),
            bool(self.non_negative),
            bool(self.indexed),
            bool(self.checksum),
            True,
        )
        if self.fill is not None:
            real = _types.real_type(code)
            stream.set_fill(real, _types.bits_of(self.fill, real))

    def set_mode(
        self, stream: _core.Stream, whole: _core.View, slabs: Sequence[_core.View]
    ) -> None:
        """`slabs` make up the array, and are read only by the modes that depend on its values."""
        name, value = self.mode()
        if name == "tolerance":
            stream.set_accuracy(value)
        elif name == "rate":
            stream.set_rate(value)
        elif name == "precision":
            if value not in range(1, 65):
                raise ValueError(f"precision must be 1 to 64 bit planes, not {self.precision}.")
            stream.set_precision(int(value))
        elif name != "lossless" and 0 in whole.shape:
            stream.set_accuracy(value)  # there is no range, and any tolerance is kept
        elif name == "relative":
            for number, slab in enumerate(slabs):
                stream.set_relative(value, slab, number > 0)
        elif name in TARGETS:
            if not self.fit:
                raise ValueError(f"{name} is met by the fit, so it cannot have fit=False.")
            stream.set_target(TARGETS[name], value, whole, slabs.__getitem__)

    def apply(
        self, stream: _core.Stream, whole: _core.View, slabs: Sequence[_core.View], masked: bool
    ) -> None:
        """Readies the stream for compression of `whole`, whose axes have been set."""
        whole.layout = _types.MASKED if masked else 0
        self.set_options(stream, whole.type)
        self.set_mode(stream, whole, slabs)

"""The keywords that zest's codecs and its HDF5 filter share, and one chunk coded with them."""

import contextlib
import dataclasses
import math
import operator
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

from . import _core, _types, _warnings
from ._places import HOST
from ._settings import EFFORTS, MODES, Axes, Fit, Settings, count_threads
from ._types import Array, DType

VERSION = 1
GOALS = ("lossless", *MODES)  # in the order of zest_chunk_goal

Codec = TypeVar("Codec", bound="ChunkSettings")


@dataclasses.dataclass(frozen=True, kw_only=True, repr=False)
class ChunkSettings:
    """The keywords of `zestpy.compress`, applied to each chunk on its own.

    `index` is on unless refused, since it makes reading faster. `threads` is for one chunk, and is
    1 unless given, since stores code several chunks at once.
    """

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
    index: bool = True
    checksum: bool = False
    threads: int | None = dataclasses.field(default=1, compare=False)

    _remembers = False  # as in storage/chunk.h

    def __post_init__(self) -> None:
        """Refuses what no array could be coded with, and keeps only values that JSON has."""
        settings = self._settings()
        mode, number = settings.mode()
        stream = HOST.stream(1)
        trial = HOST.view_or_copy(np.zeros(1))
        settings.set_options(stream, trial.type)
        with contextlib.suppress(_core.ZestError):  # the coder tells a wrong goal from a hard one
            settings.set_mode(stream, trial, [trial])
        self._coder(np.dtype(float), (1,), separates=False).check_mode()
        count_threads(self.threads)
        fill = None if self.fill is None else np.asarray(self.fill).item()
        axes = () if self.separate is None else self.separate
        axes = axes if isinstance(axes, Iterable) else [axes]
        plain: dict[str, object] = {
            "fit": (False, True, "thorough")[EFFORTS[self.fit]],
            "pointwise": float(self.pointwise or 0) or None,
            "fill": fill if fill is not None and math.isfinite(fill) else None,
            "separate": tuple(map(operator.index, axes)) or None,
            **{name: bool(getattr(self, name)) for name in ("non_negative", "index", "checksum")},
        }
        if mode != "lossless":
            plain[mode] = int(number) if mode == "precision" else number
        for name, value in plain.items():
            object.__setattr__(self, name, value)

    def __repr__(self) -> str:
        given = (f"{name}={value!r}" for name, value in self._given().items())
        return f"{type(self).__name__}({', '.join(given)})"

    def _settings(self) -> Settings:
        return Settings(*(getattr(self, each.name) for each in FIELDS))

    def _given(self) -> dict[str, Any]:
        values = ((each, getattr(self, each.name)) for each in FIELDS)
        return {each.name: value for each, value in values if value != each.default}

    def _configuration(self) -> dict[str, Any]:
        """As it is stored. The threads are the writer's own affair."""
        stored = {"version": VERSION, **self._given()}
        stored.pop("threads", None)
        return {name: list(v) if isinstance(v, tuple) else v for name, v in stored.items()}

    @classmethod
    def _of_configuration(cls: type[Codec], stored: Mapping[str, Any]) -> Codec:
        keywords = dict(stored)
        version = keywords.pop("version", VERSION)
        if version != VERSION:
            raise _core.ZestError(
                f"The codec's configuration is of version {version!r}; "
                f"zest {_core.version} reads version {VERSION}."
            )
        if unknown := keywords.keys() - {each.name for each in FIELDS}:
            raise _core.ZestError(f"zest {_core.version} knows no setting {min(unknown)!r}.")
        return cls(**keywords)

    def _coder(
        self,
        dtype: DType,
        shape: tuple[int, ...],
        store_fill: Array = None,
        *,
        x_first: bool = False,
        separates: bool = True,
    ) -> _core.ChunkCoder:
        """A store's fill value of zero is only its default, and marks nothing as missing."""
        code = _types.type_of(dtype)
        settings = self._settings()
        stream = HOST.stream(self.threads)
        settings._replace(fill=None).set_options(stream, code)
        # Settings count axes from the last, and chunks from the slowest.
        separate = settings.separate_axes(shape) if separates else 0
        if not x_first:
            separate = int(f"{separate:0{len(shape)}b}"[::-1], 2)
        layout = _types.X_FIRST * x_first | _types.BIG_ENDIAN * (not dtype.isnative)
        mode, number = settings.mode()
        coder = _core.ChunkCoder(stream, GOALS.index(mode), number, self._remembers)
        coder.expect(code, shape[::-1] if x_first else shape, separate, layout)
        if self.fill is not None:
            coder.set_fill(_types.bits_of(self.fill, _types.real_type(code)))
        elif store_fill is not None and np.real(store_fill) != 0:
            coder.set_fill(_types.bits_of(np.real(store_fill), _types.real_type(code)))
        return coder

    def _encode(
        self,
        chunk: Array,
        store_fill: Array = None,
        *,
        x_first: bool = False,
        earlier: _core.View | None = None,
    ) -> bytes:
        coder = self._coder(chunk.dtype, chunk.shape, store_fill, x_first=x_first)
        values = bytes_of(np.ascontiguousarray(chunk.T if x_first else chunk))
        stored, cause = coder.encode(values, earlier)
        if cause:
            _warnings.warn(f"A chunk is stored losslessly instead. {cause}")
        return stored


FIELDS = dataclasses.fields(ChunkSettings)


def bytes_of(contiguous: Array) -> _core.View:
    return _core.View.of_bytes(contiguous.reshape(-1).view(np.uint8))

"""Decodes what a NumPy index selects, by way of the boxes that the library can decode."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from . import _core, _masks, _types
from ._info import shape_of
from ._places import HOST, Place
from ._types import Array

Region: TypeAlias = Any
# Decodes the box at an origin, or with None the whole array.
BoxReader: TypeAlias = Callable[[_core.View, Sequence[int] | None], None]

ALL = slice(None)
# A step this long passes over whole blocks, and a box this large is worth a call of its own.
LONG_STEP = 8
LEAST_VALUES = 1024


class Selection(NamedTuple):
    ranges: list[range]  # one for each of the stored axes
    shape: tuple[int, ...]  # without the axes of integers, and with those of None
    is_scalar: bool
    to_box: tuple[object, ...]  # the index that gives an array of `shape` the stored axes


def integer_range(item: Any, axis: int, length: int) -> range:  # noqa: ANN401
    try:
        if isinstance(item, bool):
            raise TypeError
        place = operator.index(item)
    except TypeError:
        raise IndexError(
            f"A region is made of integers, slices, None and ..., not {type(item).__name__}."
        ) from None
    if not -length <= place < length:
        raise IndexError(f"Index {place} is outside axis {axis}, whose length is {length}.")
    return range(place % length, place % length + 1)


def select(region: Region, shape: tuple[int, ...]) -> Selection:
    items = list(region) if isinstance(region, tuple) else [region]
    ellipses = [number for number, item in enumerate(items) if item is ...]
    unnamed = len(shape) - sum(item is not None and item is not ... for item in items)
    if len(ellipses) > 1:
        raise IndexError("A region can have only one ellipsis.")
    if unnamed < 0:
        raise IndexError(f"The region has more axes than the array's {len(shape)}.")
    at = ellipses[0] if ellipses else len(items)
    items[at : at + 1] = [ALL] * unnamed

    ranges: list[range] = []
    lengths: list[int] = []
    for item in items:
        axis = len(ranges)
        if item is None:
            lengths.append(1)
        elif isinstance(item, slice):
            places = range(shape[axis])[item]
            ranges.append(unit_step(places))
            lengths.append(len(places))
        else:
            ranges.append(integer_range(item, axis, shape[axis]))
    to_box = (0 if item is None else ALL if isinstance(item, slice) else None for item in items)
    return Selection(ranges, tuple(lengths), not lengths and not ellipses, (*to_box, ...))


def span(places: range) -> int:
    return abs(places[-1] - places[0]) + 1 if places else 0


class Decoder(NamedTuple):
    place: Place
    stored: _core.View
    read_box: BoxReader
    seeks: bool = False  # many small boxes cost no more than one large one

    def decode(self, region: Region, out: Array) -> Array:
        """The whole array if `region` is None."""
        shape, place = shape_of(self.stored), self.place
        chosen = None if region is None else select(region, shape)
        shape = chosen.shape if chosen else shape
        into = None if out is None else self.adopt_output(out, shape)
        if not chosen:
            values = self.read(None, shape, into)
        elif into is None:
            values = self.pick(chosen.ranges, None).reshape(shape)
        else:
            values = into
            self.pick(chosen.ranges, into[chosen.to_box])

        if self.stored.layout & _types.MASKED and place is HOST:
            values = _masks.restore(values, self.stored)
            if not _masks.is_masked(out):
                out = None
        if out is None:
            return values[()] if into is None and chosen and chosen.is_scalar else values
        if place is HOST and _masks.is_masked(out):
            out.mask = getattr(values, "mask", False)
        return out

    def adopt_output(self, out: Array, shape: tuple[int, ...]) -> Array:
        into = self.place.adopt_output(out)
        if _types.type_of(into.dtype) != self.stored.type:
            name = _types.NAMES[self.stored.type - 1]
            raise TypeError(f"out is of {into.dtype}, but the stream holds {name}.")
        if tuple(into.shape) != shape:
            raise ValueError(f"out has the shape {tuple(into.shape)}, but needs {shape}.")
        return into

    def read(self, origin: Sequence[int] | None, shape: tuple[int, ...], into: Array) -> Array:
        """Returns a box's values, in `into` unless that is None."""
        view = None if into is None else self.place.view(into)
        values = into
        if not view:
            values = self.place.empty(shape, self.stored.type)
            view = self.place.view_or_copy(values)
        if self.stored.layout & _types.X_FIRST:
            view.transpose()
            origin = origin and origin[::-1]
        self.read_box(view, origin)
        return deliver(values, into)

    def pick(self, ranges: list[range], into: Array) -> Array:
        """The same for any steps."""
        shape = tuple(map(len, ranges))
        if 0 in shape:
            return self.place.empty(shape, self.stored.type)
        if all(places.step == 1 for places in ranges):
            return self.read([places.start for places in ranges], shape, into)
        if self.seeks and (parts := list(self.split(ranges))):
            into = self.place.empty(shape, self.stored.type) if into is None else into
            for axis, part in parts:
                cut = [*ranges[:axis], unit_step(ranges[axis][part]), *ranges[axis + 1 :]]
                self.pick(cut, into[(*[ALL] * axis, part)])
            return into
        origin = [min(places[0], places[-1]) for places in ranges]
        values = self.read(origin, tuple(map(span, ranges)), None)
        values = values[tuple(slice(None, None, abs(places.step)) for places in ranges)]
        for axis, places in enumerate(ranges):
            values = self.place.flip(values, axis) if places.step < 0 else values
        return self.place.copy(values) if into is None else deliver(values, into)

    def split(self, ranges: list[range]) -> Iterator[tuple[int, slice]]:
        """Cuts a box that steps pass over much of, or that would take much memory."""
        values = math.prod(map(span, ranges))
        for axis, places in enumerate(ranges):
            if abs(places.step) >= LONG_STEP and values // span(places) >= LEAST_VALUES:
                count = 1
            elif len(places) > 1 and values > self.place.slab_values:
                count = max(len(places) * self.place.slab_values // values, 1)
            else:
                continue
            yield from ((axis, slice(at, at + count)) for at in range(0, len(places), count))
            return


def unit_step(places: range) -> range:
    """A step means nothing where there is only one place."""
    return places if len(places) > 1 else range(places.start, places.start + len(places))


def deliver(values: Array, into: Array) -> Array:
    if into is None or into is values:
        return values
    into[...] = values
    return into

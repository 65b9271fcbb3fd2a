"""Arrays for the tests."""

from random import Random

import numpy as np

import zestpy


def smooth(shape, dtype="float32"):
    """Waves between about 0 and 100, with a little noise."""
    values = np.full(shape, 50.0)
    for axis, places in enumerate(np.indices(shape, sparse=True)):
        values = values + 45 / len(shape) * np.sin(places / (3 + axis) + axis)
    values = values + np.random.default_rng(1).uniform(0, 0.1, shape)
    return np.asarray(values + 1j * values / 2 if "complex" in str(dtype) else values).astype(dtype)


def largest_error(decoded, original):
    assert decoded.shape == original.shape
    difference = np.asarray(decoded).astype(complex) - np.asarray(original).astype(complex)
    return max(abs(difference.real).max(initial=0), abs(difference.imag).max(initial=0))


def round_trip(array, **keywords):
    return zestpy.decompress(zestpy.compress(array, **keywords))


def same_bits(decoded, original):
    native = original.astype(original.dtype.newbyteorder("="))
    return (decoded.shape, decoded.dtype, decoded.tobytes()) == (
        native.shape,
        native.dtype,
        native.tobytes(),
    )


def random_regions(shape, count):
    """Basic indices of every form."""
    random = Random(4)

    def item(length):
        if random.random() < 0.3:
            return random.randrange(-length, length)
        start, stop = (random.choice([None, random.randint(-length - 1, length + 1)]) for _ in "ab")
        return slice(start, stop, random.choice([None, None, 2, -1, -3, 9, -11]))

    for _ in range(count):
        items = [item(length) for length in shape]
        if random.random() < 0.4:
            start = random.randint(0, len(items))
            items[start : random.randint(start, len(items))] = [...]
        if random.random() < 0.2:
            items.insert(random.randint(0, len(items)), None)
        yield tuple(items)

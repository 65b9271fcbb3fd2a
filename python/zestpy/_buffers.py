"""Arrays to and from streams in memory."""

import contextlib
from functools import partial

from . import _core, _masks, _warnings
from ._info import Info, describe
from ._places import HOST, place_of
from ._regions import Decoder, Region
from ._settings import Axes, Fit, Settings
from ._types import Array


def compress(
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
    index: bool = False,
    checksum: bool = False,
    threads: int | None = None,
) -> Array:
    """Compresses an array, and returns the stream.

    The stream is `bytes`. An array of CuPy's, PyTorch's or JAX's on a GPU is coded there, and its
    stream is an array of uint8 of the same kind. NaN, infinities and a mask come back as they were.

    Give at most one of the first six keywords. With none, every bit comes back.

    Args:
        array: Any array-like of integers, floats or complex numbers, with up to eight axes.
        tolerance: No value moves by more than this. Where lossy coding cannot keep that promise,
            the array is coded losslessly, with a warning.
        relative: The same, as a fraction of the range of the valid values.
        rate: Bits a value.
        precision: Bit planes to keep, 1 to 64.
        psnr: The least 20 log10((max - min) / (2 RMSE)), in dB.
        ratio: The least ratio of the array's bytes to the stream's.
        fit: Checks each block's true error, for a smaller stream at a tolerance, or a smaller error
            at a rate. "thorough" tries harder, on the host only. False gives zfp's own bytes.
        pointwise: Beside a tolerance t, lets each value x move by t + pointwise * abs(x).
        non_negative: With a tolerance, no value decodes below zero, and none may be.
        fill: A value that marks missing data. It comes back exactly, and harms no neighbour.
        separate: The axis or axes along which values are unrelated, such as components. By default
            those of length 1, or the shortest if another is too long for zfp's header.
        index: Stores where the blocks start, to decode regions, or on many cores or a GPU.
        checksum: Stores a checksum, which decoding the whole array verifies.
        threads: The most threads to use on the host. By default all that OpenMP offers.

    Raises:
        TypeError: The values are of another type.
        ZestError: The library refuses the settings for this array.

    Warns:
        ZestWarning: The stream does not hold what you may expect.
    """
    settings = Settings(
        tolerance, relative, rate, precision, psnr, ratio,
        fit, pointwise, non_negative, fill, separate, index, checksum, threads,
    )  # fmt: skip
    place = place_of(array)
    with place.current():
        array = place.adopt(array)
        masked = _masks.is_masked(array)
        if masked:
            settings = settings._replace(fill=_masks.choose_fill(array) if fill is None else fill)
            array = _masks.fill_in(array, settings.fill)
        stream = place.stream(threads)
        view = place.view_or_copy(array)
        settings.set_axes(view)
        settings.apply(stream, view, (view,), masked)
        data = place.compress(stream, view, settings)
        if warnings := stream.warnings:
            if settings.is_broken_by(warnings):
                _warnings.report_lossless(warnings)
                settings = settings.lossless()
                settings.apply(stream, view, (view,), masked)
                data = place.compress(stream, view, settings)
            _warnings.report(stream, stream.warnings)
    return data


def decompress(
    data: Array, *, out: Array = None, region: Region = None, threads: int | None = None
) -> Array:
    """Returns the array that a stream holds.

    That is a NumPy array, masked if the original was. A stream on a GPU is decoded there, to an
    array of its own kind.

    Args:
        data: A stream of zest's, or one of zfp's that has a header.
        out: The array to decode into, on the host or on a GPU, which is then returned.
        region: An index, such as `numpy.s_[10:20, ..., 5]`, to decode only that part. This is fast
            at a rate or with an index, and verifies no checksum.
        threads: The most threads to use on the host. By default all that OpenMP offers.

    Raises:
        StreamError: The stream is cut short or damaged. Only a checksum finds all damage.
    """
    source_place = place_of(data)
    place = source_place if out is None else place_of(out)
    worker = source_place if place is HOST else place
    with worker.current():
        stream = worker.stream(threads)
        source = source_place.view_bytes(data)
        values = None
        if region is None and (guess := stream.guess_header(source)):
            # After a wrong guess, the true header decodes the stream or names what is amiss.
            with contextlib.suppress(TypeError, ValueError):
                decoder = Decoder(place, guess, partial(stream.decompress_plain, source))
                values = decoder.decode(None, out)
        if values is None:
            decoder = Decoder(place, stream.read_header(source), partial(stream.decompress, source))
            values = decoder.decode(region, out)
    if stream.warnings:
        _warnings.report(stream, stream.warnings)
    return values


def info(data: Array) -> Info:
    """Describes a stream without decoding it."""
    place = place_of(data)
    with place.current():
        source = place.view_bytes(data)
        return describe(_core.Reader(place.stream(None), source), source.shape[0])

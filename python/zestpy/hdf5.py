"""zest in HDF5 and netCDF-4 files. Importing this lets h5py read and write zest's filter.

>>> file.create_dataset("u", data=a, **Zest(tolerance=1e-3))

Other programs find the filter if `HDF5_PLUGIN_PATH` names the folder `PLUGIN_PATH`.
"""

import dataclasses
import decimal
import os
import struct
from collections.abc import Iterable

import h5py

from ._chunks import GOALS, ChunkSettings
from ._hdf5_zfp import write_zfp

__all__ = ["FILTER_ID", "PLUGIN_PATH", "Zest", "write_zfp"]

FILTER_ID = 41333
PLUGIN_PATH = os.path.join(os.path.dirname(__file__), "lib", "zest", "hdf5")

# The parameters are those of hdf5/settings.h.
VERSION = 1
NO_FIT, THOROUGH, NON_NEGATIVE, CHECKSUM, FILL, NO_INDEX = 1, 2, 4, 8, 16, 32
FIRST_AXIS_BIT, NAMED_AXES = 8, 12

h5py.h5pl.prepend(os.fsencode(PLUGIN_PATH))


def as_decimal(number: float, rounds_up: bool) -> tuple[int, int]:
    """Nine digits at most, and their decimal places."""
    context = decimal.Context(9, decimal.ROUND_UP if rounds_up else decimal.ROUND_DOWN)
    rounded = context.create_decimal(repr(abs(number))).normalize(context)
    places = -int(rounded.as_tuple().exponent)
    if places < 0 and rounded < 2**32:
        places = 0
    return int(rounded.scaleb(places, context)), places % 2**32


@dataclasses.dataclass(frozen=True, kw_only=True, repr=False)
class Zest(ChunkSettings, h5py.filters.FilterRefBase):  # type: ignore[misc]
    """zest's filter, as keywords for `create_dataset`, h5netcdf, or xarray's `encoding`.

    It takes the keywords of `zestpy.compress`, but for `threads`. NaN, infinities and
    the data set's fill value come back exactly. A chunk whose values the mode would harm is stored
    losslessly.
    """

    filter_id = FILTER_ID

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.threads != 1:
            raise ValueError("The filter takes no threads; write_zfp does.")
        if self.fill is not None and float(self.fill) != self.fill:
            raise ValueError(f"Give the fill value {self.fill} to the data set, as its fillvalue.")
        self._separate_bits()

    @property
    def filter_options(self) -> tuple[int, ...]:
        """The filter's cd_values, as h5repack, nccopy and H5Pset_filter take them."""
        mode, number = self._settings().mode()
        options = (
            NO_FIT * (not self.fit)
            | THOROUGH * (self.fit == "thorough")
            | NON_NEGATIVE * self.non_negative
            | CHECKSUM * self.checksum
            | FILL * (self.fill is not None)
            | NO_INDEX * (not self.index)
            | self._separate_bits()
        )
        words = [
            VERSION,
            GOALS.index(mode),
            *as_decimal(number, rounds_up=mode in ("psnr", "ratio")),
            options,
            int(decimal.Decimal(repr(self.pointwise or 0)).scaleb(9, decimal.Context())),
            *struct.unpack("<2I", struct.pack("<d", self.fill or 0)),
        ]
        while len(words) > 4 and not words[-1]:
            words.pop()
        return tuple(words)

    def _separate_bits(self) -> int:
        bits = 0
        for axis in self.separate if isinstance(self.separate, Iterable) else ():
            if not -NAMED_AXES <= axis < NAMED_AXES:
                raise ValueError(
                    f"separate names axes -{NAMED_AXES} to {NAMED_AXES - 1}, not {axis}."
                )
            bits |= 1 << (FIRST_AXIS_BIT + axis % (2 * NAMED_AXES))
        return bits

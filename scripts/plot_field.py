#!/usr/bin/env python3
"""Draws a 2D field, its error at one tolerance, and its ratio at many."""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import zestpy
from zestpy._settings import Fit

FITS: list[tuple[Fit, str, str]] = [
    (False, "zfp's encoder", "#d4760a"),
    (True, "fit (default)", "#0969da"),
    ("thorough", 'fit="thorough"', "#1a7f37"),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("field", type=Path, help="a .npy file, with NaN for what is missing")
    parser.add_argument("tolerance", type=float)
    parser.add_argument("picture", type=Path)
    arguments = parser.parse_args()
    field, tolerance = np.load(arguments.field), arguments.tolerance
    data = zestpy.compress(field, tolerance=tolerance)
    error = zestpy.decompress(data) - field

    figure = Figure(figsize=(11, 3.8), layout="constrained")
    left, middle, right = figure.subplots(1, 3)
    maps = [
        (left, field, "field", {"cmap": "viridis"}),
        (
            middle,
            error,
            f"error at tolerance={tolerance}",
            {"cmap": "RdBu_r", "clim": (-tolerance, tolerance)},
        ),
    ]
    for axes, values, title, style in maps:
        figure.colorbar(axes.imshow(values, origin="lower", interpolation="nearest", **style))
        axes.set(title=title, facecolor="#8c959f", xticks=[], yticks=[])

    tolerances = tolerance * np.logspace(-2, 1, 13)
    for fit, label, colour in FITS:
        streams = (zestpy.compress(field, tolerance=each, fit=fit) for each in tolerances)
        right.plot(
            tolerances, [zestpy.info(each).ratio for each in streams], color=colour, label=label
        )
    ratio = zestpy.info(data).ratio
    right.plot(tolerance, ratio, "ko")
    right.set(
        title=f"ratio, {ratio:.1f} at that tolerance",
        xlabel="tolerance",
        xscale="log",
        ylim=(0, None),
    )
    right.xaxis.set_major_formatter("{x:g}")
    right.spines[["top", "right"]].set_visible(False)
    right.legend(frameon=False)
    figure.savefig(arguments.picture, dpi=100)


if __name__ == "__main__":
    main()

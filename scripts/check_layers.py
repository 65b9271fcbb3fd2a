#!/usr/bin/env python3
"""Checks that includes and calls go down only. docs/architecture.md explains the layers.

With no build, it checks each source's includes against its folder's rule. With a build, it checks
that no files of the library, the GPU driver or the command call each other in a circle.
"""

import argparse
import graphlib
import itertools
import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

# What each folder may include besides its own files. A folder on the right brings its own rule with
# it, and a file brings only itself.
RULES: dict[str, list[str]] = {
    "include": [],
    "src/codec": ["include"],
    "src/backend": ["src/codec"],
    "src/core": ["src/backend"],
    "src/trailer": ["src/core"],
    "src/api": ["src/trailer"],
    "src/io": ["src/api"],
    "src/target": ["src/io"],
    "src/serial": ["src/backend", "src/serial/planes_simd", "src/serial/single"],
    "src/serial/common": ["src/codec"],
    "src/serial/simd": ["src/codec"],
    "src/serial/transform": ["src/serial/simd", "src/serial/common"],
    "src/serial/thorough": ["src/serial/simd", "src/serial/common"],
    "src/serial/planes": ["src/serial/common"],
    "src/serial/planes_simd": ["src/serial/planes", "src/serial/transform"],
    "src/serial/single": ["src/serial/planes", "src/serial/transform"],
    "src/omp": ["src/backend", "src/serial"],
    "src/gpu": ["src/gpu/launch", "ZEST_GPU_RUNTIME"],
    "src/gpu/launch": ["src/backend"],
    "src/gpu/kernels": ["src/gpu/kernels/common"],
    "src/gpu/kernels/common": ["src/gpu/launch", "ZEST_GPU_INTRINSICS"],
    "src/gpu/kernels/decode": ["src/gpu/kernels/common"],
    "src/gpu/kernels/encode": ["src/gpu/kernels/decode"],
    "src/cuda": ["src/gpu", "src/gpu/kernels/common"],
    "src/hip": ["src/gpu", "src/gpu/kernels/common", "src/cuda/intrinsics.cuh"],
    "src/zfp": ["src/backend", "src/zfp/include", "src/serial/single_block.h"],
    "src/zfp/include": ["src/zfp/include/zfp"],
    "src/zfp/include/zfp": ["src/zfp/include/zfp/internal/zfp"],
    "src/zfp/include/zfp/internal/zfp": [],
    "utils/common": ["include"],
    "utils/command": ["utils/common"],
    "utils/bench": ["utils/common"],
    "fortran": ["include"],
    "storage": ["include"],
    "hdf5": ["storage"],
    "python/binding": ["storage"],
    "examples": ["include"],
    "examples/gpu": ["include"],
    "examples/mpi": ["include"],
}
SOURCES = {".c", ".h", ".cpp", ".cu", ".cuh", ".f90", ".F90", ".inc"}
SEARCHED = [".", "src", "include", "utils", "src/zfp/include"]
WITHOUT_CIRCLES = re.compile(r"src/(?!zfp/)|storage/|hdf5/|utils/(command|common)/")
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*(?:"(.+?)"|<(.+?)>|(\w+))', re.MULTILINE)


def allowed_from(place: str) -> set[str]:
    return {place}.union(*map(allowed_from, RULES.get(place, [])))


def sources_in(root: Path) -> list[Path]:
    """Tests may include anything. So may builds and tools, which git ignores."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", ":!tests"]
    listed = subprocess.check_output(command, cwd=root, text=True).split("\0")
    return [path for path in map(Path, listed) if path.suffix in SOURCES and (root / path).exists()]


def includes_of(root: Path, source: Path) -> Iterator[Path]:
    """Yields zest's own files, and the names of macros that stand for one."""
    for quoted, bracketed, macro in INCLUDE.findall((root / source).read_text()):
        if macro:
            yield Path(macro)
            continue
        folders = [str(source.parent), *SEARCHED] if quoted else ["src", "include"]
        places = (Path(os.path.normpath(Path(folder, quoted or bracketed))) for folder in folders)
        found = next((place for place in places if (root / place).is_file()), None)
        if found or quoted:
            yield found or Path(quoted)


def include_faults(root: Path) -> Iterator[str]:
    for source in sources_in(root):
        folder = str(source.parent)
        if folder not in RULES:
            yield f"{source}: its folder has no rule in {Path(__file__).name}"
            continue
        allowed = allowed_from(folder)
        for included in includes_of(root, source):
            if not {str(included), str(included.parent)} & allowed:
                yield f"{source}: {folder} may not include {included}"


def objects_of(root: Path, build: Path) -> Iterator[tuple[str, Path]]:
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = os.path.relpath(Path(entry["file"]).resolve(), root.resolve())
        output = re.search(r' -o (?:"(.+?)"|(\S+))', entry["command"])
        if output and WITHOUT_CIRCLES.match(source):
            yield source, Path(entry["directory"], output[1] or output[2])


def calls_between(root: Path, build: Path) -> dict[str, dict[str, str]]:
    """For each source, the sources that it uses, each with one of the symbols."""
    homes: dict[str, set[str]] = defaultdict(set)
    wanted: dict[str, set[str]] = defaultdict(set)
    for source, compiled in objects_of(root, build):
        listing = subprocess.check_output(["nm", "--extern-only", "-P", compiled], text=True)
        for symbol, kind, *_ in map(str.split, listing.splitlines()):
            if kind == "U":
                wanted[source].add(symbol)
            else:
                homes[symbol].add(source)
    return {
        source: {home: symbol for symbol in sorted(symbols) for home in homes[symbol] - {source}}
        for source, symbols in wanted.items()
    }


def circle_faults(root: Path, build: Path) -> Iterator[str]:
    calls = calls_between(root, build)
    if not any(calls.values()):
        yield f"{build} has no objects that call each other"
    while True:
        try:
            graphlib.TopologicalSorter(calls).prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
        steps = itertools.pairwise(circle)
        yield "a circle:" + "".join(f"\n  {a} uses {calls[a][b]} of {b}" for a, b in steps)
        del calls[circle[0]][circle[1]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, nargs="?", help="a finished build")
    parser.add_argument("--root", type=Path, default=Path(__file__).parent.parent)
    arguments = parser.parse_args()
    root, build = arguments.root, arguments.build
    faults = list(circle_faults(root, build) if build else include_faults(root))
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

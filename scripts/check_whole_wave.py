#!/usr/bin/env python3
"""Finds HIP kernels whose spilled scalars can overwrite the values of lanes that are switched off.

Scalars are spilled to the lanes of a vector register, which is therefore moved with all lanes on.
Clang 19 may also keep an ordinary value in that register, for lanes that have skipped a branch.
Flags in src/hip/Hipcc.cmake prevent it.
"""

import argparse
import re
import sys
from pathlib import Path

from gpu_resources import code_objects, disassemble, label_of, newest_llvm, split_code

ALL_LANES_ON = re.compile(r"s_x?or_saveexec_b\d+ .*, -1\b")
LANES_RESTORED = re.compile(r"s_\w+ exec")
WRITES = re.compile(r"(?!\w*(?:writelane|store|ds_write))\w+ v\[?(\d+)(?::(\d+))?")


def shared_registers(code: str) -> set[int]:
    """The vector registers that are written both with all lanes on and in the ordinary way."""
    written: dict[bool, set[int]] = {True: set(), False: set()}
    all_on = False
    for line in map(str.strip, code.splitlines()):
        if ALL_LANES_ON.match(line):
            all_on = True
        elif LANES_RESTORED.match(line):
            all_on = False
        elif found := WRITES.match(line):
            written[all_on].update(range(int(found[1]), int(found[2] or found[1]) + 1))
    return written[True] & written[False]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", type=Path, nargs="+", help="a module, or kernels' objects")
    kernels = [
        (f"{target}: {label_of(symbol)}", shared_registers(text))
        for binary in parser.parse_args().binaries
        for target, code in code_objects(binary.read_bytes())
        for symbol, text in split_code(disassemble(code, target, newest_llvm())).items()
    ]
    faulty = {name: sorted(registers) for name, registers in kernels if registers}
    print(f"{len(faulty)} of {len(kernels)} kernels mix spilled scalars with values")
    for name, registers in faulty.items():
        print(f"{name} does so in vector registers {registers}", file=sys.stderr)
    return 1 if faulty or not kernels else 0


if __name__ == "__main__":
    sys.exit(main())

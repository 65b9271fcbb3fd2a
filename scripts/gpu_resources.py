#!/usr/bin/env python3
"""Lists the GPU kernels' registers from a build log, and fails if a 1D to 3D kernel is starved.

The log must come from a whole build with ZEST_GPU_REPORT=ON, for one target of each vendor.
"""

import argparse
import re
import sys
from dataclasses import dataclass
from pathlib import Path

# Two widths, four dimensions, and three kinds each of encoder, decoder and fit.
CODEC_KERNELS = 72
FEWEST_WAVES = 2

PTXAS = re.compile(
    r"Function properties for (?P<name>\w+)\s+(?P<scratch>\d+) bytes stack frame"
    r".*?Used (?P<registers>\d+) registers",
    re.DOTALL,
)
CLANG = re.compile(
    r"Function Name: (?P<name>\w+).*? VGPRs: (?P<registers>\d+)"
    r".*?ScratchSize \[bytes/lane\]: (?P<scratch>\d+).*?Occupancy \[waves/SIMD\]: (?P<waves>\d+)",
    re.DOTALL,
)
MANGLED = re.compile(r"\d+(?P<stem>[a-z_]+)_kernelI(?P<word>[jm])Li(?P<dims>\d)E(?P<kind>L\w+?E)?E")
KINDS = {
    None: "fixed rate",
    "Lb0E": "lossy",
    "Lb1E": "reversible",
    "L15zest_fit_search1E": "residuals",
    "L15zest_fit_search2E": "decoding",
}


@dataclass(frozen=True)
class Kernel:
    label: str
    dims: int
    registers: int
    scratch: int
    waves: int | None

    def is_starved(self) -> bool:
        too_few_waves = self.waves is not None and self.waves < FEWEST_WAVES
        return self.dims < 4 and (self.scratch > 0 or too_few_waves)


def read_kernels(log: str, report: re.Pattern[str]) -> list[Kernel]:
    kernels = []
    for found in report.finditer(log):
        name = MANGLED.search(found["name"])
        if name:
            width = 32 if name["word"] == "j" else 64
            stage = name["stem"].split("_")[0]
            label = f"{stage} {width}-bit {name['dims']}D {KINDS[name['kind']]}"
            waves = int(found["waves"]) if "waves" in report.groupindex else None
            registers, scratch = int(found["registers"]), int(found["scratch"])
            kernels.append(Kernel(label, int(name["dims"]), registers, scratch, waves))
    return sorted(kernels, key=lambda kernel: kernel.label)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vendor", choices=["cuda", "hip"])
    parser.add_argument("log", type=Path)
    arguments = parser.parse_args()
    report = PTXAS if arguments.vendor == "cuda" else CLANG
    kernels = read_kernels(arguments.log.read_text(), report)

    print(f"{arguments.vendor + ' kernel':30} registers  scratch  waves")
    for kernel in kernels:
        verdict = "  STARVED" if kernel.is_starved() else ""
        waves = "-" if kernel.waves is None else kernel.waves
        print(f"{kernel.label:30} {kernel.registers:9} {kernel.scratch:8} {waves:>6}{verdict}")
    if len(kernels) != CODEC_KERNELS:
        print(f"the log reports {len(kernels)} kernels, not {CODEC_KERNELS}", file=sys.stderr)
        return 1
    return 1 if any(kernel.is_starved() for kernel in kernels) else 0


if __name__ == "__main__":
    sys.exit(main())

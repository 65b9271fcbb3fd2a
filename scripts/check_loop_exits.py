#!/usr/bin/env python3
"""Finds loops in the HIP kernels that AMD's compilers from before 2025 get wrong.

A divergent loop gathers the lanes that are done with a call of `if.break`. When the loop's
condition is computed in an inner loop, these compilers put that call there too, and a lane that
finishes before its neighbours goes on. Passing the condition through `opaque` prevents it.

It reads the .ll files that a build with ZEST_GPU_REPORT=ON leaves beside the kernels' objects.
"""

import argparse
import re
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

NAME = r'([\w.$-]+|"[^"]*")'
FUNCTION = re.compile(r"^define [^\n]*?@(\w+)\(.*?^\}", re.DOTALL | re.MULTILINE)
COMPILED = re.compile(r"remark: Function Name: (\w+)")
LABEL = re.compile(NAME + ":")
BRANCH = re.compile("label %" + NAME)
GATHERING = re.compile(r"\s*(%\S+) = .*amdgcn\.if\.break")
LATCH = re.compile(r"amdgcn\.loop\.i\d+\(i\d+ (%[^)]+)\)")


@dataclass
class Flow:
    """A function's basic blocks, and where its loops' masks are gathered and tested."""

    successors: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    gathered_in: dict[str, str] = field(default_factory=dict)
    loops: list[tuple[str, str]] = field(default_factory=list)

    def is_misplaced(self, mask: str, latch: str) -> bool:
        """Whether the mask can be gathered twice within one turn of its loop."""
        home = self.gathered_in.get(mask, latch)
        header = self.successors[latch][-1]
        reached: set[str] = set()
        waiting = list(self.successors[home])
        while waiting:
            block = waiting.pop()
            if block not in reached and block not in (latch, header):
                reached.add(block)
                waiting += self.successors[block]
        return home in reached


def read_flow(function: str) -> Flow:
    flow = Flow()
    block = ""
    for line in function.splitlines()[1:]:
        if label := LABEL.match(line):
            block = label[1]
        flow.successors[block] += BRANCH.findall(line)
        if call := GATHERING.match(line):
            flow.gathered_in[call[1]] = block
        if call := LATCH.search(line):
            flow.loops.append((call[1], block))
    return flow


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dumps", type=Path, nargs="+")
    faults = []
    kernels = loops = 0
    for dump in parser.parse_args().dumps:
        text = dump.read_text()
        flows = [(found[1], read_flow(found[0])) for found in FUNCTION.finditer(text)]
        if not flows or set(COMPILED.findall(text)) - {name for name, _ in flows}:
            faults.append(f"{dump} lacks the code of some of its kernels")
        for name, flow in flows:
            kernels += 1
            loops += len(flow.loops)
            if any(flow.is_misplaced(*loop) for loop in flow.loops):
                faults.append(f"{name} has a loop whose exit is gathered in an inner loop")
    if not loops:
        faults.append("no divergent loop was found, so this compiler's code is not understood")
    print(f"{loops} divergent loops in {kernels} kernels")
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

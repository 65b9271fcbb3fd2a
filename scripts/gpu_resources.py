#!/usr/bin/env python3
"""Lists what the GPU kernels take of their hardware, and fails if they do not fit it.

CUDA's figures come from the log of a whole build with ZEST_GPU_REPORT=ON. HIP's come from the
machine code of every target in the module or the objects that are named.
"""

import argparse
import os
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# For each width: nine kinds of kernel in 1D to 4D, and five for arrays in 2D and 3D.
CODEC_KERNELS = 2 * (9 * 4 + 5 * 2)
MOST_FLAT_PERCENT = 15
FEWEST_WAVES, FEWEST_WAVES_32_BIT = 4, 8
# A group of fewer threads would put several members of a 4D team in one wave.
TEAM_GROUP = 8 * 64

# A compute unit of these targets. Others are listed without their waves, and are not judged.
JUDGED_TARGETS = ("gfx90a", "gfx942")
SIMDS = 4
LANES = 64
MOST_WAVES_A_SIMD = 8
REGISTERS, REGISTER_GRANULE = 512, 8
LDS_BYTES, LDS_GRANULE = 65536, 512

PTXAS = re.compile(
    r"Function properties for (?P<name>\w+)\s+(?P<scratch>\d+) bytes stack frame"
    r".*?Used (?P<registers>\d+) registers",
    re.DOTALL,
)
MANGLED = re.compile(
    r"\d(?P<stem>[a-z_]+)_kernel(?:I(?P<word>[jm])(?:Li(?P<dims>\d)E(?P<kind>L\w+?E)?)?E)?"
)
KINDS = {
    None: "",
    "Lb0E": " lossy",
    "Lb1E": " reversible",
    "L15zest_fit_search1E": " by residuals",
    "L15zest_fit_search2E": " by decoding",
}
BUNDLE = b"__CLANG_OFFLOAD_BUNDLE__"


@dataclass(frozen=True)
class Kernel:
    label: str
    registers: int
    scratch: int
    scalar_spills: int = 0
    declared_bytes: int = 0
    flat: int = 0
    accesses: int = 0  # flat_ and global_


@dataclass(frozen=True, order=True)
class Launch:
    threads: int
    shared_bytes: int


def label_of(symbol: str) -> str:
    name = MANGLED.search(symbol)
    if not name:
        sys.exit(f"{symbol} is not named like a kernel")
    width = {"j": " 32-bit", "m": " 64-bit", None: ""}[name["word"]]
    dims = f" {name['dims']}D" if name["dims"] else ""
    return name["stem"] + width + dims + KINDS[name["kind"]]


def faults_of(kernels: list[Kernel]) -> Iterator[str]:
    codecs = sum(bool(re.search(r" \dD", kernel.label)) for kernel in kernels)
    if codecs != CODEC_KERNELS:
        yield f"there are {codecs} codec kernels, not {CODEC_KERNELS}"
    for kernel in kernels:
        if kernel.scratch and " 4D" not in kernel.label:
            yield f"{kernel.label} uses scratch memory"


def check_cuda(log: Path) -> list[str]:
    kernels = [
        Kernel(label_of(found["name"]), int(found["registers"]), int(found["scratch"]))
        for found in PTXAS.finditer(log.read_text())
    ]
    print(f"{'cuda':36} registers  scratch")
    for kernel in sorted(kernels, key=lambda kernel: kernel.label):
        print(f"{kernel.label:36} {kernel.registers:9} {kernel.scratch:8}")
    return list(faults_of(kernels))


def code_objects(binary: bytes) -> Iterator[tuple[str, bytes]]:
    """Yields the target and the ELF file of each GPU entry in clang's offload bundles."""
    for bundle in re.finditer(BUNDLE, binary):
        (entries,) = struct.unpack_from("<Q", binary, bundle.end())
        place = bundle.end() + 8
        for _ in range(entries):
            offset, size, name_bytes = struct.unpack_from("<3Q", binary, place)
            place += 24 + name_bytes
            if target := re.search(rb"gfx\w+", binary[place - name_bytes : place]):
                start = bundle.start() + offset
                yield target[0].decode(), binary[start : start + size]


def split_code(disassembly: str) -> dict[str, str]:
    parts = re.split(r"^[0-9a-f]+ <(\w+)>:$", disassembly, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def read_amd_kernels(notes: str, disassembly: str) -> Iterator[Kernel]:
    code = split_code(disassembly)
    for entry in re.split(r"^  - (?=\.)", notes, flags=re.MULTILINE)[1:]:
        facts = dict(re.findall(r"^(?:    )?\.(\w+): +(\S+)", entry, re.MULTILINE))
        spaces = re.findall(r"^\s+(flat|global)_", code[facts["name"]], re.MULTILINE)
        yield Kernel(
            label_of(facts["name"]),
            registers=int(facts["vgpr_count"]),
            scratch=int(facts["private_segment_fixed_size"]),
            scalar_spills=int(facts["sgpr_spill_count"]),
            declared_bytes=int(facts["group_segment_fixed_size"]),
            flat=spaces.count("flat"),
            accesses=len(spaces),
        )


def run_on(code: bytes, *command: str | Path) -> str:
    with tempfile.NamedTemporaryFile() as file:
        file.write(code)
        file.flush()
        return subprocess.check_output([*command, file.name], text=True)


def disassemble(code: bytes, target: str, llvm: Path) -> str:
    return run_on(code, llvm / "llvm-objdump", "--disassemble", f"--mcpu={target}")


def inspect(code: bytes, target: str, llvm: Path) -> list[Kernel]:
    notes = run_on(code, llvm / "llvm-readelf", "--notes")
    return list(read_amd_kernels(notes, disassemble(code, target, llvm)))


def read_launches(listing: str) -> dict[str, Launch]:
    """The largest launch of each kernel, which is that of a large field."""
    launches: dict[str, Launch] = {}
    for symbol, threads, shared_bytes in map(str.split, listing.splitlines()):
        label, launch = label_of(symbol), Launch(int(threads), int(shared_bytes))
        launches[label] = max(launch, launches.get(label, launch))
    return launches


def list_launches(build: Path) -> str:
    environment = os.environ | {"LD_LIBRARY_PATH": str(build / "emulated")}
    program = build / "tests/bin/zest-test-launches"
    return subprocess.check_output([program], env=environment, text=True)


def round_up(number: int, granule: int) -> int:
    return max(-(-number // granule), 1) * granule


def waves_a_unit(kernel: Kernel, launch: Launch) -> int:
    """Only whole groups are resident."""
    a_simd = min(REGISTERS // round_up(kernel.registers, REGISTER_GRANULE), MOST_WAVES_A_SIMD)
    a_group = launch.threads // LANES
    lds = round_up(kernel.declared_bytes + launch.shared_bytes, LDS_GRANULE)
    return a_group * min(SIMDS * a_simd // a_group, LDS_BYTES // lds)


def faults_of_launch(kernel: Kernel, launch: Launch) -> Iterator[str]:
    due = FEWEST_WAVES_32_BIT if "32-bit" in kernel.label else FEWEST_WAVES
    if (waves := waves_a_unit(kernel, launch)) < due:
        yield f"{kernel.label} has {waves} waves a compute unit, not {due}"
    if " 4D" in kernel.label and launch.threads != TEAM_GROUP:
        yield f"the teams of {kernel.label} diverge within a wave"


def judge_target(target: str, kernels: list[Kernel], launches: dict[str, Launch]) -> list[str]:
    faults = list(faults_of(kernels))
    row = "{:36} {:>9} {:>8} {:>14} {:>8} {:>6} {:>6} {:>8}".format
    print(row(target, "registers", "scratch", "scalar spills", "threads", "LDS", "waves", "flat_"))
    for kernel in sorted(kernels, key=lambda kernel: kernel.label):
        occupancy: tuple[int | str, ...] = ("-", "-", "-")
        if launches and target in JUDGED_TARGETS:
            if kernel.label not in launches:
                sys.exit(f"tests/gpu/launches.c does not reach {kernel.label}")
            launch = launches[kernel.label]
            waves = waves_a_unit(kernel, launch)
            occupancy = launch.threads, kernel.declared_bytes + launch.shared_bytes, waves
            faults += faults_of_launch(kernel, launch)
        spills = kernel.registers, kernel.scratch, kernel.scalar_spills
        print(row(kernel.label, *spills, *occupancy, f"{kernel.flat}/{kernel.accesses}"))
    flat = sum(kernel.flat for kernel in kernels)
    percent = 100 * flat / sum(kernel.accesses for kernel in kernels)
    print(f"{target}: {percent:.1f}% of the accesses to memory are flat_")
    if percent >= MOST_FLAT_PERCENT:
        faults.append(f"{MOST_FLAT_PERCENT}% or more of the accesses are flat_")
    return [f"{target}: {fault}" for fault in faults] if target in JUDGED_TARGETS else []


def check_hip(binaries: list[Path], emulated: Path | None, llvm: Path) -> list[str]:
    targets: dict[str, list[Kernel]] = {}
    for binary in binaries:
        for target, code in code_objects(binary.read_bytes()):
            targets.setdefault(target, []).extend(inspect(code, target, llvm))
    if not targets:
        return ["there is no code for an AMD GPU"]
    launches = read_launches(list_launches(emulated)) if emulated else {}
    return [fault for pair in targets.items() for fault in judge_target(*pair, launches)]


def newest_llvm() -> Path:
    tools = [*sorted(Path("/usr/lib").glob("llvm-*/bin/llvm-objdump"))]
    return tools[-1].parent if tools else Path("/opt/rocm/llvm/bin")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    vendors = parser.add_subparsers(dest="vendor", required=True)
    vendors.add_parser("cuda").add_argument("log", type=Path)
    hip = vendors.add_parser("hip")
    hip.add_argument("binaries", type=Path, nargs="+")
    hip.add_argument(
        "--launches",
        type=Path,
        metavar="BUILD",
        help="a build with tests, whose emulator gives each kernel's threads and LDS",
    )
    hip.add_argument(
        "--llvm",
        type=Path,
        default=newest_llvm(),
        help="the folder of an llvm-objdump that knows the targets (default: %(default)s)",
    )
    given = parser.parse_args()
    if given.vendor == "cuda":
        faults = check_cuda(given.log)
    else:
        faults = check_hip(given.binaries, given.launches, given.llvm)
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

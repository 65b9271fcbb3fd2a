"""How scripts/gpu_resources.py reads AMD's code, counts waves, and judges."""

import runpy
import struct
from pathlib import Path
from types import SimpleNamespace

import pytest

script = SimpleNamespace(**runpy.run_path(Path(__file__).parents[2] / "scripts/gpu_resources.py"))
Kernel, Launch = script.Kernel, script.Launch

SYMBOL = "_ZL21decode_entries_kernelImLi3ELb0EEv17gpu_decode_launch"
NOTES = f"""amdhsa.kernels:
  - .agpr_count:     0
    .args:
      - .name:           launch
        .size:           8
    .group_segment_fixed_size: 5840
    .name:           {SYMBOL}
    .private_segment_fixed_size: 24
    .sgpr_spill_count: 11
    .vgpr_count:     209
"""
CODE = f"""0000000000001000 <{SYMBOL}>:
\tflat_load_dword v1, v[2:3]
\tds_read_b32 v1, v2
\tglobal_load_dword v1, v[2:3], off
\tglobal_store_dword v[2:3], v1, off
0000000000002000 <another>:
\tflat_load_dword v1, v[2:3]
"""


def test_a_kernel_is_read_from_its_notes_and_its_own_code():
    due = Kernel("decode_entries 64-bit 3D lossy", 209, 24, 11, 5840, flat=1, accesses=3)
    assert list(script.read_amd_kernels(NOTES, CODE)) == [due]


def test_every_target_of_every_bundle_is_found():
    entries = [
        (b"host-x86_64", 0),
        (b"hipv4-amdgcn--gfx90a:xnack-", 1),
        (b"hipv4-amdgcn--gfx942", 2),
    ]
    bundle = script.BUNDLE + struct.pack("<Q", len(entries))
    for name, place in entries:
        bundle += struct.pack("<3Q", 256 + place, 1, len(name)) + name
    binary = b"before" + 2 * (bundle.ljust(256) + b"hAB")
    assert list(script.code_objects(binary)) == 2 * [("gfx90a", b"A"), ("gfx942", b"B")]


def test_the_largest_launch_counts():
    listing = f"8EmulatedIXadL{SYMBOL}EEE 128 900\n{SYMBOL} 64 1000\n"
    assert script.read_launches(listing) == {"decode_entries 64-bit 3D lossy": Launch(128, 900)}


@pytest.mark.parametrize(
    ("registers", "declared", "threads", "dynamic", "waves"),
    [
        (9, 0, 256, 0, 32),
        (128, 0, 128, 0, 16),
        (129, 0, 128, 0, 12),
        (256, 0, 192, 0, 6),
        (257, 0, 64, 0, 4),
        (64, 4096, 128, 12288, 8),
        (64, 4097, 128, 12288, 6),
        (64, 0, 64, 40000, 1),
    ],
)
def test_registers_and_lds_both_limit_waves(registers, declared, threads, dynamic, waves):
    kernel = Kernel("any", registers, 0, declared_bytes=declared)
    assert script.waves_a_unit(kernel, Launch(threads, dynamic)) == waves


@pytest.mark.parametrize(
    ("target", "last", "fault"),
    [
        ("gfx942", Kernel("fit 64-bit 4D lossy", 1, scratch=16, flat=14, accesses=100), ""),
        ("gfx942", Kernel("fit 64-bit 3D lossy", 1, scratch=16, accesses=1), "uses scratch"),
        ("gfx90a", Kernel("fit 64-bit 3D lossy", 1, 0, flat=15, accesses=100), "are flat_"),
        ("gfx90a", Kernel("clear", 1, 0, accesses=1), "codec kernels, not"),
        ("gfx1100", Kernel("fit 64-bit 3D lossy", 1, scratch=16, accesses=1), ""),
    ],
)
def test_what_fails(target, last, fault):
    others = [Kernel("encode 32-bit 1D lossy", 1, 0)] * (script.CODEC_KERNELS - 1)
    faults = script.judge_target(target, [*others, last], {})
    assert [fault in found for found in faults] == ([True] if fault else [])


@pytest.mark.parametrize(
    ("label", "registers", "fails"),
    [
        ("encode_fixed 32-bit 3D", 256, False),
        ("encode_fixed 32-bit 3D", 257, True),
        ("encode_fixed 64-bit 3D", 257, False),
    ],
)
def test_too_few_waves_fail(label, registers, fails):
    kernels = [Kernel(label, registers, 0, accesses=1)] * script.CODEC_KERNELS
    faults = script.judge_target("gfx942", kernels, {label: Launch(128, 0)})
    assert set(faults) == (
        {f"gfx942: {label} has 4 waves a compute unit, not 8"} if fails else set()
    )


@pytest.mark.parametrize(("threads", "fails"), [(512, False), (256, True)])
def test_teams_that_share_a_wave_fail(threads, fails):
    faults = script.faults_of_launch(Kernel("encode 64-bit 4D", 64, 0), Launch(threads, 0))
    assert ["diverge" in fault for fault in faults] == ([True] if fails else [])

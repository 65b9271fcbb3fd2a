"""Which GPUs a build compiles for. It configures zest with mock compilers and mock GPUs."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CUDA_11 = "35 50 60 70 72 75 80 86 87 89 90"
CUDA_13 = "75 80 86 87 88 89 90 100 110 103 120 121"
ROCM_5 = "gfx900 gfx906 gfx908 gfx90a gfx1030"
ROCM_7 = ROCM_5 + " gfx942 gfx950 gfx1100 gfx1201"

MOCKS = {
    "nvcc": "for known in $MOCK_KNOWN; do echo sm_$known; done",
    "nvidia-smi": "for gpu in $MOCK_PRESENT; do echo $gpu; done",
    "rocminfo": 'for gpu in $MOCK_PRESENT; do echo "  Name:   $gpu"; done',
    "hipcc": 'for known in $MOCK_KNOWN; do case "$* " in *=$known\\ *) exit 0; esac; done; exit 1',
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("mocks")
    for name, body in MOCKS.items():
        (made / name).write_text(f"#!/bin/sh\n{body}\n")
        (made / name).chmod(0o755)
    (made / "FindCUDAToolkit.cmake").write_text(
        f"set(CUDAToolkit_FOUND TRUE)\nset(CUDAToolkit_NVCC_EXECUTABLE {made}/nvcc)\n"
    )
    return made


def configure(folder, vendor, known, present, mode="AUTO", **options):
    settings = {
        "CMAKE_MODULE_PATH": folder,
        "ZEST_HIP_COMPILER": folder / "hipcc",
        "ZEST_ROCMINFO": folder / "rocminfo",
        "ZEST_HIP_INCLUDE_DIR": folder,
        "ZEST_HIP_LIBRARY": "amdhip64",
        "ZEST_CUDA_ARCHITECTURES": "",
        "ZEST_HIP_ARCHITECTURES": "",
        "ZEST_ALL_GPUS": "OFF",
        **{f"ZEST_WITH_{feature}": "OFF" for feature in ("CUDA", "HIP", "FORTRAN", "OPENMP")},
        f"ZEST_WITH_{vendor}": mode,
        **options,
    }
    mocked = {"PATH": f"{folder}:{os.environ['PATH']}", "MOCK_KNOWN": known}
    return subprocess.run(
        ["cmake", "-S", ROOT, "-B", folder / "build", "-G", "Ninja"]
        + [f"-D{name}={value}" for name, value in settings.items()],
        env=os.environ | mocked | {"MOCK_PRESENT": present},
        capture_output=True,
        text=True,
    )


def targets(folder):
    rules = (folder / "build/build.ninja").read_text()
    return " ".join(dict.fromkeys(re.findall(r"(?:,code|--offload-arch)=(\w+)", rules)))


@pytest.mark.parametrize(
    ("vendor", "known", "present", "due", "warns"),
    [
        ("CUDA", CUDA_13, "", "sm_80 compute_80", False),
        ("CUDA", CUDA_13, "12.0 9.0 9.0", "sm_90 sm_120 compute_120", False),
        ("CUDA", CUDA_11, "12.0", "sm_90 compute_90", False),
        ("CUDA", CUDA_13, "7.0 8.0", "sm_80 compute_80", True),
        ("CUDA", CUDA_13, "7.0", "", True),
        ("HIP", ROCM_5, "", "gfx90a", False),
        ("HIP", ROCM_7, "gfx942 gfx942", "gfx942", False),
        ("HIP", ROCM_5, "gfx1036 gfx90a", "gfx90a", True),
        ("HIP", ROCM_5, "gfx942", "", True),
    ],
)
def test_present_gpus_are_checked_against_the_compiler(folder, vendor, known, present, due, warns):
    done = configure(folder, vendor, known, present)
    assert done.returncode == 0, done.stderr
    assert targets(folder) == due
    assert ("cannot compile for" in done.stderr) == warns
    assert f"building {'with' if due else 'without'} {vendor}" in done.stdout


@pytest.mark.parametrize(
    ("vendor", "known", "present"), [("CUDA", CUDA_13, "7.0"), ("HIP", ROCM_5, "gfx942")]
)
def test_a_back_end_that_was_asked_for_is_not_dropped(folder, vendor, known, present):
    done = configure(folder, vendor, known, present, mode="ON")
    assert done.returncode != 0
    assert "cannot compile for" in done.stderr


ROCMINFO = """
  Name:                    AMD EPYC 9534 64-Core Processor
  Name:                    gfx942
  Marketing Name:          AMD Instinct MI300X
      Name:                    amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-
      Name:                    amdgcn-amd-amdhsa--gfx9-4-generic:sramecc+:xnack-
"""


def install_rocm(root, compiler):
    files = {
        compiler: "",
        "bin/rocminfo": f"echo '{ROCMINFO}'",
        "include/hip/hip_runtime_api.h": "",
        "lib/libamdhip64.so": "",
    }
    for name, body in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"#!/bin/sh\n{body}\n")
        (root / name).chmod(0o755)


@pytest.mark.parametrize(
    ("link", "compiler", "due"),
    [
        ("opt/rocm", "bin/hipcc", "6.4.1"),
        ("usr/bin/hipcc", "bin/hipcc", "6.4.1"),
        ("usr/bin/amdclang++", "lib/llvm/bin/amdclang++", "6.4.1"),
        (None, "bin/hipcc", "6.10.0"),
    ],
)
def test_plain_cmake_finds_one_whole_rocm_and_its_gpu(tmp_path, link, compiler, due):
    for version in ("6.4.1", "6.10.0"):
        install_rocm(tmp_path / f"opt/rocm-{version}", compiler)
    home = tmp_path / f"opt/rocm-{due}"
    if link:
        (tmp_path / link).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / link).symlink_to(home / compiler if "bin" in link else home)
    subprocess.run(
        ["cmake", "-S", ROOT, "-B", tmp_path / "build", "-G", "Ninja"]
        + [f"-DZEST_WITH_{feature}=OFF" for feature in ("CUDA", "FORTRAN", "OPENMP")]
        + [f"-DCMAKE_FIND_ROOT_PATH={tmp_path}"],
        env=os.environ | {"ROCM_PATH": ""},
        check=True,
    )
    cache = (tmp_path / "build/CMakeCache.txt").read_text()
    parts = re.findall(r"ZEST_(?:HIP_\w+|ROCMINFO):\w*PATH=(.*)", cache)
    assert [Path(part).resolve().is_relative_to(home) for part in parts] == [True] * 4
    assert targets(tmp_path) == "gfx942"


def test_named_targets_are_taken_as_they_are(folder):
    configure(folder, "CUDA", CUDA_13, "7.0", ZEST_CUDA_ARCHITECTURES="90;80").check_returncode()
    assert targets(folder) == "sm_80 sm_90 compute_90"
    configure(folder, "HIP", "", "gfx942", ZEST_HIP_ARCHITECTURES="gfx908").check_returncode()
    assert targets(folder) == "gfx908"


@pytest.mark.parametrize(
    ("vendor", "known", "due"),
    [
        ("CUDA", CUDA_11, "sm_70 sm_75 sm_80 sm_90 compute_90"),
        ("CUDA", CUDA_13, "sm_75 sm_80 sm_90 sm_100 sm_110 sm_120 compute_120"),
        ("HIP", ROCM_5, ROCM_5),
        ("HIP", ROCM_7, "gfx900 gfx906 gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1201"),
    ],
)
def test_packages_serve_every_family_that_the_compiler_has(folder, vendor, known, due):
    done = configure(folder, vendor, known, "", ZEST_ALL_GPUS="ON")
    assert done.returncode == 0, done.stderr
    assert "cannot compile for" not in done.stderr
    assert targets(folder) == due

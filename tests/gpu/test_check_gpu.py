"""scripts/check-gpu, with mocks for the build tools and for the programs that they would build."""

import os
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/check-gpu"
STEPS = ["configure", "build", "device", "tests", "timing"]
MOCKS = {
    "cmake": """[ "$1" = --build ] && { act build; exit; }
        echo "$*" >"$ZEST_CHECK_FOLDER/options"
        printf '%s\\n' ZEST_HIP_PLATFORM:STRING=amd ZEST_HIP_COMPILER:FILEPATH=hipcc \\
          CUDAToolkit_NVCC_EXECUTABLE:FILEPATH=nvcc >"$ZEST_CHECK_FOLDER/CMakeCache.txt"
        act configure""",
    "hipcc": "echo HIP version: 6.4",
    "nvcc": "echo Cuda compilation tools, release 13.0",
    "dpkg-query": "printf installed",
    "tests/bin/zest-test-require": 'echo "$ZEST_TEST_REQUIRE is required"; act device',
    "ctest": "seq 1000; act tests && echo '1/1 Test #1: library ... Passed'",
    "bin/zest-bench": 'echo "timed $*"; act timing',
}
ACT = 'act() { [ "$1" != "$FAILING" ] || { echo "the cause in $1"; return 3; }; }'


def check(folder, *arguments, failing=""):
    for name, body in MOCKS.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"#!/bin/sh\n{ACT}\n{body}\n")
        (folder / name).chmod(0o755)
    mocked = {"PATH": f"{folder}:{os.environ['PATH']}", "ZEST_CHECK_FOLDER": str(folder)}
    environment = os.environ | mocked | {"FAILING": failing}
    return subprocess.run([SCRIPT, *arguments], env=environment, capture_output=True, text=True)


def verdicts(report):
    return [line.split(",")[0][3:] for line in report.splitlines() if line.startswith("== ")]


@pytest.mark.parametrize(("vendor", "version"), [("hip", "version: 6.4"), ("cuda", "release 13.0")])
def test_a_sound_machine_gets_one_short_report(tmp_path, vendor, version):
    done = check(tmp_path, vendor, "-DMORE=a b")
    assert done.returncode == 0
    assert done.stdout == (tmp_path / "report.txt").read_text()
    assert verdicts(done.stdout) == [f"{step}: passed" for step in STEPS]
    for due in (version, f"{vendor} is required", "library ... Passed", f"gpu- -x {vendor}"):
        assert due in done.stdout
    assert len(done.stdout.splitlines()) < 50
    assert (tmp_path / "options").read_text().endswith(f"_{vendor.upper()}=ON -DMORE=a b\n")


@pytest.mark.parametrize("failing", STEPS)
def test_a_failure_is_reported_with_its_cause(tmp_path, failing):
    done = check(tmp_path, "hip", failing=failing)
    assert done.returncode != 0
    assert f"the cause in {failing}" in done.stdout
    # Timings are wanted even from a GPU that fails a test.
    reached = STEPS if failing == "tests" else STEPS[: STEPS.index(failing) + 1]
    assert verdicts(done.stdout) == [
        f"{step}: {'FAILED with status 3' if step == failing else 'passed'}" for step in reached
    ]


@pytest.mark.parametrize("arguments", [[], ["omp"], ["-DROCM_PATH=/opt"]])
def test_the_vendor_must_be_named(tmp_path, arguments):
    done = check(tmp_path, *arguments)
    assert (done.returncode, done.stderr[:6]) == (2, "Usage:")

"""ZEST_TEST_REQUIRE, with the devices hidden so that every machine gives the same answers."""

import json
import os
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ["ZEST_TEST_BUILD"])
SKIPPED = 77
SKIPPING = ["sh", "-c", f"exit {SKIPPED}"]


def run(required, program, *arguments, **variables):
    hidden = {"CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1"}
    return subprocess.run(
        [BUILD / "tests/bin" / program, *arguments],
        env=os.environ | hidden | {"ZEST_TEST_REQUIRE": required} | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def test_a_present_policy_passes_and_none_is_a_skip():
    assert run("serial", "zest-test-require").returncode == 0
    assert run("", "zest-test-require").returncode == SKIPPED


def test_each_missing_policy_is_named():
    done = run("cuda,serial,hip", "zest-test-require")
    assert done.returncode == 1
    assert "CUDA is not available" in done.stdout
    assert "HIP is not available" in done.stdout


@pytest.mark.parametrize("required", ["cud", "cudas", "serial,gpu", "cuda hip", ",cuda"])
def test_an_unknown_name_is_an_error(required):
    done = run(required, "zest-test-require", "serial", "true")
    assert done.returncode == 1
    assert "is not serial, omp, cuda or hip" in done.stdout


@pytest.mark.parametrize(
    "command", [["zest-test-require", "hip", *SKIPPING], ["zest-test-policy", "hip"]]
)
def test_only_a_named_policy_loses_its_skip(command):
    assert run("hip", *command).returncode == 1
    assert run("cuda", *command).returncode == SKIPPED


def test_a_present_policy_may_still_skip_for_another_reason():
    assert run("serial", "zest-test-require", "serial", *SKIPPING).returncode == SKIPPED


def launch(launcher, *arguments, required="serial"):
    return run(required, "zest-test-require", *arguments, ZEST_TEST_LAUNCHER=launcher)


def test_the_trial_and_the_test_each_run_under_the_launcher():
    launcher = """env 'WHERE=in here' sh -c 'echo launched; exec "$@"' -"""
    done = launch(launcher, "serial", "sh", "-c", 'echo "$WHERE, $0"; exit 77', "a  $b *")
    first, trial, *rest = done.stdout.splitlines()
    assert (first, rest) == ("launched", ["launched", "in here, a  $b *"])
    assert "works on" in trial
    assert done.returncode == SKIPPED
    assert launch(launcher).stdout.startswith("launched\nA required policy works")


def test_a_launcher_hides_no_failure():
    assert launch("env", "hip", "true", required="hip").returncode == 1
    assert launch("no-such-launcher", "serial", "true").returncode == 127
    assert launch("", "serial", "false").returncode == 1


def test_ctest_guards_the_tests_of_every_vendor(tmp_path):
    (tmp_path / "CTestTestfile.cmake").write_text(f'subdirs("{BUILD}")')
    listing = subprocess.check_output(["ctest", "--show-only=json-v1"], cwd=tmp_path)
    commands = {test["name"]: test.get("command") for test in json.loads(listing)["tests"]}
    for vendor in ("cuda", "hip"):
        for suite in ("library", "gpu", "zfp-word64"):
            program, policy, *_ = commands[f"{suite}-{vendor}"]
            assert (Path(program).name, policy) == ("zest-test-require", vendor)

"""Finds the programs under test. Every test runs in an empty folder of its own."""

import os
import shutil
from pathlib import Path

import pytest
from helpers import Program

SKIPPED = 77


def pytest_addoption(parser):
    parser.addoption("--build", default="build", help="the build folder, or an installation")
    parser.addoption("--zfp", default="zfp", help="zfp's own command")
    parser.addoption("--libzfp", default="libzfp.so.1", help="zfp's own library")
    parser.addoption("--policy", default="omp", help="the back end for the real fields")


def pytest_sessionfinish(session):
    """Tells CTest when nothing could run."""
    stats = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if session.exitstatus == 0 and not stats.get("passed"):
        session.exitstatus = SKIPPED


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def build(pytestconfig):
    return pytestconfig.invocation_params.dir / pytestconfig.getoption("--build")


@pytest.fixture(scope="session")
def zest(build):
    return Program(build / "bin/zest")


@pytest.fixture(scope="session")
def bench(build):
    return Program(build / "bin/zest-bench")


@pytest.fixture(scope="session")
def compress_whole(build):
    return Program(build / "tests/bin/compress-whole")


@pytest.fixture(scope="session")
def zfp(pytestconfig):
    name = pytestconfig.getoption("--zfp")
    path = shutil.which(name) or name
    return Program(pytestconfig.invocation_params.dir / path)


@pytest.fixture(scope="session")
def real_fields(pytestconfig):
    folder = os.environ.get("ZEST_TEST_DATA")
    if not folder:
        pytest.skip("ZEST_TEST_DATA is not set")
    return pytestconfig.invocation_params.dir / Path(folder)

"""pip builds a wheel from a git URL, and that works in a fresh environment, far from its build."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import zestpy

SOURCE = Path(__file__).parents[2]
# The same C has just been compiled, and it and the kernels would take many minutes to repeat.
CHEAPLY = [
    f"--config-settings=cmake.define.CMAKE_C_COMPILER_LAUNCHER={SOURCE}/tests/python/reuse-object",
    "--config-settings=cmake.define.ZEST_WITH_CUDA=OFF",
    "--config-settings=cmake.define.ZEST_WITH_HIP=OFF",
]


def run(*command, **options):
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.check_output(command, env=clean, text=True, **options)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    clone = folder / "clone"
    for name in run("git", "ls-files", "-coz", "--exclude-standard", cwd=SOURCE).split("\0"):
        if (SOURCE / name).is_file():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(SOURCE / name, clone / name)
    git = "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for step in (
        ["init", "-b", "main"],
        ["add", "."],
        ["commit", "--no-verify", "--no-gpg-sign", "-m", "copy"],
    ):
        run(*git, *step, cwd=clone)
    pip = sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder
    run(*pip, *CHEAPLY, f"git+{clone.as_uri()}")
    shutil.rmtree(clone)
    return next(folder.glob(f"zestpy-{zestpy.__version__}-*.whl"))


@pytest.fixture(scope="module")
def programs(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    pip = sys.executable, "-m", "pip", "--python", folder / "bin/python"
    run(*pip, "install", "--no-compile", wheel)
    return folder / "bin"


def test_the_wheel_has_its_types_and_one_library(wheel):
    names = [name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name]
    assert {"zestpy/py.typed", "zestpy/_core.pyi"} <= set(names)
    assert [name for name in names if "libzest.so" in name] == ["zestpy/lib/libzest.so"]
    assert all(name.startswith("zestpy/") for name in names)


def test_its_filter_and_entry_points_serve_other_programs(programs):
    (package,) = programs.parent.glob("lib/*/site-packages/zestpy")
    plugins = f"HDF5_PLUGIN_PATH={package}/lib/zest/hdf5"
    run("env", plugins, "h5dump", SOURCE / "tests/golden/filter_1.h5")
    (entry_points,) = package.parent.glob("zestpy-*.dist-info/entry_points.txt")
    assert "zest = zestpy.zarr:Zest" in entry_points.read_text()


def test_the_package_and_its_command_need_only_numpy(programs, tmp_path):
    save = "import zestpy; zestpy.save('a.zfp', [1.0, 2.0, 3.0], tolerance=0.01)"
    run(programs / "python", "-c", save, cwd=tmp_path)
    run(programs / "zest", "-z", "a.zfp", "-o", "a.npy", cwd=tmp_path)
    load = "import numpy; print(numpy.load('a.npy').round(1))"
    assert run(programs / "python", "-c", load, cwd=tmp_path) == "[1. 2. 3.]\n"

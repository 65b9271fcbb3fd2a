"""The fields in ZEST_TEST_DATA go through one back end with zfp's bytes and values.

pytest tests/utils/test_real_fields.py --build build --policy cuda --zfp path/to/zfp
"""

import shlex

import numpy as np
import pytest
from helpers import fields_in, flags, padded, read, save, wave


@pytest.fixture
def policy(zest, pytestconfig):
    name = pytestconfig.getoption("--policy")
    probe = zest.attempt(f"{save(wave((4,)))} -r 8 -x {name}")
    if probe.returncode and "not available" in probe.stderr:
        pytest.skip(probe.stderr)
    return name


@pytest.mark.parametrize("mode", ["-r 8", "-a {tolerance}"])
def test_round_trip(zest, zfp, real_fields, policy, mode):
    for path, field in fields_in(real_fields):
        setting = mode.format(tolerance=1e-3 * float(np.ptp(field[field < 1e30])))
        options = f"{flags(field)} -i {shlex.quote(str(path))} {setting} -h"
        zfp(f"{options} -z their.zfp -o their.raw")
        zest(f"{options} -x {policy} -z our.zfp")
        assert read("our.zfp") == padded(read("their.zfp")), path.name
        assert zest(f"-x {policy} -z their.zfp -o -").stdout == read("their.raw"), path.name


def test_index_added_to_a_zfp_file(zest, zfp, real_fields, policy):
    for path, field in fields_in(real_fields):
        options = f"{flags(field)} -i {shlex.quote(str(path))} -p 14 -h"
        zfp(f"{options} -z f.zfp -o their.raw")
        zest(f"-x {policy} -z f.zfp --index")
        assert read("f.zfp") == zest(f"{options} -x serial --index -z -").stdout, path.name
        assert zest(f"-x {policy} -z f.zfp --slab 64K -o -").stdout == read("their.raw"), path.name


def test_land_mask_in_slabs(zest, real_fields, policy):
    path = real_fields / "pop_temp_fill_320x384.f32"
    field = np.fromfile(path, "float32")
    options = f"-f -2 320 384 -i {shlex.quote(str(path))} -a 0.01 -h --fill 9.96921e36 --index"
    zest(f"{options} -x {policy} --slab 64K --verify -z f.zfp")
    assert read("f.zfp") == zest(f"{options} -x serial -z -").stdout
    back = np.frombuffer(zest(f"-x {policy} --slab 64K -z f.zfp -o -").stdout, "float32")
    assert np.abs(back - field).max() <= 0.01
    box = zest(f"-x {policy} -z f.zfp --region 5:300,70:90 -o -").stdout
    assert box == back.reshape(384, 320)[70:90, 5:300].tobytes()

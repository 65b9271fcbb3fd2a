"""What scripts/check_whole_wave.py takes for a register that spilled scalars share."""

import runpy
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parents[2] / "scripts"
RELOAD = """
\ts_or_saveexec_b64 s[100:101], -1     // 000000001000: BEE421C1
\tv_accvgpr_read_b32 v131, a1
\ts_mov_b64 exec, s[100:101]
\tv_writelane_b32 v131, s4, 0
\tv_readlane_b32 s4, v131, 0
"""


@pytest.mark.parametrize(
    ("other", "shared"),
    [
        ("v_mov_b32_e32 v13, v131", set()),
        ("ds_write_b32 v131, v2", set()),
        ("v_mov_b32_e32 v131, 0", {131}),
        ("v_lshlrev_b64 v[130:131], 1, v[2:3]", {131}),
    ],
)
def test_only_an_ordinary_write_to_the_same_register_counts(monkeypatch, other, shared):
    monkeypatch.syspath_prepend(SCRIPTS)
    shared_registers = runpy.run_path(SCRIPTS / "check_whole_wave.py")["shared_registers"]
    assert shared_registers(f"{RELOAD}\t{other}\n") == shared

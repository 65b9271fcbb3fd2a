"""scripts/check_loop_exits.py on the outline of two nested loops."""

import subprocess
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "scripts/check_loop_exits.py"
GATHERING = "%done = call i64 @llvm.amdgcn.if.break.i64(i1 %stop, i64 %earlier)"
KERNEL = """define amdgpu_kernel void @walk() {{
  br label %outer
outer:
  br label %inner
inner:
  {inner}
  br i1 %leave, label %latch, label %inner
latch:
  {latch}
  %all = call i1 @llvm.amdgcn.loop.i64(i64 %done)
  br i1 %all, label %end, label %outer
end:
  ret void
}}
"""


def check(folder, text):
    (folder / "dump.ll").write_text(text)
    return subprocess.run([SCRIPT, folder / "dump.ll"], capture_output=True, text=True)


def test_an_exit_in_its_own_loop_passes(tmp_path):
    done = check(tmp_path, KERNEL.format(inner="", latch=GATHERING))
    assert (done.returncode, done.stdout) == (0, "1 divergent loops in 1 kernels\n")


def test_an_exit_in_an_inner_loop_fails(tmp_path):
    done = check(tmp_path, KERNEL.format(inner=GATHERING, latch=""))
    assert done.returncode == 1
    assert "walk has a loop" in done.stderr


def test_code_that_is_absent_or_not_understood_fails(tmp_path):
    sound = KERNEL.format(inner="", latch=GATHERING)
    assert "lacks the code" in check(tmp_path, sound + "remark: Function Name: other\n").stderr
    assert "not understood" in check(tmp_path, sound.replace("amdgcn.loop", "new")).stderr
    assert check(tmp_path, "").returncode == 1

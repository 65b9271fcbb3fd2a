"""scripts/check_layers.py on small trees."""

import json
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/check_layers.py"
SOUND = {
    "include/zest.h": "#include <stddef.h>",
    "src/codec/rule.h": '#include "zest.h"',
    "src/core/plan.h": '#include "codec/rule.h"',
    "src/serial/engine.h": "",
    "src/serial/single_block.h": '#include "serial/engine.h"',
    "src/zfp/blocks.c": '#include "serial/single_block.h"',
    "src/api/call.c": '#include "core/plan.h"\n#include "codec/rule.h"',
    "src/gpu/state.h": "#include ZEST_GPU_RUNTIME",
    "tests/any.c": '#include "core/plan.h"',
}


def check(root, files, *arguments):
    subprocess.run(["git", "init", "-q", root], check=True)
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text + "\n")
    return subprocess.run([SCRIPT, "--root", root, *arguments], capture_output=True, text=True)


def test_includes_that_go_down_pass(tmp_path):
    done = check(tmp_path, SOUND)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("src/codec/up.h", '#include "core/plan.h"', "may not include src/core/plan.h"),
        ("src/codec/up.h", '#  include "../core/plan.h"', "may not include src/core/plan.h"),
        ("src/core/aside.c", "#include <serial/engine.h>", "may not include src/serial/engine.h"),
        ("src/zfp/more.c", '#include "serial/engine.h"', "may not include src/serial/engine.h"),
        ("src/omp/gpu.c", "#include ZEST_GPU_RUNTIME", "may not include ZEST_GPU_RUNTIME"),
        ("utils/command/main.c", '#include "codec/rule.h"', "may not include src/codec/rule.h"),
        ("src/loose.c", "", "no rule"),
        ("src/core/inner/file.c", "", "no rule"),
    ],
)
def test_a_broken_rule_is_named(tmp_path, name, text, complaint):
    done = check(tmp_path, SOUND | {name: text})
    assert done.returncode == 1
    assert done.stderr.startswith(name)
    assert complaint in done.stderr


def check_calls(root, calls):
    """`calls` gives, for each file's one function, the function that it calls."""
    entries = []
    (root / "src/api").mkdir(parents=True)
    for name, called in calls.items():
        source = root / f"src/api/{name}.c"
        source.write_text(f"void {called}(void); void {name}(void) {{ {called}(); }}")
        command = ["cc", "-o", f"{name}.o", "-c", str(source)]
        subprocess.run(command, cwd=root, check=True)
        entries.append({"directory": str(root), "file": str(source), "command": " ".join(command)})
    return check(root, {"compile_commands.json": json.dumps(entries)}, root)


def test_a_chain_of_calls_passes(tmp_path):
    done = check_calls(tmp_path, {"top": "middle", "middle": "bottom", "bottom": "abort"})
    assert (done.returncode, done.stderr) == (0, "")


def test_a_circle_is_spelt_out(tmp_path):
    done = check_calls(tmp_path, {"top": "one", "one": "two", "two": "three", "three": "one"})
    assert done.returncode == 1
    assert "src/api/three.c uses one of src/api/one.c" in done.stderr
    assert "top.c" not in done.stderr

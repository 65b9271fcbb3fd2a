"""Output appears whole or not at all, and reports say what happened."""

import contextlib
import json
import os
import pty
import re
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import flags, read, save, statistics, wave, write

F = wave()


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (200000, 200000))


def test_full_disk_leaves_both_files_as_they_were(zest):
    write("f.zfp", b"old stream")
    write("f.raw", b"old values")
    options = f"{save(F)} -r 8 -z f.zfp"
    zest.refuses(f"{options} -o f.raw", "cannot write f.raw", preexec_fn=limit_file_size)
    with open("/dev/full", "wb") as full:
        zest.refuses(f"{options} -o -", "No space left", stdout=full)
    zest.refuses(f"{options} -o absent/f.raw", "absent/f.raw")


def test_closed_pipe(zest):
    reader, writer = os.pipe()
    os.close(reader)
    write("f.zfp", b"old stream")
    zest.refuses(f"{save(F)} -r 8 -z f.zfp -o -", "Broken pipe", stdout=writer)
    os.close(writer)


def start_with_half_the_input(zest, options, **streams):
    command = zest.command(f"{flags(F)} -r 8 --slab 80K -i - {options}")
    process = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, **streams)
    process.stdin.write(F.tobytes()[: F.nbytes // 2])
    deadline = time.monotonic() + 60
    while not any(path.stat().st_size for path in Path().glob(".zest-*")):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return process


@pytest.mark.parametrize("name", ["INT", "TERM", "USR1", "USR2", "ALRM", "VTALRM", "PWR", "RTMAX"])
def test_interruption(zest, name):
    number = signal.Signals[f"SIG{name}"]
    write("f.zfp", b"old stream")
    with start_with_half_the_input(
        zest, "-z f.zfp", preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    ) as process:
        process.send_signal(number)
        assert process.wait() == -number
    assert os.listdir() == ["f.zfp"]
    assert read("f.zfp") == b"old stream"


def test_progress_on_a_terminal(zest):
    screen, terminal = pty.openpty()
    with start_with_half_the_input(zest, "-z f.zfp", stderr=terminal) as process:
        time.sleep(0.6)
        process.stdin.write(F.tobytes()[F.nbytes // 2 :])
    os.close(terminal)
    shown = b""
    while b"rate=" not in shown:
        shown += os.read(screen, 4096)
    os.close(screen)
    assert b"compressing: " in shown
    assert b"\r\x1b[Ktype=float" in shown


def test_no_binary_data_on_a_terminal(zest):
    screen, terminal = pty.openpty()
    for output in ["-z -", "-o -", f"-o {os.ttyname(terminal)}"]:
        zest.refuses(f"{save(F)} -r 8 {output}", "terminal", stdout=terminal)
    os.close(terminal)
    os.close(screen)


def test_named_pipe_and_null(zest):
    options = f"{save(F)} -r 8"
    os.mkfifo("pipe")
    with subprocess.Popen(zest.command(f"{options} -z pipe -o /dev/null")) as process:
        received = read("pipe")
    assert process.returncode == 0
    assert received == zest(f"{options} -z -").stdout
    assert Path("pipe").is_fifo()
    assert Path("/dev/null").is_char_device()


def test_replacing_keeps_links_and_permissions(zest):
    write("real", b"old")
    Path("real").chmod(0o640)
    Path("link").symlink_to("real")
    zest(f"{save(F)} -r 8 -z link -o new", umask=0o022)
    assert Path("link").is_symlink()
    assert len(read("real")) == F.size
    assert [Path(name).stat().st_mode & 0o777 for name in ["real", "new"]] == [0o640, 0o644]


@pytest.mark.parametrize("task", ["-z f.zfp --index", "-f -1 96000 -R -i in.raw -z f.zfp"])
def test_replacing_keeps_the_owner_and_attributes_and_warns_of_hard_links(zest, task):
    zest(f"{save(F)} -a 0.1 -h -z f.zfp")
    old = read("f.zfp")
    owner = (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown("f.zfp", *owner)
    os.link("f.zfp", "twin")
    with contextlib.suppress(OSError):  # not every file system has them
        os.setxattr("f.zfp", "user.run", b"17")
    attributes = {name: os.getxattr("f.zfp", name) for name in os.listxattr("f.zfp")}

    assert "1 other hard link" in zest(f"{task} -q").stderr
    status = Path("f.zfp").stat()
    assert (status.st_uid, status.st_gid) == owner
    assert {name: os.getxattr("f.zfp", name) for name in os.listxattr("f.zfp")} == attributes
    assert read("twin") == old != read("f.zfp")


def test_the_only_copy_is_replaced_only_once_the_new_one_is_on_the_disk(zest, build):
    zest(f"{save(F)} -a 0.1 -h -z f.zfp")
    preload = {**os.environ, "LD_PRELOAD": str(build / "tests/bin/libfailing-sync.so")}
    zest.refuses("-z f.zfp --index", "Input/output error", env=preload)


@pytest.mark.parametrize("closed", ["2>&-", ">&-", ">&- 2>&-", "<&- >&- 2>&-"])
def test_closed_descriptors_leave_messages_out_of_the_files(zest, closed):
    field = np.array([1, 2, np.nan, 4], "float32")
    options = f"{save(field)} -a 0.01 -h --fill 7"
    expected = zest(f"{options} -z - -o due.raw").stdout
    if "<" not in closed:
        options = options.replace("in.raw", "-") + " <in.raw"
    subprocess.run(f"{zest.path} {options} -z f.zfp -o f.raw {closed}", shell=True, check=True)
    assert (read("f.zfp"), read("f.raw")) == (expected, read("due.raw"))


@pytest.mark.parametrize("use", ["-i in.raw -z - >&-", "-i in.raw --json >&-", "-i - -z f.zfp <&-"])
def test_a_closed_descriptor_that_is_needed_is_an_error(zest, use):
    save(F)
    command = f"{zest.path} {flags(F)} -r 8 {use}"
    result = subprocess.run(command, shell=True, check=False, capture_output=True)
    assert result.returncode == 1
    assert b"Bad file descriptor" in result.stderr


def test_standard_output_is_appended_to(zest):
    write("log", b"start")
    with open("log", "ab") as log:
        zest(f"{save(F)} -R -o -", stdout=log)
    assert read("log") == b"start" + F.tobytes()


def test_json_statistics(zest):
    options = f"{save(F)} --relative 1e-3 -s"
    line = statistics(zest(options))
    report = json.loads(zest(f"{options} --json --timing").stdout)
    for name in ["raw", "zfp", "ratio", "rmse", "maxe", "psnr", "tolerance"]:
        assert report[name] == pytest.approx(float(line[name]), rel=5e-3)
    assert report["maxe"] <= report["tolerance"] == 1e-3 * (float(F.max()) - float(F.min()))
    timing = report["timing"]
    assert 0 < timing["kernels"] < timing["kernels"] + timing["io"] <= timing["total"]


def test_json_stays_valid_and_out_of_the_data(zest):
    result = zest(f"{save(F)} -R -s --json -o -")
    assert result.stdout == F.tobytes()
    assert json.loads(result.stderr)["psnr"] is None


def test_info(zest):
    field = F.copy()
    field[1, 2, 3:8] = np.nan
    zest(f"{save(field)} -a 0.3 -h --index --checksum -z f.zfp")
    info = json.loads(zest("--info --json -z f.zfp").stdout)
    assert info["index_bytes"] > 0
    expected = {"type": "float", "nx": 100, "shape": [20, 48, 100], "mode": "accuracy"}
    expected |= {"tolerance": 0.25, "zfp": len(read("f.zfp")), "missing": 5, "checksum": True}
    assert {name: info[name] for name in expected} == expected
    text = zest("--info -z -", read("f.zfp")).stdout.decode()
    assert "100x48x20 (x first), or --shape 20,48,100" in text
    assert "accuracy 0.25" in text


@pytest.mark.parametrize("manual", ["docs/command.md", "utils/zest.1"])
def test_manuals_name_every_option(zest, manual):
    text = (Path(__file__).parents[2] / manual).read_text().replace("\\-", "-")
    options = set(re.findall(r"--[a-z-]+", zest("--help").stdout.decode()))
    assert {name for name in options if name not in text} <= {"--help", "--version"}

"""Cut and corrupt streams, and promises that cannot be kept."""

import json

import numpy as np
import pytest
from helpers import flags, load, read, save, wave, write

SMALL = wave((6, 9))


@pytest.mark.parametrize("extras", ["", "--index --checksum --fill 15"])
def test_stream_cut_at_every_length(zest, zfp, extras):
    source = save(SMALL)
    stream = zest(f"{source} -a 0.5 -h {extras} -z -").stdout
    needed = len(stream if extras else zfp(f"{source} -a 0.5 -h -z -").stdout.rstrip(b"\0"))
    for length in range(needed):
        write("cut.zfp", stream[:length])
        path = "-" if length % 2 else "cut.zfp"
        zest.refuses(f"-z {path} -o f.raw", "cut short", data=stream[:length])


@pytest.mark.parametrize("mode", ["-r 8", "-a 0.01"])
def test_trailer_cut_without_a_header(zest, mode):
    plain = zest(f"{save(SMALL)} {mode} -z -").stdout
    stream = zest(f"{save(SMALL)} {mode} --checksum -z -").stdout
    options = f"{flags(SMALL)} {mode} -z - -o f.raw"
    # Fewer than four bytes of the magic may be chance.
    for length in range(len(plain) + 1, len(plain) + 4):
        assert "left over" in zest(options, data=stream[:length]).stderr
    for length in range(len(plain) + 4, len(stream), 7):
        zest.refuses(options, "inside its trailer", data=stream[:length])
    zest.refuses(f"{options} --expect-trailer", "has none", data=plain)
    zest.refuses(f"{options} --fill 0", "has none", data=plain)
    zest.refuses(f"{options} --checksum", "no checksum", data=plain)


@pytest.mark.parametrize("kind", ["chained", "parallel"])
def test_checksum_finds_any_changed_byte(zest, kind):
    stream = zest(f"{save(SMALL)} -a 0.5 -h --checksum={kind} -z -").stdout
    assert f"stored, {kind}".encode() in zest("-z - --info", data=stream).stdout
    for at in range(len(stream)):
        damaged = bytearray(stream)
        damaged[at] ^= 0x10
        result = zest.refuses("-z - -o - --checksum", data=bytes(damaged))
        assert result.stdout == b""


@pytest.mark.parametrize("task", ["-o f.raw", "--info", "--index", "--region 0:1,0:1,0:1"])
def test_header_that_claims_too_much(zest, task):
    stream = bytearray(zest(f"{save(wave((4, 4, 4)))} -a 0.5 -h -z -").stdout)
    field = int.from_bytes(stream[4:12], "little") | (2**48 - 1) << 4
    stream[4:12] = field.to_bytes(8, "little")
    write("f.zfp", stream)
    for path in ["f.zfp", "-"]:
        zest.refuses(f"-z {path} {task}", "do not hold 65536x65536x65536", data=bytes(stream))


@pytest.mark.parametrize("header", ["-h", ""])
def test_nan_is_kept_without_being_asked(zest, header):
    field = np.array([1, 2, np.nan, 4, -np.inf, 6], "float32")
    assert "kept 2 NaN or infinite" in zest(f"{save(field)} -a 1e-3 {header} -z f.zfp").stderr
    zest(f"{flags(field)} -a 1e-3 {header} -z f.zfp -o f.raw")
    np.testing.assert_allclose(load("f.raw", field), field, atol=1e-3)


def test_fill_that_matches_nothing(zest):
    assert "no value equals --fill -999" in zest(f"{save(SMALL)} -a 0.1 --fill -999").stderr


@pytest.mark.parametrize(
    ("field", "mode", "remedy"),
    [
        (np.array([10, 11, 1e36, 13], "float32"), "-a 0.01", "--fill"),
        (np.array([1e6, 0.001, 0.002, 0.003], "float32"), "-a 1e-4", "reversible"),
        (np.array([10, 21, 33, 47], "int32"), "-a 0.001", "reversible"),
        (np.full(4, 2**31 - 1, "int32"), "-r 8", "reversible"),
    ],
)
def test_broken_promise_warns_or_fails_verification(zest, field, mode, remedy):
    options = f"{save(field)} {mode} -q"
    (warning,) = zest(options).stderr.splitlines()
    assert remedy in warning
    assert len(json.loads(zest(f"{options} --json").stdout)["warnings"]) == 1
    zest.refuses(f"{options} --verify -z f.zfp", "--verify failed")


@pytest.mark.parametrize("mode", ["-a 0.01", "--relative 1e-4", "-R", "-r 4"])
def test_kept_promise_passes_verification(zest, mode):
    field = wave()
    field[3, 4, 5:7] = [1e36, np.nan]
    options = f"{save(field)} {mode} --fill 1e36 -q"
    assert zest(f"{options} --verify -z f.zfp").stderr == ""
    assert read("f.zfp") == zest(f"{options} -z -").stdout

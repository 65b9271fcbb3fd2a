"""Losses and likely mistakes get a warning, which -q keeps and --json lists; sound data, none."""

import json
import shlex

import numpy as np
import pytest
from helpers import fields_in, flags, read, save, wave, write

OLD_ZFP = bytes.fromhex("7a667005320000000000f0ff00800fe7a4875710b3") + bytes(11)
TIGHT_ERROR = bytes.fromhex("7a667005720000000000c0ca05310b00003868710b000000")
OCEAN = "pop_temp_fill_320x384.f32"


def warnings_of(zest, options):
    printed = zest(f"{options} -q").stderr.splitlines()
    listed = json.loads(zest(f"{options} --json").stdout)["warnings"]
    printed = [line for line in printed if line.startswith("zest: warning: ")]
    assert len(printed) == len(listed)
    assert all(sentence in line for sentence, line in zip(listed, printed, strict=True))
    return listed


def with_land(dtype, fill):
    field = wave((30, 40), dtype)
    field[20:, :7] = fill
    return field


@pytest.mark.parametrize(
    ("field", "mode", "words"),
    [
        (with_land("float32", 9.96921e36), "--relative 1e-3", "9.96920997e+36"),
        (with_land("float64", -99999), "--relative 1e-3 --slab 1K", "-99999"),
        (np.array([-np.finfo("float32").max, 1, 2, 3], "float32"), "-r 8", "infinity"),
        (np.array([-np.finfo("float32").max, 1, 2, 3], "float32"), "-p 16", "infinity"),
        (np.array([0, 1e-4, 2e-4, 1e-4], "float32"), "-a 0.01 --fill 0", "as the fill"),
        (np.array([100, 200, 300, 400], "int32"), "-p 16", "shift them up"),
        (np.arange(4000, dtype="int64"), "-r 4 --slab 1K", "shift them up"),
    ],
)
def test_lost_values(zest, field, mode, words):
    options = f"{save(field)} {mode}"
    (warning,) = warnings_of(zest, options)
    assert words in warning
    zest.refuses(f"{options} --verify -z f.zfp", "--verify failed")


def test_integers_are_judged_as_a_field_not_a_slab(zest):
    field = (np.arange(4000, dtype="int32") ** 2) << 6
    assert not warnings_of(zest, f"{save(field)} -p 12 --slab 256")


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_nan_does_not_hide_an_unmatched_fill(zest, dtype):
    source = save(np.array([1, 2, -np.nan, 4], dtype))
    (warning,) = warnings_of(zest, f"{source} -a 0.01 --fill -999")
    assert "no value equals --fill -999" in warning
    assert not warnings_of(zest, f"{source} -a 0.01 --fill nan")
    assert not warnings_of(zest, f"{save(with_land(dtype, -999))} -a 0.01 --fill -999 --slab 1K")


def test_warnings_when_decoding(zest):
    stream = zest(f"{save(wave((8, 8)))} -a 0.01 -h -z -").stdout
    write("f.zfp", stream + stream)
    ignored, left_over = warnings_of(zest, "-z f.zfp -r 8 -o f.raw")
    assert "-r is ignored" in ignored
    assert "another stream" in left_over
    assert "may be wrong" not in left_over


def test_stream_of_an_old_zfp(zest):
    write("f.zfp", OLD_ZFP)
    (warning,) = warnings_of(zest, "-z f.zfp -o f.raw")
    assert "0.5.3" in warning
    assert np.fromfile("f.raw", "float32").tolist() == [1, 2, 3, 4]
    assert zest("-z - -o -", OLD_ZFP).stdout == read("f.raw")
    zest("-z f.zfp --index")
    assert not warnings_of(zest, "-z f.zfp -o f.raw")


def test_stream_of_a_zfp_with_tight_errors(zest):
    write("f.zfp", TIGHT_ERROR)
    (warning,) = warnings_of(zest, "-z f.zfp -o f.raw")
    assert "may be wrong" in warning
    assert "ZFP_WITH_TIGHT_ERROR" in warning


@pytest.mark.parametrize("mode", ["-a 0.01", "-r 8", "-p 16", "-R"])
@pytest.mark.parametrize("kept", [[(0, 32)], [(0, 84)], [(0, 32), (84, 96)]])
def test_partial_header(zest, mode, kept):
    bits = np.unpackbits(
        np.frombuffer(zest(f"{save(wave((20, 30)))} {mode} -h -z -").stdout, "uint8"),
        bitorder="little",
    )
    parts = [bits[begin:end] for begin, end in [*kept, (96, None)]]
    write("f.zfp", np.packbits(np.concatenate(parts), bitorder="little").tobytes())
    assert "part of a header" in zest.attempt("-z f.zfp -o f.raw -q").stderr


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "int64"])
def test_bytes_in_the_other_order(zest, dtype):
    field = wave((30, 40), dtype)
    assert "try --big-endian" in warnings_of(zest, f"{save(field.byteswap())} -p 32")[0]
    assert not warnings_of(zest, f"{save(field.byteswap())} -R --big-endian")
    assert "without --big-endian" in warnings_of(zest, f"{save(field)} -p 32 --big-endian")[0]


@pytest.mark.parametrize(
    "field",
    [
        np.random.default_rng(1).standard_normal(5000).astype("float32"),
        np.random.default_rng(1).integers(-5, 5, 5000).astype("float64"),
        np.random.default_rng(1).integers(-60, 60, 5000, "int32") << 24,
        10 ** np.random.default_rng(1).uniform(-30, 30, 5000),
    ],
)
def test_rough_values_are_not_taken_for_swapped_ones(zest, field):
    assert not warnings_of(zest, f"{save(field)} -p 20")


@pytest.mark.parametrize(
    "mode",
    [
        *(f"-r {rate}" for rate in [1, 8, 32]),
        *(f"-p {precision}" for precision in [4, 16, 32]),
        *(f"--relative {fraction}" for fraction in [1, 0.1, 1e-2, 1e-3, 1e-5]),
        "-R",
        "-c 16 512 24 -40",
    ],
)
def test_real_fields_raise_none(zest, real_fields, mode):
    for path, field in fields_in(real_fields):
        fill = "--fill 9.96921e36" if path.name == OCEAN else ""
        source = f"{flags(field)} -i {shlex.quote(str(path))} {fill}"
        assert zest(f"{source} {mode} -h -q --verify -z f.zfp").stderr == "", path.name
        assert zest("-q -z f.zfp -o f.raw").stderr == "", path.name


def test_real_ocean_without_its_fill(zest, real_fields):
    source = f"-f -2 320 384 -i {shlex.quote(str(real_fields / OCEAN))} --relative 1e-3"
    (warning,) = warnings_of(zest, source)
    named = warning.split()[2]
    assert not warnings_of(zest, f"{source} --fill {named}")

"""Mistakes that zfp passes over in silence, and others that people make."""

import struct

import numpy as np
import pytest
from helpers import flags, load, read, save, statistics, wave, write

F = wave()
SHAPE = flags(F)
MARKER = struct.pack("<i", F.nbytes)


@pytest.mark.parametrize("through", ["in.raw", "-"])
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (F.astype("float64").tobytes(), "type double"),
        (bytes(512) + F.tobytes(), "512 may be a header"),
        (MARKER + F.tobytes() + MARKER, "starts with a Fortran record marker"),
        (MARKER[::-1] + F.tobytes() + MARKER[::-1], "starts with a Fortran record marker"),
        (F.tobytes() * 3, "3 such fields"),
        (F.tobytes()[:-4], "cut short"),
        (b"", "cut short"),
        (b"\x89HDF\r\n" + F.tobytes(), "HDF5"),
    ],
    ids=lambda value: value if isinstance(value, str) else len(value),
)
def test_file_of_the_wrong_size(zest, data, cause, through):
    write("in.raw", data)
    sizes = [f"has {len(data)} bytes", f"takes {F.nbytes}"]
    zest.refuses(f"{SHAPE} -r 8 -i {through} -z f.zfp", *sizes, cause, data=data)


def test_floats_taken_for_doubles(zest):
    save(F)
    zest.refuses("-d -3 100 48 20 -r 8 -i in.raw", "type float")


def test_endless_input(zest):
    zest.refuses(f"{SHAPE} -r 8 -i /dev/zero -z f.zfp", "at least")


def test_header_is_used_or_pointed_out(zest):
    zest(f"{save(F)} -r 8 -h -z f.zfp -o f.raw")
    assert zest("-z f.zfp -o -").stdout == read("f.raw")
    assert zest(f"{SHAPE} -r 8 -h -z f.zfp -o -").stdout == read("f.raw")
    zest.refuses(f"{SHAPE} -r 8 -z f.zfp -o g.raw", "starts with a header", "100x48x20 float")
    zest.refuses("-d -h -z f.zfp -o g.raw", "100x48x20 float")
    assert "the header says rate 8" in zest("-r 4 -z f.zfp").stderr
    assert zest(f"{SHAPE} -r 8 --no-header -z f.zfp -o -").stdout != read("f.raw")


def test_stream_without_a_header(zest):
    zest(f"{save(F)} -r 8 -z f.zfp")
    zest.refuses("-z f.zfp -o f.raw", "does not start with a zfp header")
    zest.refuses(f"{SHAPE} -z f.zfp -o f.raw", "mode")
    zest.refuses(f"{SHAPE} -r 9 -z f.zfp -o f.raw", "cut short", "mode is wrong")
    assert "left over" in zest(f"{SHAPE} -r 7 -z f.zfp").stderr


@pytest.mark.parametrize(
    "outputs", ["-z in.raw", "-z ./soft", "-z hard", "-o in.raw", "-z new -o ./new", "-z - -o -"]
)
def test_one_file_in_two_roles(zest, tmp_path, outputs):
    source = save(F)
    (tmp_path / "soft").symlink_to("in.raw")
    (tmp_path / "hard").hardlink_to("in.raw")
    zest.refuses(f"{source} -r 8 {outputs}", "same file")


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ("-a 1e-3 -r 2", "-a and -r are two modes"),
        ("-R --relative 0.1", "two modes"),
        ("-a -1", "-a: '-1'"),
        ("-a 0,001", "-a: '0,001'"),
        ("-a nan", "-a: 'nan'"),
        ("-a 1e-999", "-a: '1e-999'"),
        ("-r abc", "-r: 'abc'"),
        ("-r 8x", "-r: '8x'"),
        ("-r 0", "-r:"),
        ("-p 1.5", "-p: '1.5'"),
        ("-c 1 2", "-c needs more"),
        ("-c 9 5 64 0", "minbits"),
        ("", "choose a mode"),
        ("-r 8 -d", "two types"),
        ("-r 8 --shape 20,48,100", "already given"),
        ("-r 8 -x opencl", "'opencl'"),
        ("-r 8 -x omp=two", "'two'"),
        ("-r 8 --fill 1e39", "--fill"),
        ("-r 8 --slab 1X", "--slab"),
        ("-r 8 extra.raw", "'extra.raw'"),
        ("-r 8 --colour", "--colour"),
        ("-r 8 --region 0:1", "--region"),
    ],
)
def test_bad_arguments(zest, options, phrase):
    zest.refuses(f"{save(F)} -z f.zfp {options}", phrase)


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ("-f -2 0 4 -i in.raw", "'0'"),
        ("-f --shape 4,0 -i in.raw", "0x4 float takes 0"),
        ("-f --shape 4,-1 -i in.raw", "not a list of lengths"),
        ("-t f128 -1 4 -i in.raw", "f16, bf16, c64, c128"),
        ("-f --shape 1,2,3,4,5,6,7,8,9 -i in.raw", "the limit is 8"),
        ("-f -2 4294967296 4294967296 -i in.raw", "too large"),
        ("-f -i in.raw", "shape"),
        ("-1 4 -i in.raw", "type"),
        ("-f -1 4 -i absent", "absent: No such file"),
        ("-f -1 4 -i .", "directory"),
        ("-f -3 96000 1 1 -h -i in.raw", "without a header"),
    ],
)
def test_bad_inputs(zest, options, phrase):
    save(F)
    zest.refuses(f"{options} -r 8 -z f.zfp", phrase)


def test_no_back_end_stands_in_for_another(zest):
    source = save(F)
    results = {name: zest.attempt(f"{source} -r 8 --timing -x {name}") for name in ["cuda", "hip"]}
    for name, result in results.items():
        assert ("not available" if result.returncode else f"({name}, ") in result.stderr


@pytest.mark.parametrize("shape", ["20,48,100", "'(20, 48, 100)'", "'20x48x100\r'", "20x48x100"])
def test_shape_is_in_c_order(zest, shape):
    expected = zest(f"{save(F)} -a 1e-3 -z -").stdout
    assert zest(f"-f --shape {shape} -i in.raw -a 1e-3 -z -").stdout == expected


def test_axis_of_length_one_gets_a_hint(zest):
    result = zest(f"{save(F[:1])} -r 8 -z -")
    assert len(result.stdout) == 4 * len(zest(f"{save(F[0])} -r 8 -z -").stdout)
    assert "as 2D, 100x48" in result.stderr


def test_statistics_leave_missing_values_out(zest):
    field = F.copy()
    field[0, 0, :3] = [np.nan, np.inf, 1e36]
    line = statistics(zest(f"{save(field)} -a 0.01 --fill 1e36 -s -o f.raw"))
    valid = field < 1e30
    errors = np.abs(load("f.raw", field)[valid].astype(float) - field[valid])
    rmse = np.sqrt(np.mean(errors**2))
    assert line["missing"] == "3"
    assert float(line["maxe"]) == pytest.approx(errors.max(), rel=1e-3)
    assert float(line["psnr"]) == pytest.approx(
        20 * np.log10(np.ptp(field[valid]) / (2 * rmse)), abs=0.01
    )


def test_statistics_of_huge_doubles(zest):
    small = statistics(zest(f"{save(wave(dtype='float64'))} -r 8 -s"))
    huge = statistics(zest(f"{save(wave(dtype='float64') * 2.0**900)} -r 8 -s"))
    assert huge["psnr"] == small["psnr"]


@pytest.mark.parametrize("first", ["-r 8", "-a 1e-3", "-a 1e-3 --index", "-r 8 --checksum"])
@pytest.mark.parametrize("second", ["-r 4", "-a 1e-3 --index"])
def test_two_streams_in_one_file(zest, first, second):
    stream = zest(f"{save(F)} {first} -h -z - -o f.raw").stdout
    rest = zest(f"{save(F[::-1])} {second} -h -z -").stdout
    write("two.zfp", stream + rest)
    for path in ["two.zfp", "-"]:
        result = zest(f"-z {path} -o -", stream + rest)
        assert result.stdout == read("f.raw")
        assert f"{len(rest)} bytes are left over" in result.stderr


def test_help_and_version(zest):
    assert b"--region" in zest("--help").stdout
    assert zest("--version").stdout.startswith(b"zest 1.")
    zest.refuses("", "--help")

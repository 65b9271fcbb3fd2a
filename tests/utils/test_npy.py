"""NumPy's files, and big-endian raw ones."""

import bz2
import gzip
import lzma

import numpy as np
import pytest
from helpers import flags, npy_bytes, read, save, wave, write


def with_header(text, array):
    return b"\x93NUMPY\x01\x00" + len(text).to_bytes(2, "little") + text.encode() + array.tobytes()


@pytest.mark.parametrize("dtype", ["<f4", ">f4", "<f8", ">f8", "<i4", ">i8"])
@pytest.mark.parametrize("shape", [(50,), (13, 22), (9, 14, 23), (5, 6, 7, 9)])
def test_every_layout_gives_the_raw_files_stream(zest, shape, dtype):
    field = wave(shape, np.dtype(dtype).name)
    expected = zest(f"{save(field)} -p 20 -h -z -").stdout
    for order, version in [("C", (1, 0)), ("F", (2, 0)), ("F", (3, 0))]:
        data = npy_bytes(field.astype(dtype, order=order), version)
        write("in.npy", data)
        source = "-i - --slab 600" if version == (3, 0) else "-i in.npy"
        assert zest(f"{source} -p 20 -h -z -", data).stdout == expected


@pytest.mark.parametrize("shape", [(1,), (50,), (9, 14, 23)])
def test_output_is_what_numpy_reads(zest, shape):
    field = wave(shape, "float64")
    zest(f"{save(field)} -R -h -z f.zfp")
    zest("-z f.zfp -o f.npy")
    np.testing.assert_array_equal(np.load("f.npy"), field, strict=True)
    assert zest("-z f.zfp -o - --npy").stdout == read("f.npy")


@pytest.mark.parametrize(
    "header",
    [
        "{'shape': (2L, 3L), 'fortran_order': False, 'descr': '<f4'}\n",
        '{"descr":"=f4","fortran_order":False,"shape":(2,3,),}',
        "{ 'descr' : '<f4' ,\r\n 'fortran_order' : False , 'shape' : ( 2 , 3 ) }   \r\n",
    ],
)
def test_headers_from_other_writers(zest, header):
    field = wave((2, 3))
    zest("-i - -R -o f.npy", with_header(header, field))
    np.testing.assert_array_equal(np.load("f.npy"), field, strict=True)


GOOD = npy_bytes(wave((6, 9)))


@pytest.mark.parametrize(
    ("data", "phrase"),
    [
        (npy_bytes(np.zeros(4, "bool")), "'|b1'; zest takes integers of 8 to 64 bits"),
        (npy_bytes(np.zeros(4, "V2")), "'|V2'"),
        (npy_bytes(np.zeros(4, "M8[s]")), "complex128"),
        (npy_bytes(np.zeros(4, "f4,f4")), "records"),
        (npy_bytes(np.zeros((2,) * 9)), "more than 8 axes"),
        (GOOD[:-1], "cut short"),
        (GOOD[:40], "cut short"),
        (GOOD[:7], "cut short"),
        (GOOD * 2, "several arrays"),
        (GOOD.replace(b"\x01\x00", b"\x04\x00", 1), "version 4"),
        (GOOD.replace(b"shape", b"shope"), "damaged"),
        (GOOD.replace(b"(6, 9), }" + b" " * 18, b"(9999999999, 9999999999), }"), "more values"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff{}", "limit"),
        (b"PK\x03\x04" + GOOD, ".npz"),
        (b"1.0, 2.0\n", "does not start like a .npy"),
    ],
    ids=lambda value: value if isinstance(value, str) else len(value),
)
def test_files_that_cannot_be_read(zest, data, phrase):
    write("in.npy", data)
    zest.refuses("-i in.npy -r 8 -z f.zfp", phrase)


def test_flags_must_agree_with_the_file(zest):
    assert "without -h" in zest("-f --shape 6,9 -i - -r 8 -z f.zfp", GOOD).stderr
    zest.refuses("-f -2 6 9 -i - -r 8", "9x6 float", data=GOOD)


@pytest.mark.parametrize("order", ["C", "F"])
def test_axes_of_length_one_may_be_left_out_or_added(zest, order):
    field = wave((6, 9))
    write("in.npy", npy_bytes(np.asarray(field.reshape(1, 6, 1, 9), order=order)))
    assert "with -2 9 6" in zest("-i in.npy -R").stderr
    zest("-i in.npy -2 9 6 -R -h -z f.zfp")
    assert read("f.zfp") == zest(f"{save(field)} -R -h -z -").stdout
    zest("-z f.zfp -h --shape 1,6,1,9 -o f.npy")
    np.testing.assert_array_equal(np.load("f.npy"), np.load("in.npy"), strict=True)


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (gzip.compress(GOOD), "gzip"),
        (bz2.compress(GOOD), "bzip2"),
        (lzma.compress(GOOD), "xz"),
        (b"\x28\xb5\x2f\xfd" + GOOD, "zstd"),
        (b"CDF\x05" + GOOD, "NetCDF"),
        (b"GRIB" + GOOD, "GRIB"),
        (b"zfpc" + GOOD, "zfpc container"),
        (b"\xef\xbb\xbf" + b"1.25,2.5,3.75\r\n" * 9, "text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_formats_are_named(zest, data, name):
    write("file", data)
    for options in ["-i file -r 8", "-f -2 9 600 -i file -r 8", "-z file -o f.raw"]:
        zest.refuses(options, name)


@pytest.mark.parametrize("dtype", ["float32", "int64"])
def test_big_endian_raw_files(zest, dtype):
    field = wave(dtype=dtype)
    expected = zest(f"{save(field)} -R -h -z -").stdout
    swapped = field.byteswap().tobytes()
    assert zest(f"{flags(field)} --big-endian -R -h -i - -z -", swapped).stdout == expected
    assert zest("--big-endian -z - -o -", expected).stdout == swapped

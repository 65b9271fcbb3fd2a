"""Arrays that are not plain: other types, any number of axes, and separate ones."""

import json

import numpy as np
import pytest
from helpers import CODES, flags, load, npy_bytes, read, save, statistics, write

NEW_TYPES = ["i1", "u1", "i2", "u2", "u4", "u8", "f2", "c8", "c16"]
BOUNDED_TYPES = [code for code in NEW_TYPES if code != "u8"]

# A shape and its separate axes.
ARRANGEMENTS = [
    ((301,), ""),
    ((21, 10, 35), ""),
    ((14, 9, 22, 3), "-1"),
    ((3, 14, 22), "0"),
    ((2, 13, 3, 9), "0,2"),
    ((5, 7), "0,1"),
    ((1, 13, 1, 30, 1), ""),
    ((3, 2, 5, 6, 7, 9), ""),
    ((2, 3, 2, 5, 2, 6, 3, 5), "-2"),
]


def sample(shape, dtype):
    """Smooth, with a little noise. Integers reach both ends of their type."""
    dtype = np.dtype(dtype)
    phase = sum((index / (3 + axis) for axis, index in enumerate(np.indices(shape))), 0.3)
    noise = np.random.default_rng(1).normal(0, 0.02, shape)
    if dtype.kind in "iu":
        ends = np.iinfo(dtype)
        share = np.clip(0.5 + 0.6 * np.sin(phase) + noise, 0, 1 - 2**-53)
        return np.asarray(ends.min + np.floor(share * (ends.max - ends.min + 1.0))).astype(dtype)
    values = 100 * (np.sin(phase) + noise) + (30j * np.cos(phase) if dtype.kind == "c" else 0)
    return np.asarray(values).astype(dtype)


def parts(array):
    return np.ascontiguousarray(array).view(array.real.dtype).astype("float64")


def errors(one, other):
    return np.abs(parts(one) - parts(other))


def separating(axes):
    return f"--separate {axes}" if axes else ""


def as_region(slices):
    return ",".join(f"{part.start}:{part.stop}" for part in slices[::-1])


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", [end + code for code in NEW_TYPES for end in "<>"])
def test_every_bit_of_a_file_comes_back(zest, dtype, order):
    noise = np.random.default_rng(2).bytes(9 * 14 * 23 * np.dtype(dtype).itemsize)
    data = npy_bytes(np.frombuffer(noise, dtype).reshape((9, 14, 23), order=order))
    write("in.npy", data)
    zest("-i in.npy -R --verify -z f.zest -o copy.npy")
    zest("-z f.zest -o back.npy")
    assert read("back.npy") == read("copy.npy") == data


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    ("shape", "dtype"),
    [
        ((), "f2"),
        ((), ">c16"),
        ((1,), "u1"),
        ((0,), "f4"),
        ((3, 0, 5), "i2"),
        ((2, 3, 4, 5, 6), ">f8"),
        ((2, 1, 2, 3, 1, 4, 2, 5), "i4"),
        *(((10**digits, 0, 100, 100, 100, 10, 10, 10), "c8") for digits in range(2)),
        *(((1, 0, 10**digits, 100, 100, 10, 10, 10), "c8") for digits in range(6)),
    ],
)
def test_every_shape_comes_back_through_pipes(zest, shape, dtype, order):
    array = sample(shape, dtype) if all(shape) else np.zeros(shape, dtype)
    data = npy_bytes(np.asarray(array, order=order))
    stream = zest("-i - -R -s -z -", data).stdout
    assert zest("-z - --npy -o -", stream).stdout == data
    assert json.loads(zest("-z - --info --json", stream).stdout)["shape"] == list(shape)


@pytest.mark.parametrize(
    "mode", ["-r 8", "-a 1 --index", "--relative 0.1 --fit --verify", "-p 9 --checksum --fill 3"]
)
@pytest.mark.parametrize("shape", [(), (4, 0)])
def test_every_mode_takes_one_value_or_none(zest, shape, mode):
    zest(f"-i - {mode} -s --json -z f.zest", npy_bytes(np.full(shape, 7, "f2")))
    zest("-z f.zest --index")
    zest("-z f.zest -o f.npy")
    np.testing.assert_array_equal(np.load("f.npy"), np.full(shape, 7, "f2"), strict=True)


def test_a_single_float_stays_zfps_line_unless_asked(zest):
    data = npy_bytes(np.array(2.5, "f4"))
    assert zest("-i - -R -h -z -", data).stdout == zest("-f -1 1 -i - -R -h -z -", data[-4:]).stdout
    stream = zest("-i - --shape () -R -z -", data).stdout
    assert zest("-z - --npy -o -", stream).stdout == data


@pytest.mark.parametrize("dtype", NEW_TYPES)
def test_raw_files_in_either_byte_order(zest, dtype):
    array = sample((6, 9), dtype)
    expected = zest("-i - -R -z -", npy_bytes(array)).stdout
    swapped = array.byteswap().tobytes()
    assert zest(f"{save(array)} -R -z -").stdout == expected
    assert zest(f"{flags(array)} --big-endian -R -i - -z -", swapped).stdout == expected
    assert zest("--big-endian -z - -o -", expected).stdout == swapped
    assert zest(f"{flags(array)} -R -z - -o -", expected).stdout == array.tobytes()


def test_bfloat16_as_ml_dtypes_saves_it(zest):
    bits = (sample((20, 30), "f4").view("u4") >> 16).astype("u2")
    values = (bits.astype("u4") << 16).view("f4")
    data = npy_bytes(bits).replace(b"<u2", b"<V2")
    stream = zest("-t bf16 --shape 20,30 -R -i - -z -", bits.tobytes()).stdout
    assert zest("-i - -R -z -", data).stdout == stream
    assert zest("-z - --npy -o -", stream).stdout == data
    line = statistics(zest(f"-i - -a 8 --fill {float(values[3, 4])} -s --verify -o f.raw", data))
    decoded = (load("f.raw", bits).astype("u4") << 16).view("f4")
    assert 0 < float(line["maxe"]) == pytest.approx(errors(decoded, values).max(), rel=1e-3)
    assert int(line["missing"]) == np.sum(values == values[3, 4])


@pytest.mark.parametrize("fit", ["", "--fit"])
@pytest.mark.parametrize("dtype", BOUNDED_TYPES)
def test_a_tolerance_holds_in_the_own_type(zest, dtype, fit):
    array = sample((9, 14, 23), dtype)
    span = np.ptp(parts(array))
    for mode, tolerance in [("-a 5", 5), ("--relative 0.04", 0.04 * span)]:
        report = json.loads(zest(f"{save(array)} {mode} {fit} -s --verify --json -z f.zest").stdout)
        zest("-z f.zest -o f.npy")
        found = errors(np.load("f.npy"), array)
        assert report["maxe"] == found.max() <= tolerance == pytest.approx(report["tolerance"])
        assert report["rmse"] == pytest.approx(np.sqrt(np.mean(found**2)))
        assert report["nrmse"] == pytest.approx(report["rmse"] / span)
        assert report["warnings"] == []
    assert found.max() > 0


@pytest.mark.parametrize("dtype", ["u2", "f2"])
def test_pointwise_and_non_negative_bounds(zest, dtype):
    array = np.maximum(sample((9, 14, 23), "f8") * 20, 0).astype(dtype)
    zest(f"{save(array)} -a 4 --pointwise 0.1 --non-negative --verify -o f.npy")
    found = errors(np.load("f.npy"), array)
    assert np.all(found <= 4 + 0.1 * parts(array))
    assert found.max() > 4
    assert np.load("f.npy").min() >= 0


@pytest.mark.parametrize("dtype", [*BOUNDED_TYPES, "f4"])
@pytest.mark.parametrize(("shape", "axes"), [((9, 30, 41, 3), "-1"), ((2, 45, 40, 41), "0")])
def test_targets_are_met_in_the_own_type(zest, shape, axes, dtype):
    array = sample(shape, dtype)
    options = f"{save(array)} --separate {axes} --verify"
    stream = zest(f"{options} --psnr 33 -z - -o f.npy").stdout
    rmse = np.sqrt(np.mean(errors(np.load("f.npy"), array) ** 2))
    assert 33 <= 20 * np.log10(np.ptp(parts(array)) / 2 / rmse) <= 33.5
    assert zest(f"{options} --psnr 33 --slab 1 -x serial -z -").stdout == stream
    assert 4 <= array.nbytes / len(zest(f"{options} --ratio 4 --index -z -").stdout) <= 4.2


def test_what_cannot_be_bounded_is_said(zest):
    source = save(sample((9, 14), "u8"))
    assert "tolerance" in zest(f"{source} -a 1e15").stderr
    zest.refuses(f"{source} --psnr 40", "uint64")
    zest.refuses("-f --shape 3,0 -i - --ratio 4", "empty")
    assert "--fit is ignored" in zest(f"{save(sample((9, 14), 'i2'))} -r 4 --fit").stderr


def test_errors_in_large_unsigned_integers_are_exact(zest):
    array = 2**63 + np.arange(64, dtype="u8") ** 2
    report = json.loads(zest(f"{save(array)} -p 60 -s --json -o f.npy").stdout)
    assert 0 < report["maxe"] == np.abs((np.load("f.npy") - array).view("i8")).max()


@pytest.mark.parametrize(
    ("dtype", "fill"),
    [
        ("i1", -128),
        ("u1", 255),
        ("i2", -9999),
        ("u2", 0),
        ("u4", 2**32 - 1),
        ("u8", 2**64 - 1),
        ("f2", -9999),
        ("f2", 1e-6),
        ("c8", 1e36),
    ],
)
@pytest.mark.parametrize("header", ["", "--no-header"])
def test_a_fill_value_has_the_arrays_type(zest, dtype, fill, header):
    array = sample((9, 14, 23), dtype)
    array[2:5, 3:, 7] = fill
    marks = array.real == array.real[2, 3, 7]
    options = f"{flags(array)} {'-p 40' if dtype == 'u8' else '-a 4'} --fill={fill} {header}"
    result = zest(f"{options} -i - -s --verify -z f.zest", array.tobytes())
    assert "warning" not in result.stderr
    assert int(statistics(result)["missing"]) == marks.sum()
    zest(f"{options if header else ''} -z f.zest -o f.npy")
    np.testing.assert_array_equal(np.load("f.npy").real == array.real[2, 3, 7], marks)
    assert dtype == "u8" or errors(np.load("f.npy"), array).max() <= 4


@pytest.mark.parametrize(
    ("dtype", "fill"),
    [("i1", 128), ("u2", -1), ("u8", -1), ("u8", 2**64), ("f2", 65520), ("i2", 0.5)],
)
def test_a_fill_value_outside_the_type(zest, dtype, fill):
    zest.refuses(f"{save(sample((9,), dtype))} -p 9 --fill={fill}", "--fill", str(fill))


@pytest.mark.parametrize("dtype", ["f2", "c16"])
def test_nan_and_infinities_are_kept(zest, dtype):
    array = sample((21, 10, 35), dtype)
    array[20, 9, 30:33] = [np.nan, np.inf, -np.inf]
    result = zest(f"{flags(array)} -a 1 --slab 1 -i - -z -", array.tobytes())
    assert "kept 3 NaN" in result.stderr
    zest("-z - -o f.npy", result.stdout)
    np.testing.assert_allclose(parts(np.load("f.npy")), parts(array), rtol=0, atol=1)


@pytest.mark.parametrize("dtype", ["f4", "i2", "c8"])
@pytest.mark.parametrize(("shape", "axes"), ARRANGEMENTS)
def test_slabs_and_pipes_change_no_byte(zest, shape, axes, dtype):
    array = sample(shape, dtype)
    array.reshape(-1)[-3] = -999
    for mode in ["-r 9", "--relative 0.01 --fit --fill=-999", "-a 2 --index --checksum"]:
        options = f"-t {CODES[array.dtype.name]} --shape '{shape}' {separating(axes)} {mode} -h"
        stream = zest(f"{options} -i - -z - -o f.raw", array.tobytes()).stdout
        for slab in [1, 3000]:
            again = zest(f"{options} --slab {slab} -i - -z - -o g.raw", array.tobytes())
            assert (again.stdout, read("g.raw")) == (stream, read("f.raw"))
            assert zest(f"--slab {slab} -z - -o -", stream).stdout == read("f.raw")
    assert errors(load("f.raw", array), array).max() <= 2


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(("shape", "axes"), ARRANGEMENTS)
def test_regions_and_a_later_index(zest, shape, axes, order):
    random = np.random.default_rng(shape)
    array = sample(shape, ">c8" if len(shape) % 2 else "f2")
    array[random.random(shape) < 0.05] = np.nan
    write("in.npy", npy_bytes(np.asarray(array, order=order)))
    options = f"-i in.npy {separating(axes)} -a 0.5"
    zest(f"{options} -z f.zest -o f.npy")
    for slab in ["100M", "1", "2000"]:
        box = tuple(slice(*sorted(random.choice(size + 1, 2, replace=False))) for size in shape)
        zest(f"-z f.zest --region {as_region(box)} --slab {slab} -o box.npy")
        np.testing.assert_array_equal(np.load("box.npy"), np.load("f.npy")[box], strict=True)
        zest("-z f.zest --index")
    assert read("f.zest") == zest(f"{options} --index -z -").stdout


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(("axis", "number"), [(0, 0), (0, -4), (1, 1), (3, 3), (3, -1)])
def test_separate_components_decode_as_fields_of_their_own(zest, axis, number, order):
    fields = [sample((12, 9, 22), "f4") * scale for scale in (1, 1e-3, -50)]
    write("in.npy", npy_bytes(np.asarray(np.stack(fields, axis), order=order)))
    report = json.loads(zest(f"-i in.npy --separate {number} -p 12 --json -o f.npy").stdout)
    assert (report["separate"], report["fortran_order"]) == ([axis], order == "F")
    for field, component in zip(fields, np.moveaxis(np.load("f.npy"), axis, 0), strict=True):
        stored = field if order == "C" else field.T
        alone = zest(f"{save(stored)} -p 12 -o -").stdout
        assert component.tobytes(order) == alone


def test_beyond_four_axes_the_slowest_are_separate(zest):
    data = npy_bytes(sample((2, 3, 4, 5, 6, 7), "f4"))
    result = zest("-i - -a 1 -z -", data)
    assert result.stdout == zest("-i - -a 1 --separate '(1, 0)' -z -", data).stdout
    line = statistics(result)
    assert (line["nx"], line["nw"]) == ("7", "24")
    assert (line["shape"], line["separate"]) == ("2,3,4,5,6,7", "0,1")


def test_the_hint_about_unit_axes_keeps_the_shape(zest):
    data = npy_bytes(sample((1, 40, 1, 60), "f4"))
    padded = zest("-i - -r 8 -h -z -", data)
    assert "--separate 0,2" in padded.stderr
    result = zest("-i - -r 8 --separate 0,2 -z - -o f.npy", data)
    assert "hint" not in result.stderr
    assert len(result.stdout) < len(padded.stdout) / 15
    assert np.load("f.npy").shape == (1, 40, 1, 60)


def test_info(zest):
    data = npy_bytes(np.asfortranarray(sample((3, 14, 22), ">i2")))
    zest("-i - --separate 0 -r 6 --checksum -z f.zest", data)
    lines = dict(
        line.split(":", 1) for line in zest("-z f.zest --info").stdout.decode().splitlines()
    )
    assert {name: text.strip() for name, text in lines.items()}.items() >= {
        "type": "int16",
        "dimensions": "22x14x3 (x first), or --shape 3,14,22",
        "separate axes": "0",
        "layout": "Fortran order, big-endian",
        "mode": "rate 6",
        "raw": "1848 bytes",
        "checksum": "stored, chained",
    }.items()


def test_raw_output_in_fortran_order_is_pointed_out(zest):
    array = np.asfortranarray(sample((6, 9), ">u2"))
    result = zest("-q -z - -o -", zest("-i - -R -z -", npy_bytes(array)).stdout)
    assert result.stdout == array.astype("<u2").tobytes("F")
    assert "Fortran order" in result.stderr


@pytest.mark.parametrize("dtype", ["i1", ">f2", "f4", "c16"])
def test_without_a_header(zest, dtype):
    array = sample((5, 14, 22), dtype)
    options = "--separate 0 -a 2 --no-header"
    stream = zest(f"-i - {options} -z - -o f.npy", npy_bytes(array)).stdout
    assert len(stream) < len(zest("-i - --separate 0 -a 2 -z -", npy_bytes(array)).stdout)
    fortran = npy_bytes(np.asfortranarray(array))
    assert zest(f"-i - {options} --slab 500 -z -", fortran).stdout == stream
    assert zest(f"{flags(array)} {options} -z - --npy -o -", stream).stdout == read("f.npy")
    assert errors(np.load("f.npy"), array).max() <= 2
    zest.refuses(f"{flags(array)} --separate 0 -a 2 -z -", "--no-header", data=stream)


@pytest.mark.parametrize("dtype", ["f4", "c8"])
def test_a_fit_without_a_header_prints_the_flags_that_decode_it(zest, dtype):
    array = sample((5, 14, 22), dtype)
    result = zest(f"{save(array)} --separate 1 -a 2 --fit --no-header --json -z f.zest -o f.raw")
    decoding = json.loads(result.stdout)["decode_with"]
    assert zest(f"{flags(array)} {decoding} -z f.zest -o -").stdout == read("f.raw")


@pytest.mark.parametrize("dtype", ["i2", "f2", "c8"])
def test_the_wrong_byte_order_is_noticed(zest, dtype):
    array = (1000 + sample((40, 50), "f4") * 10).astype(dtype) * (1 + 1j if dtype == "c8" else 1)
    array = array.astype(dtype)
    assert "other order" not in zest(f"{save(array)} -R").stderr
    assert "try --big-endian" in zest(f"{save(array.byteswap())} -R").stderr


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ("-R --separate 3", "3D array has no axis 3"),
        ("-R --separate -4", "no axis -4"),
        ("-R --separate 2,-1", "axis 2 twice"),
        ("-R --separate 0 --separate 1", "given twice"),
        ("-R --separate x", "axis numbers"),
        ("-R --separate 0-2", "axis numbers"),
        ("-R --separate 0.5", "axis numbers"),
        ("-R --separate ''", "axis numbers"),
        ("-R -t i16", "22x14x3 float16"),
        ("--ratio 900", "every value lost"),
        ("--psnr 40 --no-header", "leave --no-header out"),
        ("-a 1 --fit --no-header", "leave --no-header out"),
    ],
)
def test_bad_arguments(zest, options, phrase):
    write("in.npy", npy_bytes(sample((3, 14, 22), "f2")))
    zest.refuses(f"-i in.npy -z f.zest {options}", phrase)


def test_damage_and_mistakes_when_decoding(zest):
    zest("-i - -a 1 --checksum -z f.zest", npy_bytes(sample((2, 3, 4, 5, 6), "f2")))
    stream = read("f.zest")
    zest.refuses("-i f.zest -R", "already compressed")
    zest.refuses("-f -1 720 -a 1 -z f.zest", "starts with a header", "6x5x4x3x2 float16")
    zest.refuses("-z f.zest --region :,:,:,:,1:3", "range number 5")
    for size in [7, 50, 200, len(stream) - 1]:
        zest.refuses("-z - -o f.npy", data=stream[:size])
    for place, phrase in [(44, "damaged"), (200, "checksum")]:
        damaged = stream[:place] + bytes([stream[place] ^ 1]) + stream[place + 1 :]
        zest.refuses("-z - -o f.npy", phrase, data=damaged)

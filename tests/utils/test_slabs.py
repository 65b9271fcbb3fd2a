"""Whatever the slabs and pipes, the bytes are those of one call on the whole field."""

import itertools
import json
import os

import numpy as np
import pytest
from helpers import CODES, flags, read, save, wave, write

SHAPES = [(3001,), (45, 70), (6, 1500), (21, 10, 35), (5, 1, 900), (9, 6, 7, 18)]
MODES = [("-r", "5.3"), ("-a", "0.01"), ("--relative", "1e-3"), ("-R", "")]
EXTRAS = [[], ["index"], ["checksum"], ["index", "checksum", "fill=-99"], ["fill=-99"]]


def as_options(settings):
    return " ".join("-h" if name == "header" else f"--{name}" for name in settings)


def with_holes(field, holes):
    """Late holes turn up after the header has been written."""
    flat = field.reshape(-1)
    if holes != "none":
        flat[-3] = np.nan
    if holes == "many":
        flat[::97] = np.inf
        flat[100:400] = -99
    return field


@pytest.mark.parametrize("holes", ["none", "late", "many"])
@pytest.mark.parametrize("shape", SHAPES)
def test_bytes_are_those_of_one_call(zest, compress_whole, shape, holes):
    random = np.random.default_rng([*shape, len(holes)])
    for (mode, value), header in itertools.product(MODES, [["header"], []]):
        field = with_holes(wave(shape, random.choice(["float32", "float64"])), holes)
        extras = EXTRAS[random.integers(len(EXTRAS))] if random.random() < 0.6 else []
        settings = " ".join(header + extras + ["keep"] * (holes != "none"))
        size = "x".join(map(str, shape[::-1]))
        expected = compress_whole(
            f"{CODES[field.dtype.name]} {size} {mode} {value or 0} {settings}", field.tobytes()
        ).stdout
        options = f"{flags(field)} {mode} {value} {as_options(header + extras)}"
        slab = f"--slab {random.choice([1, 700, 5000, 20000])}"
        save(field)
        whole = json.loads(zest(f"{options} -i in.raw -z f.zfp -o f.raw --json").stdout)
        assert read("f.zfp") == expected
        zest(f"{options} {slab} -i in.raw -z g.zfp -o g.raw")
        assert (read("g.zfp"), read("g.raw")) == (expected, read("f.raw"))
        assert zest(f"{options} {slab} -i - -z -", field.tobytes()).stdout == expected
        assert f"zfp={len(expected)} " in zest(f"{options} {slab} -i in.raw").stderr

        known = f"-a {whole['tolerance']!r}" if mode == "--relative" else f"{mode} {value}"
        decoding = f"{'' if header else f'{flags(field)} {known}'} {slab} -o -"
        for path in ["f.zfp", "-"]:
            result = zest(f"{decoding} -z {path}", expected)
            assert result.stdout == read("f.raw")
            assert "warning" not in result.stderr


def test_slabs_of_very_different_lengths(zest):
    field = np.zeros((64, 64, 64), "float32")
    field[40:48] = np.random.default_rng(1).random((8, 64, 64))
    stream = zest(f"{save(field)} -R -h -z -").stdout
    assert zest("-z - -o - --slab 64K", stream).stdout == field.tobytes()


@pytest.mark.parametrize("policy", ["serial", "omp", "omp=3", "omp=2,5"])
def test_policies_agree(zest, policy):
    options = f"{save(wave())} -a 1e-3 --index -h -z -"
    result = zest.attempt(f"{options} -x {policy}")
    if "not available" in result.stderr:
        pytest.skip(result.stderr)
    assert result.stdout == zest(options).stdout


def test_pipes_are_spooled_only_when_they_must_be(zest):
    field = wave()
    no_room = {"env": {**os.environ, "TMPDIR": "/nonexistent"}}
    options = f"{flags(field)} -a 1e-3 -h --slab 80K -i -"
    zest(f"{options} -z f.zfp -o f.raw", field.tobytes(), **no_room)
    assert zest("--slab 80K -z - -o -", read("f.zfp"), **no_room).stdout == read("f.raw")
    zest.refuses(f"{options} -z -", "TMPDIR", data=field.tobytes(), **no_room)


@pytest.mark.parametrize("extras", ["", "-h", "-h --checksum", "-h --fill=-99", "--fill=-99"])
@pytest.mark.parametrize("shape", [(3001,), (21, 10, 35)])
def test_index_added_later_equals_index_written_at_once(zest, shape, extras):
    field = with_holes(wave(shape), "many" if "fill" in extras else "none")
    options = f"{save(field)} -a 0.01 {extras}"
    plain = zest(f"{options} -z -").stdout
    expected = zest(f"{options} --index -z -").stdout
    adding = f"{'' if '-h' in extras else f'{flags(field)} -a 0.01'} --index --slab 2000"
    assert zest(f"{adding} -z -", plain).stdout == expected
    write("f.zfp", plain)
    for _ in range(2):
        zest(f"{adding} -z f.zfp")
        assert read("f.zfp") == expected


def test_adding_an_index_loses_nothing(zest):
    zest(f"{save(wave())} -r 8 -h -z f.zfp")
    stream = read("f.zfp")
    assert "needs no index" in zest("-z f.zfp --index").stderr
    assert read("f.zfp") == stream
    write("f.zfp", stream * 2)
    zest.refuses("-z f.zfp --index", "would be lost")
    os.mkfifo("pipe")
    zest.refuses("-z pipe --index", "not a plain file")


def test_integers_keep_their_fill_value_under_a_new_index(zest):
    field = wave((21, 10, 35), "int32")
    field[4:9, 2:] = -(2**31)
    zest(f"{save(field)} -p 20 -h --fill={-(2**31)} --verify -z f.zfp -o f.npy")
    np.testing.assert_array_equal(np.load("f.npy") < 0, field < 0)
    zest("-z f.zfp --index")
    assert zest("-z f.zfp --npy -o -").stdout == read("f.npy")


@pytest.mark.parametrize("mode", ["-r 20.3", "-a 1e-4", "-a 1e-4 --index"])
@pytest.mark.parametrize("shape", [(3001,), (45, 70), (50, 61, 90), (9, 6, 7, 18)])
def test_regions(zest, shape, mode):
    random = np.random.default_rng(shape)
    for holes in ["none", "many"]:
        field = with_holes(wave(shape), holes)
        zest(f"{save(field)} {mode} -h -z f.zfp -o f.npy")
        whole = np.load("f.npy")
        for slab in ["128M", "3000"]:
            ranges = [sorted(random.choice(size + 1, 2, replace=False)) for size in shape]
            ranges[0] = [1, shape[0]] if slab == "128M" else ranges[0]
            region = ",".join(f"{begin}:{end}" for begin, end in ranges[::-1])
            zest(f"-z f.zfp --region {region} --slab {slab} -o box.npy")
            expected = whole[tuple(slice(*pair) for pair in ranges)]
            np.testing.assert_array_equal(np.load("box.npy"), expected, strict=True)


def test_region_syntax(zest):
    zest(f"{save(wave())} -r 8 -h -z f.zfp -o f.npy")
    box = zest("-z - --region :,40:,:1 -o -", read("f.zfp")).stdout
    assert box == np.load("f.npy")[:1, 40:].tobytes()
    zest.refuses("-z f.zfp -o box --region 0:4,0:4", "3D")
    zest.refuses("-z f.zfp -o box --region 0:4,0:49,0:4", "along y", "100x48x20")
    zest.refuses("-z f.zfp -o box --region 4:4,:,:", "empty")
    zest.refuses("-z f.zfp -o box --region 1,2,3", "0:64")

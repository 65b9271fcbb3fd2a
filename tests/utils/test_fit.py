"""The fit, its bounds and its targets, as the command offers them."""

import json
import re

import numpy as np
import pytest
from helpers import CODES, fields_in, flags, load, read, save, statistics, wave, write

LAND = -9999


def rough(shape=(21, 50, 135), dtype="float32"):
    """Never negative, often zero, and largest in its last plane."""
    noise = np.random.default_rng(1).normal(0, 0.05, shape)
    values = np.maximum(wave(shape, "float64") + noise - 14, 0)
    values[-1] *= 3
    return values.astype(dtype)


def with_land(array):
    array[-3:, 10:30, 20:60] = LAND
    array[-1, 2, 3] = np.nan
    return array


def report(zest, options):
    return json.loads(zest(f"{options} -s --json").stdout)


def errors(original, name):
    return abs(load(name, original).astype("float64") - original)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_files_shrink_and_zfp_keeps_the_tolerance(zest, zfp, dtype):
    array = rough(dtype=dtype)
    sizes = []
    for fit in ["", "--fit", "--fit=thorough"]:
        zest(f"{save(array)} -a 0.03 {fit} -h -z z --verify")
        zfp("-h -z z -o back")
        assert errors(array, "back").max() <= 0.03
        sizes.append(len(read("z")))
    assert sizes[0] > 1.2 * sizes[1] and sizes[1] > sizes[2]


def test_bounds_hold_as_zfp_decodes(zest, zfp):
    array = rough()
    zest(f"{save(array)} -a 1e-4 --pointwise 0.01 --non-negative -h -z z --verify")
    zfp("-h -z z -o back")
    assert errors(array, "back").max() > 1e-3
    assert (errors(array, "back") <= 1e-4 + 0.01 * array.astype("float64")).all()
    assert load("back", array).min() == 0
    zest.refuses(f"{save(array - 1)} -a 1 --non-negative -z z", "negative value")


def test_verify_holds_a_pointwise_bound_to_account(zest):
    array = np.float32([1e30, 1, 1, 1])
    zest.refuses(f"{save(array)} -a 0 --pointwise 0.1 -z z --verify", "outside their bounds")


def test_a_rate_keeps_its_size_and_its_flags(zest):
    plain = report(zest, f"{save(rough())} -r 8")
    fitted = report(zest, f"{save(rough())} -r 8 --fit -z z -o back")
    assert fitted["zfp"] == plain["zfp"] and fitted["psnr"] > plain["psnr"]
    assert zest(f"{flags(rough())} -r 8 --fit -z z -o -").stdout == read("back")


@pytest.mark.parametrize("mode", ["-a 0.02", "--relative 1e-3", "--psnr 55", "--ratio 9"])
@pytest.mark.parametrize(
    ("options", "settings"),
    [("", ""), (f"--fill {LAND} --index --non-negative", f"fill={LAND} index non-negative")],
)
def test_bytes_are_those_of_one_call(zest, compress_whole, mode, options, settings):
    array = with_land(rough()) if options else rough()
    shape = "x".join(map(str, array.shape[::-1]))
    arguments = f"{CODES[array.dtype.name]} {shape} {mode} header keep fit {settings}"
    expected = compress_whole(arguments, array.tobytes()).stdout
    for how in ["-x serial", "-x omp=3 --slab 200K", "--slab 5K"]:
        zest(f"{save(array)} {mode} --fit {options} -h {how} -z z --verify")
        assert read("z") == expected
    piped = f"{flags(array)} {mode} --fit {options} -h --slab 200K -i - -z -"
    assert zest(piped, array.tobytes()).stdout == expected


def test_a_late_nan_is_promised_and_its_loss_refused(zest):
    array = rough()
    array[-1, -1, -1] = np.nan
    np.save("in.npy", array)
    made = report(zest, "-i in.npy -a 0.02 --fit -h --slab 200K -z z -o back")
    box = zest("-z z --region 130:,45:,20: -o -").stdout
    assert box == load("back", array)[20:, 45:, 130:].tobytes()
    assert json.loads(zest("-z z --info --json").stdout)["params"] == made["params"]
    low, high = re.findall(r"between (\S+) and (\S+),", zest("-z z --info").stdout.decode())[0]
    assert float(low) <= 0.02 < float(high)
    assert "warning" not in zest("-z z -a 0.02 --fit").stderr
    stream = read("z")
    write("z", stream[: stream.rindex(b"zesttr")])
    zest.refuses("-z z", "trailer")


@pytest.mark.parametrize("mode", ["-a 0.02 --fit", "--psnr 50"])
def test_without_a_header_it_says_how_to_decode(zest, mode):
    array = with_land(rough())
    compress = f"{save(array)} {mode} --fill {LAND} -z z -o back"
    (expert,) = re.findall(r"-c \d+ \d+ \d+ -?\d+", zest(f"{compress} -q").stderr)
    assert report(zest, compress)["decode_with"] == expert
    assert zest(f"{flags(array)} {expert} -z z -o -").stdout == read("back")
    zest.refuses(f"{flags(array)} {mode} -z z", "give -c")
    stream = read("z")
    write("z", stream[: stream.rindex(b"zesttr")])
    zest.refuses(f"{flags(array)} {expert} --fill {LAND} -z z", "trailer")


def check_targets(zest, options, psnrs, ratios):
    for psnr in psnrs:
        made = report(zest, f"{options} --psnr {psnr} -h --verify")
        assert psnr <= made["psnr"] <= psnr + 0.5 and made["maxe"] <= made["tolerance"]
    for ratio in ratios:
        made = report(zest, f"{options} --ratio {ratio} -h -z z --verify")
        assert ratio <= made["raw"] / len(read("z")) <= 1.05 * ratio


def test_targets_on_real_fields(zest, real_fields):
    for path, array in fields_in(real_fields):
        fill = f"--fill {float(array.max())}" if "fill" in path.name else ""
        check_targets(zest, f"{flags(array)} -i {path} {fill} --index", [40, 80, 100], [5, 12, 30])


def test_a_thorough_fit_meets_a_target_in_less(zest):
    fast, thorough = (
        statistics(zest(f"{save(rough())} --psnr 45 --fit={effort} -s"))
        for effort in ["fast", "thorough"]
    )
    assert 45 <= float(thorough["psnr"]) <= 45.5 and int(thorough["zfp"]) < int(fast["zfp"])
    assert float(thorough["maxe"]) <= 1.001 * float(thorough["tolerance"])


def test_steps_at_powers_of_two_are_bridged(zest):
    """Every block of so smooth a field takes the coarsest step that its tolerance offers."""
    check_targets(zest, save(wave()), range(60, 66), [5, 6, 7, 8])
    check_targets(zest, f"{save(wave())} --non-negative", range(60, 66), [])


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_targets_at_the_ends_of_the_type(zest, scale):
    check_targets(zest, save(rough((9, 30, 30), "float64") * scale), [60], [10])


@pytest.mark.parametrize("value", [0, 2.7, np.nan])
def test_a_constant_field_comes_back_exactly(zest, value):
    array = np.full((30, 30), value, "float32")
    made = report(zest, f"{save(array)} --psnr 60 -o back --verify")
    assert read("back") == array.tobytes()
    assert "close to the PSNR" in made["warnings"][0]


def test_a_target_that_wipes_the_field_out_says_so(zest):
    mask = (np.random.default_rng(1).random((100, 100)) > 0.5).astype("float32")
    assert "all are lost" in zest(f"{save(mask)} --ratio 50").stderr


def test_an_undeclared_fill_spoils_a_psnr_and_is_named(zest):
    array = rough()
    array[:2] = 1e30
    assert "1.00000002e+30" in zest(f"{save(array)} --psnr 60").stderr


def test_integers_have_no_fit(zest):
    given = save(wave(dtype="int32"))
    made = zest(f"{given} -a 1 --fit -z -")
    assert "--fit is ignored" in made.stderr and made.stdout == zest(f"{given} -a 1 -z -").stdout
    zest.refuses(f"{given} --psnr 60", "int32")
    zest.refuses(f"{given} -a 1 --non-negative", "int32")


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ("-p 16 --fit", "not -p"),
        ("-R --fit=thorough", "not -R"),
        ("-a 1 --fit thorough", "--fit=thorough"),
        ("-a 1 --fit=best", "not one of"),
        ("-r 8 --non-negative", "--non-negative needs"),
        ("--psnr 60 --pointwise 0.1", "--pointwise needs"),
        ("-a 1 --pointwise 1", "below 1"),
        ("-a 1 --ratio 5", "two modes"),
        ("--ratio 0.5", "at least 1"),
        ("--ratio 5000", "every value lost"),
        ("--psnr 400", "reversible"),
    ],
)
def test_refusals(zest, options, phrase):
    array = wave() - 15
    zest.refuses(f"{save(array)} {options} -z z", phrase)


def test_old_abbreviations_still_work(zest):
    given = save(with_land(rough()))
    expected = zest(f"{given} --relative 1e-3 --fill {LAND} --no-header -z -").stdout
    for short in ["--f", "--fi"]:
        assert zest(f"{given} --rel 1e-3 {short} {LAND} --no -z -").stdout == expected

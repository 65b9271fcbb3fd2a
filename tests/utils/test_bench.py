"""What zest-bench times and reports. Nothing here depends on a speed."""

import csv
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import Program, save, wave

QUICK = "-x serial --repeats 1"
PLOT = Program(Path(__file__).parents[2] / "scripts/plot")


def results(bench, options):
    return json.loads(bench(f"{options} {QUICK} --json -").stdout)["results"]


def command_report(zest, array, mode):
    return json.loads(zest(f"{save(array, 'same')} {mode} -s --json").stdout)


@pytest.fixture
def peer(pytestconfig):
    return f"--peer {pytestconfig.getoption('--libzfp')}"


def test_figures_are_the_commands(bench, zest, peer):
    wave().tofile("wave_100x48x20.f32")
    rows = results(bench, f"wave_100x48x20.f32 -r 8 --relative 1e-3 --header on {peer}")
    cases = [(row["mode"], row["index"], row["library"]) for row in rows]
    assert cases == [
        ("rate", False, "zest"),
        ("rate", False, "peer"),
        ("relative", False, "zest"),
        ("relative", False, "peer"),
        ("relative", True, "zest"),
    ]
    modes = ["-r 8"] * 2 + ["--relative 1e-3"] * 2 + ["--relative 1e-3 --index"]
    for row, mode in zip(rows, modes, strict=True):
        report = command_report(zest, wave(), f"{mode} -h")
        assert (row["check"], row["compressed_bytes"]) == ("ok", report["zfp"])
        assert row["psnr"] == pytest.approx(report["psnr"], rel=1e-5)
        assert row["compress_gbps"] * row["compress_seconds"] == pytest.approx(384e-6, rel=1e-4)


def test_field_is_cropped_repeated_converted_and_reshaped(bench, zest):
    source = wave((9, 14, 23))
    source.byteswap().tofile("wave-9x14x23.F32")
    tiled = np.tile(source[:8, :12, :20], (3, 3, 3))[:19, :30, :45].astype("float64")
    rows = results(
        bench, "wave-9x14x23.F32 --tile 45x30x19 --convert f64 --dims 3,2 -R --index off"
    )
    for row, array in zip(rows, [tiled, tiled.reshape(-1, 45)], strict=True):
        assert row["compressed_bytes"] == command_report(zest, array, "-R")["zfp"]


def test_sweep_and_first_call(bench):
    rows = results(bench, "--synthetic --sweep --size 512K -r 4 --first-call")
    assert [row["shape"] for row in rows] == ["32x32x16", "64x32x32", "64x64x32"]
    assert all(row["first_decompress_seconds"] > 0 for row in rows)


def test_wrong_result_is_caught(bench, peer):
    """zfp loses values this small, so its bytes differ from the reference."""
    np.full(64, 1e-33, "float32").tofile("tiny_64.f32")
    result = bench.attempt(f"tiny_64.f32 -r 16 {QUICK} {peer} --json -")
    assert result.returncode == 1
    ours, theirs = json.loads(result.stdout)["results"]
    assert (ours["check"], theirs["check"], theirs["compress_gbps"]) == ("ok", "WRONG BYTES", None)


def test_folder_as_downloaded(bench):
    shapes = {
        "CLDHGH_1_1800_3600.f32": (1800 * 3600 * 4, "3600x1800", "f32"),
        "xx.f32": (4000, "1000", "f32"),
        "field_8_12_20.d64": (8 * 12 * 20 * 8, "20x12x8", "f64"),
        "T-6x10x12.f32": (6 * 10 * 12 * 4, "12x10x6", "f32"),
        "own_6x10x12.f32": (6 * 10 * 12 * 4, "6x10x12", "f32"),
        "xgc.dat": (512 * 20694 * 8, "512x20694", "f64"),
    }
    Path("sets/one").mkdir(parents=True)
    sizes = {name: size for name, (size, *_) in shapes.items()}
    for name, size in (sizes | {"unknown.f32": 400, "cut_10x10.f32": 396, "README": 9}).items():
        with open(f"sets/one/{name}", "wb") as file:
            file.truncate(size)
    result = bench.attempt(f"sets -r 1 {QUICK} --json -")
    found = {row["field"]: row for row in json.loads(result.stdout)["results"]}
    assert {
        name: (row["bytes"], row["shape"], row["type"]) for name, row in found.items()
    } == shapes
    assert result.returncode == 1
    assert "unknown.f32: cannot tell its shape; give -1" in result.stderr
    assert "396 bytes, but 10x10 f32 takes 400" in result.stderr
    assert results(bench, "sets/one/unknown.f32 -2 20 5 -r 1")[0]["shape"] == "20x5"


def test_names_stay_text(bench):
    name = '=1+1,"a"\n_16.f32'
    wave((16,)).tofile(name)
    subprocess.run(bench.command(f"'{name}' -r 8 {QUICK} --csv r.csv --json r.json"), check=True)
    with open("r.csv", newline="") as file:
        (row,) = csv.DictReader(file)
    report = json.loads(Path("r.json").read_text())
    assert (row["field"], report["results"][0]["field"]) == (f"'{name}", name)
    assert row["cpu"] == report["system"]["cpu"] != ""


def test_targets_on_small_fields(bench, real_fields, peer):
    options = f"--targets {real_fields} --size 64K {QUICK} {peer} --json -"
    targets = json.loads(bench(options).stdout)["targets"]
    measured = [target for target in targets if target["measured"][0]]
    assert {target["group"] for target in measured} == {"cpu-main", "cpu-matrix"}
    assert all(target["verdict"].startswith("not judged") for target in measured)
    assert len(json.loads(bench(f"{options} --only 'main uvel,i32 4D'").stdout)["targets"]) == 4


def test_the_scaling_control_is_not_judged(bench, real_fields):
    rows = json.loads(bench("--synthetic --size 64K --repeats 1 --json -").stdout)["results"]
    if "omp" not in {row["policy"] for row in rows}:
        pytest.skip("built without OpenMP")
    options = f"--targets {real_fields} --only control --repeats 1 --json -"
    (control,) = json.loads(bench(options).stdout)["targets"]
    assert control["verdict"] == "not judged: a control"
    assert min(control["measured"]) > 0


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ("", "name files"),
        ("absent.f32", "No such file"),
        (".", "no raw fields"),
        ("--synthetic -r 8,x", "'x'"),
        ("--synthetic --tile 8x8", "3 axes"),
        ("--synthetic --peer libm.so.6", "not a libzfp"),
        ("--targets . --only nothing", "matches --only"),
    ],
)
def test_refusals(bench, options, phrase):
    bench.refuses(f"{options} {QUICK}", phrase)


def test_plots(bench, peer):
    bench(f"--synthetic --size 64K,256K -r 2,8 {QUICK} {peer} --json r.json")
    PLOT("r.json -o pictures --format svg")
    for name, text in {"overview": "copy roof", "size": "256", "psnr": "PSNR"}.items():
        assert text in Path(f"pictures/{name}.svg").read_text()
    Path("r.json").write_text("field,type\n")
    PLOT.refuses("r.json", "not a report")

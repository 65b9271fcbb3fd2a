"""What zest-bench times and reports. Nothing here depends on a speed."""

import csv
import itertools
import json
import os
import re
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import Program, folder_contents, read, save, wave, write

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


def test_fits_are_the_commands(bench, zest, peer):
    wave().tofile("wave_100x48x20.f32")
    options = f"-a 0.01 -R --fit --pointwise 1e-3 --header off,on --index off {peer}"
    rows = results(bench, f"wave_100x48x20.f32 {options}")
    assert all(row["check"] == "ok" for row in rows)
    fitted = [row for row in rows if row["fit"] != "off"]
    assert [(row["mode"], row["library"]) for row in fitted] == [("accuracy", "zest")] * 2
    for row, header in zip(fitted, ["", "-h"], strict=True):
        report = command_report(zest, wave(), f"-a 0.01 --pointwise 1e-3 {header}")
        assert row["compressed_bytes"] == report["zfp"]


def test_trailers_are_the_commands(bench, zest, peer):
    field = wave()
    field[3:9, :17] = -999
    field.tofile("land_100x48x20.f32")
    options = f"land_100x48x20.f32 --relative 1e-3 --index off --header on --fill -999 {peer}"
    rows = results(bench, f"{options} --checksum=off,parallel")
    rows += results(bench, f"{options} --fill-as nan --keep-missing")
    cases = [(row["checksum"], row["keep_missing"], row["fill"]) for row in rows]
    assert cases == [("off", True, "-999"), ("parallel", True, "-999"), ("off", True, None)]
    arrays = [field, field, np.where(field == -999, np.float32("nan"), field)]
    flags = ["--fill -999", "--fill -999 --checksum=parallel", ""]
    for row, array, flag in zip(rows, arrays, flags, strict=True):
        report = command_report(zest, array, f"--relative 1e-3 -h {flag}")
        assert (row["check"], row["warnings"], row["compressed_bytes"]) == ("ok", [], report["zfp"])
        assert row["psnr"] == pytest.approx(report["psnr"], rel=1e-5)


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


def options_of(row):
    flags = ["header", "index", "scan", "pointwise", "non_negative"]
    options = {flag for flag in flags if row[flag]} | ({row["checksum"]} - {"off"})
    if row["fit"] == "thorough":
        options.add("thorough")
    elif row["fit"] == "fast" and not options & {"pointwise", "non_negative"}:
        options.add("fit")
    if row["keep_missing"]:
        options.add("fill" if row["fill"] else "missing")
    return frozenset(options)


def test_cliffs_are_sought_in_every_pair_of_options(bench):
    result = bench("--cliffs --synthetic --tile 70x41x6 --relative 1e-3 -x serial --json -")
    rows = json.loads(result.stdout)["results"]
    assert all(row["check"] == "ok" for row in rows)
    names = ["header", "index", "chained", "parallel", "missing", "fill"]
    names += ["scan", "fit", "pointwise", "non_negative"]
    redundant = ["chained parallel", "fit pointwise", "fit non_negative", "missing fill"]
    sets = {frozenset(some) for size in range(3) for some in itertools.combinations(names, size)}
    sets -= {frozenset(pair.split()) for pair in redundant}
    cases = {(row["field"], row["ghost_cells"], options_of(row)): row for row in rows}
    data = ["smooth", "rough", "sparse", "masked"]
    assert len(cases) == len(rows)
    assert set(cases) == set(itertools.product(data, [False, True], sets))
    smooth, rough, sparse, masked = (cases[name, False, frozenset()] for name in data)
    assert rough["ratio"] < smooth["ratio"] < sparse["ratio"]
    assert "NaN" in masked["warnings"][0]
    assert cases["masked", False, frozenset({"fill"})]["warnings"] == []


def test_cliffs_follow_from_the_figures(bench):
    (-wave((9, 14, 23))).tofile("wave_23x14x9.f32")
    result = bench("--cliffs wave_23x14x9.f32 -a 0.01 --fit=thorough -x serial --json -")
    rows = json.loads(result.stdout)["results"]
    assert not any(row["non_negative"] for row in rows), "the field has negative values"
    cases = {options_of(row) | ({"ghosts"} if row["ghost_cells"] else set()): row for row in rows}
    cliffs = [
        any(
            row[way] < cases[steps - {step}][way] / 4
            for step in steps
            for way in ["compress_gbps", "decompress_gbps"]
        )
        for steps, row in cases.items()
    ]
    lines = re.findall(r"^accuracy.*", result.stderr, re.MULTILINE)
    assert [line.endswith("CLIFF") for line in lines] == cliffs
    assert f"\n{sum(cliffs)} of {len(rows)} cases" in result.stderr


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
    groups = {target["group"].removeprefix("cpu-") for target in measured}
    assert groups == {"main", "missing", "array", "fit", "matrix", "block"}
    lines = [f"{target['group']} {target['name']}" for target in targets]
    assert all(sum(line in other for other in lines) == 1 for line in lines), "--only can pick each"
    assert all(target["verdict"].startswith("not judged") for target in measured)
    assert len(json.loads(bench(f"{options} --only 'main u,ix i32 4D'").stdout)["targets"]) == 4


def test_targets_need_no_data(bench, peer):
    rows = "cpu-main,cpu-missing,cpu-array,matrix i64 4D"
    options = f"--synthetic-targets --only '{rows}' --size 64K {QUICK} {peer} --json -"
    results = json.loads(bench(options).stdout)["results"]
    kinds = {(row["field"], row["type"], row["shape"].count("x") + 1) for row in results}
    assert kinds == {
        ("synthetic", "f32", 3),
        ("synthetic", "f64", 3),
        ("synthetic", "f32", 2),
        ("synthetic", "i64", 4),
        ("masked", "f32", 2),
    }
    options = f"--synthetic-targets --only 'cpu-fit cesm' {QUICK} {peer}"
    assert b"not judged: synthetic" in bench(options).stdout


def test_ratios_on_the_emulated_gpu(bench, build, real_fields):
    if not (build / "emulated/zest/libzest-cuda.so").exists():
        pytest.skip("built without the emulator")
    options = f"--targets {real_fields} --only gpu-batch,gpu-rep,gpu-array --size 256K -x cuda"
    environment = os.environ | {"LD_LIBRARY_PATH": f"{build}/emulated"}
    targets = json.loads(bench(f"{options} --repeats 1 --json -", env=environment).stdout)[
        "targets"
    ]
    assert {target["group"] for target in targets} == {"gpu-batch", "gpu-repeating", "gpu-array"}
    assert all(target["verdict"] == "not judged: smaller field" for target in targets)
    assert all(min(target["measured"]) > 0 for target in targets)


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
        ("--synthetic --fill 1e99", "range of a float"),
        ("--synthetic --fill-as nan", "--fill names"),
        ("--synthetic --cliffs --first-call", "--cliffs cannot"),
        ("--targets . --only nothing", "matches --only"),
    ],
)
def test_refusals(bench, options, phrase):
    bench.refuses(f"{options} {QUICK}", phrase)


FIELD = "data/set/w_16x8.f32"


@pytest.fixture
def files():
    """A field, other names for it, and an old report. None may change."""
    Path("data/set").mkdir(parents=True)
    wave((8, 16)).tofile(FIELD)
    os.link(FIELD, "hard")
    os.symlink(FIELD, "soft")
    os.symlink("new", "dangling")
    wave((16,)).tofile("other.f32")
    write("old", b"an old report\n")
    before = folder_contents()
    yield
    assert folder_contents() == before


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize("flag", ["--csv", "--json"])
@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        (f"{FIELD} FLAG {FIELD}", "an input"),
        (f"{FIELD} FLAG hard", "an input"),
        (f"{FIELD} FLAG soft", "an input"),
        ("soft -f -1 128 FLAG data/../hard", "an input"),
        ("data FLAG hard", "an input"),
        ("--targets data FLAG hard", "an input"),
        (f"FLAG other.f32 {FIELD}", "raw field"),
        (f"{FIELD} FLAG absent/r", "cannot write"),
        (f"{FIELD} FLAG data", "cannot write"),
        ("absent FLAG old", "No such file"),
        ("absent FLAG new", "No such file"),
        ("--targets data -x serial --peer libzfp.so.1 FLAG old", "No such file"),
        (f"{FIELD} -r 8,1e9 FLAG old", "limit"),
    ],
)
def test_no_file_is_harmed(bench, flag, options, phrase):
    bench.refuses(f"{options.replace('FLAG', flag)} {QUICK}", phrase)


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    ("one", "other"), [("old", "./old"), ("new", "data/../new"), ("dangling", "new"), ("-", "-")]
)
def test_reports_do_not_share_a_file(bench, one, other):
    bench.refuses(f"{FIELD} {QUICK} --csv {one} --json {other}", "both")


@pytest.mark.usefixtures("files")
def test_redirections_harm_no_file(bench):
    with open("hard", "ab") as field, open("old", "ab") as old:
        bench.refuses(f"{FIELD} {QUICK}", "an input", stdout=field)
        bench.refuses(f"data {QUICK} --json -", "an input", stdout=field)
        bench.refuses(f"{FIELD} {QUICK} --json - --csv old", "both", stdout=old)
        command = bench.command(f"{FIELD} {QUICK} --json -")
        assert subprocess.run(command, stderr=field, check=False).returncode == 1


def test_the_peer_is_an_input(bench, build):
    write("libzfp.so.1", read(build / "lib/zest/zfp-word8/libzfp.so.1"))
    environment = os.environ | {"LD_LIBRARY_PATH": f"{Path.cwd()}:{build}/lib"}
    options = f"--synthetic --size 64K {QUICK} --peer libzfp.so.1 --csv libzfp.so.1"
    bench.refuses(options, "an input", env=environment)


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGUSR1, signal.SIGKILL])
def test_interrupted_run_leaves_reports_alone(bench, number):
    rates = ",".join(["8"] * 64)
    command = bench.command(f"{FIELD} -r {rates} -x serial --repeats 99999 --csv old --json new")
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        next(line for line in process.stdout if line.startswith(b"rate 8"))
        process.send_signal(number)
        assert process.wait() == -number


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize("name", ["old", "new", "dangling"])
def test_report_that_does_not_fit_changes_nothing(bench, name):
    def limit():
        # LLVM's OpenMP needs a file of 1024 bytes to start.
        resource.setrlimit(resource.RLIMIT_FSIZE, (1100, 1100))

    bench.refuses(f"{FIELD} {QUICK} --json {name}", "cannot write", preexec_fn=limit)


def test_report_replaces_the_contents_of_its_file(bench):
    write("r.json", b"x" * 100000)
    os.link("r.json", "linked")
    options = f"--synthetic --size 64K -r 8 {QUICK}"
    for _ in range(2):
        bench(f"{options} --json r.json --csv r.dat")
    assert len(json.loads(read("linked"))["results"]) == len(read("r.dat").splitlines()) - 1 == 1
    bench(f"{options} --json /dev/null --csv /dev/null")
    with open("out", "wb") as out:
        bench(f"{options} --json out", stdout=out)
    assert len(json.loads(read("out"))["results"]) == 1


@pytest.mark.parametrize(
    "option",
    [
        *("-a 0,001", "-a 0,5", "-a 2,5e-3", "-a 1,05", "-a 0.1,0,01", "-r 0,5", "-r 8,0"),
        *("--relative 1,5e-3", "--relative 1,5", "--relative 0,01", "--size 1,5K", "--size 0,5K"),
    ],
)
def test_decimal_comma_is_pointed_out(bench, option):
    result = bench.attempt(f"--synthetic --size 4K {option} {QUICK} --json -")
    assert "decimals" in result.stderr
    if result.returncode == 0:
        assert "decimals" in json.loads(result.stdout)["warnings"][0]


def test_real_lists_raise_no_warning(bench):
    lists = "-r 4,8 -r 2,5,0.5 -r 16,8 -a 1,1e-1,0.01 -a 0,1e-3 -a 0,0.5 -a 2,5 -p 0,16"
    result = bench(
        f"--synthetic {lists} --relative 1e-2,5e-3 --size 4096,8K {QUICK} --index off --json -"
    )
    report = json.loads(result.stdout)
    assert (len(report["results"]), report["warnings"]) == (2 * 20, [])
    assert "zest-bench:" not in result.stderr


def test_warnings_are_shown_and_recorded(bench):
    name = os.fsdecode(b"caf\xe9_4.f32")
    np.array([1, 2, np.nan, 4], "float32").tofile(name)
    result = bench.attempt(f"{name} absent -a 0.01 -R {QUICK} --json - --csv r.csv")
    report = json.loads(result.stdout)
    lossy, _, reversible, _ = report["results"]
    (sentence,) = lossy["warnings"]
    assert ("NaN" in sentence, reversible["warnings"]) == (True, [])
    assert result.stderr.count(sentence) == 1
    assert report["warnings"] == [
        f"caf?_4.f32, accuracy 0.01: {sentence}",
        "absent: No such file or directory",
    ]
    with open("r.csv", newline="") as file:
        assert [row["warnings"] for row in csv.DictReader(file)] == [sentence] * 2 + [""] * 2


def test_undeclared_fill_is_named(bench):
    field = wave((16, 16))
    field[:4] = 2.0**100
    field.tofile("land_16x16.f32")
    (row,) = results(bench, "land_16x16.f32 --relative 1e-3 --index off")
    assert "1.2676506e+30" in row["warnings"][0]


def test_plots(bench, peer):
    bench(f"--synthetic --size 64K,256K -r 2,8 {QUICK} {peer} --json r.json")
    PLOT("r.json -o pictures --format svg")
    for name, text in {"overview": "copy roof", "size": "256", "psnr": "PSNR"}.items():
        assert text in Path(f"pictures/{name}.svg").read_text()
    Path("r.json").write_text("field,type\n")
    PLOT.refuses("r.json", "not a report")


def test_plots_of_a_comparison():
    rows = [
        {"field": field, "dims": 3, "fraction": fraction, "compressor": name}
        | {"ratio": 1e4 * fraction, "compress_gbps": 1, "decompress_gbps": 2}
        for field, names in {"wind": ["fast fit", "SPERR"], "dust": ["fast fit"]}.items()
        for name in names
        for fraction in [1e-2, 1e-3]
    ]
    Path("r.json").write_text(json.dumps({"comparisons": rows}))
    PLOT("r.json --format svg")
    assert "dust, 3D" in Path("ratio.svg").read_text()
    assert "over 1 fields" in Path("tradeoff.svg").read_text()

"""The command against zfp's own: flags, bytes, values and the statistics line."""

import pytest
from helpers import flags, padded, read, save, statistics, wave

SHAPES = [(1001,), (37, 50), (9, 14, 23), (5, 6, 7, 9)]
MODES = ["-r 5.3", "-p 14", "-a 0.01", "-R", "-c 20 300 18 -9", "-c 0 0 0 -1074"]


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "int64"])
@pytest.mark.parametrize("shape", SHAPES)
def test_same_bytes_values_and_statistics(zest, zfp, shape, dtype):
    field = wave(shape, dtype)
    source = save(field)
    for number, mode in enumerate(MODES):
        header = "-h" if (number + len(shape)) % 2 else ""
        theirs = statistics(zfp(f"{source} {mode} {header} -z their.zfp -o their.raw -s"))
        ours = statistics(zest(f"{source} {mode} {header} -z our.zfp -o our.raw -s"))
        assert read("our.zfp") == padded(read("their.zfp"))
        assert read("our.raw") == read("their.raw")
        assert list(ours) == list(theirs)
        for name in ["type", "nx", "ny", "nz", "nw", "raw"]:
            assert ours[name] == theirs[name]
        for name in ["rmse", "nrmse", "maxe", "psnr"]:
            assert float(ours[name]) == pytest.approx(float(theirs[name]), rel=1e-3)
        decoded = zest(f"{header or f'{flags(field)} {mode}'} -z their.zfp -o -")
        assert decoded.stdout == read("their.raw")
        assert "left over" not in decoded.stderr


def test_statistics_line_is_zfps(zest, zfp):
    options = f"{save(wave())} -r 8 -s"
    assert zest(options).stderr == zfp(options).stderr


def test_quiet_prints_nothing(zest):
    result = zest(f"{save(wave())} -r 8 -s -q")
    assert (result.stdout, result.stderr) == (b"", "")


def test_pipes(zest, zfp):
    field = wave()
    options = f"{flags(field)} -a 1e-3 -i - -z -"
    stream = zest(options, field.tobytes()).stdout
    assert stream == padded(zfp(options, field.tobytes()).stdout)
    options = f"{flags(field)} -a 1e-3 -z - -o -"
    assert zest(options, stream).stdout == zfp(options, stream).stdout


def test_zfp_decodes_a_stream_with_a_trailer(zest, zfp):
    zest(f"{save(wave())} -a 1e-3 -h --index --checksum -z f.zfp -o f.raw")
    assert zfp("-h -z f.zfp -o -").stdout == read("f.raw")

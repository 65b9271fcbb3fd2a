"""zest_decompress, a reader and the command judge every damaged stream alike."""

import numpy as np
import pytest
from helpers import Program, read, save, wave, write


def every_cut_and_flip(stream):
    for length in range(len(stream)):
        yield stream[:length]
    for bit in range(8 * len(stream)):
        flipped = bytearray(stream)
        flipped[bit // 8] ^= 1 << bit % 8
        yield bytes(flipped)


@pytest.mark.parametrize(
    ("options", "with_nan"),
    [("-a 0.5", False), ("-a 0.5 --checksum", False), ("-a 0.5 --index", True), ("-r 4", True)],
)
def test_one_verdict(zest, build, options, with_nan):
    field = wave((6, 4))
    field[5, 1] = np.nan if with_nan else 0
    stream = zest(f"{save(field)} {options} -h -z -").stdout
    streams = {f"{at}.zfp": damaged for at, damaged in enumerate(every_cut_and_flip(stream))}
    for name, damaged in streams.items():
        write(name, damaged)
    verdicts = Program(build / "tests/bin/judge-streams")(" ".join(streams)).stdout.splitlines()

    for name, verdict in zip(streams, verdicts, strict=True):
        whole, reader = map(int, verdict.split())
        result = zest.attempt(f"-z {name} -o - -x serial --slab 64")
        assert reader == whole, name
        assert result.returncode == (whole != 0), (name, result.stderr)
        assert whole or result.stdout == read(f"{name}.raw"), name
        assert whole or "--checksum" not in options, name


@pytest.mark.parametrize("slab", ["1K", "1M"])
@pytest.mark.parametrize("path", ["f.zfp", "-"])
def test_trailer_that_nothing_announces_before_other_bytes(zest, slab, path):
    field = wave((40, 30))
    field[1, 2] = np.nan
    source = f"{save(field)} -a 0.01"
    stream = zest(f"{source} -z - -o due.raw").stdout + bytes(13)
    write("f.zfp", stream)
    result = zest(f"-f -2 30 40 -a 0.01 -z {path} -o - --slab {slab}", stream)
    assert result.stdout == read("due.raw")
    assert "13 bytes are left over" in result.stderr

"""Running programs, and fields to run them on."""

import io
import shlex
import subprocess
from pathlib import Path

import numpy as np

CODES = {
    dtype.name: f"{dtype.kind}{8 * dtype.itemsize}" for dtype in map(np.dtype, "bhilBHILefdFD")
}
TYPES = {".f32": "float32", ".f64": "float64"}


class Program:
    def __init__(self, path):
        self.path = path

    def command(self, arguments):
        return [str(self.path), *shlex.split(arguments)]

    def attempt(self, arguments, data=b"", **options):
        """Sends `data` down a pipe. The result's stderr is text."""
        options.setdefault("stdout", subprocess.PIPE)
        result = subprocess.run(
            self.command(arguments),
            input=data,
            stderr=subprocess.PIPE,
            timeout=120,
            check=False,
            **options,
        )
        result.stderr = result.stderr.decode(errors="replace")
        assert "Sanitizer" not in result.stderr, result.stderr
        assert "runtime error" not in result.stderr, result.stderr
        return result

    def __call__(self, arguments, data=b"", **options):
        result = self.attempt(arguments, data, **options)
        assert result.returncode == 0, result.stderr
        return result

    def refuses(self, arguments, *phrases, data=b"", **options):
        """Expects a message with these phrases, and the folder's files as they were."""
        before = folder_contents()
        result = self.attempt(arguments, data, **options)
        assert result.returncode == 1, result.stderr
        for phrase in phrases:
            assert phrase in result.stderr
        assert folder_contents() == before
        return result


def folder_contents():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def wave(shape=(20, 48, 100), dtype="float32"):
    """A smooth field in C order; integers are scaled up."""
    x, y, z, w = [*np.indices(shape)[::-1], 0, 0, 0][:4]
    values = 15 + 10 * np.sin(x / 13) * np.cos(y / 9) + z / 5 + w / 3
    return (values * (1 if np.dtype(dtype).kind == "f" else 10000)).astype(dtype)


def fields_in(folder):
    paths = [path for path in sorted(folder.iterdir()) if path.suffix in TYPES]
    assert paths
    for path in paths:
        shape = [int(size) for size in path.stem.split("_")[-1].split("x")][::-1]
        yield path, np.fromfile(path, TYPES[path.suffix]).reshape(shape)


def flags(array):
    return f"-t {CODES[array.dtype.name]} -{array.ndim} {' '.join(map(str, array.shape[::-1]))}"


def save(array, name="in.raw"):
    """Returns the options that compress the file."""
    array.tofile(name)
    return f"{flags(array)} -i {name}"


def load(name, like):
    return np.fromfile(name, like.dtype).reshape(like.shape)


def read(name):
    return Path(name).read_bytes()


def write(name, data):
    Path(name).write_bytes(data)


def npy_bytes(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def padded(stream):
    return stream + bytes(-len(stream) % 8)


def statistics(result):
    return dict(item.split("=") for item in result.stderr.splitlines()[-1].split())

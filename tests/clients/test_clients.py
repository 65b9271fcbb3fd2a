"""Debian's clients of zfp, unmodified, give with zest's libzfp what they give with Debian's."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import h5py

import fields

HERE = Path(__file__).parent
WORD8 = Path(os.environ["ZFP_WORD8"])
WORD64 = Path(os.environ["ZFP_WORD64"])
DEBIAN = None


class Client(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def launch(self, library, *command, **variables):
        """Runs a command, and checks with the loader which libzfp it started."""
        environment = {**os.environ, **variables}
        environment.update(LD_DEBUG="libs", LD_DEBUG_OUTPUT=self.folder / "loader")
        if library:
            environment["LD_LIBRARY_PATH"] = library
        done = subprocess.run(
            command, env=environment, cwd=self.folder, capture_output=True, check=False
        )
        loaded = set()
        for log in self.folder.glob("loader.*"):
            loaded.update(re.findall(r"calling init: (.*)/libzfp\.so\.1", log.read_text()))
            log.unlink()
        self.assertEqual(len(loaded), 1, done.stderr)
        folder = Path(loaded.pop())
        self.assertEqual(folder if folder in (WORD8, WORD64) else DEBIAN, library)
        return done

    def output(self, library, *command, **variables):
        done = self.launch(library, *command, **variables)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def assert_same_lines(self, command, *runs):
        expected = self.output(DEBIAN, *command).splitlines()
        self.assertGreater(len(expected), 10)
        for library, variables in runs:
            with self.subTest(library=library, **variables):
                self.assertEqual(self.output(library, *command, **variables).splitlines(), expected)


class Command(Client):
    def compress(self, library, array, *options):
        array.tofile(self.folder / "raw")
        kind = {"float32": "f32", "float64": "f64", "int32": "i32", "int64": "i64"}[
            array.dtype.name
        ]
        shape = [f"-{array.ndim}", *map(str, reversed(array.shape))]
        return self.output(
            library, "zfp", "-h", "-t", kind, *shape, *options, "-i", "raw", "-z", "-"
        )

    def decompress(self, library, stream, *options):
        (self.folder / "stream").write_bytes(stream)
        return self.output(library, "zfp", "-h", *options, "-z", "stream", "-o", "-")

    def test_every_mode(self):
        modes = ["-r 5.3", "-p 15", "-a 0.5", "-R", "-c 30 400 20 -3"]
        for n, (name, array) in enumerate([*fields.generated(), *fields.real()]):
            mode = modes[n % len(modes)].split()
            with self.subTest(name=name, mode=mode):
                stream = self.compress(DEBIAN, array, *mode)
                values = self.decompress(DEBIAN, stream)
                self.assertEqual(self.compress(WORD8, array, *mode), stream)
                self.assertEqual(
                    self.compress(WORD64, array, *mode), stream + bytes(-len(stream) % 8)
                )
                self.assertEqual(self.decompress(WORD8, stream), values)
                self.assertEqual(self.decompress(WORD64, stream), values)

    @unittest.skipUnless(os.environ["HAS_OPENMP"] == "ON", "built without OpenMP")
    def test_threads_also_decode(self):
        array = fields.wave((40, 50, 60), "float32")
        stream = self.compress(DEBIAN, array, "-a", "0.1")
        self.assertEqual(self.compress(WORD8, array, "-a", "0.1", "-x", "omp=3,7"), stream)
        self.assertEqual(
            self.decompress(WORD8, stream, "-x", "omp=3"), self.decompress(DEBIAN, stream)
        )


class Zfpy(Client):
    def script(self, text, **variables):
        prelude = "import numpy, os, zfpy; a = numpy.linspace(1, 2, 1 << 22, dtype='f4'); "
        return self.launch(WORD8, sys.executable, "-c", prelude + text, **variables)

    def test_every_mode(self):
        runs = [(WORD8, {}), (WORD64, {})]
        if os.environ["HAS_OPENMP"] == "ON":
            runs.append((WORD8, {"ZEST_EXEC": "omp"}))
        self.assert_same_lines([sys.executable, HERE / "zfpy_client.py"], *runs)

    def test_rate_below_a_block_header_fails_without_overflow(self):
        done = self.script("zfpy.compress_numpy(a, rate=2)")
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"RuntimeError", done.stderr)

    def test_cut_stream_fails(self):
        done = self.script("zfpy.decompress_numpy(zfpy.compress_numpy(a)[:-1])")
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"RuntimeError", done.stderr)

    def test_warnings_do_not_fail_and_are_printed_on_request(self):
        text = "a[2] = numpy.nan; zfpy.compress_numpy(a, tolerance=1e-3)"
        quiet, verbose = self.script(text), self.script(text, ZEST_VERBOSE="1")
        self.assertEqual((quiet.returncode, quiet.stderr, verbose.returncode), (0, b"", 0))
        self.assertIn(b"NaN", verbose.stderr)

    @unittest.skipUnless(os.environ["HAS_OPENMP"] == "ON", "built without OpenMP")
    def test_environment_starts_threads(self):
        count = "len(os.listdir('/proc/self/task'))"
        text = f"n = {count}; zfpy.compress_numpy(a, rate=8); print({count} - n)"
        self.assertEqual(self.script(text, OMP_NUM_THREADS="3").stdout, b"0\n")
        self.assertEqual(self.script(text, OMP_NUM_THREADS="3", ZEST_EXEC="omp").stdout, b"2\n")

    def test_policy_that_cannot_run_fails(self):
        hidden = {"CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1", "ZEST_VERBOSE": "1"}
        for policy in ("cuda", "hip", "fastest"):
            with self.subTest(policy):
                done = self.script("zfpy.compress_numpy(a, rate=8)", ZEST_EXEC=policy, **hidden)
                self.assertEqual(done.returncode, 1)
                self.assertIn(b"libzfp (zest): ", done.stderr)


class Hdf5(Client):
    def test_h5py(self):
        self.assert_same_lines([sys.executable, HERE / "h5py_client.py", "file.h5"], (WORD8, {}))

    def test_h5repack(self):
        with h5py.File(self.folder / "plain.h5", "w") as file:
            file.create_dataset("u", data=fields.wave((30, 40, 50), "f8"), chunks=(16, 16, 16))
        rate_8 = "UD=32013,0,4,1,0,0,1075838976"
        results = []
        for library in (DEBIAN, WORD8):
            self.output(library, "h5repack", "-f", rate_8, "plain.h5", "packed.h5")
            self.output(library, "h5repack", "-f", "NONE", "packed.h5", "unpacked.h5")
            with h5py.File(self.folder / "packed.h5") as file:
                chunk = file["u"].id.read_direct_chunk((16, 16, 32))[1]
            self.assertEqual(len(chunk), 16**3)
            with h5py.File(self.folder / "unpacked.h5") as file:
                results.append((chunk, file["u"][...].tobytes()))
        self.assertEqual(*results)


class Arrays(Client):
    def test_compressed_arrays(self):
        self.assert_same_lines([os.environ["ARRAYS_CLIENT"]], (WORD8, {}))


if __name__ == "__main__":
    unittest.main()

"""The MPI examples write the file that one process writes, and read it on other ranks."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import fields

OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    # One machine needs shared memory alone; probing for fabrics only takes time.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
}


class Slabs(unittest.TestCase):
    def check(self, array, mode, command_options, writers, readers):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)

            def run(*command):
                environment = {**os.environ, **OPEN_MPI}
                return subprocess.check_output(command, cwd=folder, env=environment, timeout=120)

            def on_ranks(ranks, program, *arguments):
                run(os.environ["MPIEXEC"], "-n", str(ranks), os.environ[program], *arguments)

            array.tofile(folder / "in")
            (folder / "zfp").write_bytes(b"a longer file that must not show through" * 10_000)
            shape = [str(size) for size in reversed(array.shape)]
            on_ranks(writers, "MPI_COMPRESS", "in", *shape, *mode, "zfp")
            zest = [os.environ["ZEST"], "-q", "-h", "-f", "-3", *shape, *command_options]
            self.assertEqual((folder / "zfp").read_bytes(), run(*zest, "-i", "in", "-z", "-"))

            on_ranks(readers, "MPI_DECOMPRESS", "zfp", "out")
            self.assertEqual(
                (folder / "out").read_bytes(), run("zfp", "-q", "-h", "-z", "zfp", "-o", "-")
            )

    def test_fixed_rate(self):
        self.check(fields.wave((42, 33, 50), "f4"), ["rate", "5.3"], ["-r", "5.3"], 4, 3)

    def test_tolerance(self):
        array = fields.wave((42, 33, 50), "f4")
        self.check(array, ["tolerance", "0.1"], ["-a", "0.1", "--index"], 3, 5)

    def test_fit_agrees_on_the_magnitude(self):
        array = fields.wave((14, 33, 50), "f4")
        array[12:] *= -1000
        self.check(array, ["fit", "0.1"], ["-a", "0.1", "--fit", "--index"], 5, 2)

    def test_ranks_with_one_bit_or_nothing(self):
        array = fields.wave((15, 3, 4), "f4")
        array[4:12] = 0
        self.check(array, ["tolerance", "0.1"], ["-a", "0.1", "--index"], 6, 5)


if __name__ == "__main__":
    unittest.main()

"""Hands checkpoints from job to job. Usage: checkpoint_jobs_test.py CHECKPOINT_JOB MPIEXEC NUMPROC_FLAG"""

import itertools
import os
import pathlib
import random
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from xml.etree import ElementTree

program, *mpiexec = sys.argv[1:]
meshes = pathlib.Path(__file__).resolve().parent.parent / "data" / "fem" / "meshes"


def command(ranks, *arguments):
    return [*([*mpiexec, str(ranks)] if ranks > 1 else []), program, *map(str, arguments)]


class CheckpointJobs(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_job(self, ranks, *arguments):
        return subprocess.check_output(command(ranks, *arguments), cwd=self.folder, timeout=120, text=True)

    def listed_times(self):
        return [float(step.get("timestep")) for step in ElementTree.parse(self.folder / "u.pvd").iter("DataSet")]

    def test_no_bit_depends_on_the_number_of_ranks(self):
        self.run_job(3, "create", "3.h5", meshes / "bracket.msh")
        for source, ranks in (3, 1), (1, 4), (4, 2):
            self.run_job(ranks, "copy", f"{source}.h5", f"{ranks}.h5")
            self.assertTrue((self.folder / f"{ranks}.h5").read_bytes() == (self.folder / "3.h5").read_bytes())
        self.run_job(7, "combine", "1.h5", "4.h5")

    def test_nor_on_curved_cells_of_two_shapes(self):
        self.run_job(3, "create", "3.h5", "hybrid")
        self.run_job(1, "copy", "3.h5", "1.h5")
        self.assertTrue((self.folder / "1.h5").read_bytes() == (self.folder / "3.h5").read_bytes())

    def test_a_restart_leaves_earlier_output_alone(self):
        self.run_job(3, "series", ".", 1)
        first_step = {file: file.read_bytes() for file in (self.folder / "u_vtu").iterdir()}
        self.run_job(2, "series", ".", 1)
        self.assertEqual(self.listed_times(), [0, 1])
        self.assertEqual(len(first_step), 4)
        self.assertEqual({file: file.read_bytes() for file in first_step}, first_step)

    def test_a_killed_or_interrupted_job_resumes_after_its_last_whole_checkpoint(self):
        chance, completed = random.Random(1), -1
        # A test run in the background would otherwise hand on its deafness to Ctrl-C.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for ranks, ending in itertools.product((1, 2, 1), (signal.SIGKILL, signal.SIGINT)):
            with subprocess.Popen(command(ranks, "series", self.folder, 5000), stdout=subprocess.PIPE, text=True) as job:
                step, last_rank = map(int, job.stdout.readline().split())
                time.sleep(chance.random() / 20)
                os.kill(last_rank, ending)
                self.assertGreater(step, completed)
                completed = max([step] + [int(line.split()[0]) for line in job.stdout if line[0].isdigit()])
            self.assertNotEqual(job.returncode, 0)
        step = int(self.run_job(3, "series", ".", 1).split()[0])
        self.assertIn(step - completed, (1, 2))  # a kill may fall between a checkpoint and its report
        self.assertEqual(self.listed_times(), list(range(step + 1)))
        self.assertFalse((self.folder / "state.h5.part").exists())


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])

"""A study shared out among the ranks of a real mpirun."""

import os
import re
import shutil

from program import ProgramTest


class Ranks(ProgramTest):
    def use_ranks(self):
        as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
        local = ["--mca", "btl", "self,vader", "--mca", "pml", "ob1", "--mca", "oob_tcp_if_include", "lo"]
        # Open MPI leaks, which is no finding about this program.
        self.command = ["mpirun", *as_root, *local, "--oversubscribe", "-n", "3", "-x", "ASAN_OPTIONS=detect_leaks=0",
                        *self.command]

    def test_results_and_output_are_those_of_one_process(self):
        def run_study():
            output = self.run_program("-c", "Study", "--report", "results/study.html").stdout
            return re.sub("finished in .*", "", output), self.read_scalars(), self.result_names()

        alone = run_study()
        shutil.rmtree(self.folder / "results")
        self.use_ranks()
        self.assertEqual(run_study(), alone)

    def test_failures_are_reported_once(self):
        self.use_ranks()
        self.assertEqual(self.run_program("-c", "Faulty", status=1).stderr.count("the valve is stuck"), 1)
        self.assertEqual(self.run_program("--report", "omnetpp.ini/x", status=1).stderr.count("cannot write"), 1)

"""A study shared out among the ranks of a real mpirun."""

import os
import re
import shutil

from program import MODELS, RALLY, ProgramTest


class Ranks(ProgramTest):
    def test_results_and_output_are_those_of_one_process(self):
        def run_study():
            output = self.run_program("-c", "Study", "--report", "results/study.html").stdout
            return re.sub("finished in .*", "", output), self.read_scalars(), self.result_names()

        alone = run_study()
        shutil.rmtree(self.folder / "results")
        self.use_ranks()
        self.assertEqual(run_study(), alone)

    def test_repeat_until_takes_the_rounds_of_one_process(self):
        arguments = ["-c", "Study", "-s", "--repeat=5", "--repeat-until=*.draws:mean within 20%"]
        self.run_program(*arguments)
        alone = self.read_scalars()
        self.assertGreater(len(alone), 10)
        shutil.rmtree(self.folder / "results")
        self.use_ranks(2)
        self.run_program(*arguments)
        self.assertEqual(self.read_scalars(), alone)

    def test_failures_are_reported_once(self):
        self.use_ranks()
        self.assertEqual(self.run_program("-c", "Faulty", status=1).stderr.count("the valve is stuck"), 1)
        self.assertEqual(self.run_program("--report", "omnetpp.ini/x", status=1).stderr.count("cannot write"), 1)

    def test_every_run_starts_from_a_fresh_process(self):
        (self.folder / "omnetpp.ini").write_text("[General]\nnetwork = Global\nrepeat = 4\n")
        self.use_ranks(2)
        self.run_program()
        self.assertEqual(list(self.read_scalars().values()), [["scalar Global id 0"]] * 4)

    def test_ranks_that_differ_are_refused(self):
        program = self.command
        self.use_ranks(1)
        errors = self.run_program("--*.period=2s", ":", "-n", "1", *program, status=1)
        self.assertRegex(errors.stderr, r'rank 1 has no such line where rank 0 has "\*.period = 2s"')
        self.command = ["sh", "-c", 'exec "$@" -r $OMPI_COMM_WORLD_RANK', "sh", *program, "-c", "Study"]
        self.use_ranks(2)
        self.assertRegex(self.run_program(status=1).stderr, '"-r 1" where rank 0 has "-r 0".*--no-mpi')
        self.assertEqual(self.result_names(), [])
        self.run_program("--no-mpi")
        self.assertEqual(len(self.read_scalars()), 2)

    def test_the_job_ends_when_one_rank_exits(self):
        (self.folder / "omnetpp.ini").write_text(RALLY)
        self.use_ranks(2)
        errors = self.run_program("-c", "Parallel", "--parsim-transport=mpi", '--**.fault="exit"', status=1).stderr
        self.assertRegex(errors, r"exit\(0\) was called .*Rally.player\[0\]")
        self.assertIn("attr status partial", self.read_result("Parallel-#0.sca"))

    def test_a_launcher_that_mpi_does_not_know_is_refused(self):
        for launch in {"PMI_SIZE": "2", "PMI_RANK": "1"}, {"PMIX_RANK": "1", "SLURM_STEP_NUM_TASKS": "2"}:
            with self.subTest(launch):
                environment = {**os.environ, **launch, "ASAN_OPTIONS": "detect_leaks=0", "OMPI_MCA_btl": "self",
                               "OMPI_MCA_pml": "ob1", "OMPI_MCA_ess_singleton_isolated": "1",
                               "TMPDIR": str(self.make_folder())}
                self.assert_refused(["-c", "Study"], "rank 1 of 2", "--no-mpi", env=environment)

    def test_a_program_that_uses_mpi_itself(self):
        for how in "alone", "together", "finalises":
            with self.subTest(how):
                self.setUp()
                self.command = [MODELS.with_name("own_mpi"), how, "-l", MODELS]
                self.use_ranks(2)
                self.assertEqual(self.run_program("-c", "Study").stdout.count("under way"), 6)

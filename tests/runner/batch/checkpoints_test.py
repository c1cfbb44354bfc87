"""Checkpoints and --resume, in processes of their own."""

import random
import re
import shutil
import time
import unittest

from program import BUILD, PATIENCE, PROGRAM, ProgramTest

TOWN = """\
[General]
network = Town
sim-time-limit = 10s
record-fingerprint = true
**.vector-record-eventnumbers = false
**.vector-buffer = 1KiB
[Study]
repeat = 3
**.greed = ${greed=1,2}
summary-results = Town.age:mean, Town.mood:mean
[Ranks]
scheduler-class = ParallelScheduler
parsim-transport = mpi
Town.house[0..1].partition-id = 0
Town.house[2..3].partition-id = 1
"""


class Checkpoints(ProgramTest):
    command = [PROGRAM, "-l", BUILD / "tests/core/checkpoint/libtown_model.so"]

    def write_ini(self, general="", more="", fault=""):
        (self.folder / "omnetpp.ini").write_text(TOWN)

    def take_results(self):
        """The values in the result files, in no order. Removes the files."""
        lines = []
        for path in sorted((self.folder / "results").glob("*#?.[sv][ce][ac]")):
            names = {}
            for words in map(str.split, path.read_text().splitlines()):
                if words and words[0] == "vector":
                    names[words[1]] = words[2:4]
                elif words and words[0] in ("scalar", "statistic", "field", "bin", *names):
                    lines.append(names.get(words[0], words[:1]) + words[1:])
        shutil.rmtree(self.folder / "results")
        self.assertGreater(len(lines), 100)
        return sorted(lines)

    def run_to_end(self, *arguments):
        output = self.run_program(*arguments).stdout
        return re.findall("Fingerprint: .*", output), self.take_results()

    def test_a_new_process_goes_on_from_4_seconds_to_the_files_of_an_unbroken_run(self):
        unbroken = self.run_to_end()
        self.run_program("--sim-time-limit=4s", "--checkpoint-at=4s", "--checkpoint-file=warm.state")
        shutil.rmtree(self.folder / "results")
        self.assertEqual(self.run_to_end("--restore-from=warm.state"), unbroken)

    def test_sigterm_saves_and_resume_refuses_other_settings(self):
        arguments = ["--sim-time-limit=1000d", "--checkpoint-interval=20ms"]
        run = self.launch(*arguments)
        self.wait_until(lambda: self.result_names("*.state"))
        run.terminate()
        self.assertEqual(run.wait(PATIENCE), 2)
        self.assertIn("other settings", self.run_program(*arguments, "--resume", "--**.greed=3", status=1).stderr)
        first = self.run_program(*arguments, "--resume", "--real-time-limit=20ms", status=2).stdout
        second = self.run_program(*arguments, "--resume", "--real-time-limit=0s", status=2).stdout
        self.assertEqual(re.findall(r"Going on from .* at t=(\S+)", second), re.findall(r"Stopped at t=(\S+):", first))

    def test_a_study_that_is_killed_at_random_gives_the_table_of_an_unbroken_one(self):
        def table_of(output):
            return [line for line in output.splitlines() if "±" in line]

        study = ["-c", "Study", "-j", "2", "--sim-time-limit=5s"]
        start = time.monotonic()
        table = table_of(self.run_program(*study).stdout)
        length = time.monotonic() - start
        self.assertTrue(table)
        unbroken = self.take_results()
        dice = random.Random(1)
        study += ["--checkpoint-interval=10ms", "--resume"]
        for _ in range(5):
            run = self.launch(*study)
            time.sleep(dice.uniform(0.1, 0.4) * length)
            self.kill(run)
        self.assertEqual(table_of(self.run_program(*study).stdout), table)
        again = self.run_program("-c", "Study", "--sim-time-limit=5s", "--resume", "--report", "all.html").stdout
        self.assertIn("Complete already: 6 runs", again)
        self.assertEqual(table_of(again), table)
        self.assertEqual(self.take_results(), unbroken)

    def test_resume_does_a_run_again_if_a_crash_has_cut_its_files(self):
        unbroken = self.run_to_end()
        for ending, kept in ("sca", 3000), ("vec", 3000), ("vec", 0):
            self.run_program()
            path, = self.folder.glob(f"results/*.{ending}")
            path.write_bytes(path.read_bytes()[:kept].rstrip())
            self.assertEqual(self.run_to_end("--resume"), unbroken)

    def test_resume_skips_a_run_only_if_every_file_is_whole(self):
        resume = ["--resume", "--sim-time-limit=1s", "--record-csv-results=true", "--record-trace=true"]
        self.run_program("--sim-time-limit=1s", "--record-vector-results=false")
        self.assertNotIn("complete already", self.run_program(*resume).stdout)
        for ending in "sca", "vec", "csv", "json":
            path, = self.folder.glob(f"results/*.{ending}")
            path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:-1]))
            self.assertNotIn("complete already", self.run_program(*resume).stdout, ending)
        next(self.folder.glob("results/*.vec")).unlink()
        self.assertNotIn("complete already", self.run_program(*resume).stdout)
        self.assertIn("complete already", self.run_program(*resume).stdout)

    def test_resume_starts_a_run_afresh_if_its_table_has_changed(self):
        self.command = [PROGRAM, "-l", BUILD / "tests/runner/libstudy_models.so"]
        project = self.folder / "project"
        project.mkdir()
        (project / "omnetpp.ini").write_text('network = Queue\n*.customers = empirical(${file="a b.csv"}, "n")')
        (project / "a b.csv").write_text("n\n7\n")
        self.run_program(cwd=project)
        project = project.rename(self.folder / "moved")
        self.assertIn("complete already", self.run_program("--resume", cwd=project).stdout)
        (project / "a b.csv").write_text("n\n9\n")
        self.assertIn("count 9", self.run_program("--resume", cwd=project).stdout)

    def test_resume_passes_over_the_checkpoint_of_a_run_whose_table_has_changed(self):
        with open(self.folder / "omnetpp.ini", "a") as ini:
            ini.write('[Table]\ncheckpoint-at = 5s\n**.greed = empirical(${file="t.csv"}, "greed")\n')
        (self.folder / "t.csv").write_text("greed\n2\n")
        unbroken = self.run_to_end("-c", "Table")
        (self.folder / "t.csv").write_text("greed\n1\n")
        self.run_program("-c", "Table")
        (self.folder / "t.csv").write_text("greed\n2\n")
        self.assertEqual(self.run_to_end("-c", "Table", "--resume"), unbroken)

    def test_the_runs_of_a_study_cannot_share_a_file(self):
        self.assertIn("checkpoint-file", self.run_program("-c", "Study", "--checkpoint-file=x", status=1).stderr)

    def test_the_check_passes_a_sound_model(self):
        self.assertIn("is the same", self.run_program("--check-checkpoint", "9s").stdout)

    @unittest.skipUnless(shutil.which("mpirun") and list(BUILD.glob("lib/**/*mpi*.so")), "needs MPI")
    def test_ranks_save_and_restore(self):
        unbroken = self.run_to_end()
        alone = self.command
        self.run_to_end("--checkpoint-at=8s", "--checkpoint-file=8.state")
        self.use_ranks(2)
        self.assertEqual(self.run_to_end("-c", "Ranks", "--restore-from=8.state", "--checkpoint-at=9s",
                                         "--checkpoint-interval=20ms", "--checkpoint-file=%t.state"), unbroken)
        self.command = alone
        self.assertEqual(self.run_to_end("--restore-from=9s.state"), unbroken)

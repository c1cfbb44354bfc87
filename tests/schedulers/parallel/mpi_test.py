"""Runs models under a real mpirun. Arguments: mpirun, the program of mpi_models.cpp, then unittest's own."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

MPIRUN, MODELS = sys.argv[1:3]
INI = """
record-fingerprint = true
output-scalar-file = run.sca
output-vector-file = run.vec
parsim-transport = mpi
parsim-lookahead = 2ms

[Tangle]
network = Tangle
sim-time-limit = 120ms
**.reachesAll = true
**.vector-record-eventnumbers = false
**.vector-buffer = 1KiB

[Inns]
network = Inns
sim-time-limit = 30s
*.inn[*].**.scalar-recording = false

[Mesh]
network = Mesh
sim-time-limit = 100ms
**.link.*.result-recording-modes = +vector
**.vector-record-eventnumbers = false

[Trouble]
network = Trouble
"""


class MpiTest(unittest.TestCase):
    def launch(self, ranks, section, *options):
        """No ranks means a sequential run. Gives the finished process, and the folder in which it ran."""
        scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.addCleanup(scratch.cleanup)
        folder = Path(scratch.name, "run")
        folder.mkdir()
        (folder / "omnetpp.ini").write_text(INI)
        command = [MODELS, "-c", section, *options]
        if ranks:
            as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
            command = [MPIRUN, *as_root, "--oversubscribe", "--mca", "btl", "self,vader", "--mca", "pml", "ob1",
                       "--mca", "oob_tcp_if_include", "lo", "-n", str(ranks), *command,
                       "--scheduler-class=ParallelScheduler"]
        # Open MPI does not free all that it allocates, and two of its launchers race if they share a TMPDIR.
        environment = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0", "TMPDIR": scratch.name}
        return subprocess.run(command, cwd=folder, env=environment, text=True, capture_output=True, timeout=90), folder

    def answer(self, ranks, seed, *options, section="Tangle"):
        process, folder = self.launch(ranks, section, f"--seed-set={seed}", *options)
        self.assertEqual(process.returncode, 0, process.stderr)
        files = {path.name for path in folder.iterdir()}
        self.assertEqual(files - {"run.vci"}, {"omnetpp.ini", "run.sca", "run.vec"})
        scalars = [line for line in (folder / "run.sca").read_text().splitlines()
                   if line.startswith(("scalar", "statistic", "field", "bin"))]
        names, vectors = {}, {}
        for words in map(str.split, (folder / "run.vec").read_text().splitlines()):
            if words and words[0] == "vector":
                names[words[1]] = tuple(words[2:4])
            elif words and words[0].isdigit():
                vectors.setdefault(names[words[0]], []).append(words[1:])
        return re.findall(r"Fingerprint: (\w+)", process.stdout), scalars, vectors, files

    def test_random_networks_give_the_sequential_answer(self):
        for ranks, seed, allows_ending, is_large in [(1, 1, "false", "false"), (2, 2, "false", "true"),
                                                     (2, 3, "true", "false"), (3, 4, "true", "true"),
                                                     (6, 5, "false", "false")]:
            with self.subTest(ranks=ranks, seed=seed):
                options = [f"--parsim-allow-ending={allows_ending}", f"--*.isLarge={is_large}"]
                expected = self.answer(0, seed, *options)
                self.assertTrue(all(expected))
                self.assertEqual(self.answer(ranks, seed, *options), expected)

    def test_links_that_fail_give_the_sequential_answer(self) -> None:
        for ranks, seed in [(2, 1), (3, 2)]:
            expected = self.answer(0, seed, section="Mesh")
            self.assertTrue(all(expected))
            self.assertEqual(self.answer(ranks, seed, section="Mesh"), expected)

    def test_changed_parameters_are_recorded_as_in_a_sequential_run(self) -> None:
        def recorded(ranks: int) -> list[str]:
            process, folder = self.launch(ranks, "Mesh", "--**.link.datarate.change-at=30ms: 3Mbps, 1h: 1Mbps",
                                          "--**.link.per.change-at=40ms: uniform(0, 0.2)")
            self.assertEqual(process.returncode, 0, process.stderr)
            lines = (folder / "run.sca").read_text().splitlines()
            return [line for line in lines if line.startswith(("par", "scalar"))]

        expected = recorded(0)
        self.assertGreater(len({line.split()[3] for line in expected if line.split()[2] == "per"}), 3)
        self.assertEqual(recorded(3), expected)

    def test_pools_have_the_bits_of_a_sequential_run(self):
        def pooled(ranks, *options):
            process, folder = self.launch(ranks, "Inns", *options)
            self.assertEqual(process.returncode, 0, process.stderr)
            return [line for line in (folder / "run.sca").read_text().splitlines()
                    if line.startswith(("scalar", "statistic", "field", "bin"))]

        expected = pooled(0)
        self.assertTrue(any(line.startswith("scalar Inns delay:p99 ") for line in expected))
        self.assertEqual(pooled(3), expected)
        self.assertEqual(pooled(2, "--Inns.partition-id=1", "--*.inn[0..2].partition-id=0"), expected)

    def test_a_module_ends_the_run_at_the_same_event(self):
        ending = ["--*.shell[0].partition-id=0", "--*.shell[0].actor.lastMove=9"]
        ending.append("--**.link.*.result-recording-modes=+vector")
        self.assertEqual(self.answer(3, 6, *ending), self.answer(0, 6, *ending))

    def test_a_rank_initialises_only_its_own_modules(self):
        process, _ = self.launch(2, "Trouble", "--sim-time-limit=1ms")
        self.assertCountEqual(re.findall(r"(\w+) begins on rank (\d)", process.stdout), [("calm", "0"), ("wild", "1")])

    def test_no_address_crosses_in_a_message(self):
        process, _ = self.launch(2, "Trouble", "--network=Pointing")
        self.assertIn("cached 7 true\ntranslated true\n", process.stdout)

    def test_a_finish_that_would_see_stale_children_is_refused(self):
        process, _ = self.launch(2, "Trouble", "--network=Summing")
        self.assertEqual(process.returncode, 1)
        self.assertRegex(process.stderr, r"Summing has a finish\(\).*Summing\.wild.*pooled statistics")

    def test_an_initialize_that_works_on_another_ranks_module_is_refused(self):
        process, _ = self.launch(2, "Trouble", "--network=Meddling")
        self.assertEqual(process.returncode, 1)
        self.assertRegex(process.stderr, r"initialize\(\) on MPI rank 0.*rank 1.*build\(\)")

    def test_an_initialize_that_enters_another_ranks_link_at_once_is_refused(self) -> None:
        process, _ = self.launch(2, "Trouble", "--network=Hasty", "--Hasty.partition-id=0", "--*.box.partition-id=1")
        self.assertEqual(process.returncode, 1)
        self.assertRegex(process.stderr, r"Hasty\.box\.in\.link.*give it a delay")

    def test_every_rank_shows_its_events(self):
        process, _ = self.launch(2, "Trouble", "--sim-time-limit=3ms", "--cmdenv-express-mode=false")
        self.assertEqual(process.stdout.count("** Event"), 6)

    def test_a_trace_is_refused(self):
        process, _ = self.launch(2, "Tangle", "--record-trace=true")
        self.assertEqual(process.returncode, 1)
        self.assertRegex(process.stderr, "record-trace.*threads")

    def trouble(self, kind):
        return self.launch(2, "Trouble", f'--*.wild.trouble="{kind}"', "--sim-time-limit=5s")

    def test_an_error_of_one_rank_outside_the_run_ends_all(self):
        for stage in ["build", "initialize", "finish"]:
            with self.subTest(stage):
                process, _ = self.trouble(stage)
                self.assertEqual(process.returncode, 1)
                self.assertIn(f"trouble in {stage}", process.stderr)

    def test_ranks_with_different_networks_are_refused(self):
        process, _ = self.trouble("differ")
        self.assertEqual(process.returncode, 1)
        self.assertIn("different networks", process.stderr)

    def test_an_error_ends_all_ranks_and_keeps_their_results(self):
        process, folder = self.trouble("throw")
        self.assertEqual(process.returncode, 1)
        self.assertRegex(process.stderr, r"trouble in the handler.*Trouble\.wild")
        results = "".join(path.read_text() for path in folder.glob("*.sca*"))
        self.assertIn("scalar Trouble.wild ticks:count 1000\n", results)
        self.assertIn("partial", results)

    def test_a_message_that_cannot_be_encoded_is_named(self):
        process, _ = self.trouble("send")
        self.assertEqual(process.returncode, 1)
        self.assertRegex(process.stderr, r"Opaque cannot be encoded.*Trouble\.calm\.in.*serialize")

    def test_an_interrupt_of_one_rank_stops_all_at_one_point(self):
        process, folder = self.trouble("interrupt")
        self.assertEqual(process.returncode, 2, process.stderr)
        results = "".join(path.read_text() for path in folder.glob("*.sca*"))
        calm, wild = re.findall(r"ticks:count (\d+)", results)
        self.assertEqual(calm, wild)
        self.assertIn("partial", results)

    def test_a_dead_rank_ends_the_run(self):
        process, _ = self.trouble("die")
        self.assertNotEqual(process.returncode, 0)

    def test_the_number_of_partitions_must_be_that_of_the_ranks(self):
        process, _ = self.launch(2, "Tangle", "--parsim-num-partitions=3")
        self.assertEqual(process.returncode, 1)
        self.assertIn("mpirun -n 3", process.stderr)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]])

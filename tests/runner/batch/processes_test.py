"""Each run of a study equals itself run alone, whatever the runs share to save time."""

import collections
import ctypes
import os
import re
import struct
import subprocess
import time

from program import BUILD, MODELS, PATIENCE, PROGRAM, ProgramTest


class ProcessTest(ProgramTest):
    command = [PROGRAM, "-l", BUILD / "tests/runner/libprocess_models.so"]

    def setUp(self):
        super().setUp()
        (self.folder / "omnetpp.ini").write_text("[General]\n")
        (self.folder / "numbers.txt").write_text("1 2 3")

    def read_values(self, name):
        """In the order of the repetitions."""
        texts = [self.read_result(f"General-#{i}.sca") for i in range(len(self.result_names("*.sca")))]
        return [float(re.search(rf"^scalar \S+ {name} (.*)", text, re.M)[1]) for text in texts]


class StateFromLoading(ProcessTest):
    def test_every_run_finds_what_it_would_alone(self):
        for kind in "file", "journal", "thread", "memory":
            for flags in [], ["-j", "2"], ["--fresh-process=false"] * (kind != "file"):
                with self.subTest(kind=kind, flags=flags):
                    self.setUp()
                    output = self.run_program("--network=Loaded", "--repeat=3", *flags,
                                              env={**os.environ, "AT_LOAD": kind}).stdout
                    self.assertEqual(self.read_values("count"), [3, 3, 3])
                    self.assertRegex(output, r"runs +count.*\n +3 +3\b")

    def test_every_run_reads_all_of_a_file_on_standard_input(self):
        with open(self.folder / "numbers.txt") as numbers:
            subprocess.run([*self.command, "-s", "--network=Loaded", "--repeat=3"], cwd=self.folder, stdin=numbers,
                           timeout=PATIENCE, check=True)
        self.assertEqual(self.read_values("count"), [3, 3, 3])

    def test_an_edit_during_a_study_does_not_reach_its_later_runs(self):
        (self.folder / "edited.ini").write_text("[General]\nnetwork = Loaded\nrepeat = 3\n*.editsIni = true\n")
        result = self.run_program("edited.ini", status=1, env={**os.environ, "AT_LOAD": "thread"})
        self.assertRegex(result.stderr, r"run 1 .*changed since the study began")
        self.assertEqual(self.read_values("count"), [3])

    def test_a_crash_in_a_restarted_program_costs_no_other_run(self):
        result = self.run_program("--network=Loaded", "--repeat=3", "--*.crashes=${repetition} == 1",
                                  "--cmdenv-stop-batch-on-error=false", status=1,
                                  env={**os.environ, "AT_LOAD": "thread"})
        self.assertRegex(result.stderr, r"Error: \[General\] run 1 .*signal 6.*in module Loaded")
        self.assertIn("2 of 3 runs finished", result.stdout)


class SharedProcesses(ProcessTest):
    def run_study(self, *arguments, **options):
        return self.run_program("--network=Sharer", "--repeat=8", *arguments, **options)

    def test_the_runs_share_a_process_and_give_the_same_results(self):
        fresh = self.run_study().stdout
        draws = self.read_values("draw")
        shared = self.run_study("--fresh-process=false").stdout
        self.assertEqual(self.read_values("draw"), draws)
        processes = [re.findall(r"process (\d+)", output) for output in (fresh, shared)]
        self.assertEqual([(len(each), len(set(each))) for each in processes], [(8, 8), (8, 1)])
        self.assertIn("8 of 8 runs finished", shared)
        self.assertIn("Wrote 16 files", shared)

    def test_state_that_outlives_a_run_fails_the_study(self):
        for leak in "scalar", "vector":
            with self.subTest(leak):
                self.setUp()
                result = self.run_study("--fresh-process=false", f'--*.leak="{leak}"', "--**.scalar-recording="
                                        + str(leak == "scalar").lower(), status=1)
                self.assertRegex(result.stderr, r"Error: \[General\] run 1 .* fresh process.*static variable")
                self.assertNotIn("±", result.stdout)
                self.assertEqual((len(self.result_names("*.sca")), len(self.result_names("*.sca.suspect"))), (0, 8))

    def test_a_crash_costs_only_its_run(self):
        result = self.run_study("--fresh-process=false", "--*.crashes=${repetition} == 3",
                                "--cmdenv-stop-batch-on-error=false", status=1)
        self.assertRegex(result.stderr, r"Error: \[General\] run 3 .*signal 6")
        self.assertIn("7 of 8 runs finished", result.stdout)


class SharedInput(ProcessTest):
    def run_study(self, *arguments):
        time.sleep(0.05)  # A file that has only just changed is not kept.
        return self.run_program("--network=Reader", "--repeat=30", '--*.value=firstNumber("numbers.txt")', *arguments)

    def test_a_file_is_read_a_few_times_for_any_number_of_runs(self):
        self.run_study()
        self.assertEqual(self.read_values("value"), [1] * 30)
        self.assertLessEqual(len((self.folder / "readings").read_text()), 4)
        self.assertIn("# read ../numbers.txt ", self.read_result("General-#29.sca"))

    def test_a_run_sees_what_an_earlier_one_has_written(self):
        self.run_study("--*.writes=${repetition} >= 10 && ${repetition} < 13 ? ${repetition} : 0")
        self.assertEqual(self.read_values("value"), [1] * 11 + [10, 11] + [12] * 17)


class SharedTables(ProcessTest):
    TABLES = {"stays.csv": "stay [min],beds\n" + "".join(f"{i}.5,{i % 7}\n" for i in range(100)),
              "sizes.csv": "size\n1\n5\n", "rates.csv": "rate\n3\n4\n",
              "roster.csv": "days,from,to,capacity\nMon-Fri,08:00,16:00,5\n"}

    def setUp(self):
        super().setUp()
        for name, text in self.TABLES.items():
            (self.folder / name).write_text(text)
        (self.folder / "omnetpp.ini").write_text(
            '[General]\nnetwork = Ward\nrepeat = 40\nsim-time-limit = 1h\nstart-date = 2027-03-01 06:00\n'
            '*.drawn = empirical("sizes.csv", "size")\n*.gap = arrivals("rates.csv", "rate", 1h)\n'
            '*.nurses.roster = "roster.csv"\n')
        time.sleep(0.05)  # A file that has only just changed is not kept.

    def count_readings(self, *arguments):
        libc = ctypes.CDLL(None)
        opened, closed = 0x20, 0x10  # Both are watched, since inotify merges an event with an equal one before it.
        with open(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as events:
            names = {libc.inotify_add_watch(events.fileno(), bytes(self.folder / name), opened | closed): name
                     for name in self.TABLES}
            self.run_program(*arguments)
            return collections.Counter(names[watch] for watch, mask, *_ in struct.iter_unpack("iIII", events.readall())
                                       if mask == opened)

    def test_each_table_is_read_a_few_times_for_any_number_of_runs(self):
        for flags in [], ["--fresh-process=false"]:
            with self.subTest(flags):
                counts = self.count_readings(*flags)
                self.assertEqual(set(counts), set(self.TABLES))
                self.assertLessEqual(max(counts.values()), 10, counts)
                for name, value in ("minutes", 99.5), ("seconds", 5970), ("beds", 1), ("rows", 99):
                    self.assertEqual(self.read_values(name), [value] * 40)

    def test_resuming_keeps_every_run_until_a_table_changes(self):
        self.run_program("--repeat=8")
        self.assertIn("Complete already: 8 runs", self.run_program("--repeat=8", "--resume").stdout)
        (self.folder / "stays.csv").write_text("stay [min],beds\n1,1\n3,2\n")
        self.assertNotIn("Complete already", self.run_program("--repeat=8", "--resume").stdout)
        self.assertEqual(self.read_values("minutes"), [3] * 8)

    def test_a_column_follows_its_file(self):
        for flags in [], ["--fresh-process=false"]:
            with self.subTest(flags):
                self.setUp()
                # The check of shared processes rightly finds that a run has changed what the others read.
                self.run_program("--*.appends=${repetition} == 19", *flags, status=1 if flags else 0)
                for path in self.folder.glob("results/*.suspect"):
                    path.rename(path.with_suffix(""))
                self.assertEqual(self.read_values("minutes")[20:], [7] * 20)
                self.assertEqual(self.read_values("rows")[20:], [100] * 20)


class Resuming(ProcessTest):
    def is_skipped(self, *arguments):
        return "complete already" in self.run_program("--network=Reader", "--resume", *arguments).stdout

    def test_a_file_that_a_parameter_names_is_compared(self):
        arguments = ['--*.file="numbers.txt"', "--**.param-recording=false"]
        self.assertEqual([self.is_skipped(*arguments) for _ in range(2)], [False, True])
        (self.folder / "numbers.txt").write_text("5")
        self.assertFalse(self.is_skipped(*arguments))
        self.assertEqual(self.read_values("read"), [5])

    def test_the_checkpoint_that_a_run_starts_from_is_compared(self):
        def warm_up(seed):
            self.run_program("--network=Reader", "--checkpoint-at=0s", "--checkpoint-file=warm.state",
                             "--sim-time-limit=1s", f"--seed-set={seed}", "--result-dir=warm")

        warm_up(1)
        self.assertEqual([self.is_skipped("--restore-from=warm.state") for _ in range(2)], [False, True])
        warm_up(2)
        self.assertFalse(self.is_skipped("--restore-from=warm.state"))

    def test_every_library_of_models_is_compared_also_for_a_file_with_its_own_name(self):
        code = bytearray(MODELS.read_bytes())
        (self.folder / "libmore.so").write_bytes(code)
        arguments = ["-l", "more", "--output-scalar-file=own.sca", "--record-vector-results=false"]
        self.assertEqual([self.is_skipped(*arguments) for _ in range(2)], [False, True])
        code[code.index(b"\x03\0\0\0GNU\0") + 8] ^= 1  # In the note that holds the build's id.
        (self.folder / "libmore.so").write_bytes(code)
        self.assertFalse(self.is_skipped(*arguments))

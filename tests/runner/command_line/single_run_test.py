"""Flags, queries, one run's output, and bad input."""

import os
import pty
import re
import shutil

from program import MODELS, PROGRAM, ROOT, ProgramTest

TWIN = MODELS.with_name("libtwin_model.so")


class Output(ProgramTest):
    def test_a_run_tells_how_it_went(self):
        result = self.run_program("-u", "Cmdenv", "-n", ".:..", "--record-fingerprint", "true")
        self.assertRegex(result.stdout, r"(?s)Scheduler: SequentialScheduler.*"
                         r"Stopped at t=9s: simulation time limit reached\n10 events in .* events/s.*"
                         r"ticks +count 10 +sum 55 .*Fingerprint: \S+\nWrote results/General-#0.sca\n")
        self.assertEqual(result.stderr, "")

    def test_silence_leaves_the_models_output(self):
        self.assertEqual(self.run_program("-s").stdout, "under way\n")

    def test_the_log_can_go_to_a_file(self):
        result = self.run_program("--cmdenv-express-mode=false", "--cmdenv-redirect-output=true")
        self.assertNotIn("tick 7", result.stdout)
        self.assertIn("Wrote results/General-#0.out", result.stdout)
        self.assertRegex(self.read_result("General-#0.out"), r"Event #7 .*\n.*tick 7\n")
        self.assertRegex(self.read_result("General-#0.out"), r"\ARun General-0-\S+ of \d{8}-\S+, with seed set 0\n")

    def test_a_replay_leaves_the_live_runs_results(self):
        self.run_program("--record-input=true")
        self.run_program("--record-input=true", "--scheduler-class=ReplayScheduler")
        scalars = self.read_scalars()
        self.assertEqual(scalars["General-#0-replay.sca"], scalars["General-#0.sca"])

    def test_progress_shows_on_a_terminal(self):
        screen, terminal = pty.openpty()
        self.launch("--scheduler-class=RealTimeScheduler", "--sim-time-limit=1min", "--*.period=10ms",
                    "--cmdenv-status-frequency=50ms", stderr=terminal, env={**os.environ, "TERM": "xterm"})
        os.close(terminal)
        shown = b""
        with open(screen, "rb", buffering=0) as file:
            while not re.search(rb"\[[# ]+\] +\d+%, .* left, t=", shown):
                shown += file.read(4096)  # It raises once the program has ended.

    def test_libraries_load_from_the_ini_file_by_their_short_name(self):
        self.command = [PROGRAM]
        (self.folder / "my libs").mkdir()
        shutil.copy(MODELS, self.folder / "my libs/libmodels.so")
        self.write_ini('load-libs = "my libs/models"\n')
        self.assertIn("10 events", self.run_program(self.folder / "omnetpp.ini", cwd="/").stdout)


class Queries(ProgramTest):
    def test_help_version_and_lists(self):
        self.assertIn("--report", self.run_program("--help").stdout)
        self.assertRegex(self.run_program("--version").stdout, r"\ATickwork \d+\.\d+\.\d+\n\Z")
        self.assertRegex(self.run_program("--list").stdout,
                         "(?s)Counter.*RealTimeScheduler.*EventLadder.*warmup-period")

    def test_an_options_value(self):
        self.assertEqual(self.run_program("-c", "Study", "-r", "4", "-e", "seed-set").stdout, "4\n")
        self.assert_refused(["-c", "Study", "-e", "seed-set"], "exactly one run")

    def test_parameters_name_their_source(self):
        self.write_ini(more="[Net]\nnetwork = Net\n**.server.app.interval = 5ms\n")
        table = self.run_program("-c", "Net", "-q", "params", "--**.count=3").stdout
        self.assertRegex(table, r"Net.server.app.interval +(5ms|0.005s) +s +omnetpp.ini:14 +time between packets\n")
        self.assertRegex(table, r"Net.host\[2\].nic.count +3 +command line\n")
        self.assertEqual(self.result_names(), [])

    def test_the_page_of_options_names_only_real_ones(self):
        self.command = [PROGRAM]
        named = set(re.findall(r"`([a-z*.-]+)`", (ROOT / "docs/options.md").read_text(encoding="utf-8")))
        self.assertIn("sim-time-limit", named)
        self.assertEqual(named - set(re.findall(r"(?m)^  (\S+)", self.run_program("--list", "options").stdout)), set())


class BadInput(ProgramTest):
    def test_each_gives_one_message(self):
        (self.folder / "bare.ini").write_text("network = Counter\n")
        for arguments, *mentions in [
            (["--scheduler-class=RealTimeSchedular"], "RealTimeSchedular", "RealTimeScheduler"),
            (["--network=Countr"], "Countr", "Counter"),
            (["--sim-time-limt=1s"], "sim-time-limt", "sim-time-limit"),
            (["-c", "Stody"], "Stody", "Study"),
            (["missing.ini"], "missing.ini"),
            (["-l", "./missing"], "./missing"),
            (["bare.ini"], "Counter", "period"),
            (["--*.period=3kg"], "3kg"),
            (['--*.fault="past"'], "Counter", "t=2s", "event #3"),
            (['--*.fault="throw"'], "the valve is stuck", "Counter", "t=2s", "event #3"),
            (["-q", "numrun"], "numruns"),
            (["-r", "7"], "7"),
            (["-j", "two"], "two"),
            (["-j", "-1"], "-1"),
            (["-c"], "'-c'"),
            (["--record-eventlog=true"], "record-eventlog", "record-trace = true"),
            (["--debug-at-event=0"], "from 1"),
            (["-Z"], "'-Z'"),
            (["--halp"], "help"),
            (["-u", "Qtenv"], "Cmdenv"),
        ]:
            with self.subTest(arguments):
                self.assert_refused(arguments, *mentions)

    def test_one_class_in_two_libraries_is_refused(self):
        shutil.copy(TWIN, self.folder / "libsecond.so")
        self.assert_refused(["-l", TWIN, "-l", "second"], "Twin", "libtwin_model.so", "libsecond.so")
        self.run_program("-l", TWIN, "-l", TWIN)
        shutil.copy(MODELS, self.folder / "libagain.so")
        self.assert_refused(["-l", "again"], "Counter", MODELS.name, "libagain.so")

    def test_an_unused_key_is_a_warning_in_a_file(self):
        self.write_ini("*.perod = 2s\n")
        self.assertRegex(self.run_program().stderr, r"\AWarning: omnetpp.ini:2:.*'period'\?\n\Z")

    def test_an_unused_key_is_an_error_on_the_command_line_and_spares_good_results(self):
        self.run_program()
        before = self.read_result("General-#0.sca")
        self.assert_refused(["--*.perod=2s"], "perod", "'period'")
        self.assertEqual(self.read_result("General-#0.sca"), before)

    def test_a_mistyped_path_before_an_option_is_a_warning(self):
        self.write_ini("**.tiks.result-recording-modes = all\n**.ticks.result-recording-modes = all\n"
                       "**.typename = Part\n*.draws:vector.vector-recording = true\n")
        self.assertRegex(self.run_program().stderr,
                         r"\AWarning: omnetpp.ini:2:.*tiks.* sets nothing.*\n"
                         r"Warning: omnetpp.ini:5:.*draws:vector.*\n\Z")

    def test_a_warmup_past_the_limit_is_a_warning(self):
        self.assertRegex(self.run_program("--warmup-period=10s").stderr, "Warning: warmup-period is longer")

    def test_a_study_cannot_record_its_input_in_one_file(self):
        self.assert_refused(["-c", "Study", "--record-input=true", "--input-recording-file=all.rec"], "all.rec")

    def test_a_key_outside_the_network_fails_before_the_run(self):
        self.assert_refused(["-c", "Endless", "--Countr.period=2s"], "Countr.period")

    def test_a_long_run_warns_before_it_ends(self):
        process = self.start("-c", "Endless", "--scheduler-class=RealTimeScheduler", "--*.period=1ms", "--*.perod=2s")
        self.assertRegex(process.stdout.readline(), "Warning: so far, .*perod")

    def test_a_module_added_during_the_run_may_use_a_key(self):
        result = self.run_program('--*.fault="add"', "--*.late.count=7")
        self.assertIn("part Counter.late 1 1000000 100 7 ", result.stdout)
        self.assertEqual(result.stderr, "")

"""Every way for a run to end early says where, and leaves its results as partial."""

import contextlib
import resource
import signal
import subprocess
import unittest

from program import IS_SANITISED, PATIENCE, RALLY, ProgramTest, has_living_member, limited

PLACE = r"\(in module Counter, at t=2s, event #3\)"
NO_CORE = limited(resource.RLIMIT_CORE, 0)


class Endings(ProgramTest):
    def assert_partial(self, stem, reason, samples=3):
        scalars = self.read_result(f"{stem}.sca")
        self.assertRegex(scalars, f"(?s)attr status partial.*attr reason [^\n]*{reason}")
        if samples:
            self.assertIn(f"scalar Counter ticks:count {samples}\n", scalars)
            self.assertTrue(self.read_result(f"{stem}.vec").endswith(f"\t{samples}\n# end of file\n"))

    def test_exits_and_crashes(self):
        cases = [("exit(0)", r"exit\(0\) was called", 1), ("quick_exit", r"quick_exit\(\) was called", 1),
                 ("_exit", r"_exit\(0\) was called", 1), ("_Exit", r"_exit\(0\) was called", 1),
                 ("abort", "signal 6", -signal.SIGABRT)]
        if not IS_SANITISED:
            cases += [("segv", "signal 11", -signal.SIGSEGV), ("overflow", "signal 11", -signal.SIGSEGV)]
        for fault, cause, status in cases:
            with self.subTest(fault):
                self.setUp()
                self.write_ini(fault=fault)
                message = f"{cause}.*{PLACE}\n.*gdb .* -r 1 --debug-at-event=3\n"
                alone = self.run_program("-c", "Faulty", "-r", "1", "-s", status=status, preexec_fn=NO_CORE)
                self.assertRegex(alone.stderr, rf"\AError: .*{message}")
                self.assertEqual(alone.stdout, "under way\n")
                self.assert_partial("Faulty-n=1-#0", cause)

                self.setUp()
                self.write_ini(fault=fault)
                study = self.run_program("-c", "Faulty", "--cmdenv-stop-batch-on-error=false", status=1,
                                         preexec_fn=NO_CORE)
                self.assertRegex(study.stderr, rf"Error: \[Faulty\] run 1 .*{message}")
                self.assertIn("3 of 4 runs finished", study.stdout)
                self.assert_partial("Faulty-n=1-#0", cause)

    def test_a_crash_in_a_destructor_leaves_the_results_complete(self):
        for runs, status in (1, -signal.SIGABRT), (2, 1):
            with self.subTest(runs=runs):
                self.setUp()
                result = self.run_program('--*.fault="destructor"', f"--repeat={runs}", status=status,
                                          preexec_fn=NO_CORE)
                self.assertRegex(result.stderr, "signal 6 .*while the modules were destroyed.*\n.*gdb ")
                self.assertIn("attr status complete", self.read_result("General-#0.sca"))

    def test_the_trap_comes_before_the_handler(self):
        errors = self.run_program("--debug-at-event=3", status=-signal.SIGTRAP, preexec_fn=NO_CORE).stderr
        self.assertRegex(errors, PLACE)
        self.assert_partial("General-#0", "signal 5", samples=2)

    def test_a_process_that_the_model_forks_may_exit(self):
        self.assertNotIn("Error", self.run_program('--*.fault="helper"').stderr)
        self.assertIn("attr status complete", self.read_result("General-#0.sca"))

    def test_an_exit_in_one_partition(self):
        (self.folder / "omnetpp.ini").write_text(RALLY)
        errors = self.run_program("-c", "Parallel", '--**.fault="exit"', status=1).stderr
        self.assertIn("in module Rally.player[0], at t=0.006s", errors)
        self.assertIn("scalar Rally.player[1] seen:sum 6\n", self.read_result("Parallel-#0.sca"))

    @unittest.skipIf(IS_SANITISED, "a sanitiser handles the fault itself")
    def test_a_stack_overflow_on_the_thread_of_a_partition(self):
        (self.folder / "omnetpp.ini").write_text(RALLY)
        errors = self.run_program("-c", "Parallel", '--**.fault="overflow"', "--*.player[0].partition-id=1",
                                  "--*.player[1].partition-id=0", status=-signal.SIGSEGV, preexec_fn=NO_CORE).stderr
        self.assertRegex(errors, r"signal 11.*in module Rally.player\[0\], at t=0.006s")
        self.assertIn("scalar Rally.player[1] seen:sum 6\n", self.read_result("Parallel-#0.sca"))

    @unittest.skipIf(IS_SANITISED, "a sanitiser does not start under this limit")
    def test_no_memory(self):
        for fault in "memory", "modules", "crowd":
            with self.subTest(fault):
                self.setUp()
                self.assert_refused([f'--*.fault="{fault}"'], "out of memory", " Counter", "t=2s, event #3",
                                    preexec_fn=limited(resource.RLIMIT_AS, 130 << 20))
                self.assert_partial("General-#0", "out of memory", samples=None if fault == "modules" else 3)

    def test_a_limit_leaves_a_run_out_of_the_table_and_the_others_go_on(self):
        self.write_ini(more="[Mixed]\n*.period = ${period=1ps,1s}\nrepeat = 2\n**.vector-recording = false\n")
        for option, reason in ("cpu-time-limit", "CPU time limit"), ("real-time-limit", "wall time limit"):
            with self.subTest(option):
                limit = f"--{option}=${{period}} < 1s ? 50ms : 1h"
                result = self.run_program("-c", "Mixed", limit, "-j", "2", status=2)
                self.assertRegex(result.stdout,
                                 "(?s)Left out: 2 partial runs.*2 of 4 runs.*Cut short by a limit: -r 0,1\n")
                self.assertRegex(result.stderr, f"run 1 .* partial: .*{reason}")
                self.assert_partial("Mixed-period=1ps-#0", reason, samples=None)

    def test_the_limit_of_ulimit_t(self):
        result = self.run_program("-c", "Endless", "--**.vector-recording=false", status=2,
                                  preexec_fn=limited(resource.RLIMIT_CPU, 1))
        self.assertIn("limit on CPU time", result.stderr)
        self.assert_partial("Endless-#0", "limit on CPU time", samples=None)

    def test_other_signals_that_would_end_the_process(self):
        for number in signal.SIGHUP, signal.SIGPIPE, signal.SIGXCPU, signal.SIGUSR1, signal.SIGIO, signal.SIGRTMIN:
            with self.subTest(number):
                self.setUp()
                process = self.start("-c", "Endless", "--scheduler-class=RealTimeScheduler", "--*.period=1ms",
                                     '--*.fault="pause"')
                process.send_signal(number)
                self.assertEqual(process.wait(PATIENCE), 2)
                self.assert_partial("Endless-#0", "")

    def test_a_stuck_handler_loses_no_results(self):
        for runs in 1, 2:
            with self.subTest(runs=runs):
                self.setUp()
                process = self.start('--*.fault="hang"', f"--repeat={runs}")
                # The third is needed only if the first two arrive together.
                for patience in 0.2, 10, PATIENCE:
                    process.send_signal(signal.SIGINT)
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        process.wait(patience)
                self.assertEqual(process.returncode, 2)
                self.wait_until(lambda stuck=process: not has_living_member(stuck.pid))
                self.assertRegex(process.stdout.read(), f"interrupted again.*{PLACE}")
                self.assert_partial("General-#0", "interrupted again")

    def test_a_loop_without_delay_gets_a_warning_under_every_scheduler(self):
        (self.folder / "omnetpp.ini").write_text(RALLY)
        cases = [[], ["--repeat=2"], ["--scheduler-class=RealTimeScheduler"], ["-c", "Parallel"],
                 ["-c", "Parallel", "--*.player[0].partition-id=1", "--*.player[1].partition-id=0"]]
        processes = [self.launch("-s", '--**.fault="loop"', f"--result-dir={number}", *case, stderr=subprocess.PIPE)
                     for number, case in enumerate(cases)]
        for process in processes:
            warnings = (line for line in process.stderr if "time has stood" in line)
            self.assertRegex(next(warnings), r"at t=0.006s .* in Rally.player\[0\]\. Is there a loop without delay")

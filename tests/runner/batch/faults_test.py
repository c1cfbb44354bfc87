"""Real signals, and places that cannot be written."""

import os
import re
import resource
import signal

from program import PATIENCE, ProgramTest


class Signals(ProgramTest):
    def interrupt(self, process, number, send=os.kill):
        send(process.pid, number)
        output = process.stdout.read()
        self.assertEqual(process.wait(PATIENCE), 2, output)
        return output

    def assert_every_sample_is_kept(self, stem):
        scalars, vectors = self.read_result(f"{stem}.sca"), self.read_result(f"{stem}.vec")
        total = int(float(re.search(r"scalar Counter total (\S+)", scalars)[1]))
        self.assertGreaterEqual(total, 3)
        samples = [float(line.split()[-1]) for line in vectors.splitlines() if line[:1].isdigit()]
        self.assertTrue(samples == list(range(1, total + 1)))
        self.assertIn("partial", scalars)
        self.assertIn("partial", vectors)

    def test_a_signal_ends_a_run_or_a_wait_and_loses_nothing(self):
        waiting = ["--scheduler-class=RealTimeScheduler", "--*.period=1ms", '--*.fault="pause"']
        for number in signal.SIGINT, signal.SIGTERM:
            for arguments in [], waiting:
                with self.subTest(signal=number, arguments=arguments):
                    self.assertIn("interrupted", self.interrupt(self.start("-c", "Endless", *arguments), number))
                    self.assert_every_sample_is_kept("Endless-#0")

    def test_a_signal_ends_a_study(self):
        for send in os.kill, os.killpg:
            with self.subTest(send):
                process = self.start("-c", "Endless", "--repeat=4", "-j", "2", "--*.period=1ms",
                                     "--scheduler-class=RealTimeScheduler")
                self.assertRegex(self.interrupt(process, signal.SIGINT, send), "Not started: [23] runs")
                self.assert_every_sample_is_kept("Endless-#0")

    def test_sigkill_leaves_the_last_good_results_and_no_worker(self):
        self.run_program("-c", "Study")
        before = self.read_scalars()
        self.kill(self.start("-c", "Study", "-j", "2", '--*.fault="hang"'))
        self.assertEqual(self.read_scalars(), before)
        self.run_program("-c", "Study")
        self.assertEqual(self.result_names("*.tmp"), [])


class WriteErrors(ProgramTest):
    def test_a_full_device(self):
        for option in "output-scalar-file", "output-vector-file":
            self.assert_refused([f"--{option}=/dev/full"], "/dev/full", "No space left")
        self.assert_refused(["--report", "/dev/full"], "No space left")
        with open("/dev/full", "w") as full:
            self.assert_refused(["-a"], "No space left", stdout=full)

    def test_a_limit_on_file_sizes(self):
        self.assert_refused(["-c", "Endless"], "File too large",
                            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)))

    def test_an_unwritable_folder_is_found_before_the_run(self):
        # Below a file, not even root can write.
        self.assert_refused(["-c", "Endless", "--result-dir=omnetpp.ini/results"], "omnetpp.ini/results")
        self.assert_refused(["-c", "Endless", "--report", "omnetpp.ini/report.html"], "omnetpp.ini/report.html")

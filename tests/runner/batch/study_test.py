"""Many runs, on worker processes."""

import re
import resource
import subprocess

from program import ProgramTest, limited


class Studies(ProgramTest):
    def test_results_and_logs_do_not_depend_on_the_number_of_jobs(self):
        seen = []
        for jobs in "1", "4":
            output = self.run_program("-c", "Study", "-j", jobs, "--cmdenv-express-mode=false", "--sim-time-limit=500s")
            seen.append((re.sub("finished in .*", "", output.stdout), self.read_scalars()))
        self.assertTrue(seen[0] == seen[1])
        self.assertEqual(len(seen[0][1]), 6)
        self.assertEqual(re.findall(r"--- \[Study\] run (\d)", seen[0][0]), list("012345"))

    def test_every_run_starts_from_a_fresh_process(self):
        (self.folder / "omnetpp.ini").write_text("[General]\nnetwork = Global\nrepeat = 6\n")
        self.run_program()
        self.assertEqual(list(self.read_scalars().values()), [["scalar Global id 0"]] * 6)
        self.assertEqual((self.folder / "diary").read_text(), "0 1 2 3 4 5 ")

    def test_tables_and_the_report_cover_all_modules_that_had_one_path(self):
        (self.folder / "omnetpp.ini").write_text("[General]\nnetwork = Exchange\nsim-time-limit = 3.5s\nrepeat = 2\n")
        # The samples are 1, 2, 2, 3, 3, 3, 4, 4, 4, 4.
        alone = self.run_program("-r", "0").stdout
        self.assertRegex(alone, r"(?s)number +2.5\n.*count 10 +sum 30 +mean 3 +stddev 1.0541 +min 1 +max 4\n")
        study = self.run_program("--report", "study.html").stdout
        self.assertRegex(study, r"2.5 +10 +30 +3 +1.0541 +1 +4\n")
        self.assertIn("Exchange.call ×4", alone)
        for text in study, (self.folder / "study.html").read_text(encoding="utf-8"):
            self.assertIn("over all samples of 4 modules that had this path in turn", text)

    def test_more_jobs_than_the_limit_on_open_files_allows(self):
        result = self.run_program("--repeat=30", "-j", "30", preexec_fn=limited(resource.RLIMIT_NOFILE, 40))
        self.assertIn("30 of 30 runs finished", result.stdout)
        self.assertRegex(result.stderr, r"\AWarning: .*ulimit -n.* not 30\n\Z")
        self.assert_refused(["-c", "Study"], "ulimit -n", preexec_fn=limited(resource.RLIMIT_NOFILE, 12))

    def test_a_table_and_a_report_follow(self):
        output = self.run_program("-c", "Study", "-j2", "--report=study.html").stdout
        self.assertRegex(output,
                         r"(?s)95% confidence.*6 of 6 runs finished.*Wrote 12 files in results/\n.*study.html\n")
        self.assertIn("period", (self.folder / "study.html").read_text(encoding="utf-8"))

    def test_a_run_that_fails_before_its_first_event_leaves_the_report_alone(self):
        (self.folder / "study.html").write_text("earlier")
        self.run_program("-c", "Study", "--report=study.html", "--*.period=1m", status=1)
        self.assertEqual((self.folder / "study.html").read_text(), "earlier")

    def test_a_bad_run_is_reported_and_costs_no_other(self):
        for fault, cause in ("throw", "the valve is stuck"), ("crash", "signal 9"), ("exit", "exited with status 0"):
            for jobs in "1", "2":
                with self.subTest(fault=fault, jobs=jobs):
                    self.setUp()
                    self.write_ini(fault=fault)
                    result = self.run_program("-c", "Faulty", "-j", jobs, "--cmdenv-stop-batch-on-error=false",
                                              status=1)
                    self.assertRegex(result.stderr, rf"\AError: \[Faulty\] run 1 .*{cause}.*\n.* -r 1\n\Z")
                    self.assertIn("3 of 4 runs finished", result.stdout)
                    for n in 0, 2, 3:
                        self.assertIn("scalar Counter total 10", self.read_result(f"Faulty-n={n}-#0.sca"))

    def test_a_failure_stops_the_batch_by_default(self):
        for fault in "throw", "crash":
            self.write_ini(fault=fault)
            self.assertIn("Not started: 2 runs", self.run_program("-c", "Faulty", status=1).stdout)

    def test_the_command_that_is_shown_repeats_the_run(self):
        errors = self.run_program("-c", "Faulty", "-r", "$n < 3", "-j", "2", "--result-dir=it's $HOME", status=1).stderr
        again = subprocess.run(errors.partition("alone: ")[2], shell=True, cwd=self.folder, text=True,
                               capture_output=True)
        self.assertIn("the valve is stuck", again.stderr)
        self.assertIn("Wrote it's $HOME/Faulty-n=1-#0.sca", again.stdout)

    def test_a_key_that_no_run_uses_gets_one_warning(self):
        self.write_ini(more="*.perod = ${n}s\n*.late.count = 1\n", fault="add")
        self.assertRegex(self.run_program("-c", "Faulty", "-j", "2").stderr, r"\AWarning: .*perod.*\n\Z")

    def test_runs_that_would_share_a_file_do_not_start(self):
        self.assert_refused(["-c", "Study", "--output-scalar-file=all.sca"], "runs 0 and 1", "all.sca")
        self.assert_refused(["-c", "Study", "--cmdenv-redirect-output=true", "--cmdenv-output-file=all.out"], "all.out")
        self.assert_refused(["-c", "Study", "--record-input=true", "--input-recording-file=all.rec"], "all.rec")
        self.assertEqual(self.result_names(), [])

    def test_a_value_that_is_listed_twice_gets_files_of_its_own(self):
        self.write_ini(more="[Twins]\n*.period = ${1, 2, 1}s\n")
        self.assertIn("Wrote results/Twins-1-#0-run2.sca", self.run_program("-c", "Twins", "-r", "2").stdout)
        self.run_program("-c", "Twins", "-j", "2")
        self.assertEqual(self.result_names("*.sca"), ["Twins-1-#0-run2.sca", "Twins-1-#0.sca", "Twins-2-#0.sca"])

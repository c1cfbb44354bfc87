"""summary-results, compare, repeat-until, and the advice on the warm-up."""

import re

from studies import StudyTest, estimate, run_queue_studies

LOADS = "network = Queue\n*.load = ${load=0.1, 0.5}\n"


class SummaryResults(StudyTest):
    ring = "network = Ring\nsim-time-limit = 2s\n*.pumps = 40\n"

    def test_like_modules_are_folded(self):
        output = self.study(self.ring + "repeat = 2").stdout
        self.assertRegex(output, r"Ring.pump\[\*\]\n.*index +flow:timeavg.*\n +2 +19.5 +1 ")
        self.assertIn("index, flow:timeavg: mean of 40 modules", output)
        self.assertNotIn("pump[1]\n", output)

    def test_a_modules_own_results_come_before_those_of_its_parts(self):
        self.assertRegex(self.study(self.ring + '**.label = "valve.index"').stdout, r"(?s)flow .*valve\.index")

    def test_the_report_folds_the_charts_of_crowded_levels_away(self):
        for count, is_folded in (2, False), (40, True):
            self.study(f"network = Plant\n*.gauges = {count}\n*.note = ${{note=1, 2}}", "--report=study.html")
            shown, _, folded = (self.folder / "study.html").read_text(encoding="utf-8").partition("<summary>Other")
            self.assertIn("data-name='Plant.note'", shown)
            self.assertIn("data-name='Plant.gaugeI.reading'", folded if is_folded else shown)

    def test_a_description_that_the_report_cannot_read_is_refused_before_the_runs(self):
        result = self.study(self.ring + 'repeat = 2\ndescription = "C:\\users"', "--report=study.html", status=1)
        self.assertIn("no escape", result.stderr)
        self.assertEqual(self.result_names(), [])

    def test_the_patterns_choose_and_order(self):
        ini = self.ring + "summary-results = *.pump[31].index, **.flow:max\n"
        self.assertRegex(self.study(ini).stdout,
                         r"\n\n  Ring.pump\[31\] +index +31\n  Ring.pump\[\*\] ×40 +flow +max 10\n×")
        self.assertEqual(re.findall(r"^Ring.*", self.study(ini + "repeat = 2").stdout, re.MULTILINE),
                         ["Ring.pump[31]", "Ring.pump[*]"])

    def test_a_pattern_that_matches_nothing_is_named(self):
        ini = self.ring + "summary-results = **.flwo\n"
        self.assertIn("'**.flwo' matches no scalar", self.study(ini + "repeat = 2").stderr)
        self.assertIn("summary-results matches none", self.study(ini).stdout)


class Compare(StudyTest):
    def test_differences_are_paired_by_repetition(self):
        # One run is missing, so pairing by place would go wrong.
        output = self.study("network = Queue\nrepeat = 6\ncompare = $load\n*.load = ${load=0.5, 0.52, 0.7}\n"
                            "*.customers = ${n=50, 100}\nsummary-results = **.delay:mean",
                            "-r", "$load != 0.52 || $repetition != 1").stdout
        rows = re.findall(r"^  (\d+) +(\S+) - (\S+) +(\d) +(\S+) ± (\S+)( \*)?$", output, re.MULTILINE)
        self.assertEqual(len(rows), 6)
        for n, load, baseline, pairs, mean, half, star in rows:
            repetitions = "[02345]" if "0.52" in (load, baseline) else "?"
            a, b = (self.read_values(f"*load={x},n={n}-#{repetitions}", "Queue delay:mean") for x in (load, baseline))
            right = estimate([x - y for x, y in zip(a, b)])
            self.assertEqual(int(pairs), len(a))
            self.assertAlmostEqual(float(mean) / right[0], 1, delta=1e-4)
            self.assertAlmostEqual(float(half) / right[1], 1, delta=5e-3)
            self.assertEqual(bool(star), abs(right[0]) > right[1])

    def test_settings_share_their_seeds_unless_told_otherwise(self):
        for more, seeds in ("", "0101"), ("seed-set = ${runnumber}", "0123"):
            self.study(LOADS + "repeat = 2\ncompare = load\n" + more)
            found = [re.search(r"attr seedset (\d+)", self.read_result(name))[1] for name in self.result_names("*.sca")]
            self.assertEqual("".join(found), seeds)

    def test_a_variable_that_moves_in_step_does_not_part_the_pairs(self):
        output = self.study(LOADS + "repeat = 2\ncompare = $load\n*.customers = ${n=10, 20 ! load}\n"
                            "summary-results = **:count").stdout
        self.assertRegex(output, r"20 - 10 +0.5 - 0.1 +2 +10\n")

    def test_a_variable_that_the_choice_of_runs_ties_to_the_compared_one_is_shown(self):
        output = self.study(LOADS + "repeat = 2\ncompare = $load\n*.customers = ${n=10, 20}\n"
                            "summary-results = **:count", "-r", "($n == 10) == ($load == 0.1)").stdout
        self.assertRegex(output, r"\$n +\$load +pairs.*\n +20 - 10 +0.5 - 0.1 +2 ")


class RepeatUntil(StudyTest):
    ini = LOADS + "summary-results = **.delay:mean\nrepeat-until = **.delay:mean within 6%\n"

    def read_rows(self, output):
        return [(int(runs), float(mean), float(half))
                for runs, mean, half in re.findall(r"^  0.\d +(\d+) +(\S+) ± (\S+)$", output, re.MULTILINE)]

    def test_each_setting_gets_the_repetitions_that_it_needs_whatever_the_jobs(self):
        seen = []
        for jobs in "1", "3":
            self.setUp()
            output = self.study(self.ini, "-j", jobs).stdout
            seen.append((re.sub("finished in .*", "", output), self.read_scalars()))
        self.assertTrue(seen[0] == seen[1])
        easy, hard = self.read_rows(output)
        self.assertTrue(20 == easy[0] < hard[0])
        self.assertTrue(easy[2] <= 0.06 * easy[1] and hard[2] <= 0.06 * hard[1])
        self.assertEqual(len(self.result_names("*.sca")), easy[0] + hard[0])
        self.assertIn("reached in 2 of 2 settings", output)

    def test_a_setting_that_does_not_get_there_says_so_and_a_higher_limit_changes_no_run(self):
        result = self.study(self.ini + "repeat = 5\nrepeat-limit = 15", "-s")
        self.assertRegex(result.stderr, r"\AWarning: repeat-until was not reached at load = 0.5 after 15 repetitions: "
                                        r"Queue.delay:mean \(s\) is .*, and not within 6%.*\n\Z")
        before = self.read_scalars()
        self.study(self.ini + "repeat = 5")
        self.assertLess(before.items(), self.read_scalars().items())
        self.assertFalse((self.folder / "results/earlier").exists())

    def test_a_target_without_a_value_is_not_reached(self):
        result = self.study("network = Queue\n*.customers = ${n=1, 2}\n"
                            "repeat-until = **:mean within 90%, **:stddev within 90%")
        self.assertRegex(result.stderr,
                         r"\AWarning: .* at n = 1 after 20 repetitions: none gave \*\*:stddev a value.\n\Z")
        self.assertIn("reached in 1 of 2 settings", result.stdout)

    def test_a_run_can_be_repeated_alone(self):
        self.study(self.ini, "-r", "23")
        alone = self.read_scalars()
        self.assertEqual(list(alone), ["General-load=0.5-#11.sca"])
        self.study(self.ini)
        self.assertLess(alone.items(), self.read_scalars().items())

    def test_a_width_with_a_unit(self):
        rows = self.read_rows(self.study(self.ini.replace("6%", "150ms")).stdout)
        self.assertEqual([half <= 0.15 for _, _, half in rows], [True, True])
        self.assertGreater(rows[1][0], 20)

    def test_a_failure_ends_the_rounds(self):
        self.study(self.ini + "*.fails = ${repetition} == 9 && ${load} == 0.5", status=1)
        self.assertEqual(len(self.result_names("*.sca")), 20)

    def test_the_intervals_cover_the_true_mean(self):
        studies = run_queue_studies(40, "12%", "--repeat-limit=100")
        self.assertEqual(len(studies), 40)
        self.assertTrue(all(half <= 0.1201 * mean for _, mean, half in studies))
        # Runs this short cover 93% of the time, so fewer would come about once in 600 sets of seeds.
        self.assertGreaterEqual(sum(abs(mean - 2) <= half for _, mean, half in studies), 32)

    def test_an_error_between_rounds_leaves_a_report_that_tells_of_it(self):
        self.study(LOADS + "repeat-until = **.dealy:mean within 2%", "--report=study.html", status=1)
        self.assertIn("matches no scalar", (self.folder / "study.html").read_text(encoding="utf-8"))

    def test_mistakes_are_refused(self):
        for line, *mentions in [
                ("repeat-until = **.delay:mean", "omnetpp.ini:4", "within 2%"),
                ("repeat-until = **.delay:mean within 0%", "no width"),
                ("repeat-until = **.delay:mean within 2%\nrepeat = 3", "repeat = 3", "at least 5"),
                ("repeat-until = **.delay:mean within 2%\nrepeat = 30\nrepeat-limit = 20", "the least"),
                ("compare = $laod", "did you mean 'load'"),
                ("compare = ${load}", "like $plan"),
                ("summary-results = **.{a", "summary-results")]:
            with self.subTest(line):
                (self.folder / "omnetpp.ini").write_text(f"[General]\n{LOADS}{line}\n")
                self.assert_refused([], *mentions)
                self.assertEqual(self.result_names(), [])
        for target, cause in ("**.dealy:mean within 2%", "matches no scalar"), ("**.delay:mean within 2m", "is in s"):
            self.assertIn(cause, self.study(f"{LOADS}repeat-until = {target}", status=1).stderr)


class FalsePrecision(StudyTest):
    """No interval, star or "reached" claims what the runs cannot show."""

    def assert_no_claim(self, output):
        self.assertNotRegex(output, r"± [0-9]| \*$|reached in 1")

    def test_runs_of_one_seed_count_once(self):
        output = self.study(LOADS + "seed-set = 7\nrepeat = 5\ncompare = $load").stdout
        self.assert_no_claim(output)
        self.assertRegex(output, r"(?s)\n  0.1 +1 .*have the seed set 7")
        self.assertRegex(self.study(LOADS + "seed-set = ${repetition} % 3\nrepeat = 9").stdout, r"\n  0.1 +3 .*± ")
        refusal = self.study(LOADS + "seed-set = 7\nrepeat-until = **:mean within 1%", status=1).stderr
        self.assertIn("not independent", refusal)

    def test_runs_that_share_a_seed_and_differ_otherwise_have_no_interval(self):
        self.assert_no_claim(self.study("network = Queue\nseed-set = 7\nrepeat = 5\n*.backlog = ${repetition}").stdout)

    def test_an_event_that_never_or_hardly_came_is_not_reached(self):
        for events, width in (0, "10%"), (2, "0.5"):
            result = self.study(f"network = Plan\n*.cost = ${{repetition}} < {events} ? 1 : 0\nrepeat-limit = 40\n"
                                f"repeat-until = cost within {width}")
            self.assert_no_claim(result.stdout)
            self.assertIn("after 40 repetitions: Plan.cost was 0 in all or nearly all", result.stderr)

    def test_a_rare_event_gets_runs_until_it_has_come_often_enough(self):
        output = self.study("network = Plan\n*.cost = ${repetition} % 15 == 14 ? 1 : 0\n"
                            "repeat-until = cost within 0.1").stdout
        self.assertIn("reached in 1 of 1 setting, with 80 repetitions", output)

    def test_runs_from_one_checkpoint_have_an_interval_only_if_it_holds_no_samples(self):
        desk = "network = Desk\nsim-time-limit = 100s\nsummary-results = *.delay:mean\n"
        for warmup, has_interval in (10, False), (50, True):
            ini = desk + f"warmup-period = {warmup}s\n"
            self.study(ini + "checkpoint-at = 50s\ncheckpoint-file = warm.state")
            for flags in [], ["--resume"]:
                output = self.study(ini + "restore-from = warm.state\nrepeat = 4", *flags).stdout
                self.assertEqual(bool(re.search(r"± [0-9]", output)), has_interval)
                self.assertIn("for that start only" if has_interval else "share the samples", output)


class Warmup(StudyTest):
    ini = ("network = Queue\nrepeat = 5\n*.customers = 100000\nsim-time-limit = 4000s\n"
           "**.result-recording-modes = +vector\nrecord-vector-results = false\n")

    def test_a_backlog_needs_a_warm_up_and_the_one_that_is_suggested_will_do(self):
        # At half load, a backlog of 200 s of work is gone after about 400 s.
        output = self.study(self.ini + "*.backlog = 200").stdout
        seconds = re.search(r"Queue.delay: the warm-up of 0 s looks too short; try (warmup-period = (\S+) s)", output)
        self.assertTrue(350 < float(seconds[2]) < 1000, output)
        self.assertIn("no sign that", self.study(self.ini + "*.backlog = 200\n" + seconds[1]).stdout)

    def test_a_steady_queue_raises_no_alarm(self):
        self.assertIn("no sign that the warm-up of 0 s is too short", self.study(self.ini).stdout)

    def test_the_warm_up_counts_from_the_start_of_the_run(self):
        output = self.study(self.ini + "*.backlog = 200\nsim-start-time = 1d").stdout
        self.assertRegex(output, r"the warm-up of 0 s looks too short; try warmup-period = \d{3} s")

    def test_a_queue_that_never_settles(self):
        self.assertIn("still drifts", self.study(self.ini + "*.backlog = 5000").stdout)

"""select-best, common random numbers, settings-file, derived-results and titles."""

import re
import signal

from studies import StudyTest

# The cheapest plan is too risky, and so plan 2 is the best.
PLANS = """\
network = Plan
*.cost = normal(${n=1..5}, 1) + uniform(0, ${n})
*.risk = normal(${n} == 1 ? 0.05 : 0.01, 0.005)
"""
QUESTION = "select-best = min *.cost within 0.3 subject to *.risk < 2%\n"


class SelectBest(StudyTest):
    def conclude(self, ini, *arguments, **options):
        return self.study(ini, *arguments, **options).stdout.splitlines()[-1]

    def test_the_plans_are_ranked_and_the_last_line_names_the_best(self):
        output = self.study(PLANS + QUESTION).stdout
        rows = re.findall(r"^  (\d) +(\d) +\d+ +([a-z ]+?) +\d", output, re.MULTILINE)
        self.assertEqual(rows, [("1", "2", "best"), ("2", "3", "dropped"), ("3", "4", "dropped"), ("4", "5", "dropped"),
                                ("5", "1", "misses risk")])
        self.assertTrue(output.endswith("lowest Plan.cost among those with Plan.risk < 2%.\nBest: n = 2\n"), output)

    def test_maxima_lower_bounds_units_and_several_constraints(self):
        for question, best in [("max cost within 5%", 5),
                               ("max cost within 0.3 subject to cost <= 5 and risk > 0.5%, wait < 2min", 3),
                               ("min cost within 0.3 subject to wait >= 1.5min", 1)]:
            with self.subTest(question):
                self.assertEqual(self.conclude(f"{PLANS}select-best = {question}", "-s"), f"Best: n = {best}")

    def test_it_says_how_it_reads_a_percentage_of_a_share(self):
        self.assertRegex(self.study(PLANS + "repeat-limit = 10\nselect-best = max risk within 0.5%").stdout,
                         r"0.5% of the mean of Plan.risk. For percentage points, write `within 0.005`")
        self.assertNotIn("percentage points", self.study(PLANS + "select-best = min cost within 50%").stdout)

    def test_jobs_and_resuming_change_nothing(self):
        ini = PLANS.replace("normal(${n=1..5}, 1)", "normal(${n=1..5} / 4.0, ${n})") + QUESTION

        def run(*arguments):
            return self.study(ini, *arguments).stdout.partition(" runs finished")[0], self.read_scalars()

        whole = run("-j1")
        self.assertGreater(len(whole[1]), 70)
        self.setUp()
        self.assertTrue(whole == run("-j3"))
        for name in list(whole[1])[::3]:
            (self.folder / "results" / name).unlink()
        self.assertTrue(whole == run("-j2", "--resume"))

    def test_it_says_when_no_plan_is_feasible_or_the_limit_comes_first(self):
        self.assertEqual(self.conclude(PLANS + QUESTION.replace("2%", "-1")),
                         "Best: none, because no setting is feasible")
        close = "network = Plan\n*.cost = normal(0, 1, ${n=1, 2})\nrepeat-limit = 12\n"
        self.assertEqual(self.conclude(close + "select-best = min cost within 0.01"),
                         "Best: undecided, because repeat-limit = 12 was reached with 2 settings left")

    def test_a_cost_from_the_variables_alone_is_known_at_once(self):
        output = self.study(PLANS + "derived-results = staff: 2 * $n\n"
                            "select-best = max cost within 5 subject to staff <= 6").stdout
        self.assertRegex(output, r"(?s)50 of 50 runs.*results/\nWith 95%.*Best: n = 3")

    def test_a_plan_on_the_bound_needs_a_tolerance(self):
        ini = PLANS + "repeat-limit = 40\n" + QUESTION.replace("2%", "5%")
        self.assertRegex(self.study(ini).stdout, r"which side of 5% Plan.risk lies at n = 1.*\n.* feasible is n = 2.\n"
                                                 r"Best: undecided")
        self.assertRegex(self.conclude(ini.replace("5%", "5% within 1%")), "^Best: n = [12]$")

    def test_a_constraint_that_no_tolerance_would_settle_says_why(self):
        for risk, reason in ("0", "rule out a rare event"), ("nan", "No run gave it a value"):
            with self.subTest(risk):
                ini = f"network = Plan\n*.cost = normal(${{n=1, 2}}, 1)\n*.risk = {risk}\nrepeat-limit = 12\n"
                self.assertRegex(self.study(ini + QUESTION).stdout, f"which side of 2% .*{reason}")

    def test_a_plan_whose_run_fails_is_left_out_and_a_stopped_study_claims_nothing(self):
        ini = PLANS + QUESTION + "*.fails = ${n} == 2 && ${repetition} == 3\n"
        self.assertRegex(self.conclude(ini, status=1), "^Best: undecided")
        output = self.study(ini + "cmdenv-stop-batch-on-error = false", status=1).stdout
        self.assertRegex(output, r"Left out, because a run failed: 1 setting.\n.*\nBest: n = 3\n")
        self.assertRegex(self.conclude("network = Queue\n*.load = ${load=0.1, 0.8}\n"
                                       "select-best = min delay:mean within 1s\n"
                                       f"*.signal = ${{runnumber}} == 19 ? {signal.SIGINT:d} : 0",
                                       status=2, start_new_session=True), "^Best: undecided")

    def test_mistakes_are_refused(self):
        for question, cause in [("cost within 1", "written like min"), ("min cost", "written like min"),
                                ("min cost within 1 subject to risk = 1", "no constraint"),
                                ("min cost within 1\nrepeat-until = cost within 1%", "leave out repeat-until"),
                                ("min csot within 1", "matches no scalar"), ("min *.* within 1", "matches 4 scalars"),
                                ("min wait within 1", "is in s"),
                                ("min cost within 1\nseed-set = 1", "not independent")]:
            with self.subTest(question):
                result = self.study(f"{PLANS}select-best = {question}", status=1)
                self.assertRegex(result.stderr, "omnetpp.ini:5.*" + cause)
                self.assertNotIn("Best: n", result.stdout)


class CommonRandomNumbers(StudyTest):
    ini = "network = Plan\n*.waste = ${waste=0, 3}\n*.noise = uniform(0, 1)\n*.cost = uniform(0, 1)\nrepeat = 2\n"

    def read_costs(self, more):
        self.study(self.ini + more)
        return [self.read_values(f"*waste={waste}-*", "Plan cost") for waste in (0, 3)]

    def test_draws_from_one_parameter_do_not_shift_those_of_another(self):
        for more in "compare = $waste", "seed-set = ${repetition}\nstream-per-parameter = true":
            first, second = self.read_costs(more)
            self.assertEqual(first, second)
            self.assertNotEqual(*first)

    def test_switched_off_it_gives_the_numbers_of_a_plain_study(self):
        plain = self.read_costs("seed-set = ${repetition}")
        self.assertNotEqual(*plain)
        self.assertEqual(plain, self.read_costs("compare = $waste\nstream-per-parameter = false"))

    def test_resuming_knows_of_it(self):
        self.study(self.ini + "seed-set = ${repetition}")
        output = self.study(self.ini + "seed-set = ${repetition}\ncompare = $waste", "--resume").stdout
        self.assertNotIn("Complete already", output)

    def test_omnetpps_generators_stay_shared(self):
        self.assertNotEqual(*self.read_costs("compare = $waste\nnum-rngs = 1"))
        self.assertIn("rng-N", self.study(self.ini + "stream-per-parameter = true\nnum-rngs = 1", status=1).stderr)


class SettingsFile(StudyTest):
    ini = "network = Plan\nsettings-file = designs.csv\n*.cost = ${cost}\n*.wait = ${wait}\n*.fails = ${fails=true}\n"

    def run_table(self, table, more="", *arguments, **options):
        (self.folder / "designs.csv").write_bytes(table.encode())
        return self.study(self.ini + more, *arguments, **options)

    def test_each_row_is_a_setting_however_the_file_was_saved(self):
        for table in ["cost,wait,fails\n1.5,30s,false\n2,90s,false\n",
                      "\ufeffcost;wait [min];fails\r\n1,5;0,5;FALSE\r\n2;1,5;FALSE\r\n;;\r\n",
                      'Designs\n\ncost\twait\tfails\n150 %\t0:00:30\tFalse\n"max(1, 2)"\t 90 s \tFalse']:
            with self.subTest(table):
                self.setUp()
                self.run_table(table)
                self.assertEqual([self.read_values("*", f"Plan {name}") for name in ("cost", "wait")],
                                 [[1.5, 2], [30, 90]])

    def test_other_variables_combine_with_each_row_and_added_rows_can_be_resumed(self):
        table = "cost,wait,fails\n30,1s,false\n20,2s,false\n"
        more = "*.risk = ${risk=2, 1}\nderived-results = all: Plan.cost + Plan.risk\nselect-best = min all within 0.5"
        self.assertIn("Best: cost = 20, wait = 2s, fails = false, risk = 1", self.run_table(table, more).stdout)
        before = {name: self.read_result(name) for name in self.result_names("*.sca")}
        self.assertIn("Best: cost = 10, wait = 3s", self.run_table(table + "10,3s,false", more, "--resume").stdout)
        self.assertTrue(before == {name: self.read_result(name) for name in before})

    def test_mistakes_name_the_place(self):
        for table, cause in [("cost,wait\n1,1s\n2,\n", r"csv:3: column 2 \('wait'\): the cell is empty"),
                             ("cost,wait\n1,1s\n2,1s\n1,1s\n", "csv:4: this setting is on line 2 too"),
                             ("cost,wait,Fails\n1,1s,false\n", "'Fails' and the variable 'fails' differ only in case"),
                             (",cost,wait\n0,1,1s\n", "a column has no name"),
                             ("cost,wait [min]\n1,exponential(2)\n", "csv:2: column 2"),
                             ("cost,wait\n01/03/2027,1s\n", "csv:2: column 1.*year first"),
                             ("cost,wait time\n1,1s\n", "'wait time' needs a variable's name")]:
            with self.subTest(table):
                self.assertRegex(self.run_table(table, status=1).stderr, "omnetpp.ini:3.*" + cause)


class DerivedResults(StudyTest):
    ring = "network = Ring\nsim-time-limit = 2s\n*.pumps = ${n=4}\n"

    def test_formulas_over_results_patterns_and_variables(self):
        self.study(self.ring + "derived-results = total: sum(**.index), share: Ring.pump[1].index / total,\\\n"
                               "  mixed: max(*.pump[*].flow:max)*2 + min(1, 2) / 2 + 1e-1 * $n, each: 2min / $n")
        self.assertEqual([self.read_values("*", f"Ring {name}") for name in ("total", "share", "mixed", "each")],
                         [[6], [round(1 / 6, 17)], [20.9], [0.5]])

    def test_other_options_can_name_them_and_a_model_knows_its_times(self):
        ini = ("network = Plan\nsim-time-limit = 10s\nwarmup-period = 2s\n*.cost = normal(${n=1, 2}, 0.1)\n"
               "derived-results = rate: Plan.cost / Plan.measured\n")
        self.assertRegex(self.study(ini + "repeat-until = rate within 5%").stdout,
                         r"rate \(Hz\)(.*\n){2} +2 +20 +0.2[45]")
        self.assertEqual(self.read_values("*n=1-#0", "Plan measured"), [8])
        self.assertIn("Best: n = 2", self.study(ini + "select-best = max *.rate within 0.01Hz").stdout)

    def test_mistakes_name_the_line_and_lose_no_results(self):
        for formula, cause in [("sum(**.index)", "written like"), ("a: $m", "no variable 'm'"), ("a: 1 +", "ini:5"),
                               ("a: Ring.pump[0].idnex", "matches no scalar.*index"),
                               ("a: **.index", r"4 scalars; write sum\(")]:
            with self.subTest(formula):
                self.assertRegex(self.study(f"{self.ring}derived-results = {formula}", status=1).stderr, cause)
        self.assertTrue(self.result_names("*.sca*"))


class Titles(StudyTest):
    ini = ("network = Plan\n*.wait = ${pause=30, 90}s\n*.risk = ${r=0.25}\n"
           'titles = $r: Risk taken, *.wait: "Wait, in all" [min], risk: [%]\n')

    def test_the_console_shows_them_and_the_files_keep_their_units(self):
        self.assertRegex(self.study(self.ini).stdout,
                         r"\$pause \(s\) +Risk taken +runs +cost +risk \(%\) +Wait, in all \(min\)"
                         r".*\n +30 +0.25 +1 +0 +25 +0.5 ")
        self.assertEqual(self.read_values("*", "Plan wait"), [30, 90])
        self.assertRegex(self.study(self.ini, "-r1").stdout, r"Wait, in all \(min\) +1.5\n")

    def test_a_unit_that_does_not_fit_is_named(self):
        for arguments in [], ["-r1"]:
            self.assertIn("*.wait in [kg], but its values are in s",
                          self.study(self.ini.replace("[min]", "[kg]"), *arguments).stdout)
            self.assertNotIn("Warning", self.study(self.ini, *arguments).stdout)
        self.assertIn("$pause in [h], but its values are in s",
                      self.study(self.ini.replace("$r: Risk taken", "$pause: [h]")).stdout)

    def test_an_unknown_variable_is_refused(self):
        self.assertIn("did you mean 'pause'", self.study(self.ini.replace("$r:", "$puase:"), status=1).stderr)

"""What the report's charts show and save, and how they answer the pointer, a finger and the keyboard."""

import re

from pages import DELAY, FLOW, SWEEP, PageTest

STEPS = "network = Ring\nsim-time-limit = 2s\n*.pumps = 1\n"
PLANS = """\
network = Plan
*.cost = normal(10 * ${a=1..10} + ${b=1..10}, 0.2)
*.risk = normal(1.0 / ${a}, 0.001)
titles = $a: Doctors, risk: Risk [%]
select-best = min cost within 0.5 subject to risk < 11%
"""


class Charts(PageTest):
    def point_at(self, card, tick, other, share):
        """Gives the reading at a share of the way between two ticks of the x axis."""
        places = dict(self.page.select(card + " text.x", "[e.textContent, e.transform.baseVal[0].matrix.e]"))
        fraction = (places[tick] + share * (places[other] - places[tick])) / self.page.select(card + " .chart",
                                                                                              "e.clientWidth")[0]
        self.page.drag(card + " .chart", fraction, fraction)
        return self.page.select(card + " .reading")[0]

    def test_the_reading_is_the_value_at_the_pointers_time(self):
        self.show(STEPS)
        self.assertRegex(self.point_at(FLOW, "0", "1", 0.95), r"^0 at 0.9[45]\d? s$")
        self.assertRegex(self.point_at(FLOW, "0", "1", 0.08), r"^10 at 0.0[78]\d? s$")
        self.assertRegex(self.point_at("#Histograms", "0", "1", 0.5), r"^density 0.9 \(90% from 0 to 1\)")

    def test_a_note_and_a_band_are_only_there_for_the_curves_that_they_fit(self):
        self.show(STEPS.replace("2s", "20s") + "**.period = ${period=10, 1000}ms")
        self.assertRegex(self.page.select(FLOW + " .notes")[0], "^The line for period = 10 ms is the mean")
        self.assertEqual(self.page.select(FLOW + " .band"), [])
        self.page.press(FLOW, "period = 10 ms")
        self.assertEqual(self.page.select(FLOW + " .notes"), [""])
        self.assertNotIn("mean", " ".join(self.save_texts(FLOW)))
        self.page.press(FLOW, "period = 10 ms")
        self.page.press(FLOW, "period = 1000 ms")
        self.assertEqual(len(self.page.select(FLOW + " .band")), 1)

    def test_all_curves_can_be_hidden_in_a_zoomed_chart_and_the_legend_keeps_the_focus(self):
        self.show(STEPS + "**.period = ${period=1, 2}s")
        self.page.drag(FLOW + " .chart", 0.3, 0.6)
        self.page.select(FLOW + " .legend button", "(e.focus(), e.click())")
        self.assertEqual(self.page.evaluate("document.activeElement.textContent"), "period = 2 s")
        for label in "Zoom in", "Show all":
            self.page.press(FLOW, label)
        self.page.drag(FLOW + " .chart", 0.3, 0.6)
        self.assertEqual(self.page.select(FLOW + " .chart p"), ["All curves are hidden."])

    def test_a_finger_reads_without_moving_or_hiding_the_data(self):
        self.show(STEPS, width=380)
        self.page.touch(FLOW + " .chart", 0.4)
        self.assertRegex(self.page.select(FLOW + " .reading:not([hidden])")[0], "^0 at 0.[5-8]")
        ticks = self.page.select(FLOW + " text.x")
        self.page.touch(FLOW + " .chart", 0.4, 0.6, 0.8)
        self.assertRegex(self.page.select(FLOW + " .reading:not([hidden])")[0], "^0 at 1.[5-8]")
        self.assertEqual(self.page.select(FLOW + " text.x"), ticks)
        chart, reading = self.page.select(FLOW + " :is(.chart > svg, .reading)", "e.getBoundingClientRect().toJSON()")
        self.assertTrue(reading["top"] >= chart["bottom"] or reading["bottom"] <= chart["top"])

    def test_a_saved_picture_has_the_zoom_says_what_its_bars_are_and_needs_no_colour(self):
        self.show(SWEEP)
        self.assertIn("Means of 3 runs, with 95% confidence intervals.", self.save_texts(DELAY))
        lines = self.page.select(DELAY + " .line", "e.getAttribute('stroke-dasharray')")
        markers = self.page.select(DELAY + " .legend path:last-child", "e.getAttribute('d')")
        self.assertEqual((len({*lines}), len({*markers})), (2, 2))
        self.show(STEPS)
        self.page.drag(FLOW + " .chart", 0.5, 0.5, rise=0.25)
        picture = self.page.save(FLOW, "Save SVG")
        ticks = [float(tick) for tick in re.findall(r'class="y"[^>]*>([^<]*)', picture)]
        self.assertTrue(ticks and 3 < min(ticks) < max(ticks) < 10, ticks)

    def test_no_two_cards_save_under_one_name(self):
        self.show(SWEEP)
        names = []
        for card in DELAY, "#Differences [data-name='Queue.delay:mean']":
            self.page.press(card, "Save CSV")
            names.append(self.page.wait_for("Browser.downloadWillBegin")["suggestedFilename"])
        self.assertEqual(names, ["Queue.delay_mean.csv", "Queue.delay_mean.differences.csv"])

    def test_axes_are_readable_and_a_card_has_one_unit(self):
        self.show("network = Plan\n*.wait = ${load=200000000, 400000000}bps / 1bps * 0.1ns\n*.cost = ${load} / 3e7")
        card = "[data-name='Plan.wait']"
        self.assertEqual(self.page.select(card + " text.x"), ["200", "400"])
        self.assertLessEqual({"load (Mbps)", "wait (ms)"}, {*self.page.select(card + " text")})
        self.page.press(card, "Figures")
        self.assertEqual(self.page.select(card + " tr > :last-child"), ["wait (ms)", "20", "40"])
        self.page.press("[data-name='Plan.cost']", "Log scale")
        self.assertGreaterEqual(len(self.page.select("[data-name='Plan.cost'] text.y")), 3)

    def test_a_label_that_looks_like_arithmetic_is_a_name_on_the_axis(self):
        self.show('network = Ring\nsim-time-limit = 1s\n*.note = "${plan=3-3-3, 4-3-2, 4-2-3}"')
        self.assertEqual(self.page.select("[data-name='Ring.pump[0].index'] text.x"), ["3-3-3", "4-3-2", "4-2-3"])

    def test_the_filter_finds_sections_and_the_scalars_that_are_not_shown(self):
        self.show("network = Plant\n*.gauges = 520\n*.note = 1")
        name = "gauge" + "X" * 25 + "I" * 20
        self.filter(name)
        self.assertEqual(self.list_visible("td"), [f"Plant.{name}.reading"])
        self.show(STEPS.replace("2s", "1ms") + "scheduler-class = RealTimeScheduler")
        self.filter("lateness")
        self.assertIn("Lateness", self.list_visible("h2"))

    def test_a_large_network_can_be_explored_and_its_count_is_that_of_the_picture(self):
        self.show("network = Ring\nsim-time-limit = 1s\n*.pumps = 200")
        self.assertIn("Ring has 200 modules", self.page.select("#Network > p")[0])
        self.assertEqual((len(self.page.select("#Network ellipse")), self.page.select("#Network .legend span")),
                         (200, ["200 × pump[*]"]))
        self.page.select("#Network input", "(e.value = 'pump[77]', e.dispatchEvent(new Event('input')))")
        self.assertIn("pump[77]", self.page.select("#Network .names text"))

    def test_the_best_of_many_plans_is_ranked_first_and_is_among_the_curves(self):
        self.show(PLANS)
        self.assertEqual(self.page.select(".verdict b"), ["Best: a = 10, b = 1"])
        self.assertEqual(self.page.select("#Ranking td")[:4], ["1", "10", "1", "best"])
        self.assertEqual(len(self.page.select("#Ranking tr")), 101)
        legend = self.page.select("[data-name='Plan.cost'] .legend button")
        self.assertEqual((len(legend), legend[-1]), (9, "best: Doctors = 10, b = 1"))
        self.page.select("#Results select:not(.along)", "(e.selectedIndex = 1, e.dispatchEvent(new Event('change')))")
        self.assertEqual(self.page.select("[data-name='Plan.cost'] .legend button"), ["b = 9", "b = 10"])
        self.assertIn("Risk (%)", self.page.select("#Trade-offs text"))

    def test_the_best_of_many_plans_keeps_its_vector(self):
        self.show("network = Ring\nsim-time-limit = 1s\n*.pumps = 1\n*.note = \"${n=1..70}\"\nrepeat = 5\n"
                  "derived-results = cost: $n\nselect-best = min cost within 0.5")
        self.page.select(FLOW, "e.scrollIntoView()")
        self.page.settle()
        self.assertEqual(self.page.select(FLOW + " .legend button")[0], "best: n = 1")

    def test_a_trade_off_between_two_modules_names_both(self):
        self.show("network = Ring\nsim-time-limit = 1s\n**.period = ${period=300, 400, 700}ms\n"
                  "summary-results = **.flow:timeavg")
        self.page.select("#Trade-offs label:first-child select",
                         "(e.selectedIndex = 1, e.dispatchEvent(new Event('change')))")
        self.assertLessEqual({f"Ring.pump[{i}].flow:timeavg" for i in (0, 1)}, {*self.save_texts("#Trade-offs")})

    def test_the_best_trade_offs_and_the_variables_that_matter(self):
        self.show("network = Plan\n*.cost = 3 * ${a=1..3} + ${b=1..3}\n*.risk = 6.0 / ${a} + ${b} % 2 + 0 * ${c=1, 2}")
        front = {(row["a"], row["b"]) for row in self.save_rows("#Trade-offs") if row["best trade-off"] == "true"}
        self.assertEqual(front, {("1", "1"), ("1", "2"), ("2", "1"), ("2", "2"), ("3", "2")})
        self.assertEqual([(row["variable"], round(float(row["share"]), 9)) for row in self.save_rows("#Effects")],
                         [("a", 0.9), ("b", 0.1), ("c", 0)])


class Activities(PageTest):
    # It starts on a Wednesday, and the warm-up ends half way through that day's first visits.
    ini = ("network = Office\nstart-date = 2027-03-03 06:00\nwarmup-period = 3.5h\nrecord-activities = true\n"
           "sim-time-limit = 2027-03-17 10:30\n")

    def read_week(self, name):
        rows = self.save_rows(f"#Week [data-name='Office.{name}']")
        return {row["hour"]: float(row["value"]) for row in rows if float(row["value"] or 0) > 0}

    def test_the_gantt_chart_has_a_lane_for_each_unit_and_is_the_same_after_resuming(self):
        name = 'a, \\"b\\"<i>'
        for arguments in [], ["--resume"]:
            self.show(self.ini + f'*.customer = "{name}"', *arguments)
            self.assertEqual(self.page.select("#Activities text.y"), ["clerks 0", "clerks 1", "scales 0", "scales 1"])
            self.assertEqual(self.page.select("#Activities .legend button"), ["completed", "unfinished"])
            rows = self.save_rows("#Activities")
            self.assertEqual(len(rows), 15 * 5)
            self.assertEqual([rows[4][column] for column in ("resource", "requested", "started", "ended")],
                             ["Office.clerks", "10800", "14400", "18000"])
            self.assertRegex(rows[4]["case"], '^Office.a, "b"<i>#')
        self.assertIn("date, from Wed 2027-03-03 09:30", self.save_texts("#Activities"))
        self.assertIn("Mon 15 Mar", self.page.select("#Activities text.x"))

    def test_load_and_wait_by_hour_of_the_week(self):
        self.show(self.ini + "**.result-recording-modes = -vector")
        self.page.select("#Week", "e.scrollIntoView()")
        self.page.settle()
        days = "Mon Tue Wed Thu Fri Sat Sun".split()
        self.assertEqual(self.read_week("clerks.load"),
                         {f"{day} {hour}": load for day in days for hour, load in [("09:00", 2), ("10:00", 1)]})
        self.assertEqual(self.read_week("clerks.wait"), {f"{day} 09:00": 1200 for day in days})
        self.assertEqual(self.read_week("scales.load"), {f"{day} 09:00": 2 for day in days})
        self.assertEqual(self.page.select("#Week figure:first-child text.x"), [*days, "Mon"])

    def test_a_long_log_without_dates_says_what_it_leaves_out_and_a_study_offers_each_setting(self):
        self.show("network = Office\nrecord-activities = true\nsim-time-limit = 500d\n*.clerks.capacity = ${n=1, 3}")
        self.page.locate("#Activities")
        self.assertEqual(self.page.select("#Activities .notes"),
                         ["Run 0: n = 1. The first 2000 of 2500 activities after the warm-up."])
        self.assertIn("simulated time (days)", self.page.select("#Activities text"))
        self.page.select("#Activities select", "(e.selectedIndex = 1, e.dispatchEvent(new Event('change')))")
        self.assertIn("clerks 2", self.page.select("#Activities text.y"))
        self.assertEqual(self.page.select("#Week"), [])

    def test_a_vector_has_dates_on_its_axis_at_any_zoom(self):
        self.show("network = Office\nstart-date = 2027-11-03 06:00\nsim-time-limit = 145d", width=700)
        self.page.locate("#Vectors")
        self.assertEqual(self.page.select("#Vectors text.x"), ["Dec 2027", "Jan 2028", "Feb 2028", "Mar 2028"])
        for _ in range(6):
            self.page.press("#Vectors", "Zoom in")
        self.assertRegex(" ".join(self.page.select("#Vectors text.x")), r"\d\d:00 \d\d:00")
        self.page.drag("#Vectors .chart", 0.5, 0.5)
        self.assertRegex(self.page.select("#Vectors .reading")[0], r"^\d at \w{3} 2028-01-1\d \d\d:\d\d")

"""The report, in a browser."""

import csv
import io
import os
import re
import signal

from pages import DELAY, FLOW, SWEEP, PageTest
from studies import estimate


class Report(PageTest):
    def read_rows(self, name, kind):
        return [row for row in csv.DictReader(io.StringIO(self.read_result(name))) if row["type"] == kind]

    def test_the_saved_numbers_of_a_study_over_two_variables_equal_the_result_files(self):
        self.show(SWEEP)
        self.assertEqual(self.page.select("dd")[:3], ["18 of 18", "6", "3"])
        self.assertEqual(self.page.select("#account"), [])

        def read_means(load, backlog):
            return self.read_values(f"*load={load},backlog={backlog}-*", "Queue delay:mean")

        rows = self.save_rows(DELAY)
        self.assertEqual(len(rows), 6)
        for row in rows:
            mean, half = estimate(read_means(row["load"], row["backlog"]))
            self.assertAlmostEqual(float(row["mean"]), mean, 12)
            self.assertAlmostEqual(float(row["halfwidth"]), half, 5)
        rows = self.save_rows("#Differences [data-name='Queue.delay:mean']")
        self.assertEqual([row["backlog"] for row in rows], ["5 - 0"] * 3)
        for row in rows:
            mean, half = estimate([a - b for a, b in zip(read_means(row["load"], 5), read_means(row["load"], 0))])
            self.assertAlmostEqual(float(row["difference"]), mean, 12)
            self.assertAlmostEqual(float(row["halfwidth"]), half, 5)
        for section, kind, columns in ("Vectors", "vector", ["time", "value"]), (
                "Histograms", "bin", ["lower", "upper", "value"]):
            saved = [row for row in self.save_rows("#" + section) if (row["load"], row["backlog"]) == ("0.4", "5")]
            right = self.read_rows("General-load=0.4,backlog=5-#0.csv", kind)
            self.assertGreater(len(right), 10)
            self.assertEqual(*([[float(row[column]) for column in columns] for row in rows] for rows in (saved, right)))

    def test_a_reader_can_choose_filter_read_off_save_and_print(self):
        self.show(SWEEP)
        legends = [self.page.select(f"{card} .legend button",
                                    "[e.textContent, e.firstChild.firstChild.getAttribute('stroke')]")
                   for card in (DELAY, "#Vectors")]
        self.assertEqual([[label for label, _ in legend] for legend in legends],
                         [["backlog = 0", "backlog = 5"], ["load = 0.2, backlog = 0", "load = 0.2, backlog = 5"]])
        self.assertEqual(*([colour for _, colour in legend] for legend in legends))
        self.page.select("#Vectors select", "(e.selectedIndex = 2, e.dispatchEvent(new Event('change')))")
        self.assertEqual(self.page.select("#Vectors .legend button")[0], "load = 0.6, backlog = 0")

        self.page.drag(DELAY + " .chart", 0.9, 0.9)
        reading = re.match(r"load = 0.6, backlog = 0: (\S+) ± ", self.page.select(DELAY + " .reading")[0])
        mean, _ = estimate(self.read_values("*load=0.6,backlog=0-*", "Queue delay:mean"))
        self.assertAlmostEqual(float(reading[1]), mean, 3)

        self.assertLessEqual({"Queue.delay:mean", "delay:mean (s)", "load", "backlog = 5"}, {*self.save_texts(DELAY)})
        self.page.press(DELAY, "Log scale")
        self.assertIn("delay:mean (s), logarithmic scale", self.page.select(DELAY + " text"))

        self.page.evaluate("dispatchEvent(new Event('beforeprint'))")
        self.assertEqual(len(self.page.select("#Vectors .chart > svg .series")), 2)
        self.page.evaluate("dispatchEvent(new Event('afterprint'))")

        self.filter("DELAY:ma")
        self.assertEqual(self.list_visible("figure", "e.dataset.name"), ["Queue.delay:max"])

    def test_a_study_that_did_not_finish_says_what_became_of_its_runs(self):
        ini = "network = Queue\nrepeat = 2\n*.load = ${load=0.2, 0.4, 0.6}\n"
        for fault, status, account in [
                (f"*.signal = ${{runnumber}} == 3 ? {signal.SIGKILL:d} : 0", 1,
                 "3 finished, 0 cut short, 0 failed, 1 crashed, 2 never started.*Run 3 crashed: .*signal 9"),
                (f"*.signal = ${{runnumber}} == 2 ? {signal.SIGINT:d} : 0", 2,
                 "2 finished, 1 cut short, 0 failed, 0 crashed, 3 never started.*Run 2 cut short: interrupted"),
                ("*.fails = ${runnumber} == 0", 1,
                 "0 finished, 0 cut short, 1 failed, 0 crashed, 5 never started. All figures .* partial.*<b>broke"),
                (f"*.signal = {signal.SIGKILL:d}", 1, "0 finished.* 1 crashed, 5 never started. There are no figures")]:
            with self.subTest(fault):
                self.setUp()
                self.show(ini + fault, status=status, start_new_session=True)
                self.assertRegex(self.page.select("#account")[0], "6 planned, " + account)
                self.assertEqual(self.page.select("dd")[0], account[0] + " of 6")
                if account.startswith("3"):
                    _, short, missing = self.save_rows(DELAY)
                    self.assertEqual((short["runs"], float(short["mean"]), missing["runs"], missing["mean"]),
                                     ("1", self.read_values("*load=0.4-#0", "Queue delay:mean")[0], "0", ""))
                    self.assertEqual(self.page.select("dd")[1], "2 of 3")
                    self.assertEqual(self.page.select("#account li")[1:],
                                     ["load = 0.4: 1 of 2 runs", "load = 0.6: 0 of 2 runs"])
                    self.assertEqual(self.page.select(DELAY + " text.x"), ["0.2", "0.4", "0.6"])
                    self.assertRegex(" ".join(self.save_texts(DELAY)), "hollow mark.*no run finished in 1 setting")
                    self.assertEqual(self.page.select("#Runs td:nth-child(2)")[3][:7], "crashed")

    def test_a_long_level_is_a_band_around_its_mean_with_its_gaps_and_can_be_zoomed(self):
        self.show("network = Ring\nsim-time-limit = 100s\n*.pumps = 1\n**.period = 10ms\n"
                  "**.vector-recording-intervals = 10s..20s, 80s..")
        rows = self.save_rows(FLOW)
        self.assertEqual((rows[0]["time"], rows[-1]["until"]), ("10", "100"))
        self.assertEqual({(round(float(row["value"]), 9), row["min"], row["max"]) for row in rows[:-1]
                          if row["time"] != "20"}, {(1, "0", "10")})
        self.assertEqual(self.page.select(FLOW + " :is(.band, .line)", "e.getAttribute('d').split('M').length"), [3, 3])

        self.page.drag(FLOW + " .chart", 0.85, 0.9)
        ticks = [float(text) for text in self.page.select(FLOW + " text.x")]
        self.assertTrue(ticks and 80 < min(ticks) < max(ticks) < 100, ticks)
        self.page.drag(FLOW + " .chart", 0.5, 0.5)
        self.assertRegex(self.page.select(FLOW + " .reading")[0], r"^1 on average, 0 to 10, at [89]\d\.\d{1,3} s$")
        self.assertNotIn("100", self.save_texts(FLOW))
        self.page.press(FLOW, "Show all")
        self.assertIn("100", self.save_texts(FLOW))

    def test_axes_are_readable_in_a_narrow_window(self):
        self.show('network = Ring\nsim-time-limit = 365d\n**.period = 30d\n'
                  '*.note = ${service="exponential(80ms)", "exponential(70ms)"}', width=390)
        self.assertLessEqual(self.page.evaluate("document.documentElement.scrollWidth"), 390)
        self.assertIn("365 d", self.page.select("dd"))
        card = "[data-name='Ring.pump[0].flow:timeavg']"
        self.assertEqual(self.page.select(card + " text.x"), ["80ms", "70ms"])
        self.assertIn("service = exponential(…)", self.page.select(card + " text"))
        self.assertGreaterEqual(min(self.page.select(card + " text, .drawing text",
                                                     "e.getBoundingClientRect().height")), 11)
        self.page.select(FLOW, "e.scrollIntoView()")
        self.page.settle()
        self.assertIn("simulated time (days)", self.page.select(FLOW + " text"))

    def test_counts_have_whole_ticks_and_the_network_shows_its_structure(self):
        self.show("network = Ring\nsim-time-limit = 1s\n*.pumps = ${pumps=1..3}")
        self.assertEqual(self.page.select("[data-name='Ring.pump[2].index'] text.x"), ["1", "2", "3"])
        self.assertEqual(self.page.select("#Network .edge title"),
                         ["pump[0]->pump[1]", "pump[1]->pump[2]", "pump[2]->pump[0]"])
        self.assertIn("pump[2]", self.save_texts("#Network"))

    def test_a_users_text_stays_text(self):
        text = "=1+1</script><!--<img src=x onerror=alert(1)>&amp;'"
        self.show(f'network = Ring\nsim-time-limit = 1s\n*.pumps = 1\ndescription = "{text}"\n**.label = "{text}"\n'
                  f'*.note = ${{note="{text}", "@b"}}\n**.period = ${{period=1..3}}s')
        self.assertEqual(self.page.select("img"), [])
        self.assertEqual(self.page.select("header p"), [text])
        self.assertEqual(self.page.select("#Vectors .legend button")[0], f"note = {text}, period = 1 s")
        self.assertIn(f"note = {text}", self.save_texts("#Results figure"))
        row = self.save_rows("#Results figure")[0]
        self.assertEqual((row["note"], row["name"]), ("'" + text, "'" + text))

    def test_a_report_without_graphviz_says_what_is_missing(self):
        self.show("network = Ring\nsim-time-limit = 2s",
                  env={**os.environ, "PATH": str(self.folder)})
        self.assertRegex(" ".join(self.page.select(".warning")), "package graphviz")
        self.assertEqual(len(self.page.select(FLOW + " .series")), 1)

"""The page of --view and --animate, in Chromium."""

import json

from report.browser import Browser
from viewer import ViewTest

MARKUP = "</script><img src=x onerror=document.title='ran'>"


class Page(ViewTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def open(self, url):
        self.browser.problems.clear()
        self.browser.call("Emulation.setDeviceMetricsOverride", width=1280, height=760, deviceScaleFactor=1,
                          mobile=False)
        self.browser.events.clear()
        self.browser.call("Page.navigate", url=url)
        self.browser.wait_for("Page.loadEventFired")
        self.expect("#count", "event #")
        self.addCleanup(self.check_page, url)

    def check_page(self, url):
        """It has thrown nothing, and has asked for nothing but itself."""
        others = [each for each in self.browser.problems if each.get("request", {}).get("url") not in (url, "data:,")]
        self.browser.call("Page.navigate", url="about:blank")
        self.assertEqual(others, [])

    def expect(self, selector, text):
        try:
            self.wait_until(lambda: any(text in each for each in self.browser.select(selector)))
        except AssertionError:
            self.fail(f"{selector} has {self.browser.select(selector)}, and not {text!r}")

    def press_key(self, key):
        self.browser.call("Input.dispatchKeyEvent", type="keyDown", key=key)

    def enter(self, selector, text):
        self.browser.evaluate(f"{{ const e = document.querySelector({json.dumps(selector)}); e.focus(); "
                              f"e.value = {json.dumps(text)}; e.form.requestSubmit(); }}")

    def click(self, selector, text):
        self.wait_until(lambda: any(self.browser.select(
            selector, f"e.textContent.startsWith({json.dumps(text)}) && (e.click(), true)")))

    def test_the_bug_of_the_shop_can_be_found(self):
        self.choose_sample("shop")
        self.view()
        self.open(self.url)
        self.press_key("f")
        self.expect("#banner", "a parcel that nobody is waiting for")
        self.expect("#inspector h2", "Event #35")
        self.expect("#inspector", "timer retry")
        self.click("#inspector code button", "6")
        self.wait_until(lambda: self.browser.select("#log .entry > :first-child") ==
                        ["#26", "#27", "#29", "#30", "#32", "#33", "#34", "#35"])
        self.click("#log .entry", "#30")
        self.expect("#inspector h2", "Event #30")
        self.click("#inspector button", "just before")
        self.expect("#count", "event #29")
        self.click("#inspector button", "warehouse")
        self.expect("#inspector", "[1, 2, 3, 4, 5]size")
        self.expect("#inspector", "waits until 12.81 s")

    def test_the_keys_and_the_slider_move_through_time(self):
        self.view()
        self.open(self.url)
        for _ in range(3):
            self.press_key("ArrowRight")
        self.expect("#count", "event #3")
        self.press_key("ArrowLeft")
        self.expect("#state", "in the past")
        self.expect("#log .now", 'Note{sequence: 1, text: "hello"}')
        self.enter("#goal", "reader: sum_ >= 36")
        self.expect("#clock", "8.4 s")
        self.browser.drag("#slider", 0.99, 0.35)
        self.expect("#count", "event #6")
        self.press_key("End")
        self.expect("#clock", "8.4 s")
        self.press_key(" ")
        self.expect("#log", "writes hello")
        self.wait_until(lambda: self.call("timeline")["live"]["events"] > 24)

    def test_a_module_is_found_changed_and_charted(self):
        self.view("--sim-time-limit=100s")
        self.open(self.url)
        self.enter("#search", "writ")
        self.expect("#inspector h2", "writer")
        self.enter("#inspector input[aria-label=gap]", "10s")
        self.click("#inspector code button", "0")
        self.enter("#goal", "35s")
        self.expect("#inspector code button", "4")
        self.expect("#charts figcaption", "writer.written_")
        rows = self.browser.save("#charts figure", "Save CSV").splitlines()
        self.assertEqual(rows[-1].split(",")[2:5], ["35", "35", "4"])

    def test_the_few_modules_that_differ_are_listed_before_the_many(self):
        self.view("-c", "Swarm", "--*.size=200")
        self.open(self.url)
        self.enter("#goal", "1.5s")
        self.expect("#inspector", "Modulesguest")

    def test_a_chart_has_the_time_before_it_was_asked_for(self):
        self.view()
        self.run_program("--animate", "0s..10s", "out.html")
        for url in self.url, (self.folder / "out.html").as_uri():
            self.open(url)
            self.enter("#goal", "10s")
            self.enter("#search", "writer")
            self.click("#inspector code button", "10")
            self.expect("#charts [aria-busy=false]", "writer.written_")
            self.browser.settle()
            self.wait_until(lambda: len(self.browser.save("#charts figure", "Save CSV").splitlines()) > 11)
            rows = [row.split(",") for row in self.browser.save("#charts figure", "Save CSV").splitlines()[1:]]
            self.assertEqual({int(row[4]) - int(float(row[2])) for row in rows}, {0})
            self.check_page(url)

    def test_a_continuous_variable_is_charted_between_events(self):
        self.view("--network=Cart")
        self.open(self.url)
        self.enter("#goal", "10s")
        self.click("#inspector code button", "20")
        self.expect("#charts [aria-busy=false]", "Cart.motion.distance")
        self.wait_until(lambda: len(self.browser.save("#charts figure", "Save CSV").splitlines()) > 400)
        for row in self.browser.save("#charts figure", "Save CSV").splitlines()[1:]:
            self.assertAlmostEqual(float(row.split(",")[4]), 2 * float(row.split(",")[2]))

    def test_with_a_start_date_times_are_dates(self):
        self.view("--start-date=2027-03-01 23:59:55")
        self.open(self.url)
        self.expect("#clock", "Mon 2027-03-01 23:59:55")
        self.enter("#goal", "2027-03-02 0:00:02")
        self.expect("#count", "event #19")
        self.expect("#log .now", "2 Mar 00:00:02")
        self.enter("#search", "writer")
        self.expect("#inspector", "2 Mar 00:00:03timer next")

    def test_a_process_has_its_own_line_and_can_be_followed(self):
        self.view("--**.gap=200ms")
        self.open(self.url)
        self.enter("#goal", "0.95s")
        self.expect("#sequence .lifeline text", "reader read 2")
        self.enter("#search", "reader")
        self.expect("#inspector", "read 3is served at reader.desk")
        self.expect("#inspector", "read 4waits for reader.desk")
        self.click("#inspector button", "read 3")
        self.enter("#goal", "2s")
        self.expect("#log", "process read 3 is done at reader.desk")
        self.assertNotIn("read 4", self.browser.select("#log")[0])

    def test_a_models_text_stays_text(self):
        setting = f"--**.text={json.dumps(MARKUP)}"
        self.view(setting)
        self.run_program("--animate", "0s..3s", "out.html", setting)
        for url in self.url, (self.folder / "out.html").as_uri():
            self.open(url)
            self.enter("#goal", "#2")
            self.expect("#log .line", MARKUP)
            self.press_key("w")
            self.expect("#inspector code", MARKUP)
            self.assertEqual(self.browser.evaluate("[document.title, document.images.length]"), ["Post · Tickwork", 0])
            self.check_page(url)

    def test_an_animation_holds_its_stretch_and_needs_no_program(self):
        self.run_program("--animate", "3000s..6000s", "out.html", "--sim-time-limit=1d")
        self.assertEqual(self.result_names(), [])
        self.open((self.folder / "out.html").as_uri())
        self.expect("#count", "event #8,997")
        self.enter("#goal", "sequence == 5500")
        self.expect("#log .now", "#16498")
        self.press_key("ArrowLeft")
        self.expect("#log .now", "process read 5499")
        self.enter("#follow", "sequence == 3001")
        self.wait_until(lambda: self.browser.select("#log .entry > :first-child") == ["#9001", "#9002"])
        self.press_key("f")
        self.enter("#search", "writer")
        self.expect("#inspector code", "6000")

    def test_a_short_animation_has_the_state_of_each_event_and_says_when_it_has_not(self):
        self.run_program("--animate", "0s..200s", "out.html", "--sim-time-limit=1d", "--**.gap=400ms")
        self.open((self.folder / "out.html").as_uri())
        self.enter("#goal", "sequence == 303")
        self.enter("#search", "writer")
        self.expect("#inspector code", "303")
        self.run_program("--animate", "0s..", "out.html", "--sim-time-limit=10000s")
        self.open((self.folder / "out.html").as_uri())
        self.enter("#goal", "9990s")
        self.expect("#inspector p", "as of event #29,9")

    def test_a_bad_stretch_is_refused_and_writes_nothing(self):
        self.assert_refused(["--animate", "5s", "out.html"], "1s..2s")
        self.assert_refused(["--animate", "30s..40s", "out.html"], "ends at t=20s")
        self.assert_refused(["--animate", "0s..", "out.html", "--sim-time-limit=-1s"], "needs an end")
        self.assert_refused(["--animate", "0s..1s", "omnetpp.ini"], ".html")
        self.assertEqual([path.name for path in self.folder.iterdir()], ["omnetpp.ini"])

    def test_a_folded_network_says_so(self):
        self.view("-c", "Swarm", "--*.size=6000")
        self.open(self.url)
        self.expect("#note", "6,000 modules are too many to draw")

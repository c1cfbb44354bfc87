"""Each sample does what its README says."""

import re
import subprocess

from program import BUILD, ROOT, ProgramTest

HITS = [f"[INFO] t={time} TicToc.{'toc' if i % 2 else 'tic'}: hit {i + 1}"
        for i, time in enumerate(["0s", "0.5s", "1s", "1.5s", "2s", "2.5s", "3s"])]


class Samples(ProgramTest):
    def run_sample(self, name, *arguments, ini=None):
        self.command = [BUILD / "samples" / name / name, ini or ROOT / "samples" / name / "omnetpp.ini"]
        result = self.run_program(f"--result-dir={self.folder}/results", *arguments)
        self.assertEqual(result.stderr, "")
        return result.stdout

    def test_tictoc_flat_out_and_in_real_time(self):
        self.assertEqual(self.run_sample("tictoc", "-s").splitlines(), HITS)
        live = self.run_sample("tictoc", "-c", "RealTime", "--realtimescheduler-scaling=100")
        self.assertIn("\n".join(HITS), live)
        self.assertIn("Scheduler: RealTimeScheduler (real time, scaling 100", live)

    def test_ini_files_as_people_save_them(self):
        text = (ROOT / "samples/tictoc/omnetpp.ini").read_text()
        for variant in (text.replace("]\n", "] \n"), text.replace("]\n", "] # é\n"), text.replace("\n", "\r\n"),
                        "\ufeff" + text.rstrip()):
            (self.folder / "saved.ini").write_bytes(variant.encode())
            self.assertEqual(self.run_sample("tictoc", "-s", ini="saved.ini").splitlines(), HITS)

    def test_the_own_scheduler(self):
        output = self.run_sample("tictoc", "-l", BUILD / "samples/own_scheduler/counting",
                                 ini=ROOT / "samples/own_scheduler/omnetpp.ini")
        self.assertIn("\n".join(HITS), output)
        self.assertIn("Events fell on 6 instants", output)

    def test_the_lines_study_agrees_with_theory(self):
        self.run_sample("line", "-c", "Study", "-r", "$load < 0.6", "-j", "2")
        for load in 0.1, 0.3, 0.5:
            delays = [float(re.search(r"delay:mean (\S+)", self.read_result(f"Study-load={load}-#{i}.sca"))[1])
                      for i in range(5)]
            self.assertAlmostEqual(sum(delays) / 5 / (0.16 / (1 - load) + 0.001), 1, delta=0.03)

    def test_the_lines_topology(self):
        self.assertEqual(re.findall(r'^  (".*" -> .*);', self.run_sample("line", "-q", "topology"), re.MULTILINE), [
            '"Line.source" -> "Line.server[0]" [label="out -> in"]',
            '"Line.server[0]" -> "Line.server[1]" [label="out -> in\\n1ms"]',
            '"Line.server[1]" -> "Line.sink" [label="out -> in"]'])

    def test_the_factory_without_breakdowns_agrees_with_the_theory_of_preemptive_priority(self):
        self.run_sample("factory", "--*.machines=1", "--**.uptime=100000d", "--**.interval=exponential(40min)",
                        "--sim-time-limit=3000d")
        scalars = self.read_result("General-#0.sca")
        # Each class waits as if those below it were absent. The loads are 0.1 and 0.5, and an order takes 20 minutes.
        for name, minutes in ("urgent", 20 / 0.9), ("normal", 20 / (0.9 * 0.5)):
            self.assertAlmostEqual(float(re.search(rf"{name}LeadTime:mean (\S+)", scalars)[1]) / minutes, 1, delta=0.04)

    def test_the_sensors_hear_less_as_the_load_grows_and_the_same_on_threads(self):
        def count_hearers(interval, *arguments):
            output = self.run_sample("sensor_field", f"--**.interval=exponential({interval}s)",
                                     f"--sim-time-limit={5 * interval}s", *arguments)
            received, taken = (int(re.search(rf"\b{name} +count (\d+)", output)[1]) for name in ("received", "taken"))
            return received / taken

        busy = count_hearers(0.02)
        self.assertLess(busy, 0.8 * count_hearers(1))
        self.assertEqual(count_hearers(0.02, "-c", "Threads"), busy)

    def test_the_factorys_policies_differ(self):
        self.run_sample("factory", "-c", "Policies", "-r", "$ordersPerHour == 7 && $repetition == 0")
        at_random, least_work = (float(re.search(r"normalLeadTime:mean (\S+)", self.read_result(name))[1])
                                 for name in self.result_names("*.sca"))
        self.assertGreater(at_random, 2 * least_work)

    def test_the_clinics_roster_and_demand_matter(self):
        self.run_sample("clinic", "-c", "Staffing", "-r", "$repetition == 0", "--sim-time-limit=63d")

        def figure(name, nurses="nurses", demand=1):
            scalars = self.read_result(f"Staffing-nurses={nurses}.csv,demand={demand}-#0.sca")
            return float(re.search(rf"{name} (\S+)", scalars)[1])

        visits = len((ROOT / "samples/clinic/visits.csv").read_text().splitlines()) - 1
        self.assertAlmostEqual(figure("leftUnseen:count") / (4 * visits), 1, delta=0.05)
        self.assertAlmostEqual(figure("leftUnseen:count", demand=1.2) / (4 * visits), 1.2, delta=0.05)
        self.assertAlmostEqual(figure("nurses.capacity:timeavg"), (16 * 2 + 8) / 24)
        self.assertGreater(figure("leftUnseen:mean"), 3 * figure("leftUnseen:mean", "more-nurses"))
        self.assertLess(figure("urgentStay:mean"), figure("routineStay:mean"))

    def test_the_routers_fingerprint_is_the_same_on_threads(self):
        sequential = self.run_sample("routers", "-s", "--sim-time-limit=2ms")
        self.assertRegex(sequential, "Fingerprint: ")
        self.assertEqual(self.run_sample("routers", "-s", "--sim-time-limit=2ms", "-c", "Threads"), sequential)

    def backbone_totals(self, *arguments: str) -> dict[str, float]:
        self.run_sample("backbone", "--sim-time-limit=600ms", "--*.failAt=300ms", "--*.repairAt=500ms", *arguments,
                        f"--output-scalar-file={self.folder}/backbone.sca")
        found = re.findall(r"^scalar Backbone (\S+) (\S+)", (self.folder / "backbone.sca").read_text(), re.MULTILINE)
        return {name: float(value) for name, value in found}

    def test_the_backbone_reroutes_around_its_failure_and_saturates(self) -> None:
        light = self.backbone_totals()
        self.assertAlmostEqual(light["goodput:rate"] / 400e6, 1, delta=0.03)
        self.assertEqual(light["unroutable:count"], 0)
        self.assertLess(light["lostWhileDown:count"], 10)
        self.assertGreater(light["delay:mean"], self.backbone_totals("--*.failing=[]")["delay:mean"])
        self.assertEqual(self.backbone_totals("-c", "Threads", "--parsim-num-partitions=2"), light)
        heavy = self.backbone_totals("--**.load=120Mbps")
        self.assertLess(heavy["goodput:rate"], 0.95 * 1200e6)
        self.assertGreater(heavy["lostToQueue:count"], 0)
        self.assertGreater(heavy["delay:p99"], 1.5 * light["delay:p99"])

    def test_the_backbones_links_are_edges_with_parameters(self) -> None:
        topology = self.run_sample("backbone", "-q", "topology")
        self.assertIn('"Backbone.Lisbon" -> "Backbone.Madrid" [label="out[0] -> in\\n100Mbps, 2.5ms, queue 100"]',
                      topology)
        self.assertNotIn("link", topology)
        self.assertRegex(self.run_sample("backbone", "-q", "params"), r"Backbone\.Lisbon\.out\[0\]\.link\.queue +100 ")

    def test_the_demo_ends_by_naming_its_report(self):
        (self.folder / "samples").symlink_to(BUILD / "samples")
        output = subprocess.check_output(["bash", ROOT / "samples/demo.sh", self.folder], text=True, encoding="utf-8")
        self.assertEqual(output.count("\n".join(HITS)), 2)
        self.assertTrue(output.endswith(f"{self.folder}/demo/line/report.html\n"))
        self.assertTrue((self.folder / "demo/line/report.html").is_file())

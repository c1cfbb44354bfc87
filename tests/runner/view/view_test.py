"""The program behind --view: what it answers, and that looking changes nothing."""

import math
import re
import socket
import urllib.parse

from viewer import Refusal, ViewTest


class Looking(ViewTest):
    def read_results(self):
        scalars = {name: [line for line in lines if "lateness" not in line]
                   for name, lines in self.read_scalars().items()}
        self.assertTrue(any(scalars.values()))
        return scalars

    def check_watching_changes_nothing(self, *arguments):
        alone = self.run_program("-s", "-c", "Random", *arguments).stdout
        scalars = list(self.read_results().values())
        for section in "Random", "Live":
            with self.subTest(section):
                for path in self.folder.glob("results/*"):
                    path.unlink()
                self.view("-c", section, *arguments)
                for speed in 20, 50:
                    events = self.call("go", speed=speed)["shown"]["events"]
                    self.wait_until(lambda: self.call("timeline")["shown"]["events"] > events + 1)
                    paused = self.call("pause")["shown"]
                    parameters = self.call("inspect", path="Post.writer")["parameters"]
                    self.assertEqual(parameters[0]["text"], "exponential(0.5s)")
                    self.call("scene")
                    self.assertEqual(self.call("timeline")["shown"], paused)
                self.go(event=2)
                self.go(speed=10000)
                self.assertEqual(self.close(), alone)
                self.assertIn("Fingerprint", alone)
                self.assertEqual(self.process.returncode, 0)
                self.assertEqual(list(self.read_results().values()), scalars)

    def test_a_watched_run_has_the_fingerprint_and_the_scalars_of_one_that_is_not(self):
        self.check_watching_changes_nothing("--sim-time-limit=1000s")

    def test_a_watched_run_without_a_limit_ends_at_its_last_event(self):
        self.check_watching_changes_nothing("--sim-time-limit=-1s", "--**.count=2000")

    def test_browsers_that_stall_or_leave_do_not_hold_the_run_up(self):
        self.view("--sim-time-limit=10000s")
        url = urllib.parse.urlsplit(self.url)
        head = f"/?{url.query} HTTP/1.1\r\nHost: {url.netloc}\r\n"
        for text in f"GET {head}\r\n" * 100, f"POST {head}Content-Length: 99\r\n\r\n[", "GET":
            stalled = socket.create_connection((url.hostname, url.port))
            self.addCleanup(stalled.close)
            stalled.sendall(text.encode())
        self.assertEqual(self.go(speed=1e6)["state"], "limit")
        self.assertLessEqual(len(self.call("journal")["entries"]), 4000)

    def test_a_run_that_is_closed_early_has_partial_results(self):
        self.view()
        self.go(event=5)
        self.close()
        self.assertEqual(self.process.returncode, 2)
        self.assertIn("ended from the view at t=2.1s", self.read_result("General-#0.sca"))

    def test_a_run_that_cannot_start_gives_its_error_and_no_address(self):
        result = self.run_program("--view", "--**.gap=3kg", status=1)
        self.assertIn("gap", result.stderr)
        self.assertNotIn("View:", result.stdout)
        self.assert_refused(["--view", "--repeat=2"], "needs one run")
        self.assert_refused(["--attach", "run.sock"], "need --view")
        self.assert_refused(["--view", "--attach", "run.sock"], "attach to 'run.sock'")


class Access(ViewTest):
    def test_only_its_own_token_host_and_origin_are_answered(self):
        self.view()
        port = re.fullmatch(r"http://127\.0\.0\.1:(\d+)/\?token=[0-9a-f]{32}", self.url)[1]
        step = '[["go", {"event": 1}]]'
        for body in None, step:
            for wrong in ({"query": ""}, {"query": "token=" + "0" * 32}, {"Host": f"example.org:{port}"},
                          {"Host": "127.0.0.1:1"}, {"Origin": "http://example.org"}, {"Origin": "null"}):
                self.assertEqual(self.request(body, **wrong)[0], 403, wrong)
        self.assertEqual(self.call("timeline")["shown"]["events"], 0)
        self.assertEqual(self.request(step, Host=f"localhost:{port}", Origin=f"http://localhost:{port}")[0], 200)
        self.assert_refused(["--view", "--view-port", port], f"listen on 127.0.0.1:{port}")

    def test_bad_calls_are_refused_and_leave_the_run_alone(self):
        self.view()
        for body in "", "{", "[1]", "[[]]", '[["go", 3]]', "[" * 100_000:
            self.assertIn('"error"', self.request(body)[1])
        for method, params, words in [("save", {"file": "x"}, "no method"), ("go", {"event": -1}, "whole number"),
                                      ("go", {"speed": 0}, "speed"), ("go", {"until": "soon"}, "soon"),
                                      ("go", {"when": "sum_ >"}, "expected a value"),
                                      ("go", {"path": "Post.reader", "when": "summ > 1"}, "sum_"),
                                      ("inject", {"path": "Post.reader.in", "json": '{"a": 1}'}, "no field")]:
            self.assertRaisesRegex(Refusal, words, self.call, method, **params)
        self.assertEqual(self.go(when='sequence == "one"')["events"], 2)
        self.assertIn("cannot be tested", self.call("timeline")["complaint"])
        self.assertEqual(self.go(until="3s")["time"], "3")


class Travelling(ViewTest):
    def test_a_run_goes_to_a_time_an_event_or_a_condition_and_back(self):
        self.view()
        self.assertEqual(self.go(until="4.5s"), {"events": 12, "time": "4.5", "state": "reached"})
        self.assertEqual(self.read_number("Post.reader", "sum_"), 10)
        self.assertEqual(self.go(event=11)["time"], "4.1")
        self.assertEqual(self.read_number("Post.reader", "sum_"), 6)
        [desk] = self.call("scene", path="Post.reader")["nodes"][0]["queues"]
        self.assertEqual([(each["name"], each["number"]) for each in desk["served"]], [("read", 4)])
        self.assertEqual(self.go(when="sequence == 7"), {"events": 20, "time": "7.1", "state": "matched"})
        self.assertFalse(self.call("timeline")["is_past"])
        self.go(event=0)
        self.assertEqual(self.go(path="Post.reader", when="sum_ > 2 && desk.inUse == 1")["time"], "3.1")

    def test_the_events_before_a_time_can_be_listed_afterwards(self):
        self.view()
        self.go(until="4.5s")
        self.assertEqual(self.go(until="4.5s", recall=True)["time"], "4.5")
        self.assertEqual([entry[0] for entry in self.call("journal")["entries"]], list(range(13)))

    def test_following_lists_the_events_of_one_message_or_process(self):
        self.view()
        self.go(until="10s")
        for condition, events in ("sequence == 3", [7, 8]), ('process == "read" && case == 5', [15]):
            self.call("follow", filter=condition)
            self.settle()
            self.assertEqual([entry[0] for entry in self.call("journal")["entries"]], events)

    def check_the_past_has_the_operators_input(self, *arguments):
        self.view(*arguments)
        self.go(until="1.5s", speed=100)
        self.call("inject", path="Post.reader.in", json='{"sequence": 100}')
        self.call("set_param", path="Post.writer.gap", value="2s")
        present = self.go(until="5s", speed=100)
        self.assertEqual(self.read_number("Post.reader", "sum_"), 106)
        self.assertEqual(self.go(event=present["events"] - 1)["time"], "4.1")
        self.assertEqual(self.read_number("Post.reader", "sum_"), 103)
        self.assertRaisesRegex(Refusal, "past", self.call, "set_param", path="Post.writer.gap", value="3s")
        self.go(until="1.45s")
        self.assertEqual(self.read_number("Post.reader", "sum_"), 1)

        request = {"until": "5", "numbers": [["Post.reader", "sum_"], ["Post.nobody", "sum_"]]}
        self.wait_until(lambda: self.call("history", **request)["is_complete"])
        rows = {row[0]: row for row in self.call("history", **request)["rows"]}
        self.assertEqual([rows[0], rows[2], rows[2.5], rows[5]],
                         [[0, 0, None], [2, 101, None], [2.5, 103, None], [5, 106, None]])

    def test_a_frame_is_followed_through_the_air(self):
        self.choose_sample("sensor_field")
        self.view()
        self.call("follow", filter="source == 1")
        self.settle()
        self.go(when="source == 1")
        self.go(until=str(float(self.settle()["shown"]["time"]) + 0.01))
        self.assertIn("lastBit", [entry[3] for entry in self.call("journal")["entries"]])

    def test_a_history_misses_no_short_peak(self):
        self.view("--sim-time-limit=1000s", "--**.gap=77.7s")
        request = {"until": "1000", "numbers": [["Post.nobody", "sum_"], ["Post.reader", "desk.inUse"]]}
        self.wait_until(lambda: self.call("history", **request)["is_complete"])
        samples = sorted({(round(time, 6), value) for time, _, value in self.call("history", **request)["rows"]})
        busy = [(time, end) for (time, value), (end, _) in zip(samples, samples[1:]) if value == 1]
        self.assertAlmostEqual(sum(end - time for time, end in busy), 12 * 0.3)
        self.assertEqual(busy[0], (77.8, 78.1))

    def test_the_past_has_the_operators_input(self):
        self.check_the_past_has_the_operators_input()

    def test_the_past_of_a_real_time_run_has_the_operators_input(self):
        self.check_the_past_has_the_operators_input("--scheduler-class=RealTimeScheduler")

    def test_the_operators_input_is_recorded_for_a_replay(self):
        self.check_the_past_has_the_operators_input("--record-input=true")
        self.go()
        live = self.close()
        self.assertEqual(self.run_program("-s", "--scheduler-class=ReplayScheduler").stdout, live)
        self.view("--scheduler-class=ReplayScheduler")
        self.go(until="5s")
        self.go(until="4.2s")
        self.assertEqual(self.read_number("Post.reader", "sum_"), 103)

    def test_an_operators_message_that_fails_is_shown_as_the_next_event(self):
        self.command = [self.find_sample("test_bench", "thermostat"), "--network=Thermostat"]
        self.view()
        self.call("inject", path="Thermostat.temperature", json="18")
        self.call("go")
        self.wait_until(lambda: self.call("timeline")["ending"])
        self.assertEqual(self.settle()["ending"]["failed_event"], 1)
        self.assertEqual(self.call("about")["next"][3:5], ["temperature", "double 18"])

    def test_a_run_that_is_not_the_same_each_time_is_told_of(self):
        self.view('--**.text="pid"')
        self.go(event=4)
        self.go(event=4, recall=True)
        self.assertIn("not the same each time", self.call("timeline")["complaint"])

    def test_the_state_before_a_crash_can_be_explored(self):
        self.view("--**.crashAt=3")
        self.call("go")
        self.wait_until(lambda: self.call("timeline")["ending"])
        timeline = self.settle()
        self.assertEqual((timeline["ending"]["failed_event"], timeline["shown"]["events"]), (7, 6))
        self.assertEqual(self.read_number("Post.writer", "written_"), 2)
        self.close()
        self.assertEqual(self.process.returncode, 1)

    def test_an_attached_run_can_be_stepped_and_goes_on_when_the_view_has_left(self):
        run = self.launch("-s", "--control-socket=run.sock", "--control-wait=true")
        self.wait_until((self.folder / "run.sock").is_socket)
        self.view("--attach", "run.sock")
        self.assertEqual(self.go(event=4)["time"], "2")
        self.assertEqual(self.call("journal")["entries"][-1][8], [["Post.writer", "INFO", "writes hello"]])
        self.assertRaisesRegex(Refusal, "--attach", self.call, "go", event=3)
        self.close()
        self.assertEqual(run.wait(), 0)


class Drawing(ViewTest):
    def test_modules_move_and_come_and_go(self):
        self.view("-c", "Swarm", "--*.guest.view-position=[1km, -5m]")
        first = self.call("graph")
        self.go(until="1.5s")
        scene = self.call("scene")
        self.assertEqual(scene["nodes"][2]["color"], "teal")
        self.assertAlmostEqual(scene["nodes"][2]["at"][0], 2 * math.cos(2.15))
        self.assertNotEqual(scene["version"], first["version"])
        guest = self.call("graph")["nodes"][-1]
        self.assertEqual((guest["name"], guest["at"]), ("guest", [1000, -5]))
        self.go(until="3s")
        self.assertEqual(self.call("scene")["version"], first["version"])

    def test_a_node_shows_the_reach_of_its_radios_frame(self):
        self.choose_sample("sensor_field")
        self.view("--*.sensors=2")
        self.assertEqual([node.keys() & {"reach", "color"} for node in self.call("scene")["nodes"]], [set()] * 4)
        self.go(path="SensorField.sensor[1].radio", when="framesSent_ == 1")
        sender = self.call("scene")["nodes"][3]
        self.assertAlmostEqual(sender["reach"], 10 ** ((98 - 40) / 30))
        self.assertIn("color", sender)
        self.assertFalse(any("at" in node for node in self.call("graph", path="SensorField.sensor[1]")["nodes"]))

    def test_the_samples_can_be_drawn_inspected_and_gone_back_in(self):
        for name in "backbone", "clinic", "factory", "line", "tictoc":
            with self.subTest(name):
                self.choose_sample(name)
                self.view()
                self.go(event=3)
                present = self.call("scene"), self.call("inspect")
                self.assertEqual(len(self.call("graph")["nodes"]), len(present[0]["nodes"]))
                self.go(event=5)
                self.go(event=3)
                self.assertTrue(self.call("timeline")["is_past"])
                self.assertEqual((self.call("scene"), self.call("inspect")), present)
                self.close()

    def test_a_large_network_is_folded_and_can_be_searched(self):
        self.view("-c", "Swarm", "--*.size=6000")
        graph = self.call("graph")
        self.assertTrue(graph["is_folded"])
        self.assertEqual([(node["name"], node["count"]) for node in graph["nodes"]], [("Swarm", 1), ("bee[*]", 6000)])
        self.assertEqual(self.call("search", text="BEE[5999]")[0]["path"], "Swarm.bee[5999]")

    def test_a_flow_is_laid_out_from_left_to_right(self):
        self.view()
        _, writer, reader = self.call("graph")["nodes"]
        self.assertGreater(reader["place"][0] - writer["place"][0], writer["size"][0])

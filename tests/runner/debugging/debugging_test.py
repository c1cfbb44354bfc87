"""The debugging tools, beyond what their page shows."""

import json
import re
import resource
import shutil
import subprocess
import unittest

from program import BUILD, PATIENCE, PROGRAM, ProgramTest, limited

INI = """\
[General]
network = Timers
sim-time-limit = 20s
[Growing]
network = Growing
[Sleeper]
network = Sleeper
[Effort]
network = Effort
[Erratic]
network = Erratic
[Post]
network = Post
[Office]
network = Office
[Race]
network = Race
[Parallel]
extends = Race
scheduler-class = ParallelScheduler
parsim-num-partitions = 2
*.runner[0].partition-id = 0
*.runner[*].partition-id = 1
*.finish.partition-id = 0
[Echo]
network = Echo
scheduler-class = RealTimeScheduler
record-input = true
[Study]
repeat = 2
"""
NO_CORE = limited(resource.RLIMIT_CORE, 0)
REPLAY = ["-c", "Echo", "--scheduler-class=ReplayScheduler"]
LOG = ["-s", "--cmdenv-express-mode=false"]


class DebuggingTest(ProgramTest):
    command = [PROGRAM, "-l", BUILD / "tests/runner/libdebugging_models.so"]

    def write_ini(self):
        (self.folder / "omnetpp.ini").write_text(INI)

    def lines(self, *arguments, **options):
        return self.run_program(*arguments, **options).stdout.splitlines()

    def chain(self, *arguments, **options):
        """The handlers, and how the earliest came about."""
        lines = self.lines(*arguments, **options)
        return [line.split("  ")[3] for line in lines[::2]], lines[-1].strip()


class Causes(DebuggingTest):
    def test_a_timer_goes_back_to_its_last_move(self):
        for order in "scheduled", "sender":
            self.assertEqual(self.chain("--why", "3", f"--tie-order={order}"),
                             (["timer timeout", "timer later"], "scheduled in the initialisation"))
            self.assertEqual(self.chain("--why", "3", f"--tie-order={order}", "--*.movesBack=true")[0],
                             ["timer timeout", "timer sooner"])

    def test_a_tick_goes_back_to_the_start_of_its_timer_with_any_window(self):
        for window in 1, 2, 5, 100:
            self.assertEqual(self.lines("--why", "12", f"--debug-why-window={window}"), [
                "#12  t=16s  Timers (Timers)  timer beat", "    a periodic timer, started in",
                "#3  t=7s  Timers (Timers)  timer timeout", "    scheduled in",
                "#1  t=1s  Timers (Timers)  timer later", "    scheduled in the initialisation"])

    def test_the_repeats_of_a_timer_that_sets_itself_are_folded(self):
        for window in 1, 100:
            self.assertEqual(self.lines("-c", "Post", "--why", "34", f"--debug-why-window={window}"), [
                "#34  t=12.1s  Post (Post)  numbers: int 11", "    sent by Post in",
                "#32  t=12s  Post (Post)  timer next", "    repeat 10 of a timer that sets itself, started in",
                "#1  t=1s  Post (Post)  timer kick", "    scheduled in the initialisation"])

    def test_the_depth_is_limited(self):
        self.assertEqual(self.chain("--why", "12", "--debug-why-depth=1"), (
            ["timer beat", "timer timeout"], "scheduled in an earlier event; debug-why-depth goes further"))
        self.assertEqual(self.chain("--why", "12", "--debug-why-depth=2")[1], "scheduled in the initialisation")

    def test_a_new_module_goes_back_to_the_event_that_added_it(self):
        self.assertEqual(self.chain("-c", "Growing", "--why", "2")[0][1:], ["timer grow"])

    def test_a_message_may_be_sent_while_the_network_is_built(self):
        self.assertEqual(self.lines("-c", "Race", "--why", "8"), [
            "#8  t=5s  Race.runner[1] (Runner)  own: int 1", "    sent by Race.runner[1] in the initialisation"])

    def test_an_event_that_crashes_has_causes_and_a_later_one_has_none(self):
        self.assertEqual(len(self.chain("--*.crashesAt=2", "--why", "5")[0]), 3)
        self.assert_refused(["--*.crashesAt=2", "--why", "6"], "event #6", "in event #5", "Aborted", preexec_fn=NO_CORE)


class State(DebuggingTest):
    def test_a_moved_timer_is_pending_at_its_new_time(self):
        self.assertEqual(self.lines("--state-at", "1s"), [
            "State at t=1s, after event #1", "Timers (Timers)", "    ticks = 0", "    due at t=2s: timer sooner",
            "    due at t=7s: timer timeout"])

    def test_before_an_event_and_for_some_modules(self):
        modules = "--debug-state-modules=*.finish, **.runner[1]"
        self.assertEqual(self.lines("-c", "Race", "--state-before", "3", modules), [
            "State before event #3  t=3s  Race.runner[0] (Runner)  timer start", "Race.finish (Finish)",
            "    due at t=4s: in: int 1", "    due at t=4s: in: int 2", "Race.runner[1] (Runner)",
            "    due at t=5s: own: int 1", "    due at t=6s: own: int 1"])

    def test_declared_state_names_modules_by_path(self):
        self.assertIn("    added = [Growing.newcomer]", self.lines("-c", "Growing", "--state-at", "1s"))

    def test_continuous_variables_are_shown(self):
        *_, line = self.lines("--network=Tank", "--state-at", "1.5s")
        name, value = line.split(" = ")
        self.assertEqual((name, round(float(value), 9)), ("    water.litres", 7))

    def test_after_the_end(self):
        self.assertIn("t=20s, after event #16, where the run ends", self.lines("--state-at", "1h")[0])


class Differences(DebuggingTest):
    def test_equal_runs(self):
        self.assertIn("same events", self.run_program("-c", "Race", "--diff", "--seed-set=5").stdout)

    def test_the_second_run_takes_over_and_replaces_keys(self):
        self.assertEqual(self.lines("--*.movesBack=true", "--diff", "--*.movesBack=false", status=1)[-2:], [
            "< #3  t=6s  Timers (Timers)  timer timeout", "> #3  t=7s  Timers (Timers)  timer timeout"])
        self.run_program("--*.movesBack=true", "--diff")

    def test_another_program(self):
        other = self.folder / "other"
        other.write_text(f"#!/bin/sh\nexec '{PROGRAM}' '--*.movesBack=true' \"$@\"\n")
        other.chmod(0o700)
        self.assertIn("> #3  t=6s", self.run_program("--diff", other, status=1).stdout)

    def test_a_difference_deep_in_a_message_is_shown(self):
        first, second = self.lines("-c", "Growing", "--diff", '--**.ending="b"', status=1)[-2:]
        self.assertIn("xay", first)
        self.assertIn("xby", second)
        self.assertLess(len(first), 400)

    def test_a_crash_or_an_earlier_end_is_a_difference(self):
        self.assertRegex(self.run_program("--diff", "--*.crashesAt=2", status=1, preexec_fn=NO_CORE).stdout,
                         r"\n  #5 .*\n< #6 .*\n> Failure: .*Aborted")
        self.assertRegex(self.run_program("--diff", "--sim-time-limit=2s", status=1).stdout, r"\n< #3 .*\n> End: ")

    def test_a_model_that_is_not_deterministic(self):
        self.assertIn("differ in their first event", self.run_program("-c", "Erratic", "--diff", status=1).stdout)

    def test_a_mistake_in_the_second_run_is_no_agreement(self):
        self.assertIn("Missing", self.run_program("--diff", "-c", "Missing", status=1).stderr)
        self.assertIn("cannot start ./missing", self.run_program("--diff", "./missing", status=1).stderr)
        self.assertIn("movesBak", self.run_program("--diff", "--*.movesBak=true", status=1).stdout)


class Checks(DebuggingTest):
    def check(self, leak, *arguments):
        return self.run_program("-c", "Office", f'--**.leak="{leak}"', *arguments, status=1, preexec_fn=NO_CORE).stderr

    def test_a_sound_model_passes_both_and_writes_no_file(self):
        self.assertEqual(self.lines("-c", "Office", "--check-parallel", "--check-checkpoint", "5s"), [
            "[Office] run 0 is the same with a checkpoint at t=5s", "[Office] run 0 is the same in parallel"])
        self.assertIn("is the same", self.run_program("-c", "Parallel", "--check-parallel").stdout)
        self.assertEqual(self.result_names(), [])

    def test_the_first_module_and_event_that_differ_in_parallel_are_named(self):
        self.assertRegex(self.check("message", "--check-parallel"),
                         r"Office.clerk\[1\]\S* differs at event #10\n  sequential: #10  t=3s .* sends int 2 .*\n"
                         r"  parallel:   #5 of partition . .* sends int 1 ")
        self.assertIn("Office.clerk[1] differs at t=3.5s", self.check("time", "--check-parallel"))
        self.assertIn("Office.clerk[1] differs in its results", self.check("result", "--check-parallel"))
        self.assertRegex(self.check("crash", "--check-parallel"), r"parallel:   Failure: .*Aborted")

    def test_a_global_that_a_checkpoint_loses_is_found(self):
        self.assertRegex(self.check("message", "--check-checkpoint", "5s"),
                         r"Office.clerk\[0\]\S* differs at event #21\n  unbroken: .* int 7 .*\n  restored: .* int 1 ")

    def test_a_check_that_could_find_nothing_is_refused(self):
        self.assert_refused(["--check-parallel"], "isParallelSafe")
        self.assert_refused([*REPLAY, "--check-checkpoint", "0.5ms"], "cannot use a recording")
        self.assert_refused(["-c", "Office", "--check-parallel", "--parsim-num-partitions=1"], "nothing to check")
        self.assert_refused(["--check-checkpoint", "5s", "--*.crashesAt=2"], "does not complete", preexec_fn=NO_CORE)


class LogAndTrace(DebuggingTest):
    def read_trace(self, *arguments):
        self.run_program("--record-trace=true", "--output-trace-file=trace.json", *arguments)
        return json.loads((self.folder / "trace.json").read_text())["traceEvents"]

    def read_arrows(self, *arguments):
        """The sender, the handler and the message of each arrow that ends."""
        tracks, slices, senders, arrows = {}, {}, {}, []
        for record in self.read_trace(*arguments):
            if record.get("name") == "thread_name":
                tracks[record["tid"]] = record["args"]["name"]
            elif record["ph"] == "B":
                slices[record["tid"]] = record
            elif record["ph"] == "s":
                senders[record["id"]] = tracks[record["tid"]]
            elif record["ph"] == "f":
                event = slices[record["tid"]]
                arrows.append((senders.pop(record["id"]), event["name"], event["args"]["fields"]))
        return sorted(arrows)

    def test_arrows_that_end_together_are_told_apart(self):
        expected = [(f"Race.runner[{i}]", port, str(i)) for i in range(3) for port in ("in", "own", "own")]
        for arguments in ["-c", "Race"], ["-c", "Race", "--tie-order=scheduled"], ["-c", "Parallel"]:
            self.assertEqual(self.read_arrows(*arguments), expected, arguments)

    def test_the_trace_keeps_to_events_and_modules(self):
        limits = ["-c", "Race", "--trace-recording-events=2..6", "--trace-recording-modules=*.finish,*.runner[1]"]
        self.assertEqual([(record["args"]["event"], record["name"]) for record in self.read_trace(*limits)
                          if record.get("cat") == "event"], [(2, "timer start"), (4, "in"), (5, "in"), (6, "in")])
        self.assertEqual(self.read_arrows(*limits), [("Race.runner[1]", "in", "1")])

    def test_the_limits_of_the_log_hold_for_what_modules_log(self):
        self.assertEqual(self.lines(*LOG, "--cmdenv-log-events=2, 5..", "--cmdenv-log-intervals=..9s")[1:], [
            "** Event #2  t=2s  Timers (Timers)  timer sooner", "** Event #5  t=9s  Timers (Timers)  timer beat",
            "[INFO] t=9s Timers: tick"])

    def test_the_log_follows_messages_by_their_fields(self):
        def follow(condition, *more):
            return self.lines(*LOG, "-c", "Post", f"--cmdenv-log-messages={condition}", *more)

        letter = 'Letter{header: {source: 1, created: 4s}, index: 3, text: "late"}'
        for condition in 'text == "late"', "index == 3", "header.source == 1 && header.created > 2s && index < 5":
            self.assertEqual(follow(condition), [
                f"   Post sends {letter} to Post.letters, due at 4.1s",
                f"** Event #9  t=4.1s  Post (Post)  letters: {letter}", "[INFO] t=4.1s Post: read 3"])
        self.assertEqual(follow("value == 2", "--cmdenv-event-banners=false"), ["[INFO] t=3.1s Post: counted"])

    def test_a_mistaken_condition_is_named(self):
        post = [*LOG, "-c", "Post"]
        self.assertIn("has had these fields", self.run_program(*post, "--cmdenv-log-messages=sorce == 1").stderr)
        self.assert_refused([*post, "--cmdenv-log-messages=index = 1"], "cmdenv-log-messages", "==")
        self.assert_refused([*post, "--cmdenv-log-messages=text > 1"], "text > 1")

    def test_a_pattern_that_matches_nothing_gets_a_warning(self):
        self.assertIn("'finish' in cmdenv-log-modules matches no module",
                      self.run_program(*LOG, "-c", "Race", "--cmdenv-log-modules=finish").stderr)


class Profile(DebuggingTest):
    def read_rows(self, *arguments):
        rows = [re.split(r"  +", line) for line in self.lines("-s", "--debug-profile=true", *arguments)[1:-1]]
        return {(row[0], row[1]): (int(row[2]), float(row[3])) for row in rows}

    def test_events_are_counted_in_all_partitions(self):
        for section in "Race", "Parallel":
            self.assertEqual({handler: cost[0] for handler, cost in self.read_rows("-c", section).items()},
                             {("Runner", "timer start"): 3, ("Runner", "own"): 6, ("Finish", "in"): 3})

    def test_sleep_is_no_cpu_time(self):
        rows = self.read_rows("-c", "Effort")
        self.assertEqual(list(rows), [("Effort", "timer work"), ("Effort", "timer rest")])


@unittest.skipUnless(shutil.which("gdb"), "there is no gdb")
class Debugger(DebuggingTest):
    def debug(self, *arguments, commands=""):
        return subprocess.run([*self.command, *arguments], cwd=self.folder, input=commands, text=True, timeout=PATIENCE,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout

    def test_it_stops_in_the_handler_and_can_go_on(self):
        output = self.debug("--gdb", "3", commands="print ticks\ncontinue\n")
        self.assertRegex(output, r"(?s)// in expire\n.*\$1 = 0\n.*simulation time limit reached")
        self.assertEqual(self.result_names(), [])

    def test_it_stops_in_a_lambda(self):
        # GCC's code stops at the lambda's head, and Clang's on its first statement.
        self.assertRegex(self.debug("--gdb", "1"), r'(?s)#0 .*operator\(\).*("later", \[this\] \{|// in later)\n')

    def test_it_stops_where_a_process_resumes(self):
        self.assertIn("// second wait\n", self.debug("-c", "Sleeper", "--gdb", "2"))


class Circumstances(DebuggingTest):
    def read_files(self):
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in self.folder.rglob("*") if path.is_file()}

    def test_no_file_is_touched(self):
        recording = ["--record-trace=true", "--record-input=true", "--cmdenv-redirect-output=true"]
        self.run_program(*recording)
        before = self.read_files()
        for tool in ["--why", "3"], ["--state-at", "3s"], ["--state-before", "2"], ["--list-events"], ["--diff"]:
            self.assertNotIn("own output", self.run_program(*recording, *tool).stdout)
        self.assertEqual(self.read_files(), before)

    def test_checkpoints_stay_and_a_restored_run_is_debugged(self):
        saving = ["--checkpoint-at=1.5s", "--checkpoint-file=early.state"]
        self.run_program(*saving)
        before = self.read_files()
        self.run_program(*saving, "--why", "12")
        self.assertEqual(self.chain("--restore-from=early.state", "--why", "12")[0], ["timer beat", "timer timeout"])
        self.assertEqual(self.read_files(), before)

    def test_a_live_run_is_refused_and_its_replay_is_debugged(self):
        self.assert_refused(["-c", "Echo", "--why", "1"], "real time", "ReplayScheduler")
        self.assert_refused(["-c", "Echo", "--scheduler-class=SequentialScheduler", "--why", "3"], "outside world")
        self.run_program("-c", "Echo")
        before = self.read_files()
        self.assertEqual(self.chain(*REPLAY, "--why", "3"), (
            ["timer answer", "in: int 42"], "came from outside the model, through a handle or from a checkpoint"))
        self.assertIn("timer answer", self.lines(*REPLAY, "--state-before", "3")[0])
        self.assertIn("    due at t=0.001s: timer call", self.lines(*REPLAY, "--state-at", "0.5ms"))
        self.run_program(*REPLAY, "--diff", "--replay-mode=stimulus")
        self.assertEqual(self.read_files(), before)

    def test_refusals(self):
        for arguments, *mentions in [
            (["-c", "Parallel", "--why", "1"], "SequentialScheduler"),
            (["-c", "Parallel", "--state-at", "1s"], "SequentialScheduler"),
            (["-c", "Study", "--why", "1"], "2 are selected", "-r"),
            (["--why", "17"], "after event #16", "time limit"),
            (["--why", "0"], "from 1"),
            (["--why", "3x"], "--why 3x"),
            (["--why", "3", "--debug-why-depth=0"], "debug-why-depth"),
            (["--state-at", "5kg"], "--state-at 5kg"),
            (["--why", "1", "--state-at", "1s"], "together"),
            (["--diff", "--why", "1"], "together"),
            ([*LOG, "--cmdenv-log-events=5..2"], "cmdenv-log-events", "ends before"),
            (["--record-trace=true", "--trace-recording-events=1-5"], "trace-recording-events", "100..200"),
        ]:
            with self.subTest(arguments):
                self.assert_refused(arguments, *mentions)

    def test_a_trap_that_cannot_spring_is_reported(self):
        self.assertIn("select one run", self.run_program("-c", "Study", "--debug-at-event=1", status=1).stderr)
        self.assertIn("ended before event #99", self.run_program("--debug-at-event=99").stderr)

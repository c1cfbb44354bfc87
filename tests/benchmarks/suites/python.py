"""What a call, bulk input, collected messages and a launch cost from Python."""

import socket
import statistics
import subprocess
import sys
import time

from harness import ROOT, BenchError, Table

sys.path.insert(0, str(ROOT / "python"))

import tickwork  # noqa: E402 (after the line above, which finds it)

CALLS = 2000
BULK = 200_000
LINE = b'{"jsonrpc":"2.0","id":1,"method":"query","params":{"path":"Tally.count"}}\n'


def time_each(action, count):
    start = time.perf_counter()
    for _ in range(count):
        action()
    return (time.perf_counter() - start) / count


def time_calls(bench, sim):
    """Seconds for each kind of call: the median of interleaved rounds. The bare echo is `cat` on a socket pair."""
    ours, theirs = socket.socketpair()
    sim.schedule("Tally.in", {}, after=1, period=1)
    with theirs, subprocess.Popen(["cat"], stdin=theirs, stdout=theirs), ours:
        calls = {"bare echo": lambda: (ours.sendall(LINE), ours.recv(4096)),
                 "query": lambda: sim.query("Tally.count"),
                 "inject": lambda: sim.inject("Tally.in", {"channel": 1, "value": 0.5}),
                 "step": sim.step}
        rounds = [[time_each(call, CALLS) for call in calls.values()] for _ in range(3 * bench.options.repeats)]
    return dict(zip(calls, map(statistics.median, zip(*rounds))))


def time_bulk(sim):
    """Seconds for each message that is injected, scheduled and collected, with the events that they make."""
    readings = [{"channel": i % 8, "value": i / 7} for i in range(BULK)]
    events = [((i + 1) / 1000, reading) for i, reading in enumerate(readings)]
    injecting = time_each(lambda: (sim.inject_many("Tally.in", readings), sim.run()), 1)
    scheduling = time_each(lambda: sim.schedule_many("Tally.in", events), 1)
    collector, collected = sim.collect("Tally.out"), []
    collecting = time_each(lambda: (sim.run(), collected.extend(collector.read_all())), 1)
    if sim.query("Tally.count") != 2 * BULK or [message for _, message in collected] != readings:
        raise BenchError("the messages that came out are not those that went in")
    return injecting / BULK, scheduling / BULK, collecting / BULK


def run(bench):
    def launch():
        return tickwork.launch(bench.program("counter"), network="Tally", cwd=bench.scratch)

    def play_episode():
        with launch() as sim:
            sim.step()

    def run_bulk():
        with launch() as sim:
            return time_bulk(sim)

    table = Table("case", "microseconds", "comparison", "target", first_width=24)
    if bench.selects("calls"):
        with launch() as sim:
            times = time_calls(bench, sim)
        echo = times.pop("bare echo")
        table.row("bare echo", f"{echo * 1e6:.1f}")
        for name, each in times.items():
            table.row(name, f"{each * 1e6:.1f}", f"{each / echo:.2f} x", bench.judge(each <= 2 * echo))
    if bench.selects("bulk"):
        medians = map(statistics.median, zip(*(run_bulk() for _ in range(bench.options.repeats))))
        for name, each in zip(["inject_many", "schedule_many", "collect"], medians):
            table.row(name, f"{each * 1e6:.2f}", f"{1 / each:,.0f}/s", bench.judge(1 / each >= 200_000))
    if bench.selects("launch"):
        each = time_each(play_episode, 100)
        table.row("launch, step and finish", f"{each * 1e6:.0f}", "", bench.judge(each <= 0.05))

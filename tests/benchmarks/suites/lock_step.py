"""A lock-step cycle with a thread and with Python, against a bare handshake over the same kind of channel."""

import itertools
import socket
import statistics
import subprocess

from harness import BenchError, Table
from suites.python import CALLS, tickwork, time_each

LINE = b'{"jsonrpc":"2.0","id":1,"method":"advance","params":{"hold":1,"until":1,"wait":true}}\n'


def time_threads(bench):
    """Seconds for a cycle of each kind: the median of interleaved runs."""
    modes = ["sleeping", "spinning", "lock-step"]
    rounds = [[float(bench.measure([bench.program("handshake"), mode, 50_000]).output) / 1e9 for mode in modes]
              for _ in range(bench.options.repeats)]
    return map(statistics.median, zip(*rounds))


def time_python(bench):
    """The same for `cat` on a socket pair, and for a hold that lets one event run."""
    ours, theirs = socket.socketpair()
    options = {"scheduler-class": "LockStepScheduler"}
    with (theirs, subprocess.Popen(["cat"], stdin=theirs, stdout=theirs), ours,
          tickwork.launch(bench.program("counter"), network="Tally", options=options, cwd=bench.scratch) as sim,
          sim.hold("python") as hold):
        sim.schedule("Tally.in", {}, after=1, period=1)
        seconds = itertools.count(1)
        cycles = [lambda: (ours.sendall(LINE), ours.recv(4096)), lambda: hold.advance_to(next(seconds))]
        rounds = [[time_each(cycle, CALLS) for cycle in cycles] for _ in range(3 * bench.options.repeats)]
        if sim.query("Tally.count") != CALLS * len(rounds):
            raise BenchError("not every cycle has run its event")
    return map(statistics.median, zip(*rounds))


def run(bench):
    table = Table("case", "microseconds", "comparison", "target", first_width=28)

    def compare(name, bare, cycle):
        table.row(name, f"{bare * 1e6:.2f}")
        table.row("  a lock-step cycle", f"{cycle * 1e6:.2f}", f"{cycle / bare:.2f} x",
                  bench.judge(cycle <= 1.5 * bare))

    if bench.selects("thread"):
        sleeping, spinning, cycle = time_threads(bench)
        table.row("threads, by spinning alone", f"{spinning * 1e6:.2f}")
        compare("threads, by a condition", sleeping, cycle)
    if bench.selects("Python"):
        compare("Python, by a socket", *time_python(bench))

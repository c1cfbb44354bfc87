"""What a handle and the real-time scheduler cost per event, and how fast a second thread gets events in."""

import statistics

from harness import Table


def time_events(bench, modes, count):
    """Nanoseconds per event for each mode: the median of interleaved runs."""
    rounds = [[float(bench.measure([bench.program("feed"), mode, count]).output) for mode in modes]
              for _ in range(bench.options.repeats)]
    return [statistics.median(times) for times in zip(*rounds)]


def run(bench):
    table = Table("case", "ns/event", "comparison", "target", first_width=24)
    if bench.selects("Hold"):
        plain, idle, lagging = time_events(bench, ["plain", "idle", "lagging"], 10**7)
        table.row("Hold/1000", plain)
        table.row("  with an idle handle", idle, f"{idle / plain - 1:+.0%}", bench.judge(idle <= 1.15 * plain))
        table.row("  real time, lagging", lagging, f"{lagging / plain - 1:+.0%}")
    modes = [mode for mode in ("near", "far", "random", "inject") if bench.selects(mode)]
    for mode, time in zip(modes, time_events(bench, modes, 3 * 10**6)):
        table.row(f"second thread, {mode}", time, f"{1000 / time:.1f} M/s", bench.judge(time <= 200))

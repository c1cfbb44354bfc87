"""Nanoseconds per event from 1 to 10 million pending events, beside ns-3 (on request).

It is long and needs several GB. Each program times its own events, so building and tearing down do not count.
"""

import re
from dataclasses import dataclass

from harness import ROOT, Table
from workload import MS, S, US, Workload

ON_REQUEST = True
PLOT = ROOT / "build/sweep.png"


@dataclass
class Shape:
    pending_per_n: int
    event_gap: float  # nanoseconds between events, times n
    most_pending: int = 10**7
    least_limit_per_n: int = 0
    least_limit: int = 0


SHAPES = {
    "Hold": Shape(1, MS),
    "Spread": Shape(1, 2**40 / 40),
    "Phold": Shape(4, 1.1 * MS / 4),
    # The events that it takes to fill a line grow with the square of its length.
    "Tandem": Shape(1, MS / 2, most_pending=1000, least_limit_per_n=10 * MS),
    "Timeouts": Shape(2, MS),
    # In its first tick a large ring mostly waits for the operating system to supply memory.
    "Clocked": Shape(1, US / 2, least_limit=10 * US),
}


def add_options(parser):
    parser.add_argument("--most-pending", type=int, default=10**7, metavar="N", help="stop at this size")
    parser.add_argument("--events", type=int, default=5 * 10**6, metavar="N",
                        help="about this many events a run, and at least twice the pending ones (default: 5000000)")
    parser.add_argument("--plot", action="store_true", help=f"write {PLOT.relative_to(ROOT)}; needs matplotlib")


def run(bench):
    if bench.options.plot:
        from matplotlib.figure import Figure  # fails now, not after the long run
    table = Table("case", "pending", "events", "Tickwork", "ns-3", "ratio", "MB", "ns-3 MB")
    curves = {}
    for network, shape in SHAPES.items():
        most = min(shape.most_pending, bench.options.most_pending)
        for n in sorted({max(1, 10**power // shape.pending_per_n) for power in range(8) if 10**power <= most}):
            pending = n * shape.pending_per_n
            limit = round(max(bench.options.events, 2 * pending) * shape.event_gap / n)
            workload = Workload(network, n, max(limit, n * shape.least_limit_per_n, shape.least_limit))
            if bench.selects(str(workload)):
                curves.setdefault(network, []).append((pending, *measure_point(bench, workload, pending, table)))
    if bench.options.plot:
        plot(Figure(figsize=(11, 6), layout="constrained"), curves)


def read_nanoseconds(output):
    """The time for each event, from the rate that a program printed."""
    rate, million = re.search(r"([\d,.]+) (million )?events/s", output).groups()
    return S / (float(rate.replace(",", "")) * (10**6 if million else 1))


def measure_point(bench, workload, pending, table):
    events, *full = workload.race(bench)
    tickwork, ns3 = (run and read_nanoseconds(run.output) for run in full)
    comparison = [f"{ns3:.1f}", f"{ns3 / tickwork:.2f}"] if ns3 else ["-", "-"]
    table.row(str(workload), pending, events, f"{tickwork:.1f}", *comparison,
              *(f"{run.megabytes:.0f}" for run in full if run))
    return tickwork, ns3


def plot(figure, curves):
    for axes, network in zip(figure.subplots(2, 3, sharex=True, sharey=True).flat, SHAPES):
        axes.set(title=network, xscale="log", yscale="log")
        axes.grid(alpha=0.3)
        axes.yaxis.get_major_locator().set_params(subs=(1, 2, 5))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter("")
        if network in curves:
            pending, tickwork, ns3 = zip(*curves[network])
            axes.plot(pending, tickwork, "o-", label="Tickwork")
            if all(ns3):
                axes.plot(pending, ns3, "s--", label="ns-3")
            axes.legend()
    figure.supxlabel("pending events")
    figure.supylabel("nanoseconds per event")
    PLOT.parent.mkdir(exist_ok=True)
    figure.savefig(PLOT, dpi=90)
    print(f"wrote {PLOT}")

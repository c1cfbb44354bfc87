"""Nanoseconds per event for the whole process, beside ns-3."""

from harness import BenchError, Table
from workload import MS, S, Workload

# The workload; its events and checksum with seed 1; the target in times ns-3's speed; the memory bound in MB.
CASES = [
    (Workload("Hold", 10, 1000 * S), (10002809, "887dad8c8f451b70"), 3.6, None),
    (Workload("Hold", 1000, 10 * S), (10002766, "26523151508d23ed"), 5, None),
    (Workload("Hold", 1000000, 10 * MS), (10001624, "912b3f921939452a"), 8, 100),
    (Workload("Spread", 100000, 2500 * S), (9866041, "455bf6d8253c3213"), 5.5, None),
    (Workload("Phold", 1000, 2500 * MS), (9088247, "3f7ff09ae72d30e8"), 5, None),
    (Workload("Phold", 100000, 25 * MS), (9091184, "2ca2d0b939987e68"), 7.5, 100),
    (Workload("Tandem", 10, 500 * S), (11011392, "90141beabd213b34"), 4, None),
    (Workload("Timeouts", 10000, 1 * S), (10069166, "d4145dfc6d9cb3c7"), 12, None),
    (Workload("Clocked", 1000, 5 * MS), (10000000, "13f1d463216f1850"), 9, None),
]


def add_options(parser):
    parser.add_argument("--size", type=float, default=1, metavar="FACTOR",
                        help="multiply each n by this, keeping the number of events about the same")


def run(bench):
    size = bench.options.size
    if size <= 0:
        raise BenchError("--size must be above 0")
    table = Table("case", "events", "Tickwork", "ns-3", "ratio", "target", "speed", "MB", "ns-3 MB", "memory")
    for listed, tally, target, bound in CASES:
        if not bench.selects(str(listed)):
            continue
        workload = Workload(listed.network, max(1, round(listed.n * size)), round(listed.limit / size))
        is_listed = size == 1 and bench.options.seed == 1
        events, tickwork, ns3 = workload.race(bench, tally if is_listed else None)
        comparison = ["-", "-", target, "no ns-3"]
        if ns3:
            ratio = ns3.seconds / tickwork.seconds
            comparison = [f"{ns3.seconds * S / events:.1f}", f"{ratio:.2f}", target, bench.judge(ratio >= target)]
        table.row(str(workload), events, f"{tickwork.seconds * S / events:.1f}", *comparison,
                  f"{tickwork.megabytes:.0f}", f"{ns3.megabytes:.0f}" if ns3 else "-",
                  bench.judge(tickwork.megabytes <= bound * max(size, 1)) if bound else "")

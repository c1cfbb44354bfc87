"""Many short runs with their result files, and long runs on two jobs."""

import os
import shutil
import statistics

from harness import BenchError, Table
from workload import MS, S, Workload


def make_command(bench, limit, runs, jobs):
    # Of a key that is given twice, the last value stays.
    return [*Workload("Tandem", 10, limit).tickwork_command(bench), f"--repeat={runs}", "--*.seed=${repetition}",
            f"--result-dir={bench.scratch}/study", "-j", jobs]


def run_short(bench, table):
    folder = bench.scratch / "study"
    times = []
    for _ in range(bench.options.repeats):
        shutil.rmtree(folder, ignore_errors=True)
        times.append(bench.measure(make_command(bench, 100 * MS, 1000, 1)).seconds)
        if len(list(folder.glob("*.sca"))) != 1000:
            raise BenchError("1,000 runs did not leave 1,000 result files")
    seconds = statistics.median(times)
    table.row("1,000 short runs", f"{seconds:.3f} s", "0.33 s", bench.judge(seconds <= 0.33))


def run_long(bench, table):
    one, two = bench.compare([make_command(bench, 500 * S, 4, jobs) for jobs in (1, 2)])
    ratio = one.seconds / two.seconds
    table.row("4 long runs, -j 1", f"{one.seconds:.3f} s")
    table.row("4 long runs, -j 2", f"{two.seconds:.3f} s")
    verdict = bench.judge(ratio >= 1.8) if len(os.sched_getaffinity(0)) > 1 else "one core"
    table.row("speed-up", f"{ratio:.2f}", 1.8, verdict)


def run(bench):
    table = Table("case", "measured", "target", "speed")
    if bench.selects("1,000 short runs"):
        run_short(bench, table)
    if bench.selects("4 long runs"):
        run_long(bench, table)

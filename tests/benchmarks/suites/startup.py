"""Starting and ending: a trivial run, a million modules, and a model that is loaded with -l."""

import statistics
import subprocess
import time

from harness import BenchError, Table
from workload import S, Workload, read_tally

STARTS = 50


def as_loaded(bench, command):
    return [bench.program("tickwork"), "-l", bench.program("libworkloads.so"), *command[1:]]


def time_starts(bench, command):
    """The median in milliseconds. Bench.measure would add too much of its own."""
    times = []
    for _ in range(STARTS):
        start = time.perf_counter()
        result = subprocess.run(command, cwd=bench.scratch, capture_output=True, text=True)
        times.append(time.perf_counter() - start)
        if result.returncode != 0:
            raise BenchError(result.stderr)
    return statistics.median(times) * 1000


def run_trivial(bench, table):
    linked = Workload("Hold", 1, 1).tickwork_command(bench)
    for case, command in ("trivial run", linked), ("trivial run, -l", as_loaded(bench, linked)):
        if bench.selects(case):
            milliseconds = time_starts(bench, command)
            table.row(case, f"{milliseconds:.1f} ms", "5 ms", bench.judge(milliseconds <= 5))


def run_million(bench, table):
    # Each line names a parameter that the network has, and matches none of its modules.
    wildcards = bench.scratch / "wildcards.ini"
    wildcards.write_text("".join(f"**.group{i}[*].**.seed = {i}\n" for i in range(1000)))
    for suffix, files in ("", []), (", wildcards", [wildcards]):
        for n in 100_000, 1_000_000:
            case = f"{n:,} modules{suffix}"
            if not bench.selects(case):
                continue
            [run] = bench.compare([Workload("Clocked", n, 1).tickwork_command(bench) + files])
            judged = ["2 s", bench.judge(run.seconds <= 2),
                      f"{run.megabytes:.0f}", 450, bench.judge(run.megabytes <= 450)]
            table.row(case, f"{run.seconds:.3f} s", *(judged if n == 1_000_000 else ["", "", f"{run.megabytes:.0f}"]))


def run_parameters(bench, table):
    """Here each of the 1,000 lines sets a thousandth of the modules."""
    for n in 100_000, 1_000_000:
        case = f"{n:,} parameters, wildcards"
        if not bench.selects(case):
            continue
        share = n // 1000
        lines = [f"**.cell[{i * share}..{(i + 1) * share - 1}].weight = {i}\n" for i in range(1000)]
        (bench.scratch / "weights.ini").write_text(f"network = Weights\n*.n = {n}\n" + "".join(lines))
        [run] = bench.compare([[bench.program("parameters"), "weights.ini"]])
        if f"total weight {share * sum(range(1000))}\n" not in run.output:
            raise BenchError(f"the parameters have wrong values:\n{run.output}")
        table.row(case, f"{run.seconds:.3f} s", "", "", f"{run.megabytes:.0f}")


def run_loaded(bench, table):
    if not bench.selects("Tandem, linked and -l"):
        return
    linked = Workload("Tandem", 10, 500 * S).tickwork_command(bench)
    runs = bench.compare([linked, as_loaded(bench, linked)])
    if read_tally(runs[0].output) != read_tally(runs[1].output):
        raise BenchError("the loaded model and the linked one gave different checksums")
    for case, run in zip(["Tandem, linked", "Tandem, -l"], runs):
        table.row(case, f"{run.seconds:.3f} s")


def run(bench):
    table = Table("case", "     time", "target", "speed", "MB", "target", "memory", first_width=32)
    run_trivial(bench, table)
    run_million(bench, table)
    run_parameters(bench, table)
    run_loaded(bench, table)

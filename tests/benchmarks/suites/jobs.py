"""Whole studies of 1,000 short runs, with their files and table, on one core and against SimPy."""

import os
import random
import re
import shutil
import statistics
import sys

from harness import FOLDER, BenchError, Table
from workload import S, Workload, read_tally

RUNS = 1000
# The result that both programs must agree on, and the targets in units a run: by default, and with shared processes.
STUDIES = {"TreatmentCentre": ("TreatmentCentre minorStay:mean", 11_000, 3_300),
           "SupplyChain": ("SupplyChain.site[5] serviceLevel", 13_500, 5_800),
           "SupplyChainInCode": ("SupplyChain.site[5] serviceLevel", 13_500, 5_800)}


def write_inputs(folder):
    rng = random.Random(1)
    shutil.copy(FOLDER / "studies/omnetpp.ini", folder / "studies.ini")
    tables = {"arrivals.csv": ["patients", *"1 2 6 7 11 18 14 13 11 8 7 6 7 10 8 7 5 4 2".split()],
              "delays.csv": ["delay [d]", *(rng.choice("0001124") for _ in range(10_000))],
              "demand.csv": [",".join(f"site{i}" for i in range(1, 6)),
                             *(",".join(f"{rng.gammavariate(4, 10):.2f}" for _ in range(5)) for _ in range(10_000))]}
    for name, rows in tables.items():
        (folder / name).write_text("\n".join(rows) + "\n")


def measure_unit(bench):
    """The seconds that ns-3 takes for an event of Hold with n = 10, or None without ns-3."""
    if not bench.has_program("ns3_workloads"):
        return None
    [run] = bench.compare([Workload("Hold", 10, 1000 * S).ns3_command(bench)])
    return run.seconds / read_tally(run.output)[0]


def time_study(bench, command, result, expected):
    folder = bench.scratch / "results"
    times = []
    for _ in range(bench.options.repeats):
        shutil.rmtree(folder, ignore_errors=True)
        times.append(bench.measure(command).seconds)
    pattern = re.compile(rf"^scalar {re.escape(result)} (.*)", re.M)
    values = [float(pattern.search(path.read_text())[1]) for path in folder.glob("*.sca")]
    # The two programs draw other numbers, so their means differ by chance.
    tolerance = 4 * statistics.stdev(values) * (2 / RUNS) ** 0.5
    if len(values) != RUNS or abs(statistics.fmean(values) - expected) > tolerance:
        raise BenchError(f"{result} is {statistics.fmean(values)} over {len(values)} runs, and {expected} in SimPy")
    return statistics.median(times)


def run(bench):
    write_inputs(bench.scratch)
    unit = measure_unit(bench)
    one_core = ["taskset", "-c", min(os.sched_getaffinity(0))]
    table = Table("case", "SimPy", "Tickwork", "times SimPy", "u a run", "target", "speed", first_width=32)
    for study, (result, *targets) in STUDIES.items():
        if not bench.selects(study):
            continue
        twin = study.removesuffix("InCode")
        simpy = bench.measure([*one_core, sys.executable, FOLDER / "simpy_studies.py", twin, RUNS])
        command = [*one_core, bench.program("studies"), "studies.ini", "-c", study]
        for (suffix, flags), target in zip([("", []), (", one process", ["--fresh-process=false"])], targets):
            seconds = time_study(bench, command + flags, result, float(simpy.output))
            units = seconds / RUNS / unit if unit else None
            judged = [f"{units:,.0f}", f"{target:,}", bench.judge(units <= target)] if units else []
            table.row(study + suffix, f"{simpy.seconds:.2f} s", f"{seconds:.3f} s", f"{simpy.seconds / seconds:.1f}",
                      *judged)

"""Phold on two partitions, against Tickwork's own sequential speed; and what a window and a crossing message cost."""

import os
import re
import shutil

from harness import BenchError, Table
from workload import MS, S, Workload

# Ten times the events of the throughput suite, so that the 0.3 s that mpirun takes to start do not decide the ratio.
CASES = [(Workload("Phold", 3000, 8 * S), {"threads": 1.4, "mpi": 1.2}),
         (Workload("Phold", 100000, 250 * MS), {"threads": 1.8, "mpi": 1.6})]


def over_mpi(command, ranks):
    as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
    crowded = ["--oversubscribe"] if ranks > 2 else []
    return ["mpirun", *as_root, *crowded, "--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo",
            "-n", str(ranks), *command, "--parsim-transport=mpi"]


def variants(command):
    """The command for a sequential run, for two threads and, if mpirun is installed, for two ranks."""
    command = [*command, "--tie-order=sender"]
    parallel = [*command, "--scheduler-class=ParallelScheduler", "--parsim-num-partitions=2"]
    commands = {"sequential": command, "threads": parallel}
    if shutil.which("mpirun"):
        commands["mpi"] = over_mpi(parallel, 2)
    return commands


def verify(bench, workload):
    short = Workload(workload.network, workload.n, workload.limit // 100)
    prints = {name: re.findall(r"Fingerprint: (\w+)", bench.measure([*command, "--record-fingerprint=true"]).output)
              for name, command in variants(short.tickwork_command(bench)).items()}
    if any(not found or found != prints["sequential"] for found in prints.values()):
        raise BenchError(f"{workload} gave differing fingerprints: {prints}")


def time_variants(bench, command):
    commands = variants(command)
    return {name: run.seconds for name, run in zip(commands, bench.compare(list(commands.values())))}


def run_speedups(bench):
    table = Table("case", "transport", "sequential s", "parallel s", "ratio", "target", "speed")
    for workload, targets in CASES:
        if not bench.selects(str(workload)):
            continue
        verify(bench, workload)
        seconds = time_variants(bench, workload.tickwork_command(bench))
        sequential = seconds.pop("sequential")
        for name, parallel in seconds.items():
            ratio = sequential / parallel
            table.row(str(workload), name, f"{sequential:.2f}", f"{parallel:.2f}", f"{ratio:.2f}", targets[name],
                      bench.judge(ratio >= targets[name]))


def run_costs(bench):
    """Two modules pass tokens to themselves or to each other; each millisecond is one window."""

    def seconds(windows, tokens, crosses):
        return time_variants(bench, [bench.program("windows"), bench.scratch / "empty.ini", "--network=Pair",
                                     f"--sim-time-limit={windows}ms", f"--**.tokens={tokens}",
                                     f"--*.crosses={crosses}", "--parsim-lookahead=1ms"])

    (bench.scratch / "empty.ini").touch()
    start, bare = seconds(1, 1, "false"), seconds(500_000, 1, "false")
    local, crossing = seconds(20_000, 500, "false"), seconds(20_000, 500, "true")
    events = 20_000 * 500  # of each partition
    table = Table("ns for", "a window", "an event", "a crossing, on top")
    for name in start:
        window = (bare[name] - start[name]) / 500_000
        if name == "sequential":
            table.row(name, "-", f"{(local[name] - start[name]) / (2 * events) * S:.0f}", "-")
        else:
            table.row(name, f"{window * S:.0f}", f"{(local[name] - start[name] - 20_000 * window) / events * S:.0f}",
                      f"{(crossing[name] - local[name]) / events * S:.0f}")


def run(bench):
    run_speedups(bench)
    if bench.selects("costs"):
        print()
        run_costs(bench)

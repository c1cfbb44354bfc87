"""Two partitions, against Tickwork's own sequential speed; and what a window and a crossing message cost."""

import contextlib
import os
import re
import shutil
import subprocess

from harness import ROOT, BenchError, Table
from workload import MS, S, Workload

# Ten times the events of the throughput suite, so that the 0.3 s that mpirun takes to start do not decide the ratio.
CASES = [(Workload("Phold", 3000, 8 * S), {"threads": 1.4, "mpi": 1.2}),
         (Workload("Phold", 100000, 250 * MS), {"threads": 1.8, "mpi": 1.6})]
ROUTERS_TARGETS = {"threads": 1.9, "mpi": 1.8}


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


def verify(bench, name, command):
    prints = {variant: re.findall(r"Fingerprint: (\w+)", bench.measure([*words, "--record-fingerprint=true"]).output)
              for variant, words in variants(command).items()}
    if any(not found or found != prints["sequential"] for found in prints.values()):
        raise BenchError(f"{name} gave differing fingerprints: {prints}")


def list_cases(bench):
    """Each with its name, a short command to compare fingerprints, the command to time, and the targets."""
    for workload, targets in CASES:
        short = Workload(workload.network, workload.n, workload.limit // 100)
        yield str(workload), short.tickwork_command(bench), workload.tickwork_command(bench), targets
    routers = [bench.program("routers"), ROOT / "samples/routers/omnetpp.ini", f"--result-dir={bench.scratch}"]
    yield ("routers", [*routers, "--sim-time-limit=10ms"],
           [*routers, "--sim-time-limit=600ms", "--record-fingerprint=false"], ROUTERS_TARGETS)


@contextlib.contextmanager
def take_one_core():
    with subprocess.Popen(["sh", "-c", "while :; do :; done"]) as rival:
        try:
            yield
        finally:
            rival.kill()


def time_variants(bench, command):
    commands = variants(command)
    return {name: run.seconds for name, run in zip(commands, bench.compare(list(commands.values())))}


def run_speedups(bench):
    table = Table("case", "transport", "sequential s", "parallel s", "ratio", "target", "speed")
    for case, short, command, targets in list_cases(bench):
        if not bench.selects(case):
            continue
        verify(bench, case, short)
        seconds = time_variants(bench, command)
        sequential = seconds.pop("sequential")
        for name, parallel in seconds.items():
            ratio = sequential / parallel
            table.row(case, name, f"{sequential:.2f}", f"{parallel:.2f}", f"{ratio:.2f}", targets[name],
                      bench.judge(ratio >= targets[name]))
        with take_one_core():
            commands = variants(command)
            sequential, parallel = (bench.measure(commands[name]).seconds for name in ("sequential", "threads"))
        table.row(case, "one busy", f"{sequential:.2f}", f"{parallel:.2f}", f"{sequential / parallel:.2f}")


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

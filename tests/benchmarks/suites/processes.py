"""Nanoseconds per step of a process, beside SystemC and SimPy.

The targets are in u, the time that ns-3 takes for an event of Hold/10, and hold with statistics off, as the peers
record nothing. The peers run a part of each case, and must give the checksum that Tickwork gives for that part.
"""

import importlib.util
import sys
from dataclasses import replace

from harness import FOLDER, Bench, BenchError, Table
from workload import MS, S, Workload, read_tally

# The workload; its steps and checksum with seed 1; the target in u.
CASES = [
    (Workload("Sleepers", 10, 500 * S), (5000618, "5f6723c1bfda8576"), 0.3),
    (Workload("Sleepers", 10000, 500 * MS), (5000316, "56b998c1e11bc300"), 0.45),
    (Workload("Pipeline", 1, 2500 * S), (5002171, "1e30fa018b8d6668"), 0.35),
    (Workload("Pipeline", 100, 50 * S), (5006222, "4e45ccd49faeb023"), 0.55),
    (Workload("Bank", 4, 800 * S), (3200606, "f9a0f39a242abf7c"), 1.25),
    (Workload("Bank", 1000, 3 * S), (2996453, "daf02b392758f82e"), 1.1),
]
UNRECORDED = "--**.statistic-recording=false"
MILLION_SLEEPERS_MB = 250


def tickwork_command(bench: Bench, workload: Workload, *options: str) -> list[object]:
    return [bench.program("processes"), FOLDER / "processes/omnetpp.ini", *workload.tickwork_options(bench), *options]


def time_steps(bench: Bench, commands: list[list[object]], expected: tuple[int, str] | None) -> list[float]:
    """Nanoseconds per step for each command. All must give one checksum, which is `expected` if that is known."""
    tallies = {expected} if expected else set()
    runs = bench.compare(commands, lambda run: tallies.add(read_tally(run.output)))
    if len(tallies) > 1:
        raise BenchError(f"{commands[0]} gave differing steps and checksums {sorted(tallies)}; expected: {expected}")
    steps = tallies.pop()[0]
    return [run.seconds * S / steps for run in runs]


def time_peer(bench: Bench, program: list[object] | None, workload: Workload, divisor: int) -> str:
    if program is None:
        return "-"
    part = replace(workload, limit=workload.limit // divisor)
    expected = read_tally(bench.measure(tickwork_command(bench, part)).output)
    return f"{time_steps(bench, [[*program, part.network, part.n, bench.options.seed, part.limit]], expected)[0]:.0f}"


def run(bench: Bench) -> None:
    unit = None
    if bench.has_program("ns3_workloads"):
        unit = time_steps(bench, [Workload("Hold", 10, 1000 * S).ns3_command(bench)], None)[0]
        print(f"u = {unit:.1f} ns")
    systemc = [bench.program("systemc_processes")] if bench.has_program("systemc_processes") else None
    simpy = [sys.executable, FOLDER / "simpy_processes.py"] if importlib.util.find_spec("simpy") else None

    table = Table("case", "Tickwork", "recorded", "SystemC", "SimPy", "u", "target", "speed")
    for workload, tally, target in CASES:
        if not bench.selects(str(workload)):
            continue
        commands = [tickwork_command(bench, workload, UNRECORDED), tickwork_command(bench, workload)]
        bare, recorded = time_steps(bench, commands, tally if bench.options.seed == 1 else None)
        table.row(str(workload), f"{bare:.1f}", f"{recorded:.1f}",
                  time_peer(bench, systemc, workload, 50 if workload.network == "Bank" else 2),
                  time_peer(bench, simpy, workload, 25), f"{bare / unit:.2f}" if unit else "-", target,
                  bench.judge(bare <= target * unit) if unit else "no ns-3")

    million = Workload("Sleepers", 10**6, 3 * MS)
    if bench.selects(str(million)):
        megabytes = bench.measure(tickwork_command(bench, million)).megabytes
        print(f"A million sleeping processes: {megabytes:.0f} MB, of at most {MILLION_SLEEPERS_MB}: "
              f"{bench.judge(megabytes <= MILLION_SLEEPERS_MB)}")

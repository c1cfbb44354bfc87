"""Packets over links beside ns-3's point-to-point link, their memory, routes between all pairs, and keyed timeouts."""

from harness import Bench, BenchError, Table
from workload import MS, S, Workload, read_tally

# n; the limit; the steps and checksum with seed 1; the target, in events of ns-3's Hold with n = 10.
CHAINS = [(10, 3 * S, (4547927, "e1fdc3f0a1a22efc"), 0.55), (1000, 50 * MS, (5864808, "090125366c2f06d6"), 0.75)]
UNRECORDED = "--**.statistic-recording=false"
PARALLEL = ["--scheduler-class=ParallelScheduler", "--parsim-num-partitions=2"]


def command(bench: Bench, network: str, n: int, *options: str) -> list[object]:
    return [bench.program("links"), "-s", "links.ini", f"--network={network}", f"--*.n={n}", *options]


def measure_unit(bench: Bench) -> float:
    [hold] = bench.compare([Workload("Hold", 10, 300 * S).ns3_command(bench)])
    return hold.seconds / read_tally(hold.output)[0]


def race_chains(bench: Bench) -> None:
    cases = [case for case in CHAINS if bench.selects(f"Chain/{case[0]}")]
    has_ns3 = bench.has_program("ns3_chain")
    unit = measure_unit(bench) if cases and has_ns3 else 0
    table = Table("ns a step", "steps", "Tickwork", "recorded", "2 threads", "ns-3", "units", "target", "speed")
    for n, limit, tally, target in cases:
        plain = command(bench, "Chain", n, f"--sim-time-limit={limit}ns")
        runs = bench.compare([[*plain, UNRECORDED], plain, [*plain, UNRECORDED, *PARALLEL]])
        if any(read_tally(each.output) != tally for each in runs):
            raise BenchError(f"Chain/{n} gave {[read_tally(each.output) for each in runs]}, not {tally}")
        comparison: list[object] = ["-", "-", target, "no ns-3"]
        if has_ns3:
            # A packet that comes just as a transmission ends may find ns-3's queue still full, so its steps may differ.
            ns3 = bench.measure([bench.program("ns3_chain"), f"--n={n}", f"--limit={limit}"])
            steps = read_tally(ns3.output)[0]
            if abs(steps / tally[0] - 1) > 0.001:
                raise BenchError(f"ns-3 took {steps} steps for Chain/{n}, not about {tally[0]}")
            units = runs[0].seconds / tally[0] / unit
            comparison = [f"{ns3.seconds * S / steps:.0f}", f"{units:.2f}", target, bench.judge(units <= target)]
        table.row(f"Chain/{n}", tally[0], *(f"{each.seconds * S / tally[0]:.1f}" for each in runs), *comparison)


def check_memory(bench: Bench) -> None:
    table = Table("one link", "packets", "peak MB", "memory")
    short, long = (bench.measure(command(bench, "Chain", 1, f"--sim-time-limit={limit}s")) for limit in (0.7, 70))
    table.row("short", read_tally(short.output)[0], f"{short.megabytes:.1f}")
    table.row("long", read_tally(long.output)[0], f"{long.megabytes:.1f}",
              bench.judge(long.megabytes <= short.megabytes + 1))


def time_routes(bench: Bench) -> None:
    table = Table("1,000 routers", "routes", "seconds", "peak MB", "speed")
    for name, is_shared in ("one Topology", "true"), ("one for each", "false"):
        [run] = bench.compare([command(bench, "Routes", 1000, f"--*.isShared={is_shared}", UNRECORDED)])
        routes = read_tally(run.output)[0]
        if routes != 1000 * 999:
            raise BenchError(f"only {routes} routes were found")
        table.row(name, routes, f"{run.seconds:.2f}", f"{run.megabytes:.0f}", bench.judge(run.seconds < 1))


def check_growth(bench: Bench) -> None:
    """Ten times the job may cost twenty times as much, for caches and noise. A square would cost a hundred."""
    table = Table("routes", "n", "time", "at 10 n", "MB", "at 10 n", "growth")
    for network, n, unreachable in ("ToSink", 20_000, 1), ("Outages", 100_000, 0):
        small, large = bench.compare([command(bench, network, size, UNRECORDED) for size in (n, 10 * n)])
        if read_tally(large.output)[0] != 10 * n - unreachable:
            raise BenchError(f"{network} found other routes than it should:\n{large.output}")
        growth = max(large.seconds / small.seconds, large.megabytes / small.megabytes)
        table.row(network, n, f"{small.seconds:.3f} s", f"{large.seconds:.3f} s", f"{small.megabytes:.0f}",
                  f"{large.megabytes:.0f}", bench.judge(growth <= 20))


def time_windows(bench: Bench) -> None:
    table = Table("keyed timeouts", "ns each", "peak MB")
    for n in 100, 100_000:
        [run] = bench.compare([command(bench, "Window", n, "--sim-time-limit=3s")])
        if read_tally(run.output) != (3_000_000 - n, "0" * 16):
            raise BenchError(f"a timeout of the window was not cancelled:\n{run.output}")
        table.row(f"Window/{n}", f"{run.seconds * S / 3_000_000:.1f}", f"{run.megabytes:.0f}")


def run(bench: Bench) -> None:
    (bench.scratch / "links.ini").write_text("[General]\n")
    race_chains(bench)
    for case, measure in [("Memory", check_memory), ("Routes", time_routes), ("Growth", check_growth),
                          ("Window", time_windows)]:
        if bench.selects(case):
            measure(bench)

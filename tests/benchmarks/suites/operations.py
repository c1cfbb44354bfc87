"""Stores, joint requests, rosters, timestamps and the activity log, each at one size and at ten times that."""

import datetime
from collections.abc import Callable

from harness import Bench, BenchError, Measurement, Table

# Ten times the job may cost ten times as much, and the rest is room for caches and noise.
MOST_GROWTH = 20
START = datetime.datetime(2027, 3, 1)


def measure(bench: Bench, network: str, n: int, *options: str) -> Measurement:
    (bench.scratch / "operations.ini").write_text(f"[General]\nstart-date = {START}\n*.n = {n}\n")
    [result] = bench.compare([[bench.program("operations"), "-s", "operations.ini", f"--network={network}", *options]])
    if result.output.strip() != str(n):
        raise BenchError(f"{network} should have counted {n}, not {result.output}")
    return result


def give_back(order: str) -> Callable[[Bench, int], Measurement]:
    return lambda bench, n: measure(bench, "GiveBack", n, f'--*.order="{order}"')


def replay(bench: Bench, n: int) -> Measurement:
    times = (START + datetime.timedelta(hours=row) for row in range(n))
    (bench.scratch / "visits.csv").write_text("arrived\n" + "".join(f"{time:%m/%d/%Y %I:%M %p}\n" for time in times))
    days = (START + datetime.timedelta(days=day) for day in range(n // 24 + 2))
    (bench.scratch / "roster.csv").write_text("days,from,to,capacity\n" +
                                              "".join(f"{day:%Y-%m-%d},08:00,16:00,2\n" for day in days))
    return measure(bench, "Replay", n, '--*.visits.file="visits.csv"', '--*.visits.column="arrived"',
                   '--*.desk.roster="roster.csv"')


def joint_backlog(bench: Bench, n: int) -> Measurement:
    return measure(bench, "JointBacklog", n)


def log(bench: Bench, n: int) -> Measurement:
    return measure(bench, "Visits", n, "--record-activities=true")


def run(bench: Bench) -> None:
    table = Table("case", "n", "time", "at 10 n", "MB", "at 10 n", "growth", first_width=28)
    for case, action, n in [("give back, oldest first", give_back("oldest"), 64_000),
                            ("give back, shuffled", give_back("shuffled"), 64_000),
                            ("backlog of acquireAll", joint_backlog, 10_000),
                            ("replay with a roster", replay, 50_000), ("activity log", log, 200_000)]:
        if not bench.selects(case):
            continue
        small, large = action(bench, n), action(bench, 10 * n)
        growth = max(large.seconds / small.seconds, large.megabytes / small.megabytes)
        table.row(case, n, f"{small.seconds:.3f} s", f"{large.seconds:.3f} s", f"{small.megabytes:.0f}",
                  f"{large.megabytes:.0f}", bench.judge(growth <= MOST_GROWTH))
        if action is log:
            cost = (large.seconds - measure(bench, "Visits", 10 * n).seconds) / (10 * n)
            print(f"An activity record takes {cost * 1e9:.0f} ns; memory is flat:",
                  bench.judge(large.megabytes < 1.2 * small.megabytes))

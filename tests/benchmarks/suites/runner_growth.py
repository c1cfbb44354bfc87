"""The runner's own time and memory at ten times the size: sketches, tables, studies and their folders."""

import shutil

from harness import Bench, Measurement, Table

# Ten times the job may cost ten times as much, and the rest is room for caches and noise.
# A square would cost a hundred.
MOST_GROWTH = 20


def measure(bench: Bench, *arguments: str) -> Measurement:
    (bench.scratch / "growth.ini").write_text("[General]\nresult-dir = growth\n")
    return bench.measure([bench.program("runner_growth"), "growth.ini", *arguments])


def report_a_bus(bench: Bench, n: int) -> Measurement:
    return measure(bench, "--network=SharedBus", f"--*.n={n}", "--report", "growth/bus.html")


def reuse_a_path(bench: Bench, n: int) -> Measurement:
    return measure(bench, "--network=OnePath", f"--*.n={n}", "--repeat=2")


def do_runs(bench: Bench, n: int) -> Measurement:
    return measure(bench, "--network=OnePath", "--*.n=1", f"--repeat={n}")


def replace_runs(bench: Bench, n: int) -> Measurement:
    do_runs(bench, n)
    return measure(bench, "--network=OnePath", "--*.n=2", f"--repeat={n}")


def run(bench: Bench) -> None:
    table = Table("case", "n", "time", "at 10 n", "MB", "at 10 n", "growth", first_width=28)
    for case, action, n in [("shared bus, --report", report_a_bus, 4000),
                            ("modules with one path", reuse_a_path, 10_000),
                            ("runs of a study", do_runs, 500), ("replacing a study", replace_runs, 500)]:
        if not bench.selects(case):
            continue
        runs = []
        for size in n, 10 * n:
            shutil.rmtree(bench.scratch / "growth", ignore_errors=True)
            runs.append(action(bench, size))
        small, large = runs
        growth = max(large.seconds / small.seconds, large.megabytes / small.megabytes)
        table.row(case, n, f"{small.seconds:.3f} s", f"{large.seconds:.3f} s", f"{small.megabytes:.0f}",
                  f"{large.megabytes:.0f}", bench.judge(growth <= MOST_GROWTH))

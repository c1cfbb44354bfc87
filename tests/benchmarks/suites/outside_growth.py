"""Watches, a TCP server and recordings at ten times the size: memory stays flat, and time flat or linear."""

from harness import Bench, Table

# The factors that leave room for caches and noise. A square would cost a hundred.
FLAT = 2
LINEAR = 20


def run(bench: Bench) -> None:
    table = Table("case", "n", "time", "at 10 n", "MB", "at 10 n", "growth", first_width=24)
    program = bench.program("outside_growth")
    for case, mode, n, most_time in [("idle watches", "idle", 200, FLAT),
                                     ("clients that leave", "clients", 2000, LINEAR),
                                     ("recording", "record", 20_000, LINEAR), ("exact replay", "exact", 20_000, LINEAR),
                                     ("stimulus replay", "stimulus", 20_000, LINEAR)]:
        if not bench.selects(case):
            continue
        for size in n, 10 * n:
            if "replay" in case and not (bench.scratch / f"growth-{size}.rec").exists():
                bench.measure([program, "record", size])
        small, large = bench.compare([[program, mode, n], [program, mode, 10 * n]])
        is_met = large.seconds <= most_time * small.seconds and large.megabytes <= FLAT * small.megabytes
        table.row(case, n, f"{small.seconds:.3f} s", f"{large.seconds:.3f} s", f"{small.megabytes:.0f}",
                  f"{large.megabytes:.0f}", bench.judge(is_met))

"""The report of a large study: summarising one run, gathering all, and writing the page."""

from harness import Bench, Table

MOST_SECONDS = 10


def run(bench: Bench) -> None:
    table = Table("runs", "modules", "one summary", "gathering", "writing", "MB", "page MB", "in seconds")
    for runs, side in (100, 32), (1000, 100):
        if not bench.selects(str(runs)):
            continue
        measured = bench.measure([bench.program("large_report"), runs, side, "large.html"])
        times = measured.output.split()
        table.row(str(runs), side * side, *(f"{time} s" for time in times), f"{measured.megabytes:.0f}",
                  f"{(bench.scratch / 'large.html').stat().st_size / 2**20:.1f}",
                  bench.judge(sum(map(float, times)) <= MOST_SECONDS))

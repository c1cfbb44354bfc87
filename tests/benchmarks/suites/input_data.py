"""Reading a CSV table, and drawing from it, at three sizes."""

import random

from harness import BenchError, Table

INI = """network = InputData
*.file = "table.csv"
*.treatment = empirical("table.csv", "minutes")
*.gap = arrivals("table.csv", "patients", 1min)
"""


def write_table(path, rows):
    draws = random.Random(1)
    with path.open("w") as file:
        file.write("id,minutes,patients\n")
        file.writelines(f"p{row},{draws.expovariate(0.1):.2f},{draws.randrange(4)}\n" for row in range(rows))


def run(bench):
    table = Table("rows", "read, s", "choice, ns", "empirical, ns", "arrivals, ns", "peak MB")
    (bench.scratch / "input_data.ini").write_text(INI)
    for rows in (1000, 100_000, 1_000_000):
        if not bench.selects(str(rows)):
            continue
        write_table(bench.scratch / "table.csv", rows)
        [result] = bench.compare([[bench.program("input_data"), "-s", "input_data.ini"]])
        figures = {name: (float(seconds), float(check))
                   for name, seconds, check in map(str.split, result.output.splitlines())}
        if figures["read"][1] != rows or abs(figures["empirical"][1] - 10) > 1:
            raise BenchError(f"the table of {rows} rows was misread:\n{result.output}")
        table.row(f"{rows:,}", f"{figures['read'][0]:.3f}",
                  *(f"{figures[name][0] * 1e9:.0f}" for name in ("choice", "empirical", "arrivals")),
                  f"{result.megabytes:.0f}")

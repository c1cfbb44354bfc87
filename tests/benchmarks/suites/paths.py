"""Nanoseconds for each thing that a model or an embedding program does, and the time to compile a model."""

import statistics

from harness import ROOT, Table

LONGEST_COMPILATION = 3


def run(bench):
    program = bench.program("paths")
    table = Table("case", "ns", first_width=34)
    for case in filter(bench.selects, bench.measure([program]).output.splitlines()):
        table.row(case, statistics.median(float(bench.measure([program, case]).output)
                                          for _ in range(bench.options.repeats)))
    if bench.selects("compile"):
        includes = [f"-I{folder}" for folder in [*ROOT.glob("*/include"), *ROOT.glob("core/*/include")]]
        [compilation] = bench.compare([["c++", "-std=c++20", "-O3", "-DNDEBUG", "-DFMT_SHARED", *includes, "-c",
                                        ROOT / "samples/line/line.cpp", "-o", "line.o"]])
        print(f"\nCompiling samples/line takes {compilation.seconds:.2f} s; at most {LONGEST_COMPILATION}:",
              bench.judge(compilation.seconds < LONGEST_COMPILATION))

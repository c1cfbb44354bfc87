"""Nanoseconds per recorded sample for the whole process, and peak memory as the samples grow."""

import shutil

from harness import FOLDER, BenchError, Table
from workload import S

MILLION = 10**6
VECTOR = "--**.result-recording-modes=+vector"
EVERYTHING = "--**.result-recording-modes=all"
BURSTS = "--*.burst=1000"
# Spares the disk 4 GB. The samples are still formatted and written.
DISCARD = "--output-vector-file=/dev/null"

# The name; the samples; further options; the target in nanoseconds a sample.
SPEED_CASES = [
    ("vector file", 5 * MILLION, [VECTOR], 150),  # one event for each sample, and its cost included
    ("summary only", 100 * MILLION, [BURSTS], 10),
]


def measure(bench, samples, options):
    results = bench.scratch / "recorded"
    measurement = bench.measure([bench.program("recording"), FOLDER / "recording/omnetpp.ini",
                                 f"--*.samples={samples}", f"--result-dir={results}", *options])
    if f"samples {samples} " not in measurement.output:
        raise BenchError(f"expected {samples} samples:\n{measurement.output}")
    if VECTOR in options:
        with open(results / "General-#0.vec", "rb") as file:
            if (written := sum(line.startswith(b"0\t") for line in file)) != samples:
                raise BenchError(f"the vector file holds {written} samples of {samples}")
    shutil.rmtree(results)  # or the next run would pay for freeing the file
    return measurement


def run(bench):
    table = Table("case", "  samples", "ns", "target", "speed", "MB", "memory")
    for name, samples, options, target in SPEED_CASES:
        if bench.selects(name):
            runs = sorted((measure(bench, samples, options) for _ in range(bench.options.repeats)),
                          key=lambda run: run.seconds)
            median = runs[len(runs) // 2]
            nanoseconds = median.seconds * S / samples
            table.row(name, samples, f"{nanoseconds:.1f}", target, bench.judge(nanoseconds <= target),
                      f"{median.megabytes:.1f}")
    if bench.selects("all modes"):
        least = None
        for samples in (MILLION, 100 * MILLION):
            result = measure(bench, samples, [EVERYTHING, BURSTS, DISCARD])
            least = least or result.megabytes
            table.row("all modes", samples, f"{result.seconds * S / samples:.1f}", "-", "-", f"{result.megabytes:.1f}",
                      bench.judge(result.megabytes <= least + 1) if samples > MILLION else "")

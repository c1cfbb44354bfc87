"""The share of the time that statistics take in a store-and-forward network of 60 routers."""

import shutil

from harness import FOLDER, Bench, BenchError, Table

MOST_SHARE = 0.1
# The name; further options.
CASES = [("with histograms", []), ("summaries only", ["--**.result-recording-modes=-histogram"])]


def run(bench: Bench) -> None:
    table = Table("case", "seconds", "without", "share", "target", "speed")
    results = bench.scratch / "routing"
    command = [bench.program("routing"), FOLDER / "routing/omnetpp.ini", f"--result-dir={results}"]
    for name, options in CASES:
        if not bench.selects(name):
            continue
        recording, bare = bench.compare([[*command, *options], [*command, "--**.statistic-recording=false"]])
        shutil.rmtree(results)
        if "delay" not in recording.output or "delay" in bare.output:
            raise BenchError("the runs do not differ in their statistics")
        share = 1 - bare.seconds / recording.seconds
        table.row(name, f"{recording.seconds:.2f}", f"{bare.seconds:.2f}", f"{share:.0%}", f"{MOST_SHARE:.0%}",
                  bench.judge(share <= MOST_SHARE))

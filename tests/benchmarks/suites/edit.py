"""From an edit of the clinic sample's source to its answer, with `tickwork clinic.cpp`."""

import shutil
import statistics

from harness import ROOT, Bench, Table
from suites.startup import time_starts


def run(bench: Bench) -> None:
    folder = shutil.copytree(ROOT / "samples/clinic", bench.scratch / "clinic")
    source = folder / "clinic.cpp"
    options = [folder / "omnetpp.ini", "-s", "--sim-time-limit=1d", "--warmup-period=0s"]
    own_cache = ["env", f"XDG_CACHE_HOME={bench.scratch / 'cache'}"]
    compiled = [*own_cache, bench.program("tickwork"), source, *options]

    table = Table("tickwork clinic.cpp", "    time", "target", "speed", first_width=32)
    table.row("first call of all", f"{bench.measure(compiled).seconds:.2f} s")
    times = []
    for edit in range(bench.options.repeats):
        source.write_text(source.read_text() + f"int edit{edit} = 0;\n")
        times.append(bench.measure(compiled).seconds)
    seconds = statistics.median(times)
    table.row("after an edit", f"{seconds:.2f} s", "1 s", bench.judge(seconds <= 1))
    extra = time_starts(bench, compiled) - time_starts(bench, [*own_cache, bench.program("clinic"), *options])
    table.row("unchanged, over a linked program", f"{extra:.1f} ms", "20 ms", bench.judge(extra <= 20))

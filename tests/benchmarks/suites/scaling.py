"""How a parallel run scales, by counting: two cores cannot time 32 partitions, but they can count what each does."""

import re
import shutil

from harness import BenchError, Table
from suites.parallel import over_mpi
from workload import MS, Workload, read_tally

ON_REQUEST = True
PARTITIONS = [2, 8, 32]
NODES_EACH = 2000


def command_for(bench, partitions, limit):
    workload = Workload("Phold", NODES_EACH * partitions, limit)
    return [*workload.tickwork_command(bench), "--tie-order=sender", "--scheduler-class=ParallelScheduler",
            f"--parsim-num-partitions={partitions}"]


def count_instructions(bench, partitions, limit):
    """Gives the events, and the instructions of all threads apart from waiting."""
    profile = bench.scratch / "callgrind.out"
    run = bench.measure(["valgrind", "--tool=callgrind", f"--callgrind-out-file={profile}",
                         *command_for(bench, partitions, limit)])
    listing = bench.measure(["callgrind_annotate", "--inclusive=yes", "--threshold=100", profile]).output

    def read(pattern):
        match = re.search(r"^ *([\d,]+) .*" + pattern, listing, re.MULTILINE)
        if not match:
            raise BenchError(f"the profile has no line for {pattern}")
        return int(match[1].replace(",", ""))

    return read_tally(run.output)[0], read("PROGRAM TOTALS") - read("awaitChange")


def run(bench):
    if not shutil.which("valgrind"):
        raise BenchError("this suite needs valgrind")
    table = Table("partitions", "crossing", "instructions an event", "bytes a crossing message")
    for partitions in PARTITIONS:
        # The difference of two runs leaves out building the network.
        (few, less), (many, more) = (count_instructions(bench, partitions, limit) for limit in [1 * MS, 4 * MS])
        sent = "no mpirun"
        if shutil.which("mpirun"):
            output = bench.measure(over_mpi(command_for(bench, partitions, 20 * MS), partitions)).output
            sent = re.search(r"([\d.]+) bytes a crossing message", output)[1]
        table.row(str(partitions), f"{1 - 1 / partitions:.0%}", f"{(more - less) / (many - few):.0f}", sent)

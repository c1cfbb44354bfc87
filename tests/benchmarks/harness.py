"""What every suite needs: running and timing programs, and reporting against targets."""

import re
import shlex
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
ROOT = FOLDER.parents[1]


class BenchError(Exception):
    """A program failed or gave a wrong result, so that its time means nothing."""


@dataclass
class Measurement:
    seconds: float  # of wall time, for the whole process
    megabytes: float  # peak resident memory, in units of 2^20 bytes
    output: str


class Bench:
    def __init__(self, options, scratch):
        self.options = options
        self.scratch = scratch  # the programs' working folder, deleted at the end
        self.misses = 0

    def has_program(self, name):
        return (self.options.programs / name).is_file()

    def program(self, name):
        """The path of a program that CMakeLists.txt builds."""
        if not self.has_program(name):
            raise BenchError(f"there is no program '{name}' in {self.options.programs}; ./dev bench builds it")
        return (self.options.programs / name).resolve()

    def selects(self, case):
        return re.search(self.options.case, case) is not None

    def measure(self, command):
        """Runs a command once."""
        command = [str(word) for word in command]
        # A direct child's peak memory would start from this process's own. GNU time adds about a millisecond.
        peak = self.scratch / "peak-memory"
        start = time.perf_counter()
        result = subprocess.run(["time", "-f", "%M", "-o", peak, *command], cwd=self.scratch, text=True,
                                stdin=subprocess.DEVNULL, capture_output=True)
        seconds = time.perf_counter() - start
        if result.returncode != 0:
            raise BenchError(f"{shlex.join(command)} ended with status {result.returncode}:\n{result.stderr}")
        return Measurement(seconds, int(peak.read_text()) / 1024, result.stdout)

    def compare(self, commands, verify=lambda measurement: None):
        """Runs the commands in turn, several times over, so that a busy spell hits all alike.

        Gives one Measurement for each: the median time, the highest peak and the last output. `verify` sees every run.
        """
        rounds = [[self.measure(command) for command in commands] for _ in range(self.options.repeats)]
        for measurements in rounds:
            for measurement in measurements:
                verify(measurement)
        return [Measurement(statistics.median(run.seconds for run in runs), max(run.megabytes for run in runs),
                            runs[-1].output) for runs in zip(*rounds)]

    def judge(self, is_met):
        """Counts a target, and gives the word to print beside it."""
        self.misses += not is_met
        return "ok" if is_met else "MISSED"


class Table:
    """Prints each row as it comes. The first column is aligned left, the others right."""

    def __init__(self, *headings, first_width=18):
        self.widths = [first_width] + [max(len(heading), 8) for heading in headings[1:]]
        self.row(*headings)

    def row(self, first, *cells):
        rest = (f"{cell:>{width}}" for cell, width in zip(cells, self.widths[1:]))
        print("  ".join([f"{first:<{self.widths[0]}}", *rest]).rstrip(), flush=True)

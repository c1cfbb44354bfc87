"""Runs one of the six workloads on Tickwork and on ns-3."""

import re
from dataclasses import dataclass

from harness import FOLDER, BenchError

US, MS, S = 10**3, 10**6, 10**9


@dataclass
class Workload:
    network: str
    n: int
    limit: int  # in nanoseconds

    def __str__(self):
        return f"{self.network}/{self.n}"

    def tickwork_options(self, bench):
        return ["-c", self.network, f"--*.n={self.n}", f"--*.seed={bench.options.seed}",
                f"--sim-time-limit={self.limit}ns", f"--result-dir={bench.scratch}"]

    def tickwork_command(self, bench):
        return [bench.program("workloads"), FOLDER / "workloads/omnetpp.ini", *self.tickwork_options(bench)]

    def ns3_command(self, bench):
        return [bench.program("ns3_workloads"), f"--network={self.network}", f"--n={self.n}",
                f"--seed={bench.options.seed}", f"--limit={self.limit}"]

    def race(self, bench, expected=None):
        """Gives the number of events, Tickwork's Measurement, and ns-3's or None if that is not installed.

        Every run must give the same (events, checksum), which must be `expected` if that is known.
        """
        tallies = {expected} if expected else set()
        commands = [self.tickwork_command(bench)]
        if bench.has_program("ns3_workloads"):
            commands.append(self.ns3_command(bench))
        tickwork, *ns3 = bench.compare(commands, lambda run: tallies.add(read_tally(run.output)))
        if len(tallies) > 1:
            raise BenchError(f"{self} gave differing events and checksums {sorted(tallies)}; expected: {expected}")
        return tallies.pop()[0], tickwork, ns3[0] if ns3 else None


def read_tally(output):
    """The (events, checksum) that a workload printed."""
    match = re.search(r"events (\d+) checksum ([0-9a-f]{16})", output)
    if not match:
        raise BenchError(f"there is no checksum in this output:\n{output}")
    return int(match[1]), match[2]

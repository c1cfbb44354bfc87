"""What the tests of studies and reports share. As a program, it measures how often repeat-until covers the true mean:

    TICKWORK_BUILD=build python3 tests/runner/studies.py STUDIES WIDTH [--key=value ...]
"""

import math
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from program import BUILD, PROGRAM, ProgramTest

COMMAND = [PROGRAM, "-l", BUILD / "tests/runner/libstudy_models.so"]
# The 97.5% points of Student's t, by degrees of freedom, from a printed table.
STUDENTS_T = {2: 4.302653, 3: 3.182446, 4: 2.776445, 5: 2.570582}


class StudyTest(ProgramTest):
    command = COMMAND

    def study(self, ini: str, *arguments: str, **options) -> subprocess.CompletedProcess:
        (self.folder / "omnetpp.ini").write_text("[General]\n" + ini, encoding="utf-8")
        return self.run_program(*arguments, **options)

    def read_values(self, pattern: str, scalar: str) -> list[float]:
        """From the .sca files, in the order of their names."""
        return [float(re.search(rf"^scalar {re.escape(scalar)} (\S+)", self.read_result(name), re.MULTILINE)[1])
                for name in self.result_names(pattern + ".sca")]


def estimate(values: list[float]) -> tuple[float, float]:
    """The mean, and the half-width of its 95% interval."""
    return statistics.fmean(values), STUDENTS_T[len(values) - 1] * statistics.stdev(values) / math.sqrt(len(values))


def run_queue_studies(count: int, width: str, *arguments: str) -> list[tuple[int, float, float]]:
    """Each setting is an M/M/1 study with seeds of its own, whose true mean is 2. Gives runs, mean and half-width."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "omnetpp.ini").write_text(
            f"[General]\nnetwork = Queue\nrecord-scalar-results = false\nsummary-results = **.delay:mean\n"
            f"repeat-until = **.delay:mean within {width}\nseed-set = ${{study=1..{count}}} * 1000 + ${{repetition}}\n")
        output = subprocess.check_output([*COMMAND, "-j", "2", *arguments], cwd=folder, encoding="utf-8")
    rows = re.findall(r"^  \d+ +(\d+) +(\S+) ± (\S+)$", output, re.MULTILINE)
    return [(int(runs), float(mean), float(half)) for runs, mean, half in rows]


if __name__ == "__main__":
    found = run_queue_studies(int(sys.argv[1]), *sys.argv[2:])
    print(f"{sum(abs(mean - 2) <= half for _, mean, half in found) / len(found):.1%} of {len(found)} intervals cover "
          f"the true mean, with {statistics.fmean(runs for runs, _, _ in found):.1f} repetitions on average")

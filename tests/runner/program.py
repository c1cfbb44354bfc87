"""Runs the tickwork program in a scratch folder. TICKWORK_BUILD names the build folder."""

import os
import resource
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TICKWORK_BUILD", ROOT / "build")).resolve()
PROGRAM = BUILD / "bin/tickwork"
MODELS = BUILD / "tests/runner/libcommand_line_models.so"
PATIENCE = 60  # seconds; only a test that fails waits this long

COUNTER = """\
[General]
network = Counter
sim-time-limit = 9s
*.period = 1s
[Endless]
sim-time-limit = -1s
[Study]
repeat = 3
*.period = ${period=1,2}s
[Faulty]
*.fault = ${n=0..3} == 1 ? FAULT : ""
"""

RALLY = """\
[General]
network = Rally
sim-time-limit = 1s
[Parallel]
scheduler-class = ParallelScheduler
*.player[0].partition-id = 0
*.player[1].partition-id = 1
"""

# A sanitiser needs more address space than a limit leaves, and has handlers of its own for faults.
IS_SANITISED = b"__asan_" in MODELS.read_bytes()


def limited(kind: int, value: int) -> Callable[[], None]:
    """For preexec_fn: what ulimit does."""
    return lambda: resource.setrlimit(kind, (value, value))


class ProgramTest(unittest.TestCase):
    command = [PROGRAM, "-l", MODELS]

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.write_ini()

    def write_ini(self, general="", more="", fault="throw"):
        text = COUNTER.replace("[General]\n", "[General]\n" + general).replace("FAULT", f'"{fault}"')
        (self.folder / "omnetpp.ini").write_text(text + more)

    def run_program(self, *arguments, status=0, **options):
        options = {"cwd": self.folder, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        result = subprocess.run([*self.command, *arguments], encoding="utf-8", errors="replace", timeout=PATIENCE,
                                stdin=subprocess.DEVNULL, **options)
        self.assertEqual(result.returncode, status, f"{result.stdout}\n{result.stderr}")
        return result

    def start(self, *arguments):
        """Returns once a Counter has had its third tick."""
        process = subprocess.Popen([*self.command, *arguments], cwd=self.folder, text=True, start_new_session=True,
                                   stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        self.assertIn("under way\n", process.stdout)
        return process

    def assert_refused(self, arguments, *mentions, **options):
        errors = self.run_program(*arguments, status=1, **options).stderr
        self.assertRegex(errors, r"\AError: .*\n\Z")
        for mention in mentions:
            self.assertIn(mention, errors)

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def result_names(self, pattern="*"):
        return sorted(path.name for path in self.folder.glob(f"results/{pattern}"))

    def read_result(self, name):
        return (self.folder / "results" / name).read_text()

    def read_scalars(self):
        return {name: [line for line in self.read_result(name).splitlines() if line.startswith("scalar ")]
                for name in self.result_names("*.sca")}

"""Runs the tickwork program in a scratch folder. TICKWORK_BUILD names the build folder."""

import contextlib
import glob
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


def has_living_member(session: int) -> bool:
    """A process holds its files until the last of its threads has ended."""
    for path in glob.glob("/proc/[0-9]*/task/*/stat"):  # Unlike Path.glob, it passes over a process that goes.
        with contextlib.suppress(OSError):
            state, _, _, its_session, *_ = Path(path).read_bytes().rpartition(b")")[2].split()
            if int(its_session) == session and state != b"Z":
                return True
    return False


class ProgramTest(unittest.TestCase):
    command = [PROGRAM, "-l", MODELS]

    def setUp(self):
        self.folder = self.make_folder()
        self.write_ini()

    def make_folder(self):
        scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.addCleanup(scratch.cleanup)
        return Path(scratch.name)

    def use_ranks(self, count=3):
        as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
        local = ["--mca", "btl", "self,vader", "--mca", "pml", "ob1", "--mca", "oob_tcp_if_include", "lo"]
        # An mpirun that ends removes the folder in TMPDIR in which one that starts is about to make its own.
        # Open MPI leaks, which is no finding about this program.
        self.command = ["env", f"TMPDIR={self.make_folder()}", "ASAN_OPTIONS=detect_leaks=0",
                        "mpirun", *as_root, *local, "--oversubscribe", "-n", str(count), *self.command]

    def write_ini(self, general="", more="", fault="throw"):
        text = COUNTER.replace("[General]\n", "[General]\n" + general).replace("FAULT", f'"{fault}"')
        (self.folder / "omnetpp.ini").write_text(text + more)

    def run_program(self, *arguments, status=0, **options):
        options = {"cwd": self.folder, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        result = subprocess.run([*self.command, *arguments], encoding="utf-8", errors="replace", timeout=PATIENCE,
                                stdin=subprocess.DEVNULL, **options)
        self.assertEqual(result.returncode, status, f"{result.stdout}\n{result.stderr}")
        return result

    def launch(self, *arguments, **options):
        """The process ends with the test at the latest."""
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **options}
        process = subprocess.Popen([*self.command, *arguments], cwd=self.folder, text=True, start_new_session=True,
                                   **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(self.kill, process)
        return process

    def start(self, *arguments):
        """Returns once a Counter has had its third tick."""
        process = self.launch(*arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.assertIn("under way\n", process.stdout)
        return process

    def kill(self, process):
        """Returns once its workers have gone too, and with them their locks."""
        process.kill()
        self.wait_until(lambda: not has_living_member(process.pid))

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

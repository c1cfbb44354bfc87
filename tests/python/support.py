"""Where the programs are, and how to wait for one."""

import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path

import tickwork

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["TICKWORK_BUILD"])
PROGRAM = BUILD / "bin/tickwork"
MODELS = BUILD / "tests/python/libpython_models.so"

TICKING = {"**.period": "1s"}
REAL_TIME = {"scheduler-class": "RealTimeScheduler", "realtimescheduler-wait-when-idle": True}


def launch(options=None, network="Desk", results=False, **arguments):
    return tickwork.launch(PROGRAM, libraries=MODELS, network=network, options=options, results=results, **arguments)


@contextlib.contextmanager
def start(command):
    """A process that prints to a pipe, and that a failing test does not wait for."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def start_python(code):
    prelude = f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r})\nfrom support import *\n"
    return start([sys.executable, "-u", "-c", prelude + code])


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False

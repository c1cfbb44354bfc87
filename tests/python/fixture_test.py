"""The pytest fixture, in a pytest of its own."""

import re
import subprocess
import sys
from pathlib import Path

from support import MODELS

TESTS = f"""
import pytest

@pytest.mark.parametrize("order", ["wait", "throw", "../a $b"])
def test_desk(launch, order):
    sim = launch({str(MODELS)!r}, network="Desk", options={{"**.period": "1s"}})
    sim.collect("Desk.echo")
    sim.schedule("Desk.parcels", {{"weight": 2}}, at=1.5)
    sim.schedule("Desk.command", order, at=2.5)
    sim.set_param("Desk.service", "250ms")
    sim.inject("Desk.in", {{}})
    sim.run_until(3)
    assert sim.query("Desk.served") == 1 and order == "wait"
"""


def run_pytest(tests):
    Path("desk_test.py").write_text(tests)
    return subprocess.run([sys.executable, "-m", "pytest", "-p", "tickwork.pytest_plugin"], text=True,
                          stdout=subprocess.PIPE).stdout


def replay(report, more=""):
    return [subprocess.run(command + more, shell=True, capture_output=True, text=True)
            for command in re.findall(r"^cd .*", report, re.MULTILINE)]


def test_a_failed_test_keeps_its_recording_and_gives_the_command_that_replays_it():
    output = run_pytest(TESTS)
    assert "2 failed, 1 passed in" in output
    assert len(list(Path("tickwork-recordings").iterdir())) == 2 and not Path("results").exists()
    thrown, asserted = replay(output)
    assert re.search(r"out of paper.*t=2\.5s", thrown.stderr)
    assert "Error" not in asserted.stderr and "Stopped at t=3s" in asserted.stdout and "7 events" in asserted.stdout
    logged = replay(output, " --cmdenv-express-mode=false")[1]
    assert "t=1.5s Desk: echo gives out {weight: 2," in logged.stdout


REGRESSION_TESTS = f"""
import glob

import pytest

@pytest.mark.parametrize("weight", [2, 3])
def test_recording(launch, weight):
    recording, = glob.glob("tickwork-recordings/*-a-b-*.rec")
    sim = launch({str(MODELS)!r}, network="Desk", options={{"**.period": "300ms"}}, replay=recording)
    echo = sim.collect("Desk.echo")
    sim.run()
    assert sim.time == 3 and echo.read().message["weight"] == weight

def test_in_parallel(launch, tmp_path):
    (tmp_path / "omnetpp.ini").write_text("scheduler-class = ParallelScheduler\\nparsim-num-partitions = 2")
    assert launch({str(MODELS)!r}, network="Office", cwd=tmp_path).run() == "idle"
"""


def test_a_recording_tests_a_changed_model_and_a_run_without_input_is_not_recorded():
    run_pytest(TESTS)
    output = run_pytest(REGRESSION_TESTS)
    assert "1 failed, 2 passed in" in output and len(list(Path("tickwork-recordings").iterdir())) == 2
    again, = replay(output)
    assert again.returncode == 0 and "Stopped at t=3s" in again.stdout


RESTORING_TEST = f"""
def test_desk(launch):
    first, second = (launch({str(MODELS)!r}, network="Desk", options={{"**.period": "1s"}}) for _ in range(2))
    first.run_until(10)
    first.save("warm.state")
    second.restore("warm.state")
    second.set_param("Desk.service", "250ms")
    second.inject("Desk.in", {{}})
    second.run_until(12)
    assert False
"""


def test_the_replay_of_a_restored_run_starts_from_its_checkpoint():
    _, restored = replay(run_pytest(RESTORING_TEST))
    assert "Error" not in restored.stderr and "Stopped at t=12s" in restored.stdout and "13 events" in restored.stdout

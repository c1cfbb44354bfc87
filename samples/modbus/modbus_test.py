"""The plant against two real clients, each over TCP and a pty. The programs must be on the PATH."""

import contextlib
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

import tickwork
from tickwork.pytest_plugin import Launcher

INI = Path(__file__).with_name("omnetpp.ini")
REPEATS = int(os.environ.get("MODBUS_REPEATS", 3))


@pytest.fixture(params=["Tcp", "Serial"])
def way(request: Any) -> str:
    return str(request.param)


def mbpoll(port: int | str, register: int, *values: int) -> str:
    """Reads a register, or writes the value."""
    place = ["-p", str(port), "127.0.0.1"] if isinstance(port, int) else ["-m", "rtu", "-P", "none", port]
    command = ["mbpoll", "-1", "-0", "-o", "10", "-r", str(register), *place, *map(str, values)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@contextlib.contextmanager
def controller(sim: tickwork.Simulation, way: str) -> Iterator[None]:
    with subprocess.Popen(["modbus_controller", str(sim.port(f"{way}Plant.device"))]) as process:
        try:
            yield
        finally:
            process.kill()


def check_the_level(sim: tickwork.Simulation, way: str) -> None:
    """These assertions serve a live run and its replay alike."""
    levels = sim.collect(f"{way}Plant.tank.millimetres")
    sim.run_until(lambda: sim.query(f"{way}Plant.tank.level") >= 500, within="2s")
    assert sim.run() == "limit"
    assert all(480 <= level <= 530 for time, level in levels.read_all() if time > 2)
    assert 480 <= sim.query(f"{way}Plant.tank.level") <= 530


def test_mbpoll_in_real_time(launch: Launcher, way: str) -> None:
    sim = launch("modbus_plant", ini=INI, config=way)
    port = sim.port(f"{way}Plant.device")
    pump = sim.collect(f"{way}Plant.tank.pump")
    sim.set_fault(f"{way}Plant.tank.sensor", force=777)
    sim.run_for("100ms")
    sim.start()
    assert re.search(r"\[0\]:\s+777", mbpoll(port, 0))
    mbpoll(port, 1, 1)
    assert pump.read(timeout=10).message is True


def test_the_controller_in_real_time(launch: Launcher, way: str) -> None:
    sim = launch("modbus_plant", ini=INI, config=way)
    sim.speed = 5
    with controller(sim, way):
        sim.run_until(lambda: sim.query(f"{way}Plant.tank.level") >= 500, within="2min", every="500ms")
    assert sim.lateness.events > 0


def test_the_controller_in_lock_step_and_its_replay(launch: Launcher, way: str, tmp_path: Path) -> None:
    recording = tmp_path / "live.rec"
    live = launch("modbus_plant", ini=INI, config=f"{way}LockStep",
                  options={"record-input": True, "input-recording-file": recording})
    with controller(live, way):
        check_the_level(live, way)
        live.finish()
    check_the_level(launch("modbus_plant", ini=INI, config=f"{way}LockStep", replay=recording), way)


def test_a_stuck_sensor_makes_the_controller_fill_the_tank(launch: Launcher, way: str) -> None:
    sim = launch("modbus_plant", ini=INI, config=f"{way}LockStep", options={"*.tank.sensor.inject-fault": "force 100"})
    with controller(sim, way):
        sim.run()
    assert sim.query(f"{way}Plant.tank.level") == 1000


def test_lock_step_runs_have_one_fingerprint(launch: Launcher, way: str) -> None:
    fingerprints = set()
    for _ in range(REPEATS):
        sim = launch("modbus_plant", ini=INI, config=f"{way}LockStep")
        with controller(sim, way):
            sim.run()
            fingerprints.add(sim.finish().fingerprint)
    assert len(fingerprints) == 1 and None not in fingerprints

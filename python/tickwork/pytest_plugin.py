"""The `launch` fixture: tickwork.launch, with a recording of each run that stays if the test fails.

pip registers it. Otherwise, give pytest `-p tickwork.pytest_plugin`.

A parallel run is not recorded, nor one whose options set record-input or input-recording-file. In the command that
replays a failed test, open-outputs names the outputs that only the test had connected, and restore-from the test's
checkpoint, which must still be there.
"""

# Some types in the annotations are missing from pytest 6.2, which Ubuntu 22.04 has.
from __future__ import annotations

import contextlib
import hashlib
import os
import pathlib
import re
import shlex
import shutil
import subprocess
from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pytest

from ._launching import NO_RESULT_FILES, launch_command
from ._process import Command, Path, replaying
from ._simulation import Simulation
from ._values import to_plain


@dataclass
class _Run:
    simulation: Simulation
    command: Command
    recording: pathlib.Path | None  # if the fixture has one made

    def describe_replay(self) -> str:
        options: dict[str, object] = dict(NO_RESULT_FILES)
        if self.recording:
            options |= replaying(self.recording)
        if outputs := self.simulation._open_outputs:
            options["open-outputs"] = " ".join(outputs)
        if checkpoint := self.simulation._restored_from:
            options["restore-from"] = checkpoint
        folder = os.path.abspath(self.command.cwd or ".")
        return f"cd {shlex.quote(folder)} && {shlex.join(self.command.to_words(options))}"


def _is_to_be_recorded(command: Command) -> bool:
    """Not a replay or a parallel run, which take no input, nor one whose test sees to its recording."""
    if command.replay or command.options.keys() & {"record-input", "input-recording-file"}:
        return False
    try:
        scheduler = subprocess.run([*command.to_words(), "-s", "-e", "scheduler-class"], cwd=command.cwd,
                                   stdin=subprocess.DEVNULL, capture_output=True).stdout
    except OSError:
        return False  # Launching it will say why.
    return not re.search(rb"\b(Parallel|Replay)Scheduler\b", scheduler)


class Launcher:
    """Takes the arguments of tickwork.launch. Result files go to a temporary folder unless `results` names another."""

    def __init__(self, folder: pathlib.Path) -> None:
        self._folder = folder
        self._runs: list[_Run] = []

    def __call__(self, program: Path, *, run: int | str | None = None, options: Mapping[str, object] | None = None,
                 results: Path | bool = True, cwd: Path | None = None, replay: Path | None = None,
                 **selection: Any) -> Simulation:
        command = Command(program, runs=run, options=options or {}, cwd=os.path.abspath(cwd or "."),
                          replay=replay and os.path.abspath(replay), **selection)
        own_folder = self._folder / str(len(self._runs) + 1)
        recording = own_folder / "input.rec" if _is_to_be_recorded(command) else None
        simulation = launch_command(command, own_folder if to_plain(results) is True else results,
                                    {"record-input": True, "input-recording-file": recording} if recording else {})
        self._runs.append(_Run(simulation, command, recording))
        return simulation

    def _keep_recordings(self, folder: pathlib.Path, test: str) -> Iterator[str]:
        """Ends the runs, and gives the command that replays each."""
        checksum = hashlib.sha256(test.encode(errors="replace")).hexdigest()[:8]
        name = re.sub(r"[^A-Za-z0-9_]+", "-", test.rpartition("::")[2])[:80].strip("-")
        for number, run in enumerate(self._runs, 1):
            run.simulation._link.close("the test has failed", is_urgent=True)
            if run.recording and run.recording.exists():
                folder.mkdir(parents=True, exist_ok=True)
                run.recording = pathlib.Path(shutil.move(run.recording, folder / f"{name}-{checksum}-{number}.rec"))
                yield run.describe_replay()
            elif run.command.replay:
                yield run.describe_replay()

    def _finish_runs(self) -> None:
        with contextlib.ExitStack() as each:
            for run in self._runs:
                each.callback(run.simulation.close)


_launchers: dict[pytest.Item, Launcher] = {}


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--tickwork-recordings", metavar="FOLDER",
                     help="where the recordings of failed tests go (default: tickwork-recordings in the root folder)")


@pytest.fixture
def launch(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Launcher]:
    """Launches a model for this test, and records its input."""
    launcher = _launchers[request.node] = Launcher(tmp_path_factory.mktemp("tickwork"))
    yield launcher
    launcher._finish_runs()
    # Not reached if a module's finish() fails, so that the report of that still finds the recordings.
    del _launchers[request.node]
    shutil.rmtree(launcher._folder)


@pytest.hookimpl(hookwrapper=True)  # type: ignore[misc]
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if report.failed and (launcher := _launchers.get(item)):
        folder = item.config.getoption("tickwork_recordings") or item.config.rootpath / "tickwork-recordings"
        commands = launcher._keep_recordings(item.config.invocation_params.dir / folder, item.nodeid)
        if text := "\n".join(commands):
            report.sections.append(("Tickwork: to replay this test's input", text))

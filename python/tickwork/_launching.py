"""The three ways to a run: launch one, attach to one, or run a whole study."""

import itertools
import os
import pathlib
import socket
import tempfile
import time
from collections.abc import Mapping, Sequence

from ._errors import Error
from ._link import Link, open_links
from ._process import Command, Path, Process, start_tied_to_python
from ._results import Results, read_results
from ._simulation import Simulation

NO_RESULT_FILES = {f"record-{kind}-results": False for kind in ("scalar", "vector", "csv")}


def launch(program: Path, *, ini: Path | Sequence[Path] | None = None, config: str | None = None,
           run: int | str | None = None, network: str | None = None, libraries: Path | Sequence[Path] | None = None,
           options: Mapping[str, object] | None = None, results: Path | bool = True,
           cwd: Path | None = None, replay: Path | None = None) -> Simulation:
    """Starts one run of a model, which stands until it is stepped, and ends with its block or with Python.

    program: one that links tickwork::main, or a library (*.so) for the `tickwork` program on the PATH.
    ini: by default omnetpp.ini. With `network`, there need be none.
    run: a run's number or a filter, if the section has several runs.
    options: options and parameters that beat the ini file. A string is ini text.
    results: the folder for the result files, or False for none.
    cwd: the program's folder, from which the paths of program, libraries and ini count.
    replay: a recording, whose input the model gets again. It may have changed since.
    """
    command = Command(program, ini, config, run, libraries, options or {}, cwd, network, replay)
    return launch_command(command, results)


def launch_command(command: Command, results: Path | bool, more_options: Mapping[str, object] = {}) -> Simulation:
    options, results_key = _choose_result_options(command, results)
    ours, theirs = socket.socketpair()
    with theirs:
        try:
            words = command.to_words({**options, **more_options, "control-descriptor": theirs.fileno()})
            process = Process([*words, "-s"], command.cwd, [theirs.fileno()])
        except BaseException:
            ours.close()
            raise
    link = Link(ours, process)
    link.results_key = results_key
    return _greet(link)


def _choose_result_options(command: Command, results: Path | bool) -> tuple[Mapping[str, object], object]:
    if results is False:
        return NO_RESULT_FILES, None
    if results is not True:
        return {"result-dir": pathlib.Path(results)}, None
    if "result-dir" in command.options:
        return {}, None
    # Runs of one section that are open side by side cannot share their files.
    section = (os.path.abspath(command.cwd or "."), str(command.ini), command.config or "General")
    taken = {link.results_key for link in list(open_links)}
    place = next(place for place in itertools.count(1) if (section, place) not in taken)
    return {} if place == 1 else {"result-dir": f"results-{place}"}, (section, place)


def _greet(link: Link) -> Simulation:
    try:
        link.call("status")
    except BaseException as error:
        if link.process and not isinstance(error, Error):
            link.process.kill()
        link.close("it was not started")
        raise
    return Simulation(link)


def attach(path: Path, *, timeout: float = 5) -> Simulation:
    """Joins a run that was started with --control-socket=PATH. Waits `timeout` seconds for the socket to appear."""
    deadline = time.monotonic() + timeout
    while True:
        peer = socket.socket(socket.AF_UNIX)
        try:
            peer.connect(os.fspath(path))
        except OSError as error:
            peer.close()
            if not isinstance(error, (FileNotFoundError, ConnectionRefusedError)) or time.monotonic() >= deadline:
                raise Error(f"cannot attach to {os.fspath(path)}: {error}") from None
            time.sleep(0.01)
        else:
            return _greet(Link(peer, None))


def run_study(program: Path, *, ini: Path | Sequence[Path] | None = None, config: str | None = None,
              runs: int | str | None = None, network: str | None = None, libraries: Path | Sequence[Path] | None = None,
              options: Mapping[str, object] | None = None, results: Path | None = None, jobs: int = 0,
              report: Path | None = None, partial: bool = False, cwd: Path | None = None) -> Results:
    """Does the runs of a section, and gives the results of just those. A run that fails raises Error.

    runs: a filter, as for -r. jobs: how many runs at a time; 0 is one for each core. report: an HTML file to write.
    The other arguments are those of `launch` and `read_results`.
    """
    words = Command(program, ini, config, runs, libraries, options or {}, cwd, network).to_words(
        {"result-dir": pathlib.Path(results)} if results else {})
    flags = ["-s", "-j", str(jobs), *(["--report", os.path.abspath(report)] if report else [])]
    with tempfile.TemporaryDirectory() as scratch:
        listing = os.path.join(scratch, "files")
        with start_tied_to_python([*words, *flags, "--file-list", listing], cwd) as process:
            try:
                status = process.wait()
            except KeyboardInterrupt:
                process.interrupt()
                process.wait()
                raise
        if status not in (0, 2):
            raise process.explain_end()
        with open(listing, "rb") as names:
            files = [os.path.join(cwd or "", os.fsdecode(name)) for name in names.read().split(b"\0")[:-1]]
    return read_results([file for file in files if file.endswith((".sca", ".vec", ".csv"))], partial=partial)

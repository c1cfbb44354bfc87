"""The three ways to a run: launch one, attach to one, or run a whole study."""

import contextlib
import errno
import hashlib
import itertools
import os
import pathlib
import shutil
import socket
import tempfile
import time
import weakref
from collections.abc import Mapping, Sequence

from ._errors import Error
from ._link import Link
from ._process import Command, Path, Process, start_tied_to_python
from ._results import Results, read_results
from ._settings import Settings, write_settings
from ._simulation import Simulation
from ._values import to_ini, to_plain

NO_RESULT_FILES = {f"record-{kind}-results": False for kind in ("scalar", "vector", "csv")}


def launch(program: Path, *, ini: Path | Sequence[Path] | None = None, config: str | None = None,
           run: int | str | None = None, network: str | None = None, libraries: Path | Sequence[Path] | None = None,
           options: Mapping[str, object] | None = None, results: Path | bool = True,
           cwd: Path | None = None, replay: Path | None = None) -> Simulation:
    """Starts one run of a model, which stands until it is stepped, and ends with its block or with Python.

    program: one that links tickwork::main; or model source (*.cpp, *.cc, *.cxx) or a library (*.so), which the
        `tickwork` program on the PATH compiles or loads.
    libraries: further libraries or source files.
    ini: by default omnetpp.ini. With `network`, there need be none.
    run: a run's number or a filter, if the section has several runs.
    options: options and parameters that beat the ini file. A string is ini text.
    results: the folder for the result files, or False for none. While a section is open twice, the second run writes
        to results-2.
    cwd: the program's folder, from which the paths of program, libraries and ini count.
    replay: a recording, whose input the model gets again. It may have changed since.
    """
    command = Command(program, ini, config, run, libraries, options or {}, cwd, network, replay)
    return launch_command(command, results)


def launch_command(command: Command, results: Path | bool, more_options: Mapping[str, object] = {}) -> Simulation:
    options, claim = _choose_result_options(command, to_plain(results))
    ours, theirs = socket.socketpair()
    with theirs:
        try:
            words = command.to_words({**options, **more_options, "control-descriptor": theirs.fileno()})
            process = Process([*words, "-s"], command.cwd, [theirs.fileno()])
        except BaseException:
            for owned in filter(None, (ours, claim)):
                owned.close()
            raise
    return _greet(Link(ours, process, claim))


def _choose_result_options(command: Command, results: Path | bool) -> tuple[Mapping[str, object], socket.socket | None]:
    if results is False:
        return NO_RESULT_FILES, None
    if results is not True:
        return {"result-dir": pathlib.Path(results)}, None
    if "result-dir" in command.options:
        return {}, None
    # Runs of one section that are open side by side cannot share their files.
    for place in itertools.count(1):
        if claim := _try_to_claim((os.path.realpath(command.cwd or "."), to_plain(command.config) or "General", place)):
            break
    return {} if place == 1 else {"result-dir": f"results-{place}"}, claim


def _try_to_claim(name: object) -> socket.socket | None:
    """Keeps all other threads and processes from claiming that name, until the socket is closed."""
    claim = socket.socket(socket.AF_UNIX)
    try:
        # An abstract address leaves no file behind, even if Python is killed. Nothing listens on it.
        claim.bind(f"\0tickwork-{hashlib.sha256(ascii(name).encode()).hexdigest()}")
    except OSError as error:
        claim.close()
        if error.errno != errno.EADDRINUSE:
            raise
        return None
    return claim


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
        peer.setblocking(True)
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
              options: Mapping[str, object] | None = None, results: Path | bool | None = None, jobs: int = 0,
              report: Path | None = None, partial: bool = False, cwd: Path | None = None,
              settings: Settings | None = None) -> Results:
    """Does the runs of a section, and gives the results of just those. A run that fails raises Error.

    runs: a filter, as for -r. jobs: how many runs at a time; 0 is one for each core. report: an HTML file to write.
    results: the folder for the result files. With False, they go to a temporary one that lasts as long as the Results.
    settings: a pandas frame, a dict of columns or a list of dicts. Each row is a setting, and each column an iteration
        variable, as in a settings-file. A string is ini text.
    The other arguments are those of `launch` and `read_results`.
    """
    command = Command(program, ini, config, runs, libraries, options or {}, cwd, network)
    results = to_plain(results)
    with contextlib.ExitStack() as cleanup:
        scratch = tempfile.mkdtemp(prefix="tickwork-")
        cleanup.callback(shutil.rmtree, scratch)
        listing = os.path.join(scratch, "files")
        more_options = dict(_place_study_results(results, scratch))
        if settings is not None:
            more_options["settings-file"] = write_settings(settings, pathlib.Path(scratch, "settings.csv"))
        words = [*command.to_words(more_options), "-s", "-j", to_ini(jobs),
                 *(["--report", os.path.abspath(report)] if report else []), "--file-list", listing]
        _run_to_end(words, cwd)
        with open(listing, "rb") as names:
            files = [os.path.join(cwd or "", os.fsdecode(name)) for name in names.read().split(b"\0")[:-1]]
        found = read_results([file for file in files if file.endswith((".sca", ".vec", ".csv"))], partial=partial)
        if results is False:
            # The vectors are read only when they are asked for.
            weakref.finalize(found, _clean_up_if_own, os.getpid(), cleanup.pop_all())
    return found


def _place_study_results(results: Path | bool | None, scratch: str) -> Mapping[str, object]:
    if results is False:
        # An ini file may name files outside its result-dir.
        files = {f"output-{kind}-file": f'"${{resultdir}}/${{runnumber}}.{ending}"'
                 for kind, ending in (("scalar", "sca"), ("vector", "vec"), ("csv", "csv"))}
        return {"result-dir": pathlib.Path(scratch), **files}
    return {} if results is True or not results else {"result-dir": pathlib.Path(results)}


def _run_to_end(words: list[str], cwd: Path | None) -> None:
    with start_tied_to_python(words, cwd) as process:
        try:
            status = process.wait()
        except KeyboardInterrupt:
            process.interrupt()
            process.wait()
            raise
    if status not in (0, 2):
        raise process.explain_end()


def _clean_up_if_own(creator: int, cleanup: contextlib.ExitStack) -> None:
    """A forked process leaves the files to its parent."""
    if os.getpid() == creator:
        cleanup.close()

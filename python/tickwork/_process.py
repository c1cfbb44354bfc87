"""A model's process, and its command line."""

import codecs
import contextlib
import fcntl
import os
import pathlib
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ._errors import Crash, Error
from ._values import to_ini, to_plain

Path = str | os.PathLike[str]

_SOURCE_ENDINGS = (".cpp", ".cc", ".cxx")
_COMPILER_ERRORS = re.compile(r"^(.*:\d+: (?:fatal )?error: (?s:.*?))(?:^Error: |\Z)", re.MULTILINE)
_KEPT_OUTPUT = 8000  # characters from the start of standard error, and as many from its end


def _as_list(paths: Path | Sequence[Path] | None) -> list[str]:
    if paths is None:
        return []
    return [os.fspath(paths)] if isinstance(paths, (str, os.PathLike)) else [os.fspath(path) for path in paths]


def replaying(recording: Path) -> dict[str, object]:
    return {"scheduler-class": "ReplayScheduler", "input-recording-file": pathlib.Path(recording)}


@dataclass
class Command:
    """What selects a model and its runs."""

    program: Path
    ini: Path | Sequence[Path] | None = None
    config: str | None = None
    runs: int | str | None = None
    libraries: Path | Sequence[Path] | None = None
    options: Mapping[str, object] = field(default_factory=dict)
    cwd: Path | None = None
    network: str | None = None
    replay: Path | None = None

    def to_words(self, more_options: Mapping[str, object] | None = None) -> list[str]:
        program, libraries = os.fspath(self.program), _as_list(self.libraries)
        if program.endswith((".so", *_SOURCE_ENDINGS)):
            program, libraries = "tickwork", [program, *libraries]
        elif os.sep in program or isinstance(self.program, os.PathLike):
            program = os.path.join(os.path.abspath(self.cwd or "."), program)
        sources = [os.path.abspath(os.path.join(self.cwd or ".", path)) for path in libraries
                   if path.endswith(_SOURCE_ENDINGS)]
        libraries = [path for path in libraries if not path.endswith(_SOURCE_ENDINGS)]
        # Under `mpirun python`, the program would inherit the rank of Python and take it for its own.
        words = [os.path.normpath(program), *sources, "--no-mpi"]
        flags: dict[str, Sequence[object]] = {"-l": libraries, "-f": _as_list(self.ini), "-c": [self.config],
                                              "-r": [self.runs]}
        for flag, values in flags.items():
            words += [word for value in values if value is not None for word in (flag, str(to_plain(value)))]
        options = {**self.options, **(more_options or {})}
        if self.network:
            options["network"] = self.network
        if self.replay:
            options = {"replay-mode": "stimulus", **options, **replaying(self.replay)}
        return words + [f"--{to_plain(key)}={to_ini(value)}" for key, value in options.items() if key != "no-mpi"]


class Process:
    """Passes on what the program writes to standard error, and keeps the end of it for an exception."""

    def __init__(self, words: list[str], cwd: Path | None, descriptors: Sequence[int] = (),
                 prepare: Callable[[], object] | None = None) -> None:
        try:
            # In a session of its own, Ctrl-C reaches Python alone, which decides what becomes of the run.
            self._child = subprocess.Popen(words, cwd=cwd, pass_fds=descriptors, stdin=subprocess.DEVNULL,
                                           stderr=subprocess.PIPE, start_new_session=True, preexec_fn=prepare)
        except OSError as error:
            raise Error(f"cannot start {words[0]}: {error}") from None
        self.pid = self._child.pid
        self._first_words = ""
        self._last_words = ""
        self._listener = threading.Thread(target=self._listen, name="tickwork stderr", daemon=True)
        self._listener.start()

    def _listen(self) -> None:
        assert self._child.stderr is not None
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        with self._child.stderr as pipe:
            while data := os.read(pipe.fileno(), 1 << 16):
                text = decoder.decode(data)
                self._first_words = (self._first_words + text)[:_KEPT_OUTPUT]
                self._last_words = (self._last_words + text)[-_KEPT_OUTPUT:]
                try:
                    sys.stderr.write(text)
                except (OSError, ValueError):
                    pass  # The pipe must be emptied even if nobody can be shown what is in it.

    def wait(self) -> int:
        status = self._child.wait()
        # A process that the model has started may keep the pipe open.
        self._listener.join(timeout=1)
        return status

    def interrupt(self) -> None:
        self._child.terminate()

    def kill(self) -> None:
        self._child.kill()
        self.wait()

    def explain_end(self) -> Error:
        """Waits for a program that has failed."""
        status = self.wait()
        said = re.search(r"^Error: (.*)", self._last_words, re.MULTILINE | re.DOTALL)
        if said and status > 0:
            compiler = _COMPILER_ERRORS.search(self._first_words)
            return Error(f"{said[1].strip()}\n{compiler[1] if compiler else ''}".strip())
        ending = f"was ended by a signal ({signal.strsignal(-status)})" if status < 0 else f"ended with status {status}"
        return Crash(f"the model's process {ending}\n{said[1] if said else self._last_words}".strip())


@contextlib.contextmanager
def start_tied_to_python(words: list[str], cwd: Path | None) -> Iterator[Process]:
    """Sends SIGTERM when the block or Python ends in any way, for a program that has no control socket."""
    watched, held = os.pipe()
    with open(held, "wb"), open(watched, "rb"):
        # Linux signals the owner of a pipe's reading end when the last writer has gone.
        fcntl.fcntl(watched, fcntl.F_SETSIG, signal.SIGTERM)
        fcntl.fcntl(watched, fcntl.F_SETFL, os.O_ASYNC)
        # The child makes itself the owner, since Python may be killed the moment that it has started one.
        yield Process(words, cwd, [watched], lambda: fcntl.fcntl(watched, fcntl.F_SETOWN, os.getpid()))

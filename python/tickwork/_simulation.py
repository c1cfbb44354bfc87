import contextlib
import json
import os
import pathlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from types import TracebackType
from typing import Any, Literal, NamedTuple

from ._collector import Collector, Sourced, Timed
from ._errors import Error
from ._hold import Hold
from ._inputs import Sender
from ._link import Link
from ._process import Path
from ._values import Decoder, Time, encode, make_decoder, to_ini

State = Literal["running", "reached", "idle", "halted", "limit", "ended", "matched", "finished"]


class Status(NamedTuple):
    time: Decimal
    events: int
    state: State  # "running", or why the run stands


class Module(NamedTuple):
    path: str
    type: str


@dataclass(frozen=True)
class Member:
    name: str
    path: str
    kind: str  # such as "input", "output", "query", "signal", "parameter" or "statistic"
    type: str  # as C++ spells it
    shape: Any = None  # the fields of what a port or a signal carries, if it has any
    reply: Any = None  # the same for a query's reply
    unit: str = ""
    doc: str = ""


@dataclass(frozen=True)
class Outcome:
    time: Decimal
    events: int
    partial: str | None  # why the run did not reach its end
    fingerprint: str | None
    files: list[str]
    scalars: dict[tuple[str, str], float]  # by module and name


class Lateness(NamedTuple):
    """How late the events of a real-time run have been so far. The times are in seconds."""

    median: float
    p99: float
    max: float
    events: int
    late: int  # how many of the events were past realtimescheduler-lag-tolerance


class Simulation(Sender):
    """A run in another process, from `launch` or `attach`. Any thread may use it.

    A time is text with a unit, a number of seconds or a timedelta. A refused call raises Error, and the run goes on.
    An error in the model ends the run: that call and all later ones raise Error, or the end of the block does.

    A launched run ends with its block, with `close` or `finish`, or with Python. If Python is killed, the program
    finishes by itself, within 2 s even if a handler never returns. The results are partial if the run is left before
    its sim-time-limit, while it is going, by an exception, or by the end of Python. A forked process cannot use the
    run, and must launch its own.
    """

    def __init__(self, link: Link) -> None:
        super().__init__(link, {})
        self._reply_decoders: dict[tuple[str, bool], Decoder] = {}
        self._open_outputs: list[str] = []  # those that only a collector connects
        self._restored_from: pathlib.Path | None = None

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None,
                 traceback: TracebackType | None) -> None:
        self._link.close(f"its client raised {kind.__name__}" if kind else None, is_urgent=kind is not None)

    def close(self) -> None:
        """Finishes a launched run. Leaves an attached one, which goes on."""
        self._link.close()

    def finish(self) -> Outcome:
        """Has the modules finish, writes the result files, and ends the process."""
        ending = self._link.finish({"scalars": True})
        scalars = {(module, name): float(value) for module, name, value in ending.get("scalars") or []}
        return Outcome(Decimal(ending["time"]), ending["events"], ending["partial"], ending["fingerprint"],
                       ending["files"], scalars)

    # Stepping. Ctrl-C halts the run, which can then go on.

    def step(self, count: int = 1) -> State:
        return self._drive("step", None if count == 1 else {"count": count})

    def run_until(self, time: Time | Callable[[], object], *, within: Time | None = None,
                  every: Time | None = None) -> State:
        """Runs all events up to and at a time. Or runs until a predicate holds, and gives "matched".

        The predicate is tested at once, and then after each instant that has events, or after each `every`, which is
        faster for a busy model. Raises TimeoutError if it does not hold `within` that much simulated time, and Error if
        the run stops first.
        """
        if callable(time):
            return self._run_until_true(time, within, every)
        if within is not None or every is not None:
            raise Error("'within' and 'every' are for a predicate, not for a time")
        return self._drive("run", {"until": encode(time)})

    def _run_until_true(self, predicate: Callable[[], object], within: Time | None, every: Time | None) -> State:
        deadline = None if within is None else self._find_time_after(within)
        if every is not None and self._find_time_after(every) <= self.time:
            raise Error("'every' must be above zero")
        state: State = "reached"
        is_at_deadline = False
        while not predicate():
            if is_at_deadline:
                raise TimeoutError(f"the predicate has not come true by t={deadline}s")
            if state != "reached":
                raise Error(f"the run has stopped at t={self.time}s ({state}), and the predicate has not come true")
            if every is None:
                state = self._drive("run", {"until": encode(deadline), "events": 1})
                state = self.run_for(0) if state == "reached" else state
            else:
                target = self._find_time_after(every)
                state = self.run_until(target if deadline is None else min(target, deadline))
            is_at_deadline = deadline is not None and self.time >= deadline
        return "matched"

    def _find_time_after(self, duration: Time) -> Decimal:
        """The program reads the duration, as it knows the units."""
        return Decimal(self._link.call("time_after", {"after": encode(duration)}))

    def run_for(self, duration: Time) -> State:
        return self._drive("run", {"after": encode(duration)})

    def run(self) -> State:
        """Runs until no event is left, a halt, a limit, or the model ends the run."""
        return self._drive("run", None)

    def start(self) -> None:
        """Lets the run go, and returns at once."""
        self._link.call("start")

    def halt(self) -> None:
        """Returns once the run stands."""
        self._link.call("halt")

    def _drive(self, method: str, params: Any) -> State:
        state: State = self._link.call_and_halt_if_interrupted(method, params)["state"]
        return state

    @property
    def status(self) -> Status:
        try:
            status = self._link.call("status")
        except Error:
            if not self._link.has_finished_well:
                raise
            status = {**(self._link.ending or {}), "state": "finished"}
        return Status(Decimal(status["time"]), status["events"], status["state"])

    @property
    def time(self) -> Decimal:
        return self.status.time

    @property
    def next_event_time(self) -> Decimal | None:
        time = self._link.call("next_event_time")
        return None if time is None else Decimal(time)

    @property
    def speed(self) -> float:
        """Of a real-time run: simulated seconds for each second of wall time. It can be set at any time."""
        return float(self._link.call("pace")["speed"])

    @speed.setter
    def speed(self, speed: float) -> None:
        self._link.call("pace", {"speed": encode(speed)})

    @property
    def lateness(self) -> Lateness:
        """Of a real-time run."""
        figures = self._link.call("pace")["lateness"]
        return Lateness(events=figures.pop("count"), **figures)

    @property
    def pid(self) -> int | None:
        """Of a launched run's process, for a debugger."""
        return self._link.process.pid if self._link.process else None

    # Input and output.

    def hold(self, name: str) -> Hold:
        """From now on, time waits for a party of this name. It needs LockStepScheduler."""
        return Hold(self._link, self._link.call("hold", {"name": name}))

    def port(self, path: str) -> int | str:
        """Where a device can be reached: the port of a TcpServer or UdpSocket, or the path of a SerialPort's pty."""
        port: int | str = self._link.call("device", {"path": path})
        return port

    def query(self, path: str, argument: Any = None, *, binary: bool = False) -> Any:
        """Answered whether the run is going, standing or at its end. It resumes nothing.

        In a live run, a query is an event, and runs the rest of its instant. In a replay it is none, so its handler
        must change nothing; it sees the model after all recorded input of that instant. A parallel run takes no query.
        """
        params = {"path": path} if argument is None else {"path": path, "value": encode(argument)}
        if decode := self._reply_decoders.get((path, binary)):
            return decode(self._link.call("query", params)["value"])
        reply = self._link.call("query", {**params, "shape": True})
        decode = self._reply_decoders[path, binary] = make_decoder(reply["shape"], binary)
        return decode(reply["value"])

    def collect(self, path: str, *, limit: int | None = None,
                when_full: Literal["hold", "fail"] | None = None, binary: bool = False) -> Collector[Any]:
        """Keeps what an output sends, an input gets, a signal emits or a statistic records from now on.

        Each value comes as a Timed. A path with `*`, `?` or `..` is a pattern, as in an ini file. It stands for all
        that match it now and have fields, and each value comes as a Sourced. A statistic gives nothing during the
        warm-up. With `binary`, every string comes as bytes.

        A collector is full with over `limit` unread messages (a million by default) or 256 MiB of them. Then "hold"
        makes a started run stand until they are read, and a stepping call raise. "fail" stops collecting, and makes a
        later read raise. The first is the default for a launched run, and the second for an attached one.
        """
        is_pattern = any(wildcard in path for wildcard in ("*", "?", ".."))
        made = self._link.call("collect", {"pattern" if is_pattern else "path": path, "limit": limit,
                                           "when_full": when_full})
        sources = made["sources"] if is_pattern else [{**made, "path": path}]
        paths = [source["path"] for source in sources]
        decoders = [make_decoder(source["shape"], binary) for source in sources]

        def decode(entries: list[list[Any]]) -> list[Any]:
            if is_pattern:
                return [Sourced(Decimal(time), paths[i], decoders[i](value)) for time, value, i in entries]
            decode_value = decoders[0]
            return [Timed(Decimal(time), decode_value(value)) for time, value in entries]

        def ask(method: str, params: dict[str, Any], timeout: float | None) -> None:
            try:
                self._link.call(method, {"collector": made["collector"], **params}, timeout)
            except Error:
                if not self._link.has_finished_well:
                    raise

        collector = self._link.collectors[made["collector"]] = Collector[Any](path, decode, ask)
        self._open_outputs += [source["path"] for source in sources if source["was_open"]]
        return collector

    # Looking at the model.

    def modules(self, path: str | None = None, *, depth: int | None = None) -> list[Module]:
        """A module, by default the network, and those inside it."""
        return [Module(**module) for module in self._link.call("modules", {"path": path, "depth": depth})]

    def members(self, path: str | None = None) -> dict[str, Member]:
        """By name. Of two with one name, the later has its kind in front, as in "statistic:delay"."""
        members: dict[str, Member] = {}
        for member in (Member(**found) for found in self._link.call("members", {"path": path})):
            members[f"{member.kind}:{member.name}" if member.name in members else member.name] = member
        return members

    def get_param(self, path: str) -> Any:
        """A number is in the parameter's unit. A volatile parameter gives its expression, as text."""
        return _decode_whole(self._link.call("get_param", {"path": path}))

    def statistic(self, path: str, *, pooled: bool = False) -> dict[str, float]:
        """The figures so far, such as "count" and "mean"."""
        figures = self._link.call("statistic", {"path": path, "pooled": pooled})
        return {name: float(value) for name, value in figures.items()}

    def state(self, path: str | None = None, *, binary: bool = False) -> dict[str, Any]:
        """The members that a module's TICKWORK_STATE lists, but for those that refer to modules or events.

        The variables of a `Continuous` are there too, with names such as "air.degrees".
        """
        fields = self._link.call("state", {"path": path})
        return {name: _decode_whole(field, binary) for name, field in fields.items()}

    def states(self, path: str | None = None, *, binary: bool = False) -> dict[str, dict[str, Any]]:
        """The `state` of a module, by default the network, and of all inside it, by path and from one moment."""
        return {module: {name: _decode_whole(field, binary) for name, field in fields.items()}
                for module, fields in self._link.call("states", {"path": path})}

    # Changing the model.

    def set_fault(self, path: str, faults: str = "", *, force: Any = None) -> str:
        """Replaces the faults of an output, or removes them, and gives those that it had. This is recorded as input.

        faults: as in the ini file, such as "drop chance 20%" or "delay 50ms to 1min".
        force: a value for every message, in the form that `inject` takes. The fields that it leaves out stay as sent.
        """
        if force is not None:
            faults = f"force {json.dumps(encode(force))}; {faults}"
        return str(self._link.call("set_fault", {"path": path, "faults": faults}))

    @contextlib.contextmanager
    def fault(self, path: str, faults: str = "", *, force: Any = None) -> Iterator[None]:
        """As `set_fault`, for the length of a block. Afterwards the output has the faults that it had before."""
        earlier = self.set_fault(path, faults, force=force)
        try:
            yield
        finally:
            if self._link.is_open and not self._link.ending and self.status.state not in ("limit", "ended"):
                self.set_fault(path, earlier)

    def set_param(self, path: str, value: object) -> None:
        """For a volatile or mutable parameter. A string is ini text."""
        self._link.call("set_param", {"path": path, "value": to_ini(value)})

    def save(self, file: Path) -> None:
        """Writes a checkpoint."""
        self._link.call("save", {"file": os.path.abspath(file)})

    def restore(self, file: Path) -> None:
        """Goes on from a checkpoint, in place of initialising. So it comes before any call that needs the model run."""
        self._link.call("restore", {"file": os.path.abspath(file)})
        self._restored_from = pathlib.Path(os.path.abspath(file))


def _decode_whole(reply: dict[str, Any], binary: bool = False) -> Any:
    return make_decoder(reply["shape"], binary)(reply["value"])

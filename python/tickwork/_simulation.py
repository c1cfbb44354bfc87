import os
import pathlib
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from types import TracebackType
from typing import Any, Literal, NamedTuple

from ._collector import Collector
from ._connection import TooLarge
from ._errors import Error
from ._link import Link
from ._process import Path
from ._values import Decoder, Time, encode, make_decoder, to_ini

State = Literal["running", "reached", "idle", "halted", "limit", "ended", "finished"]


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


class EventKey:
    """Stands for a scheduled event, or a whole periodic series."""

    def __init__(self, link: Link, number: int) -> None:
        self._link = link
        self._params = {"key": number}

    def cancel(self) -> bool:
        """True if this call prevented an event."""
        return bool(self._link.call("cancel", self._params))

    @property
    def is_pending(self) -> bool:
        return bool(self._link.call("is_pending", self._params))


class Simulation:
    """A run in another process, from `launch` or `attach`. Any thread may use it.

    A time is text with a unit, a number of seconds or a timedelta. A refused call raises Error, and the run goes on.
    """

    def __init__(self, link: Link) -> None:
        self._link = link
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

    def run_until(self, time: Time) -> State:
        """Runs all events up to and at that time."""
        return self._drive("run", {"until": encode(time)})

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
    def pid(self) -> int | None:
        """Of a launched run's process, for a debugger."""
        return self._link.process.pid if self._link.process else None

    # Input and output.

    def inject(self, path: str, value: Any = None) -> None:
        """Delivers a message as soon as possible: for a run that stands, when it next goes."""
        self._link.call("inject", {"path": path, "value": encode(value)})

    def schedule(self, path: str, value: Any = None, *, at: Time | None = None, after: Time | None = None,
                 period: Time | None = None) -> EventKey:
        params = {"path": path, "value": value, "at": at, "after": after, "period": period}
        return EventKey(self._link, self._link.call("schedule", encode(params)))

    def inject_many(self, path: str, values: Iterable[Any]) -> None:
        self._send_many("inject", path, "values", [encode(value) for value in values])

    def schedule_many(self, path: str, events: Iterable[tuple[Time, Any]]) -> None:
        """Takes pairs of a time and a value."""
        self._send_many("schedule_many", path, "events", [[encode(time), encode(value)] for time, value in events])

    def _send_many(self, method: str, path: str, name: str, items: list[Any], offset: int = 0) -> None:
        try:
            self._link.call(method, {"path": path, name: items})
        except TooLarge:
            if len(items) == 1:
                raise
            half = len(items) // 2
            self._send_many(method, path, name, items[:half], offset)
            self._send_many(method, path, name, items[half:], offset + half)
        except Error as error:
            if offset == 0:
                raise
            raise type(error)(f"after {offset} items were sent, and counting from there: {error}") from None

    def query(self, path: str, argument: Any = None, *, binary: bool = False) -> Any:
        """Answered whether the run is going or standing. It runs the rest of the instant, and resumes nothing."""
        params = {"path": path} if argument is None else {"path": path, "value": encode(argument)}
        if decode := self._reply_decoders.get((path, binary)):
            return decode(self._link.call("query", params)["value"])
        reply = self._link.call("query", {**params, "shape": True})
        decode = self._reply_decoders[path, binary] = make_decoder(reply["shape"], binary)
        return decode(reply["value"])

    def collect(self, path: str, *, limit: int | None = None,
                when_full: Literal["hold", "fail"] | None = None, binary: bool = False) -> Collector:
        """Keeps what an output sends or a signal emits from now on. With `binary`, every string comes as bytes.

        With more than `limit` unread messages, "hold" makes the run stand until they are read, and "fail" stops
        collecting and makes a later read raise. The first is the default for a launched run, the second otherwise.
        """
        made = self._link.call("collect", {"path": path, "limit": limit, "when_full": when_full})

        def ask(method: str, params: dict[str, Any], timeout: float | None) -> None:
            try:
                self._link.call(method, {"collector": made["collector"], **params}, timeout)
            except Error:
                if not self._link.has_finished_well:
                    raise

        collector = Collector(path, make_decoder(made["shape"], binary), ask)
        self._link.collectors[made["collector"]] = collector
        if made["was_open"]:
            self._open_outputs.append(path)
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
        """The members that a module's TICKWORK_STATE lists, but for those that refer to modules or events."""
        fields = self._link.call("state", {"path": path})
        return {name: _decode_whole(field, binary) for name, field in fields.items()}

    # Changing the model.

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

"""The calls that send a model messages, which a Simulation and a Hold share."""

from collections.abc import Iterable
from typing import Any

from ._connection import TooLarge
from ._errors import Error
from ._link import Link
from ._values import Time, encode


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


class Sender:
    """A parallel run and a replay take no messages."""

    def __init__(self, link: Link, identity: dict[str, Any]) -> None:
        self._link = link
        self._identity = identity  # the params that say whose messages they are

    def inject(self, path: str, value: Any = None) -> None:
        """Delivers a message as soon as possible: for a run that stands, when it next goes."""
        self._link.call("inject", {"path": path, "value": encode(value), **self._identity})

    def schedule(self, path: str, value: Any = None, *, at: Time | None = None, after: Time | None = None,
                 period: Time | None = None) -> EventKey:
        """Delivers a message at a time or after a delay and, with a period, again and again."""
        params = {"path": path, "value": value, "at": at, "after": after, "period": period}
        return EventKey(self._link, self._link.call("schedule", {**encode(params), **self._identity}))

    def inject_many(self, path: str, values: Iterable[Any]) -> None:
        """Each 16 MiB of values is checked before any of it is sent."""
        self._send_many("inject", path, "values", [encode(value) for value in values])

    def schedule_many(self, path: str, events: Iterable[tuple[Time, Any]]) -> None:
        """Takes pairs of a time and a value. Each 16 MiB of them is checked before any of it is sent."""
        self._send_many("schedule_many", path, "events", [[encode(time), encode(value)] for time, value in events])

    def _send_many(self, method: str, path: str, name: str, items: list[Any], offset: int = 0) -> None:
        try:
            self._link.call(method, {"path": path, name: items, **self._identity})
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

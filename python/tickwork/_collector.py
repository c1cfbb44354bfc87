from collections import deque
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import repeat, starmap
from typing import Any, Generic, NamedTuple, TypeVar

from ._errors import Error


class Timed(NamedTuple):
    time: Decimal
    message: Any


class Sourced(NamedTuple):
    """What the collector of a pattern gives."""

    time: Decimal
    path: str
    message: Any


Item = TypeVar("Item", Timed, Sourced)


class Collector(Generic[Item]):
    """The values that `Simulation.collect` keeps, in order and each once. It can be read after the run, too."""

    def __init__(self, path: str, decode: Callable[[list[list[Any]]], list[Item]],
                 ask: Callable[[str, dict[str, Any], float | None], None]) -> None:
        self.path = path
        self._decode: Callable[[list[list[Any]]], list[Item]] = decode
        self._ask = ask
        self._unread: deque[list[Any]] = deque()
        self._latest_news: dict[str, Any] | None = None
        self._failure: str | None = None
        self._is_closed = False

    def read_all(self) -> list[Item]:
        """The messages that are there now. If the collector has failed since the last of them, the next read raises."""
        self._fetch("read", {})
        if not self._unread and self._failure:
            raise Error(self._failure)
        return self._pop(len(self._unread))

    def read(self, timeout: float | None = None) -> Item:
        """The next message. Waits while the run is going, for `timeout` seconds of wall time at most.

        Raises TimeoutError after that time, and Error if the run stands or has ended with no message left.
        """
        if (timed := self._read_next(timeout)) is None:
            raise Error(f"{self.path} has no message left, and the run is not going")
        return timed

    def __iter__(self) -> Iterator[Item]:
        """The messages as they come, until the run stands or ends."""
        return iter(lambda: self._read_next(None), None)

    def close(self) -> None:
        """Stops collecting. What has been collected can still be read."""
        self._fetch("stop_collecting", {})
        self._is_closed = True

    def _read_next(self, timeout: float | None) -> Item | None:
        if not self._unread and timeout is not None:
            self._fetch("read", {})
        if not self._unread and not self._failure:
            try:
                self._fetch("read", {"wait": True}, timeout)
            except TimeoutError:
                raise TimeoutError(f"{self.path} has sent nothing in {timeout} s") from None
        if self._unread:
            return self._pop(1)[0]
        if self._failure:
            raise Error(self._failure)
        return None

    def _pop(self, count: int) -> list[Item]:
        """If Ctrl-C interrupts this, no message is lost: all stay unread."""
        entries: list[list[Any]] = []
        try:
            entries.extend(starmap(self._unread.popleft, repeat((), count)))
            return self._decode(entries)
        except BaseException:
            self._unread.extendleft(reversed(entries))
            raise

    def _fetch(self, method: str, params: dict[str, Any], timeout: float | None = None) -> None:
        try:
            if not self._is_closed:
                self._ask(method, params, timeout)
        except Error:
            # What came before the model failed is read first.
            if not self._unread:
                raise

    def _take(self, news: dict[str, Any]) -> None:
        """After Ctrl-C, the same notification may be delivered again."""
        if news is not self._latest_news:
            self._latest_news = news
            self._unread += news["messages"]
        self._failure = news["error"]

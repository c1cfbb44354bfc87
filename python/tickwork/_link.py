"""A connection to a run, and what becomes of it when either side ends."""

import atexit
import os
import socket
import threading
import weakref
from typing import Any

from ._collector import Collector
from ._connection import Closed, Connection
from ._errors import Crash, Error
from ._process import Process

_FINISH_TIMEOUT = 10  # seconds that a run gets to finish when Python is being stopped

_open_links: "weakref.WeakSet[Link]" = weakref.WeakSet()
_open_links_lock = threading.RLock()


class Link:
    def __init__(self, peer: socket.socket, process: Process | None, claim: socket.socket | None = None) -> None:
        self.process = process  # None for a run that was attached to
        self.collectors: dict[int, Collector[Any]] = {}
        self.ending: dict[str, Any] | None = None  # what the run said when it finished
        self._claim = claim  # on the folder of its results, until its process has ended
        self._connection = Connection(peer, self._take_notification)
        self._failure: Error | None = None
        self._is_failure_raised = False
        self._is_closed = False
        with _open_links_lock:
            _open_links.add(self)
        # A run that nobody can reach any more ends as if Python had gone.
        for owned in filter(None, (peer, claim)):
            weakref.finalize(self, owned.close).atexit = False

    def call(self, method: str, params: Any = None, timeout: float | None = None) -> Any:
        if not self._is_closed:
            try:
                return self._connection.call(method, params, timeout)
            except Closed:
                self._note_loss()
            except Error:
                self._is_failure_raised = self._failure is not None
                raise
        if self._failure:
            self._is_failure_raised = True
            raise type(self._failure)(*self._failure.args)
        raise Error("the run has finished" if self.ending else "the simulation has been closed")

    def call_and_halt_if_interrupted(self, method: str, params: Any) -> Any:
        try:
            return self.call(method, params)
        except KeyboardInterrupt:
            self._connection.notify("halt")
            raise

    @property
    def is_open(self) -> bool:
        return not self._is_closed

    @property
    def has_finished_well(self) -> bool:
        return self.ending is not None and self._failure is None

    def finish(self, params: dict[str, Any], timeout: float | None = None) -> dict[str, Any]:
        """Finishes the run, unless it has finished, and waits for its process."""
        try:
            self.ending = self.call("finish", params, timeout)
        except (KeyboardInterrupt, TimeoutError):
            if self.process:
                self.process.kill()
            raise
        except Error:
            if not self.has_finished_well:
                raise
        finally:
            self._release()
        assert self.ending is not None
        return self.ending

    def close(self, cause: str | None = None, is_urgent: bool = False) -> None:
        """Ends a launched run, or leaves an attached one. With a cause, its results are partial and nothing raises."""
        if not self.process or self._is_closed or self._is_failure_raised:
            return self._release()
        try:
            self.finish({"partial": cause}, _FINISH_TIMEOUT if is_urgent else None)
        except (Error, TimeoutError):
            if cause is None:
                raise

    def _take_notification(self, method: str, params: Any) -> None:
        if method == "collected":
            self.collectors[params["collector"]]._take(params)
        elif method == "finished":
            self.ending = params
            self._failure = Error(params["error"]) if params["error"] else None

    def _note_loss(self) -> None:
        if not self.ending and not self._is_closed:
            self._failure = self.process.explain_end() if self.process else Crash("the run's process has gone")
        self._release()

    def _release(self) -> None:
        self._is_closed = True
        with _open_links_lock:
            _open_links.discard(self)
        self._connection.close()
        if self.process:
            self.process.wait()
        if self._claim:
            self._claim.close()

    def disown(self) -> None:
        """In a forked process: refuses every call, and leaves the run to the parent."""
        self._is_closed = True
        self._failure = Error("this simulation belongs to the process that this one was forked from; "
                              "launch or attach in the process that uses it")
        self.process = None
        self._connection.close_forked_copy()
        if self._claim:
            self._claim.close()


@atexit.register
def _close_all() -> None:
    with _open_links_lock:
        links = list(_open_links)
    for link in links:
        link.close("Python has ended", is_urgent=True)


def _disown_all() -> None:
    global _open_links_lock
    _open_links_lock = threading.RLock()  # The thread that may have held it does not exist in this process.
    while _open_links:
        _open_links.pop().disown()


os.register_at_fork(after_in_child=_disown_all)

"""A connection to a run, and what becomes of it when either side ends."""

import atexit
import os
import socket
import weakref
from typing import Any

from ._collector import Collector
from ._connection import Closed, Connection
from ._errors import Crash, Error
from ._process import Process

_PATIENCE = 10  # seconds that a run gets to finish when Python is being stopped

open_links: "weakref.WeakSet[Link]" = weakref.WeakSet()


class Link:
    def __init__(self, peer: socket.socket, process: Process | None) -> None:
        self.process = process  # None for a run that was attached to
        self.collectors: dict[int, Collector] = {}
        self.ending: dict[str, Any] | None = None  # what the run said when it finished
        self.results_key: object = None  # equal for two runs that would write the same files
        self._connection = Connection(peer, self._take_notification)
        self._failure: Error | None = None
        self._is_failure_raised = False
        self._is_closed = False
        self._creator = os.getpid()
        open_links.add(self)
        # A run that nobody can reach any more ends as if Python had gone.
        weakref.finalize(self, peer.close).atexit = False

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
            self.finish({"partial": cause}, _PATIENCE if is_urgent else None)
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
        open_links.discard(self)
        self._connection.close()
        if self.process:
            self.process.wait()

    def close_if_own(self, cause: str) -> None:
        """A forked copy of this process must leave the run to its parent."""
        if self._creator == os.getpid():
            self.close(cause, is_urgent=True)


@atexit.register
def _close_all() -> None:
    for link in list(open_links):
        link.close_if_own("Python has ended")

import contextlib
from types import TracebackType
from typing import Any

from ._errors import Error
from ._inputs import Sender
from ._link import Link
from ._values import Time, encode


class Hold(Sender):
    """Keeps a lock-step run from passing this party's time. `Simulation.hold` gives one.

    Its messages count as the party's. A time must be after the one that the party has advanced to, and a delay counts
    from there. The hold is released at the end of its block. If an exception ends the block, or the client leaves
    without releasing the hold, the party has died and the run fails.
    """

    def __init__(self, link: Link, number: int) -> None:
        super().__init__(link, {"hold": number})
        self._number = number
        self._is_released = False

    def __enter__(self) -> "Hold":
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None,
                 traceback: TracebackType | None) -> None:
        if kind is None:
            return self.release()
        with contextlib.suppress(Error):
            self._release(f"its client raised {kind.__name__}")

    def advance_to(self, time: Time, *, wait: bool = True) -> bool:
        """Lets all events up to and at that time run, and by default waits for them as `wait` does."""
        until = encode(time)
        if wait and type(until) in (int, float):  # This is the inner loop of a bench, so it is spared the encoder.
            return self._advance(f'{{"hold":{self._number},"until":{until},"wait":true}}')
        return self._advance({"hold": self._number, "until": until, "wait": wait})

    def wait(self) -> bool:
        """Waits until the run has caught up with this party. False if it has ended or been halted instead.

        A run that stands goes for as long as a party waits, and then stands again.
        """
        return self._advance({"hold": self._number, "wait": True})

    def release(self) -> None:
        """Lets time go on without this party. What the party has sent is still delivered."""
        self._release(None)

    def _advance(self, params: dict[str, Any] | str) -> bool:
        try:
            return bool(self._link.call_and_halt_if_interrupted("advance", params))
        except Error:
            if not self._link.has_finished_well:
                raise
            return False

    def _release(self, failure: str | None) -> None:
        if not self._is_released and self._link.is_open:
            self._is_released = True
            try:
                self._link.call("release", {"hold": self._number, "failure": failure})
            except Error:
                if not self._link.has_finished_well:
                    raise

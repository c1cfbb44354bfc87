"""JSON-RPC over a socket, for any number of threads."""

import itertools
import json
import select
import socket
import struct
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from ._errors import Error
from ._values import encode

LONGEST_LINE = 16 << 20
_DEEPEST = 500
# Python notices a signal that comes just before a read, or to another thread, only when the read returns.
_LONGEST_READ = struct.pack("ll", 0, 100_000)  # a timeval of 0.1 s

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False, ensure_ascii=False, allow_nan=False,
                           default=encode).encode
_decode = json.JSONDecoder().raw_decode


class TooLarge(Error):
    """The request would not fit a line."""


class Closed(Exception):
    """The connection has ended."""


class Connection:
    """Whichever thread waits for a reply reads the socket, for the others too. There is no thread of its own."""

    def __init__(self, peer: socket.socket, on_notification: Callable[[str, Any], None]) -> None:
        peer.setblocking(True)  # whatever socket.setdefaulttimeout() says
        peer.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, _LONGEST_READ)
        self._socket = peer
        self._on_notification = on_notification
        self._ids = itertools.count(1)
        self._replies: dict[int, Any] = {}  # None while one is awaited
        self._sending = threading.Lock()
        self._receiving = threading.RLock()
        self._pieces = [b""]  # as they were received; only the last can have a line end
        self._unhandled: deque[Any] = deque()
        self._is_line_torn = False
        self._is_closed = False

    def call(self, method: str, params: Any = None, timeout: float | None = None) -> Any:
        """Params that are a string are JSON already."""
        number = next(self._ids)
        replies = self._replies
        replies[number] = None
        try:
            self._send(f'"id":{number},', method, params)
            deadline = None if timeout is None else time.monotonic() + float(timeout)
            while replies[number] is None:
                self._take_turn(number, deadline)
        finally:
            reply = replies.pop(number)
        if "error" in reply:
            raise Error(reply["error"]["message"])
        return reply["result"]

    def notify(self, method: str) -> None:
        self._send("", method, None)

    def close(self) -> None:
        """Wakes any thread that waits, and ends the connection also for processes that were forked from this one."""
        self._is_closed = True
        if self._socket.fileno() >= 0:
            self._socket.shutdown(socket.SHUT_RDWR)
            self._socket.close()

    def close_forked_copy(self) -> None:
        """Leaves the connection open for the process that this one was forked from."""
        self._is_closed = True
        self._socket.close()

    def _send(self, id_member: str, method: str, params: Any) -> None:
        # The program cannot read the id of a line that it fails to parse, so such a call would get no reply.
        try:
            rest = "" if params is None else ',"params":' + (params if type(params) is str else _encode(params))
            line = f'{{"jsonrpc":"2.0",{id_member}"method":"{method}"{rest}}}\n'.encode()
        except UnicodeEncodeError as error:
            raise Error(f"a string has {error.object[error.start]!r}, which is no character; give bytes") from None
        except ValueError as error:
            raise Error(f"the arguments of {method} cannot be sent: {error}") from None
        if len(line) > _DEEPEST:
            _check_limits(line, params)
        with self._sending:
            # After Ctrl-C in the middle of a line, a line end lets the program drop it.
            line = b"\n" + line if self._is_line_torn else line
            self._is_line_torn = True
            try:
                self._socket.sendall(line, socket.MSG_NOSIGNAL)
            except OSError:
                pass  # The program has gone. Reading will give what it sent last, and then the end.
            self._is_line_torn = False

    def _take_turn(self, number: int, deadline: float | None) -> None:
        if deadline is not None and time.monotonic() >= deadline:
            raise TimeoutError
        # Ctrl-C may come the moment that the lock is taken, so only the lock can tell whether this thread has it.
        try:
            if self._receiving.acquire(timeout=0.001) and self._replies[number] is None:
                if deadline is None or self._is_readable_by(deadline):
                    self._receive()
        finally:
            try:
                self._receiving.release()
            except RuntimeError:
                pass

    def _is_readable_by(self, deadline: float) -> bool:
        if self._is_closed or self._has_whole_line():
            return True
        poller = select.poll()
        poller.register(self._socket, select.POLLIN)
        return bool(poller.poll(min(max(deadline - time.monotonic(), 0), 3600) * 1000))

    def _has_whole_line(self) -> bool:
        return bool(self._unhandled) or b"\n" in self._pieces[-1]

    def _receive(self) -> None:
        """Ctrl-C may come at any point, so nothing is dropped before the next stage has it."""
        if not self._has_whole_line():
            try:
                # Python looks for no signal between the two calls of this form.
                self._pieces.extend(map(self._socket.recv, (1 << 16,)))
            except BlockingIOError:
                return
            except OSError:
                raise Closed from None
            if not self._pieces[-1]:
                raise Closed
        if not self._unhandled and b"\n" in self._pieces[-1]:
            *lines, rest = b"".join(self._pieces).split(b"\n")
            self._unhandled, self._pieces[:] = deque([_decode(line.decode())[0] for line in lines]), [rest]
        while self._unhandled:
            message = self._unhandled[0]
            if "method" in message:
                self._on_notification(message["method"], message["params"])
            elif message["id"] in self._replies:
                self._replies[message["id"]] = message
            self._unhandled.popleft()
            if message.get("id", 0) is None and message["error"]["code"] > 0:  # The run has no room for this client.
                raise Error(message["error"]["message"])


def _check_limits(line: bytes, params: Any) -> None:
    if len(line) > LONGEST_LINE:
        raise TooLarge(f"a request may have {LONGEST_LINE >> 20} MiB at most, and this one has {len(line)} bytes")
    level = [params]
    for _ in range(_DEEPEST + 3):
        level = [item for parent in level for item in (parent.values() if isinstance(parent, dict) else parent)
                 if isinstance(item, (dict, list))]
        if not level:
            return
    raise Error(f"a value may be nested {_DEEPEST} deep at most")

"""A socket whose every read and write is held to one deadline. It knows no protocol."""

import select
import socket
import ssl
import time
from collections.abc import Callable
from typing import TypeVar

from channels import writes

T = TypeVar("T")


class TimedSocket:
    """It does not block. A socket with a timeout polls, waits for the GIL, and only then writes:
    a process that was frozen in between would wake up and send, long after its lease."""

    def __init__(self, connected: socket.socket, deadline: float) -> None:
        connected.setblocking(False)
        self.socket = connected
        self.deadline = deadline  # On `time.monotonic()`. Past it, calls raise TimeoutError.

    def read(self) -> bytes:
        """Whatever comes next. Empty once the other side has hung up."""
        return self._before_deadline(lambda: self.socket.recv(65536), select.POLLIN)

    def read_if_ready(self) -> bytes | None:
        try:
            return self.socket.recv(65536)
        except (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError):
            return None

    def write(self, data: bytes, on_writing: Callable[[], None] | None = None) -> None:
        """`on_writing` is called after the deadline's last check, just before bytes may leave."""
        unsent = memoryview(data)

        def write_some() -> int:
            if time.monotonic() + writes.seconds_suspended() >= self.deadline:
                raise TimeoutError
            if on_writing:
                on_writing()
            return self.socket.send(unsent)

        while unsent:
            unsent = unsent[self._before_deadline(write_some, select.POLLOUT) :]

    def start_tls(self, context: ssl.SSLContext, host: str) -> None:
        secured = context.wrap_socket(
            self.socket, server_hostname=host, do_handshake_on_connect=False
        )
        self.socket = secured
        self._before_deadline(secured.do_handshake, select.POLLIN)

    def is_ready(self, event: int, seconds: float) -> bool:
        """Waits that long at most for one of `select.poll`'s events."""
        poller = select.poll()
        poller.register(self.socket, event)
        return bool(poller.poll(min(max(seconds, 0), 3600) * 1000))

    def _before_deadline(self, operation: Callable[[], T], event: int) -> T:
        while (seconds := self.deadline - time.monotonic()) > 0:
            try:
                return operation()
            except BlockingIOError:
                needed = event
            except ssl.SSLWantReadError:
                needed = select.POLLIN
            except ssl.SSLWantWriteError:
                needed = select.POLLOUT
            self.is_ready(needed, seconds)
        raise TimeoutError

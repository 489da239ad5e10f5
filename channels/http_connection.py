"""One open connection: a request out and its answer back, both held to a deadline."""

import select
import socket
import ssl
import time
from collections.abc import Callable
from typing import TypeVar

from httptools import HttpResponseParser

from channels import writes

T = TypeVar("T")

_MAX_ANSWER_BYTES = 32 * 1024 * 1024


class ResponseReader:
    """Filled in by the parser's callbacks. It parses several times faster than `http.client`."""

    def __init__(self) -> None:
        self.status = 0
        self.headers: dict[str, str] = {}
        self.body = b""
        self.is_complete = self.keeps_alive = False
        self._parts: list[bytes] = []

    def read_from(self, read: Callable[[], bytes]) -> None:
        self._parser, size = HttpResponseParser(self), 0
        while not self.is_complete:
            data = read()
            size += len(data)
            has_framing = "content-length" in self.headers or "transfer-encoding" in self.headers
            if size > _MAX_ANSWER_BYTES or (not data and (has_framing or self.status < 200)):
                raise ConnectionError
            if not data:
                break  # Without framing, the body ends where the connection does.
            self._parser.feed_data(data)
        self.body = b"".join(self._parts)
        del self._parser

    def on_message_begin(self) -> None:
        if self.is_complete:
            raise ConnectionError  # Two answers to one request: neither can be trusted.
        self.headers.clear()

    def on_header(self, name: bytes, value: bytes) -> None:
        self.headers[name.decode("latin-1").lower()] = value.decode("latin-1").strip()

    def on_headers_complete(self) -> None:
        self.status = self._parser.get_status_code()

    def on_body(self, part: bytes) -> None:
        self._parts.append(part)

    def on_message_complete(self) -> None:
        self.is_complete = self.status >= 200  # After an interim answer, the real one follows.
        self.keeps_alive = self.is_complete and self._parser.should_keep_alive()


class HttpConnection:
    """The socket does not block. One with a timeout polls, waits for the GIL, and only then writes:
    a process that was frozen in between would wake up and send, long after its lease."""

    def __init__(self, connected: socket.socket) -> None:
        connected.setblocking(False)
        self.has_written = False
        self.idle_since = 0.0
        self._socket = connected
        self._deadline = 0.0
        self._poller = select.poll()

    def exchange(self, request: bytes, deadline: float) -> ResponseReader:
        self._deadline, self.has_written = deadline, False
        unsent = memoryview(request)

        def write() -> int:
            if time.monotonic() + writes.seconds_suspended() >= deadline:
                raise TimeoutError
            self.has_written = True
            writes.note_a_write()
            return self._socket.send(unsent)

        def read() -> bytes:
            return self._before_deadline(lambda: self._socket.recv(65536), select.POLLIN)

        while unsent:
            unsent = unsent[self._before_deadline(write, select.POLLOUT) :]
        self._wait_for(select.POLLIN, deadline - time.monotonic())
        answer = ResponseReader()
        answer.read_from(read)
        return answer

    def has_hung_up(self) -> bool:
        return self._wait_for(select.POLLIN, 0)

    def close(self) -> None:
        self._socket.close()

    def _before_deadline(self, operation: Callable[[], T], event: int) -> T:
        while time.monotonic() < self._deadline:
            try:
                return operation()
            except BlockingIOError:
                needed = event
            except ssl.SSLWantReadError:
                needed = select.POLLIN
            except ssl.SSLWantWriteError:
                needed = select.POLLOUT
            self._wait_for(needed, self._deadline - time.monotonic())
        raise TimeoutError

    def _wait_for(self, event: int, seconds: float) -> bool:
        self._poller.register(self._socket, event)
        return bool(self._poller.poll(min(max(seconds, 0), 3600) * 1000))

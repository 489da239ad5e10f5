"""One open connection: a request out and its answer back, both held to a deadline."""

import select
import socket
import time
from collections.abc import Callable

from httptools import HttpResponseParser

from channels import writes
from channels.timed_socket import TimedSocket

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
    def __init__(self, connected: socket.socket) -> None:
        self.has_written = False
        self.idle_since = 0.0
        self._link = TimedSocket(connected, deadline=0)

    def exchange(self, request: bytes, deadline: float) -> ResponseReader:
        self._link.deadline, self.has_written = deadline, False
        self._link.write(request, self._note_a_write)
        self._link.is_ready(select.POLLIN, deadline - time.monotonic())  # Saves a read in vain.
        answer = ResponseReader()
        answer.read_from(self._link.read)
        return answer

    def has_hung_up(self) -> bool:
        return self._link.is_ready(select.POLLIN, 0)

    def close(self) -> None:
        self._link.socket.close()

    def _note_a_write(self) -> None:
        self.has_written = True
        writes.note_a_write()

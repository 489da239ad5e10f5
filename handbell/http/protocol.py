"""One HTTP connection, with the limits that uvicorn lacks.

uvicorn limits neither the size of headers, nor the time that a call takes to arrive, nor the calls
that are sent ahead of their turn. Its own limit on connections would shut out good callers too.
"""

import asyncio
import resource
from contextlib import suppress
from typing import Any

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from handbell.http.pacing import Turns, is_trusted
from handbell.http.problems import problem

MAX_HEAD_BYTES = 64 * 1024
MAX_HEADERS = 200
MAX_PARAMETERS = 1000
UPLOAD_SECONDS = 30

_MAX_STRANGERS = 1000
_MAX_CALLS_AHEAD = 32
# Small reads keep one caller from holding the loop, or filling memory before it can be paused.
_READ_BYTES = 16 * 1024
# A caller that is still sending would lose its refusal if we hung up, so we read on for a while.
_LINGER_SECONDS = 2
_MAX_UNWANTED_BYTES = 16 * 1024 * 1024
# Each piece of a chunked body takes time, however small it is.
_MAX_PIECES_WITHOUT_A_KEY = 1024


class Listener:
    """What the connections of one server share. They all run on its one thread."""

    def __init__(self, turns: Turns, upload_seconds: int) -> None:
        self.turns = turns
        self.upload_seconds = upload_seconds
        self.buffer = memoryview(bytearray(256 * 1024))
        self.strangers: dict[LimitedProtocol, None] = {}  # They showed no key yet. Oldest first.
        open_files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        is_unlimited = open_files == resource.RLIM_INFINITY
        self._room = _MAX_STRANGERS if is_unlimited else min(_MAX_STRANGERS, open_files // 2)

    def admit(self, connection: "LimitedProtocol") -> None:
        """When it is full, the oldest makes room, since the newest may have a key."""
        self.strangers[connection] = None
        if len(self.strangers) > self._room:
            oldest = next(iter(self.strangers))
            del self.strangers[oldest]
            # One whose first call is still open, as a stream is, only leaves the list.
            if not oldest.has_shown_a_key():
                oldest.transport.abort()


class LimitedProtocol(HttpToolsProtocol, asyncio.BufferedProtocol):
    def __init__(self, listener: Listener, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._listener = listener
        self._head_bytes = 0  # Also counts a chunked body's trailers and the sizes of its chunks.
        self._is_in_body = False
        self._is_refused = False
        self._seconds_waited = 0
        self._unwanted_bytes = 0
        self._pieces = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._timer = self.loop.call_later(1, self._count_a_second)
        self._listener.admit(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        self._listener.strangers.pop(self, None)
        super().connection_lost(exc)

    def has_shown_a_key(self) -> bool:
        return self.cycle is not None and is_trusted(self.cycle.scope)

    # Reading

    def get_buffer(self, sizehint: int) -> memoryview:
        if self._is_refused:
            return self._listener.buffer
        return self._listener.buffer[: min(_READ_BYTES, MAX_HEAD_BYTES - self._head_bytes)]

    def buffer_updated(self, nbytes: int) -> None:
        if self._is_in_crumbs():
            self._refuse(413, "the body comes in too many pieces")
        if self._is_refused:
            self._drop(nbytes)
            return
        self._head_bytes += nbytes
        self.data_received(bytes(self._listener.buffer[:nbytes]))
        if self._head_bytes >= MAX_HEAD_BYTES:
            self._refuse(431, "the request line and headers are over the size limit of 64 KiB")
        elif self._is_in_crumbs():
            # A `/v1` route reads on only once its key is known to be good.
            self.flow.pause_reading()
            self._listener.turns.take(calls=4)

    def _is_in_crumbs(self) -> bool:
        return self._pieces > _MAX_PIECES_WITHOUT_A_KEY and not self.has_shown_a_key()

    def on_header(self, name: bytes, value: bytes) -> None:
        if len(self.headers) < MAX_HEADERS:
            super().on_header(name, value)
        else:
            self._refuse(431, f"the call is past the limit of {MAX_HEADERS} headers")

    def on_headers_complete(self) -> None:
        if self.url.count(b"&") >= MAX_PARAMETERS:
            self._refuse(414, f"the address is past the limit of {MAX_PARAMETERS:,} parameters")
        if len(self.pipeline) >= _MAX_CALLS_AHEAD:
            self._refuse(429, "too many calls were sent ahead of their answers")
        if not self._is_refused:
            super().on_headers_complete()
            self._head_bytes, self._is_in_body = 0, True

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        self._pieces += 1
        if self._is_refused or self.cycle.response_complete:
            self._drop(len(body))
        else:
            super().on_body(body)

    def on_message_complete(self) -> None:
        if not self._is_refused:
            self._head_bytes, self._is_in_body = 0, False
            self._seconds_waited = self._unwanted_bytes = self._pieces = 0
            super().on_message_complete()

    def on_response_complete(self) -> None:
        if self.has_shown_a_key():
            self._listener.strangers.pop(self, None)
        super().on_response_complete()

    def _drop(self, size: int) -> None:
        self._unwanted_bytes += size
        if self._unwanted_bytes > _MAX_UNWANTED_BYTES:
            self.transport.abort()

    # Time

    def _waits_for_caller(self) -> bool:
        """Time that a call spends waiting for us is not held against it."""
        if self.flow.write_paused or self.transport.is_closing():
            return True  # It is not reading its answer.
        if self.cycle is None or self.cycle.response_complete:
            return True
        waits_for_us = self.flow.read_paused or self.cycle.waiting_for_100_continue
        return self._is_in_body and not waits_for_us

    def _count_a_second(self) -> None:
        self._timer = self.loop.call_later(1, self._count_a_second)
        if not self._waits_for_caller():
            return
        self._seconds_waited += 1
        limit = self._listener.upload_seconds
        if self._seconds_waited <= limit:
            return
        if self.flow.write_paused or self.transport.is_closing():
            self.transport.abort()
        elif self._is_in_body or self._head_bytes:
            self._refuse(408, f"the call did not arrive within the time limit of {limit} seconds")
        else:
            self.transport.close()

    # Refusing

    def send_400_response(self, msg: str) -> None:
        self._refuse(400, "the call is not valid HTTP")

    def _refuse(self, status: int, detail: str) -> None:
        """Nothing more is taken from this connection."""
        if self._is_refused:
            return
        self._is_refused = True
        cycle = self.cycle
        if self._is_in_body:
            if cycle.response_started or self.pipeline:
                self.transport.close()  # A refusal would be taken for another call's answer.
                return
            cycle.disconnected = True  # The route stops reading, and its own answer is dropped.
            cycle.waiting_for_100_continue = False
            cycle.message_event.set()
        elif cycle is not None and not cycle.response_complete:
            cycle.keep_alive = False  # The calls before it get their answers, and then we close.
            return
        self.flow.pause_reading()
        self.loop.call_later(self._listener.turns.take(calls=2), self._answer, status, detail)

    def _answer(self, status: int, detail: str) -> None:
        if self.transport.is_closing():
            return
        answer = problem(status, detail, {"Connection": "close"})
        headers = b"".join(b"%s: %s\r\n" % header for header in answer.raw_headers)
        self.transport.write(STATUS_LINE[status] + headers + b"\r\n" + answer.body)
        with suppress(OSError):  # The caller may have gone.
            self.transport.write_eof()
        self.flow.resume_reading()
        self.loop.call_later(_LINGER_SECONDS, self.transport.abort)

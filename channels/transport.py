"""HTTP for providers: one try, one total deadline, and a failure that says if anything left.

Common clients retry or redirect unasked, time each read but not the whole call, and raise one
error for both "never connected" and "connected, then lost". Each of those can repeat a message.
"""

import http.client
import io
import select
import socket
import ssl
import threading
import time
import urllib.request
from base64 import b64encode
from collections.abc import Mapping
from concurrent.futures import Future
from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from channels.adapter import MAX_DELAY_SECONDS, CallFailed
from notices.outcome import Kind, Outcome

# A connection that the server is just closing would turn a send into a doubt.
_IDLE_SECONDS = 2.0
_MAX_ANSWER_BYTES = 32 * 1024 * 1024


class Response(NamedTuple):
    status: int
    headers: dict[str, str]  # Names in lower case.
    body: bytes

    def time_in(self, header: str) -> float | None:
        try:
            moment = parsedate_to_datetime(self.headers.get(header, ""))
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        except (ValueError, OverflowError):
            return None

    def retry_after(self) -> float | None:
        """Seconds, or None if the header is absent or unusable."""
        try:
            seconds = float(self.headers.get("retry-after", ""))
        except ValueError:
            seconds = (self.time_in("retry-after") or 0) - (self.time_in("date") or time.time())
        return seconds if 0 < seconds <= MAX_DELAY_SECONDS else None


class Transport:
    """Kept-alive connections to one host."""

    def __init__(self, base_url: str) -> None:
        self._url = urlsplit(base_url)
        self._idle: list[_Idle] = []
        self._lock = threading.Lock()

    def request(
        self,
        method: str,
        path: str,
        headers: Mapping[str, str],
        body: bytes | None,
        deadline: float,
    ) -> Response:
        """`path` follows the base URL's. `deadline` is on `time.monotonic()`.

        Raises `CallFailed`: retry if no request can have left, and unknown if one may have.
        """
        connection, wire = self._idle_connection() or self._connect(deadline)
        wire.deadline, wire.has_written = deadline, False
        try:
            connection.request(method, f"{self._url.path.rstrip('/')}/{path}", body, headers)
            with connection.getresponse() as answer:
                content = answer.read(_MAX_ANSWER_BYTES)
                if answer.length or answer.read(1):
                    raise http.client.IncompleteRead(b"")
        except Exception as error:
            wire.socket.close()
            code = "timeout" if isinstance(error, TimeoutError) else "connection_lost"
            kind = Kind.UNKNOWN if wire.has_written else Kind.RETRY
            raise CallFailed(Outcome(kind, code)) from None
        # After an interim answer the real one is still to come, and the next call would read it.
        if answer.will_close or answer.status < 200:
            wire.socket.close()
        else:
            with self._lock:
                self._idle.append(_Idle(time.monotonic(), connection, wire))
        names = {name.lower(): value for name, value in answer.headers.raw_items()}
        return Response(answer.status, names, content)

    def _idle_connection(self) -> "_Connected | None":
        while True:
            with self._lock:
                while self._idle and self._idle[0].since < time.monotonic() - _IDLE_SECONDS:
                    self._idle.pop(0).wire.socket.close()
                if not self._idle:
                    return None
                _, connection, wire = self._idle.pop()
            if not wire.has_hung_up():
                return connection, wire
            wire.socket.close()

    def _connect(self, deadline: float) -> "_Connected":
        # On a thread of its own, since nothing else can put a time limit on a DNS look-up.
        connecting: Future[_Connected] = Future()

        def connect() -> None:
            try:
                connection = self._new_connection(max(deadline - time.monotonic(), 0.001))
                connection.connect()
                wire = connection.sock = _Wire(connection.sock)
                connecting.set_result((connection, wire))
            except Exception as error:
                connecting.set_exception(error)

        threading.Thread(target=connect, daemon=True).start()
        try:
            return connecting.result(max(deadline - time.monotonic(), 0))
        except (OSError, ValueError, http.client.HTTPException) as error:
            code = next((code for kind, code in _CONNECT_CODES if isinstance(error, kind)), None)
            raise CallFailed(Outcome(Kind.RETRY, code or "connection_failed")) from None

    def _new_connection(self, timeout: float) -> http.client.HTTPConnection:
        host, port = self._url.hostname or "", self._url.port
        if self._url.scheme == "http":
            return http.client.HTTPConnection(host, port or 80, timeout)
        proxy_url = urllib.request.getproxies().get("https")
        if not proxy_url or urllib.request.proxy_bypass(host):
            return self._over_tls(host, port or 443, timeout)
        proxy = urlsplit(proxy_url if "://" in proxy_url else f"http://{proxy_url}")
        tunnel = self._over_tls(proxy.hostname or "", proxy.port or 80, timeout)
        login = basic_auth(unquote(proxy.username or ""), unquote(proxy.password or ""))
        tunnel.set_tunnel(
            host, port or 443, {"Proxy-Authorization": login} if proxy.username else {}
        )
        return tunnel

    def _over_tls(self, host: str, port: int, timeout: float) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection(host, port, timeout=timeout, context=self._tls)

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return ssl.create_default_context()


_CONNECT_CODES = (
    (ConnectionRefusedError, "connection_refused"),
    (socket.gaierror, "dns_failure"),
    (ssl.SSLError, "tls_failure"),
    (TimeoutError, "connect_timeout"),
)


def basic_auth(user: str, password: str) -> str:
    return "Basic " + b64encode(f"{user}:{password}".encode()).decode()


class _Wire:
    """Stands in for the socket in `http.client`, and holds every read and write to a deadline."""

    def __init__(self, connected: socket.socket) -> None:
        self.socket = connected
        self.deadline = 0.0
        self.has_written = False
        self._poller = select.poll()
        self._poller.register(connected, select.POLLIN)

    def has_hung_up(self) -> bool:
        return bool(self._poller.poll(0))

    def before_deadline(self) -> socket.socket:
        self.socket.settimeout(max(self.deadline - time.monotonic(), 0.001))
        # Checked last: a process that was frozen must not wake up and send.
        if time.monotonic() >= self.deadline:
            raise TimeoutError
        return self.socket

    def sendall(self, data: bytes) -> None:
        ready = self.before_deadline()
        self.has_written = True
        ready.sendall(data)

    def makefile(self, mode: str) -> io.BufferedReader:
        return io.BufferedReader(_Reader(self))

    def close(self) -> None:
        """`http.client` calls this before it has read a last answer. `Transport` does it after."""


class _Reader(io.RawIOBase):
    def __init__(self, wire: _Wire) -> None:
        self._wire = wire

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._wire.before_deadline().recv_into(buffer)


_Connected = tuple[http.client.HTTPConnection, _Wire]


class _Idle(NamedTuple):
    since: float
    connection: http.client.HTTPConnection
    wire: _Wire

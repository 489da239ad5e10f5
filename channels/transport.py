"""HTTP for providers: one try, one total deadline, and a failure that says if anything left.

Common clients retry or redirect unasked, time each read but not the whole call, and raise one
error for both "never connected" and "connected, then lost". Each of those can repeat a message.
"""

import os
import socket
import ssl
import threading
import time
from base64 import b64encode
from collections.abc import Mapping
from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import cached_property, partial
from typing import NamedTuple
from urllib.parse import urlsplit

from channels.adapter import MAX_DELAY_SECONDS, CallFailed, NothingWritten
from channels.dialer import Address, Dialer, seconds_left
from channels.http_connection import HttpConnection
from channels.proxy import Proxy, proxy_for
from notices.errors import SetupError
from notices.outcome import Kind, Outcome

# A connection that the server is just closing would turn a send into a doubt.
_IDLE_SECONDS = 2.0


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


class _Link(NamedTuple):
    """An open connection, and where it leads."""

    connection: HttpConnection
    dialer: Dialer
    address: Address


class Transport:
    """Kept-alive connections to one host."""

    def __init__(self, base_url: str) -> None:
        self._url = urlsplit(base_url)
        self._idle: list[_Link] = []
        self._dialers: dict[tuple[str, int], Dialer] = {}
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

        Raises `CallFailed`: unknown if a request may have left. Otherwise it is retry, or blocked
        if the proxy's setting or login is at fault.
        """
        request = self._head(method, path, headers, body) + (body or b"")
        link = self._idle_link() or self._connect(deadline)
        connection = link.connection
        try:
            answer = connection.exchange(request, deadline)
        except Exception as error:
            connection.close()
            link.dialer.avoid(link.address)
            code = "timeout" if isinstance(error, TimeoutError) else "connection_lost"
            if connection.has_written:
                raise CallFailed(Outcome(Kind.UNKNOWN, code)) from None
            raise NothingWritten(Outcome(Kind.RETRY, code)) from None
        if answer.keeps_alive:
            with self._lock:
                connection.idle_since = time.monotonic()
                self._idle.append(link)
        else:
            connection.close()
        return Response(answer.status, answer.headers, answer.body)

    def _head(
        self, method: str, path: str, headers: Mapping[str, str], body: bytes | None
    ) -> bytes:
        lines = [
            f"{method} {self._url.path.rstrip('/')}/{path} HTTP/1.1",
            f"Host: {self._url.netloc}",
            "Accept-Encoding: identity",
            *([f"Content-Length: {len(body or b'')}"] if body or method != "GET" else []),
            *(f"{name}: {value}" for name, value in headers.items()),
        ]
        text = "".join(lines)
        if not (text.isascii() and text.isprintable()) or " " in path:
            raise NothingWritten(Outcome(Kind.RETRY, "malformed_request"))
        return "\r\n".join([*lines, "", ""]).encode()

    def _idle_link(self) -> _Link | None:
        while True:
            with self._lock:
                too_old = time.monotonic() - _IDLE_SECONDS
                while self._idle and self._idle[0].connection.idle_since < too_old:
                    self._idle.pop(0).connection.close()
                if not self._idle:
                    return None
                link = self._idle.pop()
            if not link.connection.has_hung_up():
                return link
            link.connection.close()

    def _connect(self, deadline: float) -> _Link:
        try:
            proxy = proxy_for(self._url.geturl(), os.environ)
            first_hop = (proxy.host, proxy.port) if proxy else self._provider
            dialer = self._dialers.setdefault(first_hop, Dialer(*first_hop))
            connected, address = dialer.connect(deadline, partial(self._handshake, proxy))
        except SetupError:
            raise NothingWritten(Outcome(Kind.BLOCKED, "unusable_proxy")) from None
        except (OSError, ValueError) as error:
            code = next((code for kind, code in _CONNECT_CODES if isinstance(error, kind)), None)
            raise NothingWritten(Outcome(Kind.RETRY, code or "connection_failed")) from None
        return _Link(HttpConnection(connected), dialer, address)

    def _handshake(
        self, proxy: Proxy | None, connection: socket.socket, deadline: float
    ) -> socket.socket:
        if self._url.scheme == "http":
            return connection
        host, port = self._provider
        if proxy:
            proxy.open_tunnel(connection, host, port, deadline)
        tls = self._tls  # Its first use takes a while, which must come off the time that is left.
        connection.settimeout(seconds_left(deadline))  # It covers the whole handshake.
        return tls.wrap_socket(connection, server_hostname=host)

    @property
    def _provider(self) -> tuple[str, int]:
        usual_port = 80 if self._url.scheme == "http" else 443
        return self._url.hostname or "", self._url.port or usual_port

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

"""HTTP for providers: one try, one total deadline, and a failure that says if anything left.

Common clients retry or redirect unasked, time each read but not the whole call, and raise one
error for both "never connected" and "connected, then lost". Each of those can repeat a message.
"""

import http.client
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
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from channels.adapter import MAX_DELAY_SECONDS, CallFailed
from channels.wire import Wire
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


class Transport:
    """Kept-alive connections to one host."""

    def __init__(self, base_url: str) -> None:
        self._url = urlsplit(base_url)
        self._idle: list[Wire] = []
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
        request = self._head(method, path, headers, body) + (body or b"")
        wire = self._idle_wire() or self._connect(deadline)
        try:
            answer = wire.exchange(request, deadline)
        except Exception as error:
            wire.close()
            code = "timeout" if isinstance(error, TimeoutError) else "connection_lost"
            kind = Kind.UNKNOWN if wire.has_written else Kind.RETRY
            raise CallFailed(Outcome(kind, code)) from None
        if answer.keeps_alive:
            with self._lock:
                wire.idle_since = time.monotonic()
                self._idle.append(wire)
        else:
            wire.close()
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
            raise CallFailed(Outcome(Kind.RETRY, "malformed_request"))
        return "\r\n".join([*lines, "", ""]).encode()

    def _idle_wire(self) -> Wire | None:
        while True:
            with self._lock:
                while self._idle and self._idle[0].idle_since < time.monotonic() - _IDLE_SECONDS:
                    self._idle.pop(0).close()
                if not self._idle:
                    return None
                wire = self._idle.pop()
            if not wire.has_hung_up():
                return wire
            wire.close()

    def _connect(self, deadline: float) -> Wire:
        # On a thread of its own, since nothing else can put a time limit on a DNS look-up.
        connecting: Future[Wire] = Future()

        def connect() -> None:
            try:
                connection = self._new_connection(max(deadline - time.monotonic(), 0.001))
                connection.connect()
                connecting.set_result(Wire(connection.sock))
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

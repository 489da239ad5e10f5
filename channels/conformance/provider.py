"""A loopback socket that reads HTTP requests, and answers as badly as it is told to."""

import http.client
import json
import socket
import struct
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self


class Exchange(NamedTuple):
    """One request, read whole, and the socket that awaits its answer."""

    target: str
    headers: http.client.HTTPMessage
    body: bytes
    socket: socket.socket
    closing: threading.Event

    def quoted(self) -> str:
        return f"{self.target} {self.headers} {self.body.decode(errors='replace')}"


Behaviour = Callable[[Exchange], object]


@dataclass(frozen=True)
class Reply:
    """An HTTP answer. A body that is not bytes is sent as JSON."""

    status: int
    body: Any = b""
    headers: Mapping[str, str] = field(default_factory=dict)

    def encoded(self) -> bytes:
        body = self.body if isinstance(self.body, bytes) else json.dumps(self.body).encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(body), **self.headers}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        reason = http.client.responses.get(self.status, "Unknown")
        return f"HTTP/1.1 {self.status} {reason}\r\n{lines}\r\n".encode() + body

    def __call__(self, exchange: Exchange) -> None:
        exchange.socket.sendall(self.encoded())


def hang_up_after(data: bytes = b"") -> Behaviour:
    def behave(exchange: Exchange) -> None:
        exchange.socket.sendall(data)
        exchange.socket.shutdown(socket.SHUT_RDWR)

    return behave


def reset(exchange: Exchange) -> None:
    exchange.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    raise ConnectionAbortedError


def say_nothing(exchange: Exchange) -> None:
    exchange.closing.wait()


def drip_after(data: bytes) -> Behaviour:
    """Never pauses for long enough to trip a timeout on one read, and never ends."""

    def behave(exchange: Exchange) -> None:
        exchange.socket.sendall(data)
        while not exchange.closing.wait(0.02):
            exchange.socket.sendall(b" ")

    return behave


class Provider:
    """Records every request, except those that `aside` answers by the end of their path."""

    def __init__(self, behaviour: Behaviour, aside: Mapping[str, Reply] | None = None) -> None:
        self.behaviour = behaviour
        self.aside = aside or {}
        self.requests: list[Exchange] = []
        self.connections: list[socket.socket] = []
        self._closing = threading.Event()
        # Until `listen`, the port is held and connections to it are refused.
        self._listener = socket.socket()
        self._listener.bind(("127.0.0.1", 0))
        self.port: int = self._listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._closing.set()
        for each in (self._listener, *self.connections):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def listen(self) -> Self:
        self._listener.listen(128)
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                connection, _ = self._listener.accept()
                self.connections.append(connection)
                threading.Thread(target=self._serve, args=[connection], daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        with suppress(OSError), connection, connection.makefile("rb") as stream:
            while len(first_line := stream.readline().decode("latin-1").split()) == 3:
                target, headers = first_line[1], http.client.parse_headers(stream)
                body = stream.read(int(headers.get("Content-Length", 0)))
                exchange = Exchange(target, headers, body, connection, self._closing)
                path = target.partition("?")[0]
                aside = [reply for end, reply in self.aside.items() if path.endswith(end)]
                if not aside:
                    self.requests.append(exchange)
                (aside[0] if aside else self.behaviour)(exchange)

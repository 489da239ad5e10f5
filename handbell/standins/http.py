"""Just enough HTTP/1.1 for the stand-ins: full control of the bytes, at little cost a call."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from http.client import responses
from typing import cast
from urllib.parse import parse_qsl


@dataclass(slots=True)
class Request:
    verb: str
    path: str
    query: str
    headers: dict[str, str]  # names in lower case
    body: bytes

    def form(self) -> dict[str, str]:
        pairs = parse_qsl(self.query, keep_blank_values=True)
        pairs += parse_qsl(self.body.decode(errors="replace"), keep_blank_values=True)
        return dict(pairs)


@dataclass(slots=True)
class Response:
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def json(cls, status: int, content: object) -> "Response":
        headers = {"Content-Type": "application/json; charset=utf-8"}
        return cls(status, json.dumps(content).encode(), headers)


class ServerConnection(asyncio.Protocol):
    """One client's socket. Hands over one request at a time, and the next once it is answered."""

    def __init__(
        self,
        on_request: Callable[["ServerConnection", Request], None],
        open_connections: set["ServerConnection"],
    ) -> None:
        self.hung_up: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._on_request = on_request
        self._open_connections = open_connections
        self._buffer = b""
        self._busy = False
        self._keep_alive = True

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._open_connections.add(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self._open_connections.discard(self)
        self.hung_up.set_result(None)

    def data_received(self, data: bytes) -> None:
        self._buffer += data
        self._read_next()

    @property
    def is_open(self) -> bool:
        return not self._transport.is_closing()

    def close(self) -> None:
        self._transport.abort()

    def send(self, response: Response) -> None:
        if self.is_open:
            self._transport.write(self._encode(response))
            self._finish()

    async def drip(self, response: Response, seconds: float) -> None:
        data = self._encode(response)
        clock = asyncio.get_running_loop().time
        began = clock()
        for sent in range(len(data)):
            await asyncio.sleep(began + seconds * (sent + 1) / len(data) - clock())
            if not self.is_open:
                return
            self._transport.write(data[sent : sent + 1])
        self._finish()

    def _encode(self, response: Response) -> bytes:
        headers = dict(response.headers)
        if "content-length" in map(str.lower, headers):
            self._keep_alive = False  # the length may be a lie, so closing has to end the body
        else:
            headers["Content-Length"] = str(len(response.body))
        if not self._keep_alive:
            headers["Connection"] = "close"
        reason = responses.get(response.status, "Unknown")
        lines = "".join([f"{name}: {value}\r\n" for name, value in headers.items()])
        return f"HTTP/1.1 {response.status} {reason}\r\n{lines}\r\n".encode() + response.body

    def _finish(self) -> None:
        if self._keep_alive:
            self._busy = False
            self._read_next()
        else:
            self._transport.close()

    def _read_next(self) -> None:
        if self._busy:
            return
        try:
            request, self._buffer = _parse(self._buffer)
        except ValueError:
            self._keep_alive = False
            self.send(Response(400))
            return
        if request is not None:
            self._busy = True
            self._keep_alive = request.headers.get("connection", "").lower() != "close"
            self._on_request(self, request)


def _parse(data: bytes) -> tuple[Request | None, bytes]:
    """Split off the first request if all of it has come. Raises ValueError for nonsense."""
    head, blank_line, rest = data.partition(b"\r\n\r\n")
    if not blank_line:
        return None, data
    first_line, *lines = head.decode("latin-1").split("\r\n")
    verb, target, _version = first_line.split(" ")
    headers = {}
    for line in lines:
        name, _, value = line.partition(":")
        headers[name.lower()] = value.strip()
    length = int(headers.get("content-length", 0))
    if length < 0 or "transfer-encoding" in headers:
        raise ValueError("a body needs a Content-Length")
    if len(rest) < length:
        return None, data
    path, _, query = target.partition("?")
    return Request(verb, path, query, headers, rest[:length]), rest[length:]

"""Clients that post one call after another. They share the cores, so they do very little."""

import json
import selectors
import socket
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack

from bench.installation import Json
from bench.provider import BrokenRound

_PATIENCE_SECONDS = 60


def calls_of(requests: Sequence[Json], headers: Mapping[str, str]) -> list[bytes]:
    fixed = {"Host": "127.0.0.1", "Content-Type": "application/json", **headers}
    head = "POST /v1/requests HTTP/1.1\r\n" + "".join(f"{n}: {v}\r\n" for n, v in fixed.items())
    bodies = map(json.dumps, requests)
    return [f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode() for body in bodies]


def post(port: int, calls: Sequence[bytes], clients: int, gap_seconds: float = 0) -> list[float]:
    """Returns the seconds that each call took. Every answer must be 202."""
    unsent, took = list(reversed(calls)), list[float]()
    with ExitStack() as stack:
        selector = stack.enter_context(selectors.DefaultSelector())
        for _ in range(min(clients, len(calls))):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
            client = _Client(connection)
            selector.register(connection, selectors.EVENT_READ, client)
            client.send(unsent.pop())
        while len(took) < len(calls):
            if not (ready := selector.select(_PATIENCE_SECONDS)):
                raise BrokenRound("the server stopped answering")
            for key, _ in ready:
                if key.data.has_whole_answer():
                    took.append(time.perf_counter() - key.data.sent_at)
                    if gap_seconds:
                        time.sleep(gap_seconds)
                    if unsent:
                        key.data.send(unsent.pop())
                    else:
                        selector.unregister(key.fileobj)
    return took


class _Client:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._answer = b""
        self.sent_at = 0.0

    def send(self, call: bytes) -> None:
        self._answer, self.sent_at = b"", time.perf_counter()
        self._connection.sendall(call)

    def has_whole_answer(self) -> bool:
        if not (more := self._connection.recv(65536)):
            raise BrokenRound("the server hung up")
        self._answer += more
        head, _, body = self._answer.partition(b"\r\n\r\n")
        if not body or len(body) < int(head.partition(b"content-length:")[2].split()[0]):
            return False
        if not head.startswith(b"HTTP/1.1 202"):
            raise BrokenRound(f"a call was answered {self._answer.decode()}")
        return True

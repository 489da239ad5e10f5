"""Callers with no key. They have a process of their own, so as not to slow the keyed callers."""

import select
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple


class Answer(NamedTuple):
    status: str
    seconds: float


def call_from_many(port: int, call: bytes, clients: int, repeat_seconds: float) -> list[Answer]:
    """Each client makes the call once, and then again until the time is up."""
    ends_at = time.monotonic() + repeat_seconds

    def client() -> list[Answer]:
        answers = [_call(port, call)]
        while time.monotonic() < ends_at and answers[-1].status != "no connection":
            answers.append(_call(port, call))
        return answers

    with ThreadPoolExecutor(clients) as pool:
        running = [pool.submit(client) for _ in range(clients)]
        return [answer for one in running for answer in one.result()]


def _call(port: int, call: bytes) -> Answer:
    began_at = time.monotonic()
    try:
        with socket.create_connection(("127.0.0.1", port)) as connection:
            with suppress(ConnectionError):  # An answer may have come before the server hung up.
                _send_until_answered(connection, memoryview(call))
            status_line = connection.recv(len("HTTP/1.1 200")).decode()
            status = status_line.partition(" ")[2] or "cut off"
    except ConnectionRefusedError:
        status = "no connection"
    except ConnectionError:
        status = "cut off"
    return Answer(status, time.monotonic() - began_at)


def _send_until_answered(connection: socket.socket, unsent: memoryview) -> None:
    while unsent:
        answered, _, _ = select.select([connection], [connection], [])
        if answered:
            return
        unsent = unsent[connection.send(unsent, socket.MSG_DONTWAIT) :]

"""Connects to whichever of a host's addresses answers, by a deadline. It knows no protocol."""

import os
import selectors
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple

from notices.background import in_background

# How long an address has to answer before the next is tried beside it, as RFC 8305 advises.
_HEAD_START_SECONDS = 0.25
_FAILURES_REMEMBERED = 100

# Given a new connection and a deadline, does what must precede a request, such as TLS. It returns
# the socket to use from then on. If it raises OSError, another address is tried.
Handshake = Callable[[socket.socket, float], socket.socket]


class Address(NamedTuple):
    family: socket.AddressFamily
    endpoint: tuple[Any, ...]


def seconds_left(deadline: float) -> float:
    """Raises TimeoutError if there are none."""
    seconds = deadline - time.monotonic()
    if seconds <= 0:
        raise TimeoutError
    return seconds


class Dialer:
    """One host. It remembers which addresses failed, and tries those last."""

    def __init__(self, host: str, port: int) -> None:
        self._host, self._port = host, port
        self._lock = threading.Lock()
        self._failed: list[Address] = []  # The latest failure is last.
        self._working_family: socket.AddressFamily | None = None
        self._look_up: Future[list[Address]] | None = None

    def connect(self, deadline: float, handshake: Handshake) -> tuple[socket.socket, Address]:
        """`deadline` is on `time.monotonic()`. Raises OSError, and then leaves nothing open."""
        untried = self._addresses(deadline)
        handshake_error: OSError | None = None
        while untried:
            try:
                connection, address = self._first_to_answer(untried, deadline)
            except OSError as error:
                # A bad certificate at one address says more than no route to the others.
                raise handshake_error or error from None
            untried.remove(address)
            # An address can take a connection and then say nothing, so keep time for the rest.
            due = (time.monotonic() + deadline) / 2 if untried else deadline
            try:
                connection = handshake(connection, due)
            except OSError as error:
                connection.close()
                self.avoid(address)
                handshake_error = error
            except BaseException:
                connection.close()
                raise
            else:
                self._prefer(address)
                return connection, address
        raise handshake_error or socket.gaierror()

    def avoid(self, address: Address) -> None:
        with self._lock:
            others = [one for one in self._failed if one != address]
            self._failed = [*others, address][-_FAILURES_REMEMBERED:]

    def _prefer(self, address: Address) -> None:
        with self._lock:
            self._failed = [one for one in self._failed if one != address]
            self._working_family = address.family

    def _in_order(self, addresses: list[Address]) -> list[Address]:
        # The family counts too: where IPv6 is broken, DNS may give new dead addresses every time.
        rank = {address: number for number, address in enumerate(self._failed, start=1)}
        family = self._working_family
        return sorted(addresses, key=lambda one: (rank.get(one, 0), one.family != family))

    def _addresses(self, deadline: float) -> list[Address]:
        # A DNS look-up cannot be given a time limit or stopped. So it runs on a thread, and
        # calls share it: while DNS hangs, threads do not pile up.
        with self._lock:
            if self._look_up is None or self._look_up.done():
                self._look_up = in_background("dns", self._resolve)
            shared = self._look_up
        return list(shared.result(seconds_left(deadline)))

    def _resolve(self) -> list[Address]:
        try:
            found = socket.getaddrinfo(self._host, self._port, type=socket.SOCK_STREAM)
            return [Address(family, endpoint) for family, *_, endpoint in found]
        except Exception:  # Also a name that DNS cannot spell.
            raise socket.gaierror() from None

    def _first_to_answer(
        self, addresses: list[Address], deadline: float
    ) -> tuple[socket.socket, Address]:
        waiting = self._in_order(addresses)
        errors: list[OSError] = []
        with selectors.DefaultSelector() as connecting:
            try:
                while waiting or connecting.get_map():
                    patience = seconds_left(deadline)
                    if waiting:
                        address = waiting.pop(0)
                        try:
                            connecting.register(_start(address), selectors.EVENT_WRITE, address)
                        except OSError as error:
                            errors.append(error)
                            continue
                    if waiting:
                        patience = min(patience / 2, _HEAD_START_SECONDS)
                    for ready, _ in connecting.select(min(patience, 3600)):
                        connection = _taken(connecting, ready)
                        number = connection.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
                        if not number:
                            return connection, ready.data
                        connection.close()
                        self.avoid(ready.data)
                        errors.append(OSError(number, os.strerror(number)))
            finally:
                for silent in list(connecting.get_map().values()):
                    _taken(connecting, silent).close()
                    self.avoid(silent.data)
        raise errors[-1]


def _start(address: Address) -> socket.socket:
    connection = socket.socket(address.family, socket.SOCK_STREAM)
    try:
        connection.setblocking(False)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        connection.connect(address.endpoint)
    except BlockingIOError:
        pass  # It is on its way.
    except OSError:
        connection.close()
        raise
    return connection


def _taken(selector: selectors.BaseSelector, key: selectors.SelectorKey) -> socket.socket:
    selector.unregister(key.fileobj)
    assert isinstance(key.fileobj, socket.socket)
    return key.fileobj

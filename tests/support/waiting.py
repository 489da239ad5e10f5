"""Waiting for a condition, and finding a port to listen on."""

import random
import socket
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Below the ephemeral range, where an outgoing connection could take the port before we listen.
PORTS = range(20_000, 32_000)

_claims: list[socket.socket] = []


def wait_until(condition: Callable[[], T | None], timeout: float = 30, what: str = "") -> T:
    """Return the first truthy value of `condition()`, or fail after `timeout` seconds."""
    deadline = time.monotonic() + timeout
    pause = 0.002
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout} s in vain for {what or 'a condition'}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.05)
    return value


def free_port() -> int:
    """A loopback TCP port that no other call, in any running process, has been given."""
    # The UDP port of the same number is held until exit, as a lock that other processes see.
    for port in random.SystemRandom().sample(PORTS, 200):
        claim = socket.socket(type=socket.SOCK_DGRAM)
        try:
            claim.bind(("127.0.0.1", port))
            with socket.socket() as probe:
                probe.bind(("127.0.0.1", port))
        except OSError:
            claim.close()
        else:
            _claims.append(claim)
            return port
    raise RuntimeError("found no free port")

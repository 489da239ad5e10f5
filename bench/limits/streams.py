"""Open inbox streams: what they cost the server, and the calls beside them."""

import json
import resource
import socket
import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from statistics import median

import psutil

from bench.lab import Lab, megabytes
from bench.limits.caps import Caps, Trial, share_of
from bench.limits.keyless import intake_rate
from bench.provider import BrokenRound

_WINDOW_SECONDS = 3
_TURNS = 3


def streams(lab: Lab, share: float) -> Trial:
    """The time is from one request to all those people until the last stream has told of it."""
    people = [f"u{number}" for number in range(share_of(1000, share))]
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, len(people) + 1000), hard))
    with lab.installation() as site:
        site.configure(types={"news": {"channels": ["console"], "body": "News"}})
        port, key = site.http_port, site.new_key("--tenant", "acme")
        server, caps = site.serve(), Caps()
        process = psutil.Process(server.pid)
        tokens = [_post(port, key, f"/v1/people/{one}/tokens", {})["token"] for one in people]
        intake_rate(port, key, seconds=1)
        before, alone, beside = megabytes(process), [], []
        with caps.watching(server):
            for _ in range(_TURNS):  # By turns, so that a drift in the machine's speed hits both.
                alone.append(intake_rate(port, key, _WINDOW_SECONDS))
                with ExitStack() as stack:
                    _open(stack, port, tokens)
                    beside.append(intake_rate(port, key, _WINDOW_SECONDS))
                    more = megabytes(process) - before
                _idle_share(process, seconds=1)  # Lets it finish closing them.
            with ExitStack() as stack:
                opened = _open(stack, port, tokens)
                idle = _idle_share(process, _WINDOW_SECONDS)
                request = {"type": "news", "to": [{"person": one} for one in people]}
                _post(port, key, "/v1/requests", request)
                stored_at = time.monotonic()
                for connection in opened:
                    _read_until(connection, b'"unread": 1')
                seconds = time.monotonic() - stored_at
    kept = median(with_ / without for with_, without in zip(beside, alone, strict=True))
    outcome = (
        f"{len(people):,} open streams take {more:,.0f} MB more, and {idle:.1%} of a core when "
        f"idle; intake keeps {kept:.0%} of {median(alone):,.0f} a second"
    )
    return caps.trial(outcome, seconds)


def _post(port: int, key: dict[str, str], path: str, body: object) -> dict[str, str]:
    with closing(HTTPConnection("127.0.0.1", port)) as http:
        http.request("POST", path, json.dumps(body), key)
        answer = http.getresponse()
        if answer.status >= 300:
            raise BrokenRound(f"{path} answered {answer.status}")
        return dict(json.load(answer))


def _open(stack: ExitStack, port: int, tokens: list[str]) -> list[socket.socket]:
    opened = []
    for token in tokens:
        connection = stack.enter_context(socket.create_connection(("127.0.0.1", port), 30))
        headers = f"Host: 127.0.0.1\r\nAuthorization: Bearer {token}\r\n"
        connection.sendall(f"GET /v1/me/stream HTTP/1.1\r\n{headers}\r\n".encode())
        opened.append(connection)
    for connection in opened:
        _read_until(connection, b'"unread": 0')
    return opened


def _read_until(connection: socket.socket, wanted: bytes) -> None:
    heard = b""
    while wanted not in heard:
        if not (more := connection.recv(65536)):
            raise BrokenRound(f"a stream ended early: {heard[:200]!r}")
        heard += more


def _idle_share(process: psutil.Process, seconds: float) -> float:
    return process.cpu_percent(seconds) / 100

"""Calls with no key, and what they do to the server and to the intake of those who have one."""

import json
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from multiprocessing import get_context

from bench.lab import Lab, alerts
from bench.limits import nuisance
from bench.limits.caps import Caps, Trial, share_of

_MIB = 2**20
_KEYED_CLIENTS = 4
_WINDOW_SECONDS = 5


def forms(lab: Lab, share: float) -> Trial:
    """Short fields cost the most to read."""
    size = share_of(_MIB, share)
    form = "".join(f"f{number}=1&" for number in range(size // 5 + 1))[:size]
    return _beside_intake(lab, _form_head(size) + form.encode(), clients=12, repeats=True)


def header(lab: Lab, share: float) -> Trial:
    padding = b"x" * share_of(150_000_000, share)
    call = b"GET /healthz HTTP/1.1\r\nHost: 127.0.0.1\r\nX-Padding: " + padding + b"\r\n\r\n"
    return _beside_intake(lab, call, clients=1, repeats=True)


def uploads(lab: Lab, share: float) -> Trial:
    """Each sends all but the last byte of 1 MiB, and waits for the server to give up."""
    call = _form_head(_MIB) + b"x" * (_MIB - 1)
    return _beside_intake(lab, call, clients=share_of(300, share), repeats=False)


def _form_head(length: int) -> bytes:
    return (
        "POST /hooks/twilio HTTP/1.1\r\nHost: 127.0.0.1\r\n"
        f"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {length}\r\n\r\n"
    ).encode()


def _beside_intake(lab: Lab, call: bytes, clients: int, repeats: bool) -> Trial:
    """The time is the longest that a keyless call waited for its answer."""
    # The installation closes first: killing its server is what frees a caller that still waits.
    with (
        ProcessPoolExecutor(1, get_context("spawn")) as elsewhere,
        lab.installation() as site,
    ):
        site.offer_texts()
        port, key = site.http_port, site.new_key("--tenant", "acme")
        server, caps = site.serve(), Caps()
        elsewhere.submit(nuisance.call_from_many, port, _form_head(0), 1, 0).result()  # Warms up.
        intake_rate(port, key, seconds=1)
        alone = intake_rate(port, key, _WINDOW_SECONDS)
        with caps.watching(server):
            repeat_seconds = _WINDOW_SECONDS if repeats else 0
            calling = elsewhere.submit(nuisance.call_from_many, port, call, clients, repeat_seconds)
            beside = intake_rate(port, key, _WINDOW_SECONDS)
            answers = calling.result()
    statuses = Counter(answer.status for answer in answers)
    got = ", ".join(f"{count:,} × {status}" for status, count in statuses.most_common())
    outcome = f"got {got}; keyed intake {beside:,.1f} a second, and {alone:,.1f} alone"
    return caps.trial(outcome, max(answer.seconds for answer in answers))


def intake_rate(port: int, key: dict[str, str], seconds: float) -> float:
    body, headers = json.dumps(alerts(1)[0]).encode(), key | {"Content-Type": "application/json"}
    began_at = time.monotonic()

    def client() -> int:
        accepted = 0
        # If the server is stopped, the rate is of what it took until then.
        with closing(HTTPConnection("127.0.0.1", port)) as http, suppress(OSError, HTTPException):
            while time.monotonic() < began_at + seconds:
                http.request("POST", "/v1/requests", body, headers)
                answer = http.getresponse()
                answer.read()
                accepted += answer.status == 202
        return accepted

    with ThreadPoolExecutor(_KEYED_CLIENTS) as pool:
        running = [pool.submit(client) for _ in range(_KEYED_CLIENTS)]
        accepted = sum(one.result() for one in running)
    return accepted / max(time.monotonic() - began_at, seconds)

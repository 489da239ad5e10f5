"""One-recipient requests over HTTP, to one server process. No worker runs."""

import math
import os
import statistics
import time
from collections.abc import Mapping
from contextlib import suppress

import pika
import psutil

from bench import callers
from bench.installation import Installation
from bench.lab import WARM_UP_MESSAGES, Lab, alerts
from bench.measures import REQUESTS, Figures
from bench.provider import BrokenRound

CLIENTS = 64
_QUIET_REQUESTS = 500
_QUIET_GAP_SECONDS = 0.01


def busy(lab: Lab, minimal: bool = False) -> Figures:
    count = lab.sized(REQUESTS)
    with lab.installation() as site:
        prefer = {"Prefer": "return=minimal"} if minimal else {}
        headers = site.new_key("--tenant", "acme") | prefer
        site.serve()
        figures = _from_many(site, count, headers)
        _require_kept(site.counts()["queued"], count)
    return figures


def quiet(lab: Lab) -> Figures:
    count = lab.sized(_QUIET_REQUESTS)
    with lab.installation() as site:
        key = site.new_key("--tenant", "acme")
        site.serve()
        callers.post(site.http_port, callers.calls_of(alerts(WARM_UP_MESSAGES), key), clients=1)
        calls, used = callers.calls_of(alerts(count), key), _processor_seconds()
        took = callers.post(site.http_port, calls, clients=1, gap_seconds=_QUIET_GAP_SECONDS)
        figures = _costs(took, used)
        _require_kept(site.counts()["queued"], count)
    return figures


def celery_route(lab: Lab, form: str, publishers: int) -> Figures:
    count = lab.sized(REQUESTS)
    with lab.installation() as site:
        route = ("python", "-m", "bench.peers.celery_route", site.http_port, form, publishers)
        site.start(*route).wait_to_print("Uvicorn running")
        figures = _from_many(site, count, {})
        with pika.BlockingConnection(pika.URLParameters(site.broker_url or "")) as broker:
            queue = broker.channel().queue_declare("celery", passive=True)
        _require_kept(queue.method.message_count or 0, count)
    return figures


def _from_many(site: Installation, count: int, headers: Mapping[str, str]) -> Figures:
    callers.post(site.http_port, callers.calls_of(alerts(WARM_UP_MESSAGES), headers), CLIENTS)
    calls, used = callers.calls_of(alerts(count), headers), _processor_seconds()
    began_at = time.perf_counter()
    took = callers.post(site.http_port, calls, CLIENTS)
    return {"requests a second": count / (time.perf_counter() - began_at), **_costs(took, used)}


def _costs(took: list[float], used_before: Mapping[int, float]) -> Figures:
    used = sum(now - used_before.get(pid, 0) for pid, now in _processor_seconds().items())
    return {
        "µs to answer, median": 1e6 * statistics.median(took),
        "µs to answer, p99": 1e6 * sorted(took)[math.ceil(0.99 * len(took)) - 1],
        "µs of processor a request": 1e6 * used / len(took),
    }


def _processor_seconds() -> dict[int, float]:
    """Of the clients, and of all that they started: the server, PostgreSQL and RabbitMQ."""
    used = {os.getpid(): time.process_time()}
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            used[process.pid] = sum(process.cpu_times()[:2])
    return used


def _require_kept(kept: int, count: int) -> None:
    if kept != count + WARM_UP_MESSAGES:
        raise BrokenRound(f"{count + WARM_UP_MESSAGES} were accepted, but {kept} were kept")

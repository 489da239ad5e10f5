"""One round of each measure of Handbell. Each gives its figures by name."""

import math
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from bench import history
from bench.installation import Installation, Json
from bench.lab import WARM_UP_MESSAGES, Lab, Round, alerts, cpu_seconds, megabytes

Figures = dict[str, float]

RATE = "posts a second"
SUBMIT = ("handbell", "submit")
REQUESTS = 10_000
CONCURRENCY = 16
PROCESSES = 2
ROOMS_A_TENANT = 20
PROVIDER_SECONDS = 0.1


def throughput(lab: Lab, embedded: bool = False) -> Figures:
    with _warm(lab, CONCURRENCY, embedded) as round:
        return {RATE: round.rate_of(SUBMIT, alerts(lab.sized(REQUESTS)))}


def tenants(lab: Lab) -> Figures:
    """One request to every room of every tenant, at the default paces."""
    requests = _to_each_room(alerts(lab.sized(REQUESTS)), "tenant")
    warm_up = _to_each_room(alerts(WARM_UP_MESSAGES, "warm-up"), "early")
    with lab.round() as round:
        _connect_slack(round.site, {request["tenant"] for request in requests + warm_up})
        start_workers(round, CONCURRENCY)
        round.warm_up(SUBMIT, warm_up)
        return {RATE: round.rate_of(SUBMIT, requests)}


def slow_provider(lab: Lab, concurrency: int) -> Figures:
    """From the first call to the last post, with enough requests for five seconds."""
    limit = PROCESSES * concurrency / PROVIDER_SECONDS
    requests = alerts(lab.sized(int(limit * 5)))
    with _warm(lab, concurrency) as round:
        round.slack.latency = PROVIDER_SECONDS
        round.feed(SUBMIT, requests)
        round.finish(requests)
        return {RATE: round.slack.rate(), "% of slots ÷ latency": 100 * round.slack.rate() / limit}


def latency(lab: Lab) -> Figures:
    requests = alerts(lab.sized(200))
    with _warm(lab) as round:
        fed = round.feed(("python", "-m", "bench.trickle"), requests)
        round.finish(requests)
        called_at = {call.text: call.at for call in round.slack.calls}
        lines = fed.output.read_text().splitlines()
    figures = {}
    for column, origin in enumerate(("commit", "start of intake")):
        waits = sorted(
            1000 * (called_at[request["data"]["text"]] - float(line.split()[column]))
            for request, line in zip(requests, lines, strict=True)
        )
        figures[f"ms from {origin}, median"] = statistics.median(waits)
        figures[f"ms from {origin}, p99"] = waits[math.ceil(0.99 * len(waits)) - 1]
    return figures


def backlog(lab: Lab, full_size: int) -> Figures:
    """All of it is stored during a pause. The rate is from the first call to the last post."""
    requests = alerts(lab.sized(full_size))
    with _warm(lab, CONCURRENCY) as round:
        round.site.cli("pause")
        fed = round.feed(SUBMIT, requests)
        round.site.cli("resume")
        sizes = [max(map(megabytes, round.workers))]
        round.finish(requests, lambda: sizes.append(max(map(megabytes, round.workers))))
        return {
            RATE: round.slack.rate(),
            "requests stored a second": len(requests) / fed.seconds,
            "MB, peak of submit": fed.peak_mb,
            "MB, peak of a worker": max(sizes),
        }


def with_history(lab: Lab) -> Figures:
    """As `throughput`, on the old database."""
    with _warm(lab, CONCURRENCY, database=old_database(lab)) as round:
        rate = round.rate_of(SUBMIT, alerts(lab.sized(REQUESTS)))
        return {RATE: rate, "MB, a worker at the end": max(map(megabytes, round.workers))}


def old_database(lab: Lab) -> str:
    """One that holds a million finished deliveries."""
    if not lab.old_database:
        lab.old_database = lab.postgres.new_database()
        with _warm(lab, database=lab.old_database):
            pass  # The warm-up leaves finished requests to copy.
        history.multiply(lab.old_database, lab.sized(1_000_000))
    return lab.old_database


def idle(lab: Lab) -> Figures:
    """Sweeps come more often than by default, so that the short wait holds one."""
    seconds = max(10 * lab.scale, 2)
    with lab.round() as round:
        round.site.configure(delivery={"sweep_seconds": 10})
        start_workers(round, None)
        round.warm_up(SUBMIT)
        before = [cpu_seconds(process) for process in round.workers]
        time.sleep(seconds)
        used = [cpu_seconds(one) - was for one, was in zip(round.workers, before, strict=True)]
        round.slack.require_once_each([])
    return {"% of a core, busiest process": 100 * max(used) / seconds}


@contextmanager
def _warm(
    lab: Lab, concurrency: int | None = None, embedded: bool = False, database: str | None = None
) -> Iterator[Round]:
    with lab.round(embedded, database) as round:
        start_workers(round, concurrency)
        round.warm_up(SUBMIT)
        yield round


def start_workers(round: Round, concurrency: int | None) -> None:
    if concurrency:
        round.site.configure(delivery={"concurrency": concurrency})
    if round.site.broker_url:
        round.start(("dramatiq", "actors", "-p", PROCESSES), "worker ready", PROCESSES)
    else:
        round.start(("handbell", "run"), "worker ready")


def _connect_slack(site: Installation, tenants: set[str]) -> None:
    site.configure(
        channels={"slack": {"base_url": site.slack.url, "encryption_key_env": "ENCRYPTION_KEY"}},
        types={"chat": {"channels": ["slack"], "body": "{{ text }}"}},
    )
    rooms = {f"room{number}": f"C{number:09}" for number in range(ROOMS_A_TENANT)}
    key, server = site.new_key("--operator"), site.serve()
    with httpx.Client(base_url=site.http_url, headers=key, trust_env=False) as client:
        for tenant in tenants:
            connection = {"token": f"xoxb-{tenant}", "rooms": rooms}
            client.put(f"/v1/connections/slack?tenant={tenant}", json=connection).raise_for_status()
    server.kill_group()


def _to_each_room(requests: list[Json], prefix: str) -> list[Json]:
    places = (divmod(number, ROOMS_A_TENANT) for number in range(len(requests)))
    return [
        request | {"type": "chat", "tenant": f"{prefix}{tenant}", "to": [{"room": f"room{room}"}]}
        for request, (tenant, room) in zip(requests, places, strict=True)
    ]

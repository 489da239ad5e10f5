"""How long a scrape and the history pages take, with a long history and a backlog."""

import statistics
import time

import httpx

from bench.lab import Lab, alerts
from bench.measures import CONCURRENCY, SUBMIT, Figures, old_database, start_workers

QUEUED = 10_000
_CALLS = 5
_PATHS = {
    "a scrape": "http://127.0.0.1:{metrics_port}/metrics",
    "the overview": "/",
    "a notice": "/deliveries/{id}",
    "the list": "/deliveries",
    "a room's deliveries": "/deliveries?q=ops",
    "a status that none has": "/deliveries?status=failed",
    "a type that none has": "/deliveries?type=unused",
    "a priority that none has": "/deliveries?priority=urgent",
}


def beside_history(lab: Lab) -> Figures:
    requests = alerts(lab.sized(QUEUED))
    with lab.round(database=old_database(lab)) as round:
        site = round.site
        site.cli("pause")
        round.feed(SUBMIT, requests)
        [(oldest,)] = site.sql("SELECT min(id) FROM deliveries")
        key = site.cli("key", "create", "--operator").strip()
        places = {"id": oldest, "metrics_port": site.metrics_port}
        start_workers(round, CONCURRENCY)
        site.serve()
        with httpx.Client(
            base_url=site.http_url, trust_env=False, follow_redirects=True, timeout=60
        ) as client:
            client.post("/sign-in", data={"key": key}).raise_for_status()
            figures = {
                f"ms, {name}": _milliseconds(client, path.format(**places))
                for name, path in _PATHS.items()
            }
        # Later rounds use this database too, and must find no backlog.
        site.cli("resume")
        round.finish(requests)
    return figures


def _milliseconds(client: httpx.Client, path: str) -> float:
    seconds = []
    for _ in range(_CALLS):
        began_at = time.monotonic()
        answer = client.get(path).raise_for_status()
        seconds.append(time.monotonic() - began_at)
        assert answer.url.path != "/sign-in"
    return 1000 * statistics.median(seconds)

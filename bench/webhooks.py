"""What one webhook for all events costs the main case."""

import time
from base64 import b64encode
from contextlib import closing

from bench import measures
from bench.lab import Lab, alerts
from bench.measures import CONCURRENCY, RATE, REQUESTS, SUBMIT, Figures
from bench.provider import BrokenRound
from handbell.standins.http import Request, Response, ServerConnection
from handbell.standins.listener import Listener
from tests.support.waiting import wait_until


def throughput(lab: Lab) -> Figures:
    requests = alerts(lab.sized(REQUESTS))
    arrivals: list[tuple[str, float]] = []

    async def accept(connection: ServerConnection, request: Request) -> None:
        arrivals.append((request.headers["webhook-id"], time.time()))
        connection.send(Response(200))

    endpoint = Listener("127.0.0.1", 0, accept)
    endpoint.start()
    with closing(endpoint), lab.round() as round:
        url = f"http://127.0.0.1:{endpoint.port}/events"
        round.site.configure(webhooks={"app": {"url": url, "secret_env": "WEBHOOK_SECRET"}})
        round.site.export(WEBHOOK_SECRET="whsec_" + b64encode(bytes(32)).decode())
        measures.start_workers(round, CONCURRENCY)
        round.warm_up(SUBMIT)
        rate = round.rate_of(SUBMIT, requests)
        [(events,)] = round.site.sql("SELECT count(*) FROM deliveries")
        wait_until(lambda: len(arrivals) >= events, 120, "every event to arrive")
        if (different := len(dict(arrivals))) != events or len(arrivals) != events:
            raise BrokenRound(f"{len(arrivals)} calls gave {different} of {events} events")
        behind = arrivals[-1][1] - round.slack.posts[-1].at
    return {RATE: rate, "s from the last post to the last event": behind}

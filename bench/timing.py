"""How soon one message goes, or stops, when very many others are queued."""

import statistics
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

import httpx
import psycopg2

from bench.installation import Json
from bench.lab import WARM_UP_MESSAGES, Lab, Round, alerts, cpu_seconds
from bench.measures import CONCURRENCY, PROVIDER_SECONDS, REQUESTS, SUBMIT, Figures, start_workers
from bench.provider import BrokenRound, TextProvider
from tests.support.waiting import wait_until

BACKLOG = 100_000
WINDOWS = 10_000

_TEXT: Json = {"channels": ["text"], "body": "{{ text }}"}
_FIRST_NUMBER = 12022000000
_MOST_RECIPIENTS = 1000
_CODES = 20
_SECONDS_BETWEEN_CODES = 0.25
_SECONDS_AFTER_WITHDRAWAL = 3
_SWEEP_SECONDS = 30  # The default.
_HOUR = 3600


def behind_a_backlog(lab: Lab) -> Figures:
    """The backlog is of a type with no priority, and in no batch."""
    types = {"urgent": _TEXT | {"priority": "urgent"}, "plain": _TEXT}
    with _sending_a_backlog(lab, types) as (round, twilio):
        urgent, plain = _send_codes(round, twilio, "urgent"), _send_codes(round, twilio, "plain")
        _require_a_backlog(round)
    ahead = [texts for texts, _ in urgent]
    return {
        "waves ahead of an urgent text, most": max(ahead) / CONCURRENCY,
        "waves ahead of an urgent text, median": statistics.median(ahead) / CONCURRENCY,
        "ms to an urgent text, most": 1000 * max(seconds for _, seconds in urgent),
        "ms to a text with no priority, most": 1000 * max(seconds for _, seconds in plain),
    }


def withdrawal(lab: Lab) -> Figures:
    with _sending_a_backlog(lab, {}, batch="news") as (round, twilio):
        site = round.site
        key, _ = site.new_key("--operator"), site.serve()
        _require_a_backlog(round)
        with httpx.Client(base_url=site.http_url, headers=key, trust_env=False) as client:
            began_at = time.time()
            client.post("/v1/batches/news/withdraw?tenant=default", timeout=120).raise_for_status()
            answered_at = time.time()
        time.sleep(_SECONDS_AFTER_WITHDRAWAL)
        [(claimed, late)] = site.sql(
            f"SELECT count(tried_at), count(*) FILTER (WHERE tried_at > {answered_at})"
            " FROM deliveries WHERE batch = 'news'"
        )
        if claimed != len(twilio.messages):
            raise BrokenRound(f"{claimed:,} were claimed, and {len(twilio.messages):,} arrived")
    return {"ms to the answer": 1000 * (answered_at - began_at), "claimed after the answer": late}


def beside_waiting_work(lab: Lab, is_any_waiting: bool = True) -> Figures:
    """The other traffic is of the same tenant and on the same channel as what waits."""
    idle: Figures = {}
    with lab.round() as round, TextProvider() as twilio:
        round.send_texts_to(twilio)
        _configure_waits(round)
        if is_any_waiting:
            _store_waiting_work(lab, round)
            idle = _idle_through_a_sweep(round)
        start_workers(round, CONCURRENCY)
        round.warm_up(SUBMIT, _texts(WARM_UP_MESSAGES, "sms", "warm-up"))
        return {"texts a second": round.rate_of(SUBMIT, _texts(lab.sized(REQUESTS), "sms")), **idle}


@contextmanager
def _sending_a_backlog(
    lab: Lab, types: Json, **fields: str
) -> Iterator[tuple[Round, TextProvider]]:
    with lab.round() as round, TextProvider() as twilio:
        round.send_texts_to(twilio)
        round.site.configure(types=types)
        twilio.latency = PROVIDER_SECONDS
        round.feed(SUBMIT, _to_many(lab.sized(BACKLOG), type="sms", **fields))
        start_workers(round, CONCURRENCY)
        wait_until(lambda: len(twilio.messages) >= 4 * CONCURRENCY, what="the first waves")
        yield round, twilio


def _require_a_backlog(round: Round) -> None:
    if not round.site.sql("SELECT 1 FROM work LIMIT 1"):
        raise BrokenRound("the backlog ran out too soon; use a --scale of 0.1 or more")


def _send_codes(round: Round, twilio: TextProvider, type: str) -> list[tuple[int, float]]:
    """For each, the calls that began between its commit and its own call, and the seconds."""
    requests = _texts(_CODES, type, label=type)
    command = ("python", "-m", "bench.trickle", round.site.file_of(requests))
    lines = round.run((*command, _SECONDS_BETWEEN_CODES)).output.read_text().splitlines()
    texts = [request["data"]["text"] for request in requests]
    wait_until(lambda: {call.text for call in twilio.calls} >= set(texts), what="every code")
    calls, waits = list(twilio.calls), []
    for text, line in zip(texts, lines, strict=True):
        accepted_at, called_at = float(line.split()[0]), [c.at for c in calls if c.text == text]
        if len(called_at) != 1:
            raise BrokenRound(f"a code was sent {len(called_at)} times")
        ahead = sum(accepted_at < call.at < called_at[0] for call in calls)
        waits.append((ahead, called_at[0] - accepted_at))
    return waits


def _configure_waits(round: Round) -> None:
    """It is night in UTC, where the sleepers live, and day for everyone else."""
    night = [f"{datetime.now(UTC) + timedelta(hours=hours):%H:%M}" for hours in (-1, 5)]
    fallback = {"channels": ["console", "text"], "unless_read_within_seconds": {"text": _HOUR}}
    digest = {"digest": {"window_seconds": _HOUR, "body": "{{ count }} comments"}}
    round.site.configure(
        people={"timezone": "Etc/GMT+12", "quiet_hours": night},
        types={"nudge": _TEXT | fallback, "comment": _TEXT | digest},
    )


def _store_waiting_work(lab: Lab, round: Round) -> None:
    half, windows = lab.sized(BACKLOG // 2), lab.sized(WINDOWS)
    sleepers = _to_many(half, {"timezone": "UTC"}, type="sms")
    round.feed(SUBMIT, sleepers + _to_many(half, type="nudge") + _to_many(windows, type="comment"))
    round.left_waiting = 2 * half + windows
    # With no upkeep left to fall inside the round.
    with closing(psycopg2.connect(round.site.database_url)) as connection:
        connection.autocommit = True
        connection.cursor().execute("VACUUM ANALYZE")
        connection.cursor().execute("CHECKPOINT")


def _idle_through_a_sweep(round: Round) -> Figures:
    """On workers of its own, since a sweep would poll for the receipts of the texts that follow."""
    round.site.configure(delivery={"sweep_seconds": _SWEEP_SECONDS})
    start_workers(round, CONCURRENCY)
    time.sleep(3)  # For the sweep at the start. The next one falls within the measure.
    before = {one: cpu_seconds(one) for one in round.workers + round.backends()}
    time.sleep(_SWEEP_SECONDS)
    workers, backends = (
        [100 * (cpu_seconds(one) - before.get(one, 0)) / _SWEEP_SECONDS for one in processes]
        for processes in (round.workers, round.backends())
    )
    round.provider.require_once_each([])
    round.stop_workers()
    round.site.configure(delivery={"sweep_seconds": _HOUR})
    return {
        "% of a core when idle, busiest worker": max(workers),
        "% of a core when idle, all workers": sum(workers),
        **({"% of a core when idle, PostgreSQL": sum(backends)} if backends else {}),
    }


def _person(number: int) -> Json:
    return {"person": f"m{number}", "phone": f"+{_FIRST_NUMBER + number}"}


def _texts(count: int, type: str, label: str = "Export") -> list[Json]:
    requests = enumerate(alerts(count, label))
    return [request | {"type": type, "to": [_person(number)]} for number, request in requests]


def _to_many(count: int, of_each: Json | None = None, /, **fields: str) -> list[Json]:
    people = [_person(number) | (of_each or {}) for number in range(count)]
    return [
        {"to": people[first : first + _MOST_RECIPIENTS], "data": {"text": "Our news"}, **fields}
        for first in range(0, count, _MOST_RECIPIENTS)
    ]

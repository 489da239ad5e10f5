"""Texts to people among a million stored, against the same texts to numbers in the request."""

import random
from contextlib import closing

import psycopg2

from bench.installation import Json
from bench.lab import WARM_UP_MESSAGES, Lab, alerts
from bench.measures import CONCURRENCY, REQUESTS, SUBMIT, Figures, start_workers
from bench.provider import TextProvider

STORED = 1_000_000
_FIRST_NUMBER = 12022000000
_FILL = f"""
    INSERT INTO people (key, tenant, id, name, phone, timezone)
    SELECT '7:default:m' || n, 'default', 'm' || n, 'Member ' || n, '+' || ({_FIRST_NUMBER} + n),
           'Europe/Paris'
    FROM generate_series(0, %s - 1) AS n
"""


def texts(lab: Lab, to_stored_people: bool) -> Figures:
    stored = max(lab.sized(STORED), WARM_UP_MESSAGES)

    def to_anyone(requests: list[Json]) -> list[Json]:
        addressed = []
        for request in requests:
            number = random.randrange(stored)
            to = {"person": f"m{number}"}
            if not to_stored_people:
                to["phone"] = f"+{_FIRST_NUMBER + number}"
            addressed.append(request | {"type": "sms", "to": [to]})
        return addressed

    with lab.round() as round, TextProvider() as twilio:
        round.send_texts_to(twilio)
        if to_stored_people:
            _fill(round.site.database_url, stored)
        start_workers(round, CONCURRENCY)
        round.warm_up(SUBMIT, to_anyone(alerts(WARM_UP_MESSAGES, "warm-up")))
        return {"texts a second": round.rate_of(SUBMIT, to_anyone(alerts(lab.sized(REQUESTS))))}


def _fill(url: str | None, count: int) -> None:
    with closing(psycopg2.connect(url)) as connection, connection.cursor() as cursor:
        connection.autocommit = True
        cursor.execute(_FILL, [count])
        # With no upkeep left to fall inside a round.
        cursor.execute("VACUUM ANALYZE people")
        cursor.execute("CHECKPOINT")

"""Commands that change very many deliveries. Their time includes the command's start-up.

The rows come from the product's own `submit`, so they suit whichever schema it has.
"""

from datetime import UTC, datetime, timedelta

from bench.installation import Installation, Json
from bench.lab import Lab, alerts
from bench.limits.caps import Caps, Trial, share_of
from bench.provider import BrokenRound

_MOST_RECIPIENTS = 1000
_AS_AFTER_A_TIMEOUT = """
    UPDATE deliveries
    SET status = 'ambiguous', reason = 'timeout', attempts = 1, attempt = id || '.1', ticket = NULL,
        tried_at = updated_at, lease_until = updated_at, destination = address
"""


def supersede(lab: Lab, share: float) -> Trial:
    """A text on one topic is queued for many people, and then a newer one."""
    count = share_of(10_000, share)
    people = [{"person": f"u{number}", "phone": "+12025550143"} for number in range(count)]
    news = {"type": "sms", "topic": "news", "data": {"text": "The office is closed"}}
    requests: list[Json] = [
        {**news, "to": people[first : first + _MOST_RECIPIENTS]}
        for first in range(0, count, _MOST_RECIPIENTS)
    ]
    return _supersede(lab, requests, requests, count)


def supersede_by_one(lab: Lab, share: float) -> Trial:
    """Each reminder is due before the last, so all stand until a later one comes."""
    count = share_of(10_000, share)
    latest = datetime.now(UTC) + timedelta(days=30)
    last, *reminders = (
        alert | {"topic": "news", "send_at": (latest - timedelta(seconds=number)).isoformat()}
        for number, alert in enumerate(alerts(count + 1))
    )
    return _supersede(lab, reminders, [last], count)


def expire(lab: Lab, share: float) -> Trial:
    count, caps = share_of(100_000, share), Caps()
    with lab.installation(embedded=True) as site:
        brief = {"channels": ["hq"], "body": "{{ text }}", "expires_after_seconds": 0.001}
        site.configure(types={"alert": brief})
        site.cli("submit", site.file_of(alerts(count)))
        # One sweep gives a duty only so long.
        while not caps.reached and _count(site, "queued"):
            caps.wait_for(site.start("handbell", "reconcile"))
        return _trial(site, caps, count, "expired")


def resolve(lab: Lab, share: float, embedded: bool = False) -> Trial:
    count, caps = share_of(100_000, share), Caps()
    with lab.installation(embedded) as site:
        site.cli("submit", site.file_of(alerts(count)))
        site.sql("DELETE FROM work")
        site.sql(_AS_AFTER_A_TIMEOUT)
        site.sql("UPDATE notices SET status = 'delivering'")
        command = ("handbell", "resolve", "--status", "ambiguous", "--as", "failed", "--yes")
        caps.wait_for(site.start(*command))
        return _trial(site, caps, count, "failed")


def _supersede(lab: Lab, older: list[Json], newer: list[Json], count: int) -> Trial:
    caps = Caps()
    with lab.installation() as site:
        site.offer_texts()
        for (table,) in site.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"):
            site.sql(f"ALTER TABLE {table} SET (autovacuum_enabled = false)")  # Nor ANALYZE, then.
        site.cli("submit", site.file_of(older))
        caps.wait_for(site.start("handbell", "submit", site.file_of(newer)))
        return _trial(site, caps, count, "cancelled")


def _trial(site: Installation, caps: Caps, expected: int, status: str) -> Trial:
    done = _count(site, status)
    outcome = f"{done:,} of {expected:,} {status}"
    if done != expected and not caps.reached:
        raise BrokenRound(outcome)
    return caps.trial(outcome)


def _count(site: Installation, status: str) -> int:
    [(count,)] = site.sql(f"SELECT count(*) FROM deliveries WHERE status = '{status}'")
    return int(count)

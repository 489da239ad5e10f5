"""Finds what the sweep must see to, in batches of one tenant's, with the tenants in turn."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from notices.channel import QUEUE_OF, owner_of
from notices.delivery import DIGEST, NEXT_DAY, QUIET_HOURS, READING
from notices.flow import Connection, KeyRange
from notices.status import OPEN
from notices.terms import Priority
from storage.engine import database
from storage.engine.chunks import chunks

# A search reads all that is overdue, so it keeps many ids, and need seldom be made again.
_MOST_FOUND = 50_000
# What is found for a provider to answer is reserved first, so that must be few.
MOST_QUESTIONS = 1000
_PER_BATCH = 200
_HANDED_OUT = "(SELECT work.id FROM work WHERE work.id = ticket) IS NULL"
_KEPT_BACK = "(SELECT 1 FROM kept_back WHERE delivery_id = deliveries.id) IS NOT NULL"

Batches = list[Sequence[str]]  # Of delivery ids.


class Probe(NamedTuple):
    ticket: str
    tenant: str


def past_lease(now: float) -> Batches:
    return _find("status = 'sending' AND lease_until <= ?", now)


def past_expiry(now: float) -> Batches:
    return _find("status = 'queued' AND expires_at IS NOT NULL AND expires_at <= ?", now)


def waiting_since_the_future() -> Batches:
    """Open deliveries with a wait that was timed before the clock was put back."""
    return _find(f"""
        status IN ('queued', 'sending', 'ambiguous') AND updated_at > (SELECT epoch_now())
        AND (status = 'sending' OR revisit_at IS NOT NULL OR due_at > first_due_at
             OR waits_for = '{READING}')
    """)


def kept_back_but_in_line() -> Batches:
    return _find(f"status = 'queued' AND ticket IS NOT NULL AND {_KEPT_BACK}")


def every_open_since(moment: float) -> Iterator[list[str]]:
    """All that are open and were first due by then, a batch at a time."""
    sql = f"""
        SELECT id FROM deliveries WHERE (status, id) > (?, ?) AND (status, id) < (?, '~')
        AND first_due_at <= ? ORDER BY status, id LIMIT {_PER_BATCH}
    """
    for status in sorted(OPEN):
        last = ""
        while ids := [id for (id,) in database.rows(sql, status.value, last, status.value, moment)]:
            yield ids
            last = ids[-1]


def without_work_row(now: float) -> Batches:
    """Queued deliveries that were handed out, but for those given until after `now`."""
    due = "COALESCE(revisit_at, 0) <= ?"
    # Much may be waiting for later, and this is quicker to ask of each than for its work row.
    # Any other may be out whatever its due time, if the clock has been put back.
    is_put_off = f"""waits_for = '{DIGEST}'
        OR (waits_for IN ('{QUIET_HOURS}', '{READING}', '{NEXT_DAY}') AND due_at > ?)"""
    is_stranded = f"CASE WHEN {is_put_off} THEN FALSE ELSE {_HANDED_OUT} AND NOT {_KEPT_BACK} END"
    return _find(f"status = 'queued' AND {due} AND {is_stranded}", now, now)


def last_tickets_without_work_row(now: float) -> Batches:
    unused = "status = 'failed' AND ticket IS NOT NULL"
    return _find(f"{unused} AND COALESCE(revisit_at, 0) <= ? AND {_HANDED_OUT}", now)


def still_without_work_row(ids: Sequence[str]) -> list[str]:
    sql = f"SELECT id FROM deliveries WHERE id = ANY(?) AND {_HANDED_OUT}"
    return [id for (id,) in database.rows(sql, list(ids))]


def to_look_up(now: float) -> Batches:
    due = "status = 'ambiguous' AND revisit_at IS NOT NULL AND revisit_at <= ?"
    return _find(due, now, most=MOST_QUESTIONS)


def to_look_up_later(now: float) -> Batches:
    return _find("status = 'ambiguous' AND revisit_at IS NOT NULL AND revisit_at > ?", now)


def to_poll(now: float) -> Batches:
    due = "status = 'sent' AND revisit_at IS NOT NULL AND revisit_at <= ?"
    return _find(due, now, most=MOST_QUESTIONS)


def waiting_since(connection: Connection, moment: float) -> Batches:
    condition, values = _queued_on(connection)
    return _find(f"{condition} AND due_at <= ?", *values, moment)


def next_probe(connection: Connection, now: float) -> Probe | None:
    """A delivery that is free to go but for the hold.

    Destinations that have not failed go first, so that one that always does cannot keep the
    connection held. Then tenants take turns, and then the least recently tried goes.
    """
    condition, values = _queued_on(connection)
    sql = f"""
        SELECT ticket, tenant FROM deliveries WHERE {condition}
        AND (waits_for IS NULL OR due_at <= ?) AND COALESCE(expires_at, 1e18) > ?
        AND COALESCE((SELECT max(COALESCE(free_at, 1e18)) FROM busy_lanes
                      WHERE busy_lanes.lane = deliveries.lane), 0) <= ?
        AND NOT EXISTS (
            SELECT 1 FROM pauses
            WHERE pauses.tenant IN ('', deliveries.tenant)
              AND pauses.channel IN ('', deliveries.channel))
        ORDER BY COALESCE((SELECT failed_at FROM failing_destinations AS failing
                           WHERE failing.address = deliveries.address AND connection = ?), 0),
                 tenant <= ?, tenant, COALESCE(tried_at, 0), due_at, id
        LIMIT 1
    """
    found = database.rows(sql, *values, now, now, now, connection.name, connection.probed_tenant)
    return Probe(*found[0]) if found else None


def _queued_on(connection: Connection) -> tuple[str, list[Any]]:
    """By way of its work rows, so that no other connection's backlog is read."""
    queue = QUEUE_OF[owner_of(connection.name)[0]]
    in_range = "SELECT delivery_id FROM work WHERE ready AND queue = ? AND flow > ? AND flow < ?"
    waiting = " UNION ALL ".join([in_range] * len(Priority))
    values = [value for one in Priority for value in (queue, *KeyRange.of(one, connection.name))]
    return f"id = ANY(ARRAY({waiting}))", values


def _find(condition: str, *values: Any, most: int = _MOST_FOUND) -> Batches:
    sql = f"""
        SELECT tenant, id FROM (
            SELECT tenant, id,
                   row_number() OVER (PARTITION BY tenant || '' ORDER BY revisit_at, id) AS place
            FROM deliveries WHERE {condition}) AS overdue
        ORDER BY place LIMIT {most}
    """
    by_tenant = defaultdict(list)
    for tenant, id in database.rows(sql, *values):
        by_tenant[tenant].append(id)
    turns = zip_longest(*(chunks(ids, _PER_BATCH) for ids in by_tenant.values()))
    return [batch for turn in turns for batch in turn if batch]


def is_full(found: Batches, most: int = _MOST_FOUND) -> bool:
    """Whether more may be waiting behind these."""
    return sum(map(len, found)) == most

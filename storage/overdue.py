"""Finds what the sweep must see to. Each batch holds a share for every tenant that has some."""

from collections import defaultdict
from typing import Any

from notices.channel import QUEUE_OF, Channel
from notices.flow import Connection, Flow
from storage import database

PER_TENANT = 200
_PER_BATCH = 5000
_HANDED_OUT = "(SELECT work.id FROM work WHERE work.id = ticket) IS NULL"

Batch = list[list[str]]  # Delivery ids, tenant by tenant.


def past_lease(now: float) -> Batch:
    return _batch("status = 'sending' AND lease_until <= ?", now)


def past_expiry(now: float) -> Batch:
    return _batch("status = 'queued' AND expires_at IS NOT NULL AND expires_at <= ?", now)


def without_work_row(now: float) -> Batch:
    """Queued deliveries that were handed out, but for those given until after `now`."""
    return _batch(f"status = 'queued' AND COALESCE(check_at, 0) <= ? AND {_HANDED_OUT}", now)


def last_tickets_without_work_row(now: float) -> Batch:
    unused = "status = 'failed' AND ticket IS NOT NULL"
    return _batch(f"{unused} AND COALESCE(check_at, 0) <= ? AND {_HANDED_OUT}", now)


def still_without_work_row(ids: list[str]) -> list[str]:
    sql = f"SELECT id FROM deliveries WHERE id = ANY(?) AND {_HANDED_OUT}"
    return [id for (id,) in database.rows(sql, ids)]


def to_look_up(now: float) -> Batch:
    return _batch("status = 'ambiguous' AND check_at IS NOT NULL AND check_at <= ?", now)


def to_look_up_later(now: float) -> Batch:
    return _batch("status = 'ambiguous' AND check_at IS NOT NULL AND check_at > ?", now)


def to_poll(now: float) -> Batch:
    return _batch("status = 'sent' AND check_at IS NOT NULL AND check_at <= ?", now)


def waiting_since(connection: Connection, moment: float) -> Batch:
    condition, values = _queued_on(connection)
    return _batch(condition, *values, moment)


def least_recently_tried(connection: Connection, now: float) -> str | None:
    """The ticket of a delivery that is free to go but for the hold."""
    condition, values = _queued_on(connection)
    sql = f"""
        SELECT ticket FROM deliveries WHERE {condition}
        AND COALESCE(expires_at, 1e18) > ?
        AND NOT EXISTS (
            SELECT 1 FROM pauses
            WHERE pauses.tenant IN ('', deliveries.tenant)
              AND pauses.channel IN ('', deliveries.channel))
        ORDER BY COALESCE(tried_at, 0), due_at, id LIMIT 1
    """
    found = database.rows(sql, *values, now, now)
    return found[0][0] if found else None


def _queued_on(connection: Connection) -> tuple[str, list[Any]]:
    """By way of its work rows, so that no other connection's backlog is read."""
    name, _, tenant = connection.name.partition("/")
    channel = Channel(name)
    flows: list[Any] = [f"{channel}:", f"{channel};"]
    of_it = "flow > ? AND flow < ?"
    if tenant:
        flows = [[Flow(channel, paced, tenant).name for paced in (False, True)]]
        of_it = "flow = ANY(?)"
    waiting = f"SELECT delivery_id FROM work WHERE ready AND queue = ? AND {of_it}"
    return f"id = ANY(ARRAY({waiting})) AND due_at <= ?", [QUEUE_OF[channel], *flows]


def _batch(condition: str, *values: Any) -> Batch:
    sql = f"""
        SELECT tenant, id FROM (
            SELECT tenant, id,
                   row_number() OVER (PARTITION BY tenant || '' ORDER BY check_at, id) AS place
            FROM deliveries WHERE {condition}) AS overdue
        WHERE place <= {PER_TENANT} ORDER BY place LIMIT {_PER_BATCH}
    """
    by_tenant = defaultdict(list)
    for tenant, id in database.rows(sql, *values):
        by_tenant[tenant].append(id)
    return list(by_tenant.values())


def is_full(batch: Batch) -> bool:
    """Whether more may be waiting behind it."""
    sizes = [len(ids) for ids in batch]
    return PER_TENANT in sizes or sum(sizes) == _PER_BATCH

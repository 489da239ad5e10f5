"""Counts for one tenant, or with None for all. None of them reads the whole history."""

from typing import NamedTuple

from notices import terms
from notices.ids import first_id_at
from notices.status import Status
from notices.terms import RANK, Priority
from storage.engine import database

# Written so that the tenant's index, which holds all its history, is not used.
_OF_TENANT = "tenant || '' = COALESCE(?, tenant)"


class Queue(NamedTuple):
    """One channel's queued deliveries of one priority."""

    channel: str
    priority: Priority
    queued: int
    due: int
    first_due_at: float


def queues(tenant: str | None) -> list[Queue]:
    """By channel, and then with the highest priority first."""
    sql = f"""
        SELECT channel || '', terms, count(*), count(*) FILTER (WHERE due_at <= ?), min(due_at)
        FROM deliveries WHERE status = 'queued' AND {_OF_TENANT} GROUP BY 1, 2
    """
    found: dict[tuple[str, int], Queue] = {}
    for channel, stored, queued, due, first_due_at in database.rows(sql, database.now(), tenant):
        priority = terms.from_stored(stored).priority
        if other := found.get((channel, RANK[priority])):
            queued, due = queued + other.queued, due + other.due
            first_due_at = min(first_due_at, other.first_due_at)
        found[channel, RANK[priority]] = Queue(channel, priority, queued, due, first_due_at)
    return [found[key] for key in sorted(found)]


def made_between(start: float, end: float, tenant: str | None) -> dict[Status, int]:
    """How the deliveries that were made in that time stand now."""
    column, values = ("status", list(Status)) if tenant is None else ("tenant", [tenant])
    sql = f"""
        SELECT status, count(*) FROM deliveries
        WHERE {column} = ANY(?) AND id >= ? AND id < ? GROUP BY status
    """
    found = database.rows(sql, values, first_id_at("dlv", start), first_id_at("dlv", end))
    return {Status(status): count for status, count in found}

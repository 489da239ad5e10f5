"""Counts for one tenant, or with None for all. None of them reads the whole history."""

from typing import NamedTuple

from notices.delivery import EXHAUSTED
from notices.ids import first_id_at
from notices.status import Status
from storage.engine import database
from storage.reads.search import UNRETRIED

# Written so that the tenant's index, which holds all its history, is not used.
_OF_TENANT = "tenant || '' = COALESCE(?, tenant)"


class Queue(NamedTuple):
    """One channel's queued deliveries."""

    queued: int
    due: int
    first_due_at: float


def queues(tenant: str | None) -> dict[str, Queue]:
    sql = f"""
        SELECT channel || '', count(*), count(*) FILTER (WHERE due_at <= ?), min(due_at)
        FROM deliveries WHERE status = 'queued' AND {_OF_TENANT} GROUP BY 1 ORDER BY 1
    """
    return {row[0]: Queue(*row[1:]) for row in database.rows(sql, database.now(), tenant)}


def ambiguous(tenant: str | None) -> int:
    return _count(f"status = 'ambiguous' AND {_OF_TENANT}", tenant)


def exhausted(tenant: str | None) -> int:
    """Those that no one has retried yet."""
    return _count(f"reason = ? AND {_OF_TENANT} AND {UNRETRIED}", EXHAUSTED, tenant)


def made_between(start: float, end: float, tenant: str | None) -> dict[Status, int]:
    """How the deliveries that were made in that time stand now."""
    column, values = ("status", list(Status)) if tenant is None else ("tenant", [tenant])
    sql = f"""
        SELECT status, count(*) FROM deliveries
        WHERE {column} = ANY(?) AND id >= ? AND id < ? GROUP BY status
    """
    found = database.rows(sql, values, first_id_at("dlv", start), first_id_at("dlv", end))
    return {Status(status): count for status, count in found}


def _count(where: str, *values: str | None) -> int:
    return int(database.rows(f"SELECT count(*) FROM deliveries WHERE {where}", *values)[0][0])

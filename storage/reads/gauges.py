"""Counts of how things stand."""

from typing import NamedTuple

from storage.engine import database


class OpenWork(NamedTuple):
    channel: str
    status: str
    deliveries: int
    oldest_seconds: float  # Since it was due, if queued; else since its attempt began.


def open_work() -> list[OpenWork]:
    """Reads open deliveries only, however long the history."""
    now = database.now()
    sql = """
        SELECT channel || '', status, count(*),
               min(CASE WHEN status = 'queued' THEN due_at ELSE tried_at END)
        FROM deliveries WHERE status IN ('queued', 'sending', 'ambiguous') GROUP BY 1, 2
    """
    found = sorted(database.rows(sql))
    return [
        OpenWork(channel, status, n, max(now - since, 0)) for channel, status, n, since in found
    ]


def deliveries_by_status() -> dict[str, int]:
    found = database.rows("SELECT status, count(*) FROM deliveries GROUP BY status")
    return {row[0]: row[1] for row in found}

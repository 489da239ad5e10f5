"""Counts of how things stand."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from notices import terms
from notices.terms import RANK, Priority
from storage.engine import database


class OpenWork(NamedTuple):
    channel: str
    status: str
    priority: Priority
    deliveries: int
    oldest_seconds: float  # Since it was due, if queued; else since its attempt began.


def open_work() -> list[OpenWork]:
    """Reads open deliveries only, however long the history. The highest priority comes first."""
    now = database.now()
    # Terms differ only by type, so they make few groups, and the database need parse none.
    sql = """
        SELECT channel || '', status, terms, count(*),
               min(CASE WHEN status = 'queued' THEN due_at ELSE tried_at END)
        FROM deliveries WHERE status IN ('queued', 'sending', 'ambiguous') GROUP BY 1, 2, 3
    """
    counts: Counter[tuple[str, str, Priority]] = Counter()
    ages: defaultdict[tuple[str, str, Priority], float] = defaultdict(float)
    for channel, status, stored, count, since in database.rows(sql):
        key = (channel, status, terms.from_stored(stored).priority)
        counts[key] += count
        ages[key] = max(ages[key], now - since)
    found = [OpenWork(*key, counts[key], ages[key]) for key in counts]
    return sorted(found, key=lambda work: (work.channel, work.status, RANK[work.priority]))


def oldest_by_channel(work: Iterable[OpenWork], status: str) -> dict[str, float]:
    ages: defaultdict[str, float] = defaultdict(float)
    for one in work:
        if one.status == status:
            ages[one.channel] = max(ages[one.channel], one.oldest_seconds)
    return dict(ages)


def deliveries_by_status() -> dict[str, int]:
    found = database.rows("SELECT status, count(*) FROM deliveries GROUP BY status")
    return {row[0]: row[1] for row in found}

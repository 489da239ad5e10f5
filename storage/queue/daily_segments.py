"""What each tenant has used of its segments for the day. These locks come before connections'."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from notices.daily_limit import Spent, day_of
from notices.delivery import Delivery
from storage.engine import database
from storage.engine.sql import inserting
from storage.engine.statement import Prepared
from storage.models import DailySegments
from storage.upserts import replacing

_SELECT = f"SELECT {', '.join(Spent._fields)} FROM daily_segments"
_ADD_MISSING = inserting(DailySegments, ["tenant"], "ON CONFLICT (tenant) DO NOTHING")
_LOCK = Prepared(f"{_SELECT} WHERE tenant = ANY(?) ORDER BY tenant FOR UPDATE")
_STORE = replacing(DailySegments, Spent._fields)
_GIVE_BACK = """
    UPDATE daily_segments SET segments = segments - ? WHERE tenant = ? AND day = ? AND segments >= ?
"""


@contextmanager
def changing(tenants: Collection[str], now: float) -> Iterator[dict[str, Spent]]:
    """Stores what the block replaces. Call it in a transaction."""
    if not tenants:
        yield {}
        return
    ordered = sorted(tenants)
    adding = _ADD_MISSING([(tenant,) for tenant in ordered])
    found = map(Spent._make, database.execute(*adding, (_LOCK, [ordered])).fetchall())
    spent = {one.tenant: one.as_of(now) for one in found}
    yield spent
    database.execute(*_STORE(list(spent.values())))


def give_back(unsent: Sequence[Delivery]) -> None:
    """For texts whose latest attempts certainly did not go."""
    segments: Counter[tuple[str, int]] = Counter()
    for one in unsent:
        segments[one.tenant, day_of(one.latest_attempt.tried_at)] += one.segments or 0
    if statements := [(_GIVE_BACK, [n, *key, n]) for key, n in sorted(segments.items()) if n]:
        database.execute(*statements)


def at_their_limit() -> list[Spent]:
    """The tenants that have had a text skipped or put off today."""
    sql = f"{_SELECT} WHERE has_met_limit AND day >= ? ORDER BY tenant"
    return list(map(Spent._make, database.rows(sql, day_of(database.now()))))

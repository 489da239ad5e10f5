"""Gives events their positions, deletes old ones, and blanks whom they name.

The row of `feed_head` is the lock for all of it. No other lock is asked for under it.
"""

import secrets
from itertools import takewhile

from notices.happening import Happening
from storage.engine import database
from storage.engine.statement import Prepared
from storage.models import FeedDeletions
from storage.upserts import replacing

KEPT_SECONDS = 7 * 86400

_PER_STEP = 5000
_COLUMNS = ", ".join([*Happening._fields, "key"])
_LOCK = Prepared("SELECT position FROM feed_head WHERE id = 1 FOR UPDATE")
_ARRIVED = Prepared("SELECT number FROM feed_arrivals ORDER BY number LIMIT ?")
_COPY = Prepared(f"""
    INSERT INTO feed (position, {_COLUMNS})
    SELECT ? + row_number() OVER (ORDER BY number), {_COLUMNS}
    FROM feed_arrivals WHERE number = ANY(?)
""")
_DELETE_ARRIVED = Prepared("DELETE FROM feed_arrivals WHERE number = ANY(?)")
_ADVANCE = Prepared("UPDATE feed_head SET position = position + ? WHERE id = 1")
_OLDEST = f"SELECT position, at, COALESCE(tenant, '') FROM feed ORDER BY position LIMIT {_PER_STEP}"
_FIRST_IN_THE_PAST = Prepared(
    "SELECT position, at FROM feed WHERE at <= epoch_now() ORDER BY position LIMIT 1"
)
_NOTE_DELETIONS = replacing(FeedDeletions, ("tenant", "position"))
_BLANK = "UPDATE feed SET person = NULL, key = NULL WHERE position = ANY(?)"
_OF_PERSON = f"SELECT position FROM feed WHERE person = ? AND tenant || '' = ? LIMIT {_PER_STEP}"
_OF_TENANT = f"""
    SELECT position FROM feed WHERE tenant = ? AND position > ?
    AND COALESCE(person, key) IS NOT NULL ORDER BY position LIMIT {_PER_STEP}
"""


def place_arrivals() -> None:
    """Once it returns, every event that had been committed has a position."""
    while database.rows(_ARRIVED, 1) and _place_some() == _PER_STEP:
        pass


def _place_some() -> int:
    with database.transaction():
        [(last,)] = database.rows(_LOCK)
        if numbers := [number for (number,) in database.rows(_ARRIVED, _PER_STEP)]:
            database.execute(
                (_COPY, [last, numbers]), (_DELETE_ARRIVED, [numbers]), (_ADVANCE, [len(numbers)])
            )
    return len(numbers)


def delete_some_before(moment: float) -> int:
    """Only ever the earliest, so that one position says which of a tenant's are gone."""
    # What a fast clock dated in the future goes with the next event, or it would keep them all.
    first = database.rows(_FIRST_IN_THE_PAST)
    if not first or first[0][1] >= moment:
        return 0

    def is_old(row: tuple[int, float, str]) -> bool:
        return bool(row[0] < first[0][0] or row[1] < moment)

    with database.transaction():
        database.rows(_LOCK)
        if old := list(takewhile(is_old, database.rows(_OLDEST))):
            last_of_each = {tenant: position for position, _, tenant in old}
            database.execute(
                ("DELETE FROM feed WHERE position <= ?", [old[-1][0]]),
                *_NOTE_DELETIONS(list(last_of_each.items())),
            )
    return len(old)


def blank_person(tenant: str, person: str) -> None:
    place_arrivals()
    while _blank(_OF_PERSON, person, tenant):
        pass


def blank_some_of_tenant(tenant: str, after: int) -> int | None:
    """Returns the position to go on after, or None if there were none left."""
    place_arrivals()
    return max(_blank(_OF_TENANT, tenant, after), default=None)


def _blank(finding: str, *values: object) -> list[int]:
    if positions := [position for (position,) in database.rows(finding, *values)]:
        with database.transaction():
            database.execute((_LOCK, ()), (_BLANK, [positions]))
    return positions


def begin_era() -> None:
    """After a restore. Cursors from before it may point past events that are yet to come."""
    with database.transaction():
        database.execute(("UPDATE feed_head SET era = ?", [secrets.token_hex(4)]))

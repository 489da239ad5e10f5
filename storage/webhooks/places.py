"""Each webhook's position in the feed, and the lease under which one worker moves it on."""

from collections.abc import Collection
from typing import NamedTuple

from storage.engine import database
from storage.feed import reading, upkeep

_ADD = """
    INSERT INTO webhooks (name, position, held_at) VALUES (?, ?, epoch_now())
    ON CONFLICT (name) DO NOTHING
"""
# Either way round, so that a clock that is put back does not lengthen a dead worker's lease.
_IS_FREE = "(holder IS NULL OR holder = ? OR abs(epoch_now() - held_at) > ?)"
_TAKE = f"""
    UPDATE webhooks SET holder = ?, held_at = epoch_now() WHERE name = ? AND {_IS_FREE}
    RETURNING position, down_code
"""
_MOVE = """
    UPDATE webhooks SET position = ?, down_code = ?, held_at = epoch_now()
    WHERE name = ? AND holder = ? AND position = ? RETURNING name
"""
_DELETE_RETRIES_AFTER = "DELETE FROM webhook_retries WHERE webhook = ? AND position > ?"


class Place(NamedTuple):
    position: int
    down_code: str | None


def register(name: str) -> None:
    """One that is new starts after the events that there are now."""
    end = reading.head()
    with database.transaction():
        database.execute((_ADD, [name, end.position]))


def forget_unused(but: Collection[str]) -> None:
    """Those that no worker has held for as long as events are kept."""
    unused = "held_at < epoch_now() - ? AND NOT (name = ANY(?))"
    with database.transaction():
        sql = f"DELETE FROM webhooks WHERE {unused} RETURNING name"
        for (name,) in database.rows(sql, upkeep.KEPT_SECONDS, list(but)):
            database.execute((_DELETE_RETRIES_AFTER, [name, 0]))


def read(name: str) -> Place | None:
    found = database.rows("SELECT position, down_code FROM webhooks WHERE name = ?", name)
    return Place._make(found[0]) if found else None


def take(name: str, holder: str, lease_seconds: float) -> Place | None:
    """None if another worker holds it."""
    sql = f"SELECT {_IS_FREE} FROM webhooks WHERE name = ?"
    found = database.rows(sql, holder, lease_seconds, name)
    if not found:
        register(name)
    elif not found[0][0]:
        return None
    with database.transaction():
        if not (taken := database.rows(_TAKE, holder, name, holder, lease_seconds)):
            return None
        place = Place._make(taken[0])
        # Those events come again in their turn.
        database.execute((_DELETE_RETRIES_AFTER, [name, place.position]))
    return place


def move(name: str, holder: str, was: Place, to: Place) -> bool:
    """In a transaction. It renews the lease, or says that this is lost."""
    return bool(database.rows(_MOVE, to.position, to.down_code, name, holder, was.position))


def release(name: str, holder: str) -> None:
    with database.transaction():
        sql = "UPDATE webhooks SET holder = NULL WHERE name = ? AND holder = ?"
        database.execute((sql, [name, holder]))


def rewind(name: str, since: float) -> int | None:
    """Returns the position that it goes on after, or None if no event is that recent."""
    register(name)
    first = reading.first_position_since(since)
    if first is None:
        return None
    sql = """
        UPDATE webhooks SET holder = NULL, down_code = NULL,
            position = CASE WHEN position < ? THEN position ELSE ? END
        WHERE name = ?
    """
    with database.transaction():
        database.execute((sql, [first, first - 1, name]))
    return first - 1

"""Reads the feed from a position."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from notices.errors import Gone
from notices.happening import Happening
from storage import restores
from storage.engine import database
from storage.engine.statement import Prepared
from storage.feed.upkeep import place_arrivals

_SELECT = f"SELECT position, key, {', '.join(Happening._fields)} FROM feed"
_BETWEEN = "position > ? AND position <= ?"
_OF_ALL = Prepared(f"{_SELECT} WHERE {_BETWEEN} ORDER BY position LIMIT ?")
# With the tenant in the order, only its own index will do.
_OF_TENANT = Prepared(f"""
    {_SELECT} WHERE (tenant, position) > (?, ?) AND (tenant, position) <= (?, ?)
    ORDER BY tenant, position LIMIT ?
""")
_OF_TYPES = Prepared(f"{_SELECT} WHERE {_BETWEEN} AND type = ANY(?) ORDER BY position LIMIT ?")
_NEWEST_OF_TYPES = f"{_SELECT} WHERE {_BETWEEN} AND type = ANY(?) ORDER BY position DESC LIMIT 1"
_AT_POSITIONS = Prepared(f"{_SELECT} WHERE position = ANY(?)")
_FIRST_SINCE = "SELECT position FROM feed WHERE at >= ? ORDER BY position LIMIT 1"
_HEAD = Prepared("SELECT era, position FROM feed_head WHERE id = 1")
_LAST_DELETED_OF_ALL = "SELECT COALESCE((SELECT min(position) - 1 FROM feed), ?)"
_LAST_DELETED = "SELECT COALESCE(max(position), 0) FROM feed_deletions WHERE tenant = ?"


class Cursor(NamedTuple):
    era: str
    position: int


class FeedEvent(NamedTuple):
    position: int
    key: str | None  # Its request's.
    what: Happening

    @property
    def id(self) -> str:
        """With its time, since a position can be given again after a restore."""
        return f"evt_{int(self.what.at * 1e6):014x}{self.position:010x}"


class FeedPage(NamedTuple):
    events: list[FeedEvent]
    next_cursor: Cursor
    has_more: bool


def head() -> Cursor:
    """Past every event that has been committed."""
    restores.noticed_at()
    place_arrivals()
    return Cursor._make(database.rows(_HEAD)[0])


def page(tenant: str | None, after: Cursor | None, limit: int) -> FeedPage:
    """Oldest first. For None as the tenant, everyone's and the platform's."""
    end = head()
    if after and (after.era != end.era or after.position > end.position):
        raise Gone.at(
            "after", "the database has been restored since that cursor; start again without it"
        )
    start = after.position if after else 0
    if tenant is None:
        found = database.rows(_OF_ALL, start, end.position, limit + 1)
    else:
        found = database.rows(_OF_TENANT, tenant, start, tenant, end.position, limit + 1)
    # After the read, or events could be deleted unnoticed between the two.
    if after and start < _last_deleted_of(tenant, end):
        raise Gone.at(
            "after", "events that followed it are 7 days old and gone; start again without it"
        )
    events = list(map(_event_from, found[:limit]))
    if len(found) > limit:
        return FeedPage(events, end._replace(position=events[-1].position), has_more=True)
    return FeedPage(events, end, has_more=False)


def of_types(types: list[str], after: int, up_to: int, limit: int) -> list[FeedEvent]:
    return list(map(_event_from, database.rows(_OF_TYPES, after, up_to, types, limit)))


def newest_of_types(types: list[str], after: int, up_to: int) -> FeedEvent | None:
    found = database.rows(_NEWEST_OF_TYPES, after, up_to, types)
    return _event_from(found[0]) if found else None


def at_positions(positions: list[int]) -> dict[int, FeedEvent]:
    """Those that are still kept."""
    found = database.rows(_AT_POSITIONS, positions) if positions else []
    return {event.position: event for event in map(_event_from, found)}


def first_position_since(moment: float) -> int | None:
    found = database.rows(_FIRST_SINCE, moment)
    return found[0][0] if found else None


def last_deleted(end: Cursor) -> int:
    """Positions have no gaps, so every event up to this one is gone."""
    return int(database.rows(_LAST_DELETED_OF_ALL, end.position)[0][0])


def _last_deleted_of(tenant: str | None, end: Cursor) -> int:
    if tenant is None:
        return last_deleted(end)
    return int(database.rows(_LAST_DELETED, tenant)[0][0])


def _event_from(row: Sequence[Any]) -> FeedEvent:
    position, key, *what = row
    return FeedEvent(position, key, Happening._make(what))

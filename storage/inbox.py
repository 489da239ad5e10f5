"""The console channel: what a person's inbox shows, and what they have read."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from notices.channel import INBOX
from storage.engine import database

Place = tuple[float, str]  # An item's due time and id. Neither ever changes.


class InboxItem(NamedTuple):
    id: str
    request: str
    type: str
    title: str | None
    body: str
    status: str
    due_at: float
    read_at: float | None
    url: str | None
    archived_at: float | None


class Page(NamedTuple):
    items: list[InboxItem]
    has_more: bool
    unread: int


class Summary(NamedTuple):
    unread: int
    newest: InboxItem | None
    next_due_at: float | None  # Of an item that is yet to show.


_HAS_SHOWN = """
    {0}.in_inbox AND {0}.due_at <= ? AND ({0}.closed_at IS NULL OR {0}.closed_at >= {0}.due_at)
"""
# The replacement itself may have been superseded or withdrawn before it showed. Any later one does.
_REPLACEMENT = f"""
    SELECT 1 FROM notices AS later
    WHERE later.topic_key = notices.topic_key AND later.topic_key IS NOT NULL
      AND (later.due_at, later.id) > (notices.due_at, notices.id) AND {_HAS_SHOWN.format("later")}
    ORDER BY later.topic_key, later.due_at, later.id LIMIT 1
"""
# It takes the time twice.
_SHOWN = f"""
    {_HAS_SHOWN.format("notices")} AND withdrawn_at IS NULL AND archived_at IS NULL
    AND (notices.batch IS NULL OR (
        SELECT batches.withdrawn_at FROM batches
        WHERE batches.name = notices.batch AND batches.tenant = notices.tenant) IS NULL)
    AND (closed_at IS NULL OR ({_REPLACEMENT}) IS NULL)
"""
_IN_ONES_INBOX = f"notices.tenant = ? AND name = ? AND {_SHOWN}"
# The `|| ''` keeps the planner off the index of channels, which spans all of history.
_ITEMS = f"""
    SELECT notices.id, requests.id AS request_id, type, title, body, notices.status, notices.due_at,
           read_at, url, archived_at
    FROM notices
    JOIN requests ON requests.id = notices.request_id
    JOIN deliveries ON notice_id = notices.id AND channel || '' = '{INBOX}'
    JOIN words ON words.id = words_id
"""
_NEWEST_FIRST = "ORDER BY notices.due_at DESC, notices.id DESC"
_UNREAD_THROUGH = f"""
    SELECT due_at, id FROM notices WHERE {_IN_ONES_INBOX} AND read_at IS NULL
    AND (due_at, id) <= (?, ?) {_NEWEST_FIRST} LIMIT ?
"""
_OF_EACH = "FROM notices WHERE notices.tenant = ? AND name = person"
_SUMMARIES = f"""
    SELECT person,
        (SELECT count(*) {_OF_EACH} AND {_SHOWN} AND read_at IS NULL),
        (SELECT id {_OF_EACH} AND {_SHOWN} {_NEWEST_FIRST} LIMIT 1),
        (SELECT due_at {_OF_EACH} AND in_inbox AND due_at > ? ORDER BY due_at LIMIT 1)
    FROM (SELECT value AS person FROM unnest(?::text[]) AS value) AS asked
"""


def page(tenant: str, person: str, limit: int, after: Place | None, only_unread: bool) -> Page:
    """Newest first. One statement reads the items and the count, so the two agree."""
    sql = f"""
        SELECT unread, items.*
        FROM (SELECT count(*) AS unread FROM notices
              WHERE {_IN_ONES_INBOX} AND read_at IS NULL) AS counted
        LEFT JOIN (
            {_ITEMS} WHERE {_IN_ONES_INBOX}
            {"AND read_at IS NULL" if only_unread else ""}
            {"AND (notices.due_at, notices.id) < (?, ?)" if after else ""}
            ORDER BY notices.due_at DESC, notices.id DESC LIMIT ?) AS items ON true
        ORDER BY items.due_at DESC, items.id DESC
    """
    now = database.now()
    whose = (tenant, person, now, now)
    found = database.rows(sql, *whose, *whose, *(after or ()), limit + 1)
    items = [InboxItem._make(row[1:]) for row in found if row[1]]
    return Page(items[:limit], len(items) > limit, found[0][0])


def summaries(tenant: str, people: Sequence[str]) -> dict[str, Summary]:
    now = database.now()
    shown = (tenant, now, now)
    found = database.rows(_SUMMARIES, *shown, *shown, tenant, now, list(people))
    newest = database.rows(f"{_ITEMS} WHERE notices.id = ANY(?)", [r[2] for r in found if r[2]])
    items = {row[0]: InboxItem._make(row) for row in newest}
    return {person: Summary(unread, items.get(id), due_at) for person, unread, id, due_at in found}


def count_showing(notice_ids: Sequence[str]) -> int:
    """How many of these notices are in their people's inboxes now."""
    now = database.now()
    sql = f"SELECT count(*) FROM notices WHERE id = ANY(?) AND {_SHOWN}"
    return int(database.rows(sql, list(notice_ids), now, now)[0][0])


def once_shown(id: str, tenant: str | None, person: str | None) -> InboxItem | None:
    """None unless that inbox has shown it. For the tenant or the person, None stands for any.

    It may have left since: the person can still have it on their screen.
    """
    sql = f"""
        {_ITEMS} WHERE notices.id = ? AND notices.tenant = COALESCE(?, notices.tenant)
        AND name = COALESCE(?, name) AND {_HAS_SHOWN.format("notices")}
    """
    found = database.rows(sql, id, tenant, person, database.now())
    return InboxItem._make(found[0]) if found else None


def unread_through(
    tenant: str, person: str, through: InboxItem | None, step: int
) -> Iterator[list[str]]:
    """The ids of that item and the older ones, or else of all. Mark each step before the next."""
    now = database.now()
    place = (through.due_at, through.id) if through else (now, "~")
    while True:
        with database.transaction():
            read = (_UNREAD_THROUGH, [tenant, person, now, now, *place, step])
            found = database.execute(*database.walking_indexes(), read).fetchall()
        if found:
            yield [id for _, id in found]
        if len(found) < step:
            return
        place = found[-1]

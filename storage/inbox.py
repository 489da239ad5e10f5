"""The console channel: what a person's inbox shows, and what they have read."""

from typing import NamedTuple

from notices.channel import INBOX
from storage.change import changing_notices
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


class Page(NamedTuple):
    items: list[InboxItem]
    has_more: bool
    unread: int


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
    {_HAS_SHOWN.format("notices")} AND withdrawn_at IS NULL
    AND (notices.batch IS NULL OR (
        SELECT batches.withdrawn_at FROM batches
        WHERE batches.name = notices.batch AND batches.tenant = notices.tenant) IS NULL)
    AND (closed_at IS NULL OR ({_REPLACEMENT}) IS NULL)
"""
_IN_ONES_INBOX = f"notices.tenant = ? AND name = ? AND {_SHOWN}"
# The `|| ''` keeps the planner off the index of channels, which spans all of history.
_ITEMS = f"""
    SELECT notices.id, requests.id AS request_id, type, title, body, notices.status, notices.due_at,
           read_at, url
    FROM notices
    JOIN requests ON requests.id = notices.request_id
    JOIN deliveries ON notice_id = notices.id AND channel || '' = '{INBOX}'
    JOIN words ON words.id = words_id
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


def mark_read(id: str, tenant: str | None) -> InboxItem | None:
    """None unless an inbox of that tenant, or for None of any, has shown it.

    It may have left since: the person can still have it on their screen.
    """
    whose = "notices.id = ? AND notices.tenant = COALESCE(?, notices.tenant)"
    shown = f"{_ITEMS} WHERE {whose} AND {_HAS_SHOWN.format('notices')}"
    with changing_notices([id]) as change:
        found = database.rows(shown, id, tenant, change.now)
        if not found:
            return None
        change.mark_read([id])
    item = InboxItem._make(found[0])
    return item._replace(read_at=item.read_at or change.now)

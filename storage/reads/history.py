"""Reads what became of requests, notices and deliveries."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from notices.delivery import Delivery, Event
from notices.people import completed, stored_as
from notices.request import Recipient
from storage import people
from storage.deleting import request_keys
from storage.engine import database
from storage.engine.chunks import chunks
from storage.reads import search
from storage.reads.search import Filter as Filter
from storage.records import (
    DELIVERY_COLUMNS,
    NOTICES_OF_DELIVERIES,
    NoticeRecord,
    NoticeState,
    RequestRecord,
    StoredRequest,
    delivery_from,
    notice_row_from,
    notices_with_deliveries,
    side_by_side,
)

_PEEK = notices_with_deliveries(NOTICES_OF_DELIVERIES)
_EVENTS = f"""
    SELECT delivery_id, number, {", ".join(Event._fields)} FROM events WHERE delivery_id = ANY(?)
"""
_GROUPS = (
    [f"deliveries.{column}" for column in DELIVERY_COLUMNS],
    [f"notices.{field}" for field in NoticeRecord._fields],
    [f"requests.{field}" for field in RequestRecord._fields],
)
_COLUMNS = ", ".join(column for group in _GROUPS for column in group)
_DELIVERY, _NOTICE, _REQUEST = side_by_side(*_GROUPS)
# A request that an earlier version stored has no digest.
_HAS_KEY = """requests.id = COALESCE(
    (SELECT id FROM requests WHERE key_digest = ?),
    (SELECT id FROM requests WHERE key = ? AND tenant = ?))
"""
_NO_WHOLE_TABLE_JOINS = "SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off"


class DeliverySnapshot(NamedTuple):
    delivery: Delivery
    notice: NoticeState
    now: float
    recipient: Recipient  # With the stored address, if the request gave none.


class Entry(NamedTuple):
    """A delivery, with the notice and the request that it belongs to."""

    delivery: Delivery
    notice: NoticeRecord
    request: RequestRecord


def peek(ids: Collection[str]) -> list[DeliverySnapshot]:
    """Deliveries as they stand, with no lock taken."""
    found = map(notice_row_from, database.rows(_PEEK, list(ids), list(ids)))
    rows = [(row.delivery, row.notice, row.now) for row in found if row.delivery]
    rows = [row for row in rows if row[0].id in ids]
    stored = people.read({(d.tenant, n.recipient.name) for d, n, _ in rows if _lacks_address(d, n)})
    return [
        DeliverySnapshot(
            d, n, now, completed(n.recipient, stored_as(n.recipient, d.tenant, stored))
        )
        for d, n, now in rows
    ]


def with_siblings(ids: Collection[str]) -> dict[str, Delivery]:
    """These deliveries, and the others of their notices."""
    found = map(notice_row_from, database.rows(_PEEK, list(ids), list(ids)))
    return {row.delivery.id: row.delivery for row in found if row.delivery}


def _lacks_address(delivery: Delivery, notice: NoticeState) -> bool:
    return notice.recipient.kind == "person" and not notice.recipient.address_on(delivery.channel)


def request_by_id(id: str, tenant: str | None = None) -> StoredRequest | None:
    return _stored_request("requests.id = ?", [id], tenant)


def request_by_key(tenant: str, key: str) -> StoredRequest | None:
    """Also one whose key was erased."""
    return _stored_request(_HAS_KEY, [request_keys.digest_of(tenant, key), key, tenant], tenant)


def request_with_notice(id: str, tenant: str | None = None) -> StoredRequest | None:
    return _stored_request("notices.id = ?", [id], tenant)


def entry(id: str, tenant: str | None = None) -> Entry | None:
    found = entries_of([id])
    return found[0] if found and tenant in (None, found[0].delivery.tenant) else None


def entries(wanted: Filter, limit: int, before: str | None = None) -> list[Entry]:
    """Newest first. `before` is the last id of the page before."""
    return entries_of(list(islice(search.newest_first(wanted, limit, before), limit)))


def every_entry(wanted: Filter, page: int = 500) -> Iterator[Entry]:
    """Newest first, read a page at a time."""
    for ids in chunks(search.newest_first(wanted, page), page):
        yield from entries_of(ids)


def entries_of(ids: Sequence[str]) -> list[Entry]:
    """In that order, without any that is not stored."""
    found = {entry.delivery.id: entry for batch in chunks(ids) for entry in _entries(batch)}
    return [found[id] for id in ids if id in found]


def events(delivery_id: str) -> list[Event]:
    return events_of([delivery_id])[delivery_id]


def events_of(delivery_ids: Sequence[str]) -> dict[str, list[Event]]:
    """Each delivery's, oldest first."""
    found: dict[str, list[Event]] = {id: [] for id in delivery_ids}
    for batch in chunks(list(found)):
        for id, _, *event in sorted(database.rows(_EVENTS, list(batch))):
            found[id].append(Event._make(event))
    return found


def count_carried_by(notice_id: str) -> int:
    """How many deliveries it is the digest of."""
    return int(database.rows("SELECT count(*) FROM deliveries WHERE digest = ?", notice_id)[0][0])


def successor_of(notice: NoticeRecord) -> str | None:
    """The notice that now stands in place of a superseded one, unless that was withdrawn."""
    sql = """
        SELECT id FROM notices WHERE topic_key = ? AND topic_key IS NOT NULL AND closed_at IS NULL
        AND due_at >= ? ORDER BY due_at, id LIMIT 1
    """
    found = database.rows(sql, notice.topic_key, notice.due_at)
    return found[0][0] if found else None


def has_report(delivery_id: str, identity: str) -> bool:
    sql = "SELECT 1 FROM events WHERE delivery_id = ? AND identity = ?"
    return bool(database.rows(sql, delivery_id, identity))


def has_result(delivery_id: str, attempt: str) -> bool:
    sql = "SELECT 1 FROM events WHERE delivery_id = ? AND attempt = ? AND outcome IS NOT NULL"
    return bool(database.rows(sql, delivery_id, attempt))


def replaced_or_gone(ids: Collection[str]) -> set[str]:
    """Those of these deliveries that were retried or purged."""
    retried = database.rows("SELECT retry_of FROM deliveries WHERE retry_of = ANY(?)", list(ids))
    stored = database.rows("SELECT id FROM deliveries WHERE id = ANY(?)", list(ids))
    return {id for (id,) in retried} | set(ids) - {id for (id,) in stored}


def _stored_request(condition: str, values: list[str], tenant: str | None) -> StoredRequest | None:
    """It has no notices if all its recipients were erased."""
    sql = f"""
        SELECT {_COLUMNS} FROM requests LEFT JOIN notices ON request_id = requests.id
        LEFT JOIN deliveries ON notice_id = notices.id WHERE {condition}
    """
    if tenant is None:
        found = _joined(sql, *values)
    else:
        found = _joined(f"{sql} AND requests.tenant = ?", *values, tenant)
    deliveries: defaultdict[NoticeRecord, list[Delivery]] = defaultdict(list)
    for row in found:
        if not (notice := NoticeRecord._make(row[_NOTICE])).id:
            continue
        of_notice = deliveries[notice]
        if delivery := delivery_from(row[_DELIVERY]):
            of_notice.append(delivery)
    notices = [(notice, sorted(deliveries[notice])) for notice in sorted(deliveries)]
    return StoredRequest(RequestRecord._make(found[0][_REQUEST]), notices) if found else None


def _entries(ids: Sequence[str]) -> list[Entry]:
    sql = f"""
        SELECT {_COLUMNS} FROM deliveries JOIN notices ON notices.id = notice_id
        JOIN requests ON requests.id = request_id WHERE deliveries.id = ANY(?)
    """
    return [
        Entry(delivery, NoticeRecord._make(row[_NOTICE]), RequestRecord._make(row[_REQUEST]))
        for row in _joined(sql, list(ids))
        if (delivery := delivery_from(row[_DELIVERY]))
    ]


def _joined(sql: str, *values: Any) -> list[tuple[Any, ...]]:
    """Joins row by row. Without statistics, PostgreSQL would rather read a whole table."""
    settings = [(_NO_WHOLE_TABLE_JOINS, ())] if database.is_postgres() else []
    with database.connected():
        return list(database.execute(*settings, (sql, values)).fetchall())

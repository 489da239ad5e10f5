"""The deliveries that wait for a digest, with their data.

A window has no row. It is the earliest item of its key, with all that join before that one's
close. So intake takes no lock, and an item that is stored late opens the next window. A window's
lock, which only those who close it take, comes before the locks on notices.
"""

import json
import zlib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from notices import documents
from notices.delivery import DIGEST, Delivery
from notices.routing import Resolution
from storage import keyed_hashes, lock_spaces
from storage.engine import database
from storage.engine.sql import inserting
from storage.engine.statement import Prepared, Statement
from storage.models import DigestData, DigestItems
from storage.records import NoticeRecord

# One transaction must stay short. The rest of a larger window make the next digest.
MAX_ITEMS = 10_000
MOST_DUE = 500


class DigestItem(NamedTuple):
    """`models.DigestItems` explains the columns."""

    delivery_id: str
    request_id: str
    joins_at: float
    closes_at: float
    look_at: float


class _NewItem(NamedTuple):
    item: DigestItem
    tenant: str
    names: str  # Of all that its window belongs to.
    own_data: str


_INSERT = inserting(DigestItems, (*DigestItem._fields, "tenant", "window_key", "own_data"))
_INSERT_DATA = inserting(DigestData, ("request_id", "data"))
_IN_WINDOW = "FROM digest_items WHERE window_key = {} {} ORDER BY joins_at, delivery_id LIMIT {}"
_SELECT = f"SELECT {', '.join(DigestItem._fields)}"
_FIRST = f"{_SELECT} {_IN_WINDOW.format('?', '', 1)}"
_JOINED_BY = f"{_SELECT} {_IN_WINDOW.format('?', 'AND joins_at < ?', MAX_ITEMS)}"
_FIRSTS = Prepared(f"""
    SELECT window_key, joins_at, (SELECT due_at FROM deliveries WHERE id = delivery_id)
    FROM digest_items WHERE delivery_id = ANY(ARRAY(
        SELECT (SELECT delivery_id {_IN_WINDOW.format("value", "", 1)})
        FROM unnest(?::text[]) AS value))
""")
_DUE = Prepared(f"""
    SELECT window_key FROM (
        SELECT window_key, row_number() OVER (PARTITION BY tenant ORDER BY min(look_at)) AS place
        FROM digest_items WHERE look_at <= (SELECT epoch_now()) GROUP BY tenant, window_key) AS due
    ORDER BY place LIMIT {MOST_DUE}
""")
_DATA = """
    SELECT delivery_id, (SELECT data FROM digest_data WHERE request_id = item.request_id), own_data
    FROM digest_items AS item WHERE delivery_id = ANY(?)
"""
_DELETE_UNUSED_DATA = """
    DELETE FROM digest_data WHERE request_id = ANY(?)
    AND (SELECT 1 FROM digest_items WHERE request_id = digest_data.request_id LIMIT 1) IS NULL
"""


class NewItems:
    """Those of requests that are being stored."""

    def __init__(self) -> None:
        self._new: list[_NewItem] = []
        self._data: dict[str, Mapping[str, Any]] = {}

    def add(
        self,
        delivery: Delivery,
        notice: NoticeRecord,
        resolution: Resolution,
        data: Mapping[str, Any],
        own_data: Mapping[str, Any],
    ) -> None:
        window, joins_at = resolution.window, notice.due_at + resolution.delay
        assert window
        closes_at = window.closes_after(joins_at)
        whose = [delivery.tenant, delivery.terms.type, notice.kind, notice.name]
        names = json.dumps([*whose, delivery.channel, delivery.address, window.by])
        item = DigestItem(delivery.id, notice.request_id, joins_at, closes_at, look_at=closes_at)
        self._new.append(_NewItem(item, delivery.tenant, names, documents.as_stored(own_data)))
        self._data[notice.request_id] = data

    def closes_of_their_windows(self) -> dict[str, float]:
        """For those that join a window that another has opened, so that they can say when."""
        by_key = defaultdict(list)
        for new in self._new:
            by_key[_key_of(new)].append(new.item)
        if not by_key:
            return {}
        found = database.rows(_FIRSTS, list(by_key))
        open_windows = {key: (opens_at, closes_at) for key, opens_at, closes_at in found}
        return {
            item.delivery_id: open_windows[key][1]
            for key, items in by_key.items()
            for item in items
            if key in open_windows and open_windows[key][0] <= item.joins_at < open_windows[key][1]
        }

    def statements(self) -> list[Statement]:
        rows = [(*new.item, new.tenant, _key_of(new), new.own_data) for new in self._new]
        data = [(id, documents.as_stored(data)) for id, data in self._data.items()]
        return [*_INSERT(rows), *_INSERT_DATA(data)]


def _key_of(new: _NewItem) -> str:
    return keyed_hashes.of("digest window", new.names)


def due() -> list[str]:
    """The keys of windows that may have to close, with the tenants in turn."""
    return [key for (key,) in database.rows(_DUE)]


def first_item(key: str) -> DigestItem | None:
    return next(map(DigestItem._make, database.rows(_FIRST, key)), None)


def try_to_lock(key: str) -> bool:
    """For the transaction. False if another process is closing it."""
    return database.try_exclusive(lock_spaces.WINDOWS, zlib.crc32(key.encode()) >> 1)


def items_before(key: str, moment: float) -> list[DigestItem]:
    """In the order that they joined."""
    return list(map(DigestItem._make, database.rows(_JOINED_BY, key, moment)))


def expecting_another_close(key: str, closes_at: float) -> list[str]:
    """The window's deliveries that are queued and due at any other time."""
    due_at = "SELECT due_at FROM deliveries WHERE id = delivery_id AND status || '' = 'queued'"
    others = _IN_WINDOW.format("?", f"AND joins_at < ? AND ({due_at}) <> ?", MAX_ITEMS)
    return [
        id for (id,) in database.rows(f"SELECT delivery_id {others}", key, closes_at, closes_at)
    ]


def correct_due_times() -> None:
    """For a restored copy, where these times say what may have gone since.

    A delivery that was stored before its window's opener is due later than the window closes.
    """
    items = """
        SELECT window_key, joins_at, delivery_id,
               (SELECT first_due_at FROM deliveries WHERE id = delivery_id)
        FROM digest_items ORDER BY window_key, joins_at, delivery_id
    """
    correct = "UPDATE deliveries SET due_at = ?, first_due_at = ? WHERE id = ? AND waits_for = ?"
    open_key, closes_at = None, 0.0
    for key, joins_at, id, due_at in database.rows(items):
        if key != open_key or joins_at >= closes_at:
            open_key, closes_at = key, due_at
        elif due_at > closes_at:
            with database.transaction():
                database.execute((correct, [closes_at, closes_at, id, DIGEST]))


def setting_aside_those_kept_back() -> Statement:
    """In windows of their own, so that new notices do not wait behind them."""
    sql = """
        UPDATE digest_items SET window_key = 'kept back ' || window_key
        WHERE (SELECT 1 FROM kept_back WHERE delivery_id = digest_items.delivery_id) IS NOT NULL
    """
    return sql, ()


def data_of(delivery_ids: Sequence[str]) -> list[dict[str, Any]]:
    read = documents.from_stored
    found = {id: read(data) | read(own) for id, data, own in database.rows(_DATA, delivery_ids)}
    return [found[id] for id in delivery_ids]


def look_again_at(moment: float, key: str) -> None:
    sql = """
        UPDATE digest_items SET look_at = ? WHERE delivery_id = ANY(ARRAY(
            SELECT delivery_id FROM digest_items WHERE window_key = ? AND look_at + 0 < ?
            FOR UPDATE SKIP LOCKED))
    """
    with database.transaction():
        database.execute((sql, [moment, key, moment]))


def bring_back_from_the_future(types: Sequence[str]) -> None:
    """Items that joined before the clock was put back join now, unless a `send_at` set the time."""
    sql = """
        UPDATE digest_items
        SET joins_at = epoch_now(), closes_at = epoch_now() + closes_at - joins_at, look_at = 0
        WHERE delivery_id = ANY(ARRAY(
            SELECT delivery_id FROM digest_items AS item WHERE joins_at > (SELECT epoch_now())
            AND joins_at <= (
                SELECT created_at FROM requests WHERE id = item.request_id AND type = ANY(?))
            FOR UPDATE SKIP LOCKED))
    """
    if types:
        with database.transaction():
            database.execute((sql, [types]))


def looking_afresh(delivery_ids: Collection[str]) -> Statement:
    """For those whose close was put off by quiet hours that have changed since.

    A window that was held closes no earlier than now, so all that joined meanwhile stay in it.
    """
    sql = """
        UPDATE digest_items SET look_at = closes_at,
            closes_at = CASE WHEN closes_at < epoch_now() THEN epoch_now() ELSE closes_at END
        WHERE delivery_id = ANY(?)
    """
    return sql, [list(delivery_ids)]


def deleting(items: Sequence[DigestItem]) -> list[Statement]:
    """Call it with their requests locked."""
    ids, request_ids = [one.delivery_id for one in items], {one.request_id for one in items}
    delete = ("DELETE FROM digest_items WHERE delivery_id = ANY(?)", [ids])
    return [delete, deleting_unused_data(request_ids)]


def deleting_unused_data(request_ids: Collection[str]) -> Statement:
    return _DELETE_UNUSED_DATA, [list(request_ids)]

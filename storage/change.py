"""The one way to change stored deliveries.

A change locks notices first, in id order, and a notice's lock guards all its deliveries. On
leaving, it writes the deliveries with all that follows from them: events, work rows, turns, the
notices' statuses and the counters. That takes the same few statements for one delivery or many.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager

from notices import lifecycle
from notices.delivery import MAX_EVENTS, Delivery, Event
from notices.status import CLOSED, MOVES, NoticeStatus, Status, notice_status
from storage import database, work
from storage.counters import Tally
from storage.database import Statement
from storage.models import Deliveries
from storage.records import (
    ADDRESSEE_COLUMNS,
    DELIVERY_COLUMNS,
    Addressee,
    addressee_from,
    delivery_from,
)
from storage.sql import batches, for_values, insert, placeholders

EVENT_COLUMNS = ("delivery_id", "number", *Event._fields)

_FIRST_MUTABLE = Delivery._fields.index("status")
# PostgreSQL takes a column of nothing but NULLs for text.
_TYPES = {"DOUBLE": "DOUBLE PRECISION", "INT": "INTEGER", "TEXT": "TEXT"}
_ASSIGNMENTS = ", ".join(
    f"{name} = CAST(new.column{number} AS {_TYPES[getattr(Deliveries, name).field_type]})"
    for number, name in enumerate(Delivery._fields[_FIRST_MUTABLE:], start=3)
)
_UPDATE_IF_STILL_AS_READ = f"""
    UPDATE deliveries SET {_ASSIGNMENTS} FROM ({{values}}) AS new
    WHERE deliveries.id = new.column1
      AND deliveries.status || COALESCE(deliveries.ticket, '') = new.column2
"""
_UPDATE_NOTICES = """
    UPDATE notices SET status = new.column2, closed_at = CAST(new.column3 AS DOUBLE PRECISION)
    FROM ({values}) AS new WHERE notices.id = new.column1
"""
_DROP_OLD_EVENTS = "DELETE FROM events WHERE delivery_id = ? AND number <= ?"


class Change:
    def __init__(self, notices: dict[str, Addressee]) -> None:
        self.notices = notices
        self.deliveries: dict[str, Delivery] = {}  # All of these notices'.
        self.tally = Tally()
        self.now = 0.0
        for notice_ids in batches(list(notices)):
            sql = f"SELECT epoch_now(), {DELIVERY_COLUMNS} FROM deliveries WHERE notice_id IN"
            for row in database.rows(f"{sql} ({placeholders(notice_ids)})", *notice_ids):
                self.now, self.deliveries[row[1]] = row[0], delivery_from(row[1:])
        self.now = self.now or database.now()
        self._notices_read = dict(notices)
        self._read = dict(self.deliveries)
        self._events: defaultdict[str, list[Event]] = defaultdict(list)

    def notice_of(self, delivery: Delivery) -> Addressee:
        return self.notices[delivery.notice_id]

    def among(self, ids: Collection[str], status: Status) -> list[Delivery]:
        """Those that, now that they are locked, have this status."""
        found = (self.deliveries.get(id) for id in dict.fromkeys(ids))
        return [delivery for delivery in found if delivery and delivery.status is status]

    def save(self, delivery: Delivery, detail: str | None = None) -> None:
        """Stores the delivery, new or changed. A change of status gets its event."""
        was = self.deliveries.get(delivery.id)
        if was is None or was.status is not delivery.status:
            detail = detail or delivery.reason
            event = Event(delivery.status.value, self.now, detail, attempt=delivery.attempt)
            self.save_with(delivery, event)
        else:
            self.deliveries[delivery.id] = delivery

    def save_with(self, delivery: Delivery, event: Event) -> None:
        """As `save`, for a caller that has its own event to record."""
        was = self.deliveries.get(delivery.id)
        if was and was.status is not delivery.status:
            assert delivery.status in MOVES.get(was.status, ()), (was, delivery)
        self.tally.add_move(was.status if was else None, delivery, self.now)
        self.deliveries[delivery.id] = delivery
        self._events[delivery.id].append(event)

    def call_off(self, status: NoticeStatus) -> None:
        """Withdraws or supersedes every notice here, unless one of the two came before."""
        for id, notice in self.notices.items():
            if notice.status not in CLOSED:
                self.notices[id] = notice._replace(status=status)
        for delivery in self.deliveries.values():
            if delivery.status is Status.QUEUED:
                self.save(lifecycle.moved(delivery, Status.CANCELLED, status.value))

    def write(self) -> None:
        added, changed, events, trims = [], [], [], []
        for id, delivery in self.deliveries.items():
            was, fresh = self._read.get(id), self._events.get(id, ())
            if delivery is was and not fresh:
                continue
            count = was.event_count if was else 0
            events += [(id, count + n, *event) for n, event in enumerate(fresh, start=1)]
            count += len(fresh)
            if fresh and count > MAX_EVENTS:
                trims.append((_DROP_OLD_EVENTS, (id, count - MAX_EVENTS)))
            delivery = delivery._replace(event_count=count, updated_at=self.now)
            if was:
                changed.append((was, delivery))
            else:
                added.append(delivery)

        _update(changed)
        queued = added + [new for was, new in changed if new.ticket != was.ticket]
        voided = [was for was, new in changed if was.ticket and new.ticket != was.ticket]
        statements = [
            *insert("deliveries", Delivery._fields, added),
            *insert("events", EVENT_COLUMNS, events),
            *trims,
            *work.voiding(voided, self.now),
            *work.queueing(queued, self.now),
            *self._refreshing_notices(),
            *self.tally.statements(),
        ]
        if statements:
            database.execute(*statements)

    def _refreshing_notices(self) -> list[Statement]:
        replaced = {delivery.retry_of for delivery in self.deliveries.values()}
        standing = defaultdict(list)
        for delivery in self.deliveries.values():
            if delivery.id not in replaced:
                standing[delivery.notice_id].append((delivery.status, bool(delivery.attempt)))
        rows = []
        for id, notice in self.notices.items():
            status = notice_status(notice.status, standing[id])
            if status is not self._notices_read[id].status:
                rows.append((id, status.value, self.now if status in CLOSED else None))
        return for_values(_UPDATE_NOTICES, rows)


def _update(changed: list[tuple[Delivery, Delivery]]) -> None:
    rows = [
        (was.id, was.status + (was.ticket or ""), *new[_FIRST_MUTABLE:]) for was, new in changed
    ]
    statements = for_values(_UPDATE_IF_STILL_AS_READ, rows)
    if sum(database.execute(statement).rowcount for statement in statements) != len(rows):
        raise RuntimeError("a delivery changed without its notice's lock")


@contextmanager
def _changing(where: str, values: Collection[str]) -> Iterator[Change]:
    with database.transaction():
        notices = {}
        for batch in batches(sorted(values)):
            condition = where.format(ids=placeholders(batch))
            sql = f"SELECT id, {ADDRESSEE_COLUMNS} FROM notices WHERE {condition} ORDER BY id"
            for row in database.rows(f"{sql} FOR UPDATE", *batch):
                notices[row[0]] = addressee_from(row[1:])
        change = Change(notices)
        yield change
        change.write()


def changing_deliveries(ids: Collection[str]) -> AbstractContextManager[Change]:
    """At most 1,000 at once, or the notices would not be locked in order."""
    return _changing("id IN (SELECT notice_id FROM deliveries WHERE id IN ({ids}))", ids)


def changing_notices(ids: Collection[str]) -> AbstractContextManager[Change]:
    return _changing("id IN ({ids})", ids)

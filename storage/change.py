"""The one way to change stored deliveries.

A change locks notices first, in id order, and a notice's lock guards all its deliveries. On
leaving, it writes the deliveries with all that follows from them: events, work rows, turns, the
notices' statuses and the counters. That takes the same few statements for one delivery or many.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from notices import lifecycle
from notices.delivery import MAX_EVENTS, Delivery, Event
from notices.status import CLOSED, MOVES, OPEN, NoticeStatus, Status, notice_status
from storage.counters import Tally
from storage.engine import database
from storage.engine.sql import OverRows, batches, inserting
from storage.engine.statement import Prepared, Statement
from storage.models import Deliveries, Events, Notices
from storage.queue import work
from storage.records import (
    NOTICES_OF_DELIVERIES,
    NoticeState,
    delivery_from,
    notice_state_from,
    notices_with_deliveries,
)

INSERT_DELIVERIES = inserting(Deliveries, Delivery._fields)
INSERT_EVENTS = inserting(Events, ("delivery_id", "number", *Event._fields))

_FIRST_MUTABLE = Delivery._fields.index("status")
_MUTABLE = Delivery._fields[_FIRST_MUTABLE:]
_UPDATE_IF_STILL_AS_READ = OverRows(
    Deliveries,
    ("id", "status AS old_status", "ticket AS old_ticket", *_MUTABLE),
    f"""
    UPDATE deliveries SET {", ".join(f"{name} = new.{name}" for name in _MUTABLE)}
    FROM ({{rows}}) AS new
    WHERE deliveries.id {{keys}} AND deliveries.id = new.id
      AND deliveries.status || COALESCE(deliveries.ticket, '')
          = new.old_status || COALESCE(new.old_ticket, '')
    """,
)
_UPDATE_NOTICES = OverRows(
    Notices,
    ("id", "status", "closed_at"),
    """
    UPDATE notices SET status = new.status, closed_at = new.closed_at FROM ({rows}) AS new
    WHERE notices.id {keys} AND notices.id = new.id
    """,
)
_WITHDRAW = "UPDATE notices SET withdrawn_at = ? WHERE id = ANY(?) AND withdrawn_at IS NULL"
_DROP_OLD_EVENTS = "DELETE FROM events WHERE delivery_id = ? AND number <= ?"
# The read is a statement of its own, so that it sees what the locks were waiting for.
_LOCK = "SELECT 1 FROM notices WHERE id = ANY({0}) ORDER BY id || '' FOR UPDATE"
# A table that was never analysed gets a plan that compares every pair of the ids that are read.
_IDS_PER_READ = 250


class Change:
    def __init__(self, rows: list[tuple[Any, ...]]) -> None:
        self.now: float = rows[-1][0] if rows else database.now()
        self.notices = {row[1]: notice_state_from(row[2:7]) for row in rows}
        self.deliveries = {row[7]: delivery_from(row[7:]) for row in rows if row[7]}  # All theirs.
        self.tally = Tally()
        self._notices_read = dict(self.notices)
        self._read = dict(self.deliveries)
        self._events: defaultdict[str, list[Event]] = defaultdict(list)
        for id, delivery in self._read.items():
            # The clock has been put back. Any write would hide that, so its waits move first.
            if delivery.updated_at > self.now and delivery.status in OPEN:
                self.deliveries[id] = lifecycle.shifted(delivery, self.now - delivery.updated_at)

    def notice_of(self, delivery: Delivery) -> NoticeState:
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
        if status is NoticeStatus.WITHDRAWN:
            database.execute((_WITHDRAW, [self.now, list(self.notices)]))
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

        queued = added + [new for was, new in changed if new.ticket != was.ticket]
        voided = [was for was, new in changed if was.ticket and new.ticket != was.ticket]
        statements = [
            *INSERT_DELIVERIES(added),
            *INSERT_EVENTS(events),
            *trims,
            *work.voiding(voided, self.now),
            *work.queueing(queued, self.now),
            *self._refreshing_notices(),
            *self.tally.statements(),
        ]
        rows = [(was.id, was.status, was.ticket, *new[_FIRST_MUTABLE:]) for was, new in changed]
        updated = 0
        for update in _UPDATE_IF_STILL_AS_READ(rows):
            updated += database.execute(*statements, update).rowcount
            statements = []
        if statements:
            database.execute(*statements)
        if updated != len(rows):
            raise RuntimeError("a delivery changed without its notice's lock")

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
        return _UPDATE_NOTICES(rows)


@contextmanager
def _changing(notices: str, ids: list[str]) -> Iterator[Change]:
    lock, read = Prepared(_LOCK.format(notices)), notices_with_deliveries(notices)
    with database.transaction():
        first, *rest = list(batches(ids, _IDS_PER_READ)) or [[]]
        rows = database.execute((lock, [ids]), (read, [first, first])).fetchall()
        for more in rest:
            rows += database.rows(read, more, more)
        change = Change(rows)
        yield change
        change.write()


def changing_deliveries(ids: Collection[str]) -> AbstractContextManager[Change]:
    return _changing(NOTICES_OF_DELIVERIES, list(ids))


def changing_notices(ids: Collection[str]) -> AbstractContextManager[Change]:
    return _changing("?", list(ids))

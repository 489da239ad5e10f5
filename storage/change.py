"""The one way to store notices and deliveries, new or changed.

A change locks notices first, in id order, and a notice's lock guards all its deliveries. On
leaving, it writes the deliveries with all that follows from them: events, work rows, lanes, the
notices' statuses, the feed and the counts. That takes the same few statements for one or many.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from notices import happening, lifecycle
from notices.delivery import Delivery, Event
from notices.happening import TOLD_STATUSES, Happening
from notices.status import (
    CALLED_OFF,
    CLOSED,
    MOVES,
    NEED_WORDS,
    OPEN,
    NoticeStatus,
    Status,
    notice_status,
)
from storage import claims, events, inbox_signs, notice_locks, usage, words
from storage.batching.batch_counts import BatchTally
from storage.counters import Tally
from storage.delivery_updates import updating_if_still_as_read
from storage.engine import database
from storage.engine.chunks import chunks
from storage.engine.sql import OverRows, inserting
from storage.engine.statement import Statement
from storage.feed import arrivals
from storage.models import Deliveries, Notices
from storage.queue import work
from storage.records import (
    DELIVERY_COLUMNS,
    NOTICES_OF_DELIVERIES,
    NoticeRecord,
    NoticeState,
    delivery_row,
    notice_row_from,
    notices_with_deliveries,
)

_INSERT_NOTICES = inserting(Notices, NoticeRecord._fields)
_INSERT_DELIVERIES = inserting(Deliveries, DELIVERY_COLUMNS)

_UPDATE_NOTICES = OverRows(
    Notices,
    ("id", "status", "closed_at"),
    """
    UPDATE notices SET status = new.status, closed_at = new.closed_at FROM ({rows}) AS new
    WHERE notices.id {keys} AND notices.id = new.id
    """,
)
_WITHDRAW = "UPDATE notices SET withdrawn_at = ? WHERE id = ANY(?) AND withdrawn_at IS NULL"
# A table that was never analysed gets a plan that compares every pair of the ids that are read.
_IDS_PER_READ = 250
_NEVER_WENT = CALLED_OFF | {Status.FAILED}
_BY_TENANT = "Withdrawn by the tenant."


class Change:
    def __init__(self, now: float = 0) -> None:
        self.now = now  # If none is given, the time at which the first locks were held.
        self.steady_now = 0.0  # The steady clock, once a stored notice is locked.
        self.notices: dict[str, NoticeState] = {}
        self.deliveries: dict[str, Delivery] = {}  # All of those notices'.
        self.new_notices: dict[str, NoticeRecord] = {}
        self.tally = Tally()
        self._notices_read: dict[str, NoticeState] = {}
        self._read: dict[str, Delivery] = {}
        self._events: defaultdict[str, list[Event]] = defaultdict(list)
        self._happenings: list[Happening] = []
        self._leaving: set[str] = set()
        self._changed_in_inbox: set[str] = set()

    def lock(self, ids: list[str]) -> None:
        """Takes in stored notices. Only once, or locks would be taken out of order."""
        self._take_in(database.execute(*_locking(ids, "?")).fetchall(), ids, "?")

    def _take_in(self, found: list[tuple[Any, ...]], ids: list[str], notices: str) -> None:
        """`found` is what `_locking` has read."""
        assert not self._notices_read
        for more in chunks(ids[_IDS_PER_READ:], _IDS_PER_READ):
            found += database.rows(notices_with_deliveries(notices), more, more)
        rows = list(map(notice_row_from, found))
        read_at = rows[-1].now if rows else database.now()
        self.now = self.now or read_at
        for _, steady_now, notice, _, delivery in rows:
            self.steady_now = steady_now
            self.notices[notice.id] = self._notices_read[notice.id] = notice
            if delivery:
                self._read[delivery.id] = delivery
                # The clock has been put back. Any write would hide that, so its waits move first.
                if delivery.updated_at > read_at and delivery.status in OPEN:
                    delivery = lifecycle.shifted(delivery, read_at - delivery.updated_at)
                self.deliveries[delivery.id] = delivery
        for operator in {row.batch_withdrawn_by for row in rows} - {None}:
            withdrawn = {row.notice.id for row in rows if row.batch_withdrawn_by == operator}
            self.call_off(withdrawn, NoticeStatus.WITHDRAWN, operator or None)

    def add_notice(self, notice: NoticeRecord) -> None:
        """Its status will follow from the deliveries that are saved for it."""
        self.new_notices[notice.id] = notice
        if notice.in_inbox:
            self._changed_in_inbox.add(notice.id)
        self.notices[notice.id] = NoticeState(
            id=notice.id,
            request_id=notice.request_id,
            status=NoticeStatus(notice.status),
            recipient=notice.recipient,
            tenant=notice.tenant,
            batch=notice.batch,
        )

    def expect_deletion(self, notice_ids: Collection[str]) -> None:
        """The caller deletes these after the write, so their batches count them no more."""
        self._leaving.update(notice_ids)

    def notice_of(self, delivery: Delivery) -> NoticeState:
        return self.notices[delivery.notice_id]

    def happening_of(self, delivery: Delivery) -> Happening:
        notice = self.notice_of(delivery)
        return happening.of_delivery(delivery, notice.request_id, notice.recipient, self.now)

    def among(self, ids: Collection[str], status: Status) -> list[Delivery]:
        """Those that, now that they are locked, have this status."""
        found = (self.deliveries.get(id) for id in dict.fromkeys(ids))
        return [delivery for delivery in found if delivery and delivery.status is status]

    def save(
        self, delivery: Delivery, detail: str | None = None, operator: str | None = None
    ) -> None:
        """Stores the delivery, new or changed. A change of status gets its event."""
        was = self.deliveries.get(delivery.id)
        if was is None or was.status is not delivery.status:
            event = Event(
                kind=delivery.status.value,
                at=self.now,
                detail=detail or delivery.reason,
                attempt=delivery.attempt_id,
                operator=operator,
            )
            self.save_with(delivery, event)
        else:
            self.deliveries[delivery.id] = delivery

    def save_with(self, delivery: Delivery, event: Event) -> None:
        """As `save`, for a caller that has its own event to record."""
        was = self.deliveries.get(delivery.id)
        if was and was.status is not delivery.status:
            assert delivery.status in MOVES.get(was.status, ()), (was, delivery)
        if delivery.status in TOLD_STATUSES and (was is None or was.status is not delivery.status):
            self._happenings.append(self.happening_of(delivery))
        self.tally.add_move(was.status if was else None, delivery, self.now)
        self.deliveries[delivery.id] = delivery
        self._events[delivery.id].append(event)

    def save_probe(self, delivery: Delivery, event: Event) -> None:
        """As `save_with`, for the result of an attempt that may go the same way without end."""
        is_next = not self._events.get(delivery.id)
        if is_next and events.count_if_like_the_last(delivery, event):
            self.deliveries[delivery.id] = delivery._replace(event_count=delivery.event_count - 1)
        else:
            self.save_with(delivery, event)

    def call_off(
        self, ids: Collection[str], status: NoticeStatus, operator: str | None = None
    ) -> None:
        """Withdraws or supersedes these notices, unless one of the two came before."""
        if status is NoticeStatus.WITHDRAWN:
            database.execute((_WITHDRAW, [self.now, list(ids)]))
        closing = {id for id in ids if id in self.notices and self.notices[id].status not in CLOSED}
        self._changed_in_inbox.update(ids)
        for id in closing:
            self.notices[id] = self.notices[id]._replace(status=status)
        is_withdrawal = status is NoticeStatus.WITHDRAWN
        detail = _BY_TENANT if is_withdrawal and not operator else None
        for delivery in [one for one in self.deliveries.values() if one.notice_id in closing]:
            if delivery.status is Status.QUEUED:
                self.save(
                    lifecycle.moved(delivery, Status.CANCELLED, status.value), detail, operator
                )
            elif is_withdrawal and delivery.status not in _NEVER_WENT:
                self.save_with(delivery, Event(status.value, self.now, detail, operator=operator))

    def tell(self, what: Happening) -> None:
        """Adds it to the feed. A delivery's change of status is told without this."""
        self._happenings.append(what)

    def note_in_inbox(self, notice_ids: Collection[str]) -> None:
        """These show differently now, so their people's open pages must read them again."""
        self._changed_in_inbox.update(notice_ids)

    def write(self, *first: Statement) -> None:
        """`first` go along in the same round trip."""
        added, changed, new_events = [], [], []
        for id, delivery in self.deliveries.items():
            was, fresh = self._read.get(id), self._events.get(id, [])
            if delivery is was and not fresh:
                continue
            new_events.append(events.Run(id, after=delivery.event_count, events=fresh))
            count = delivery.event_count + len(fresh)
            delivery = self.deliveries[id] = delivery._replace(
                event_count=count, updated_at=self.now
            )
            if was:
                changed.append((was, delivery))
            else:
                added.append(delivery)

        notice_updates = self.refresh_notices()
        queued = added + [new for was, new in changed if new.ticket != was.ticket]
        voided = [was for was, new in changed if was.ticket and new.ticket != was.ticket]
        statements = [
            *first,
            *_INSERT_NOTICES(list(self.new_notices.values())),
            *_INSERT_DELIVERIES(list(map(delivery_row, added))),
            *events.appending(new_events),
            *work.voiding(voided, self.now),
            *work.queueing(queued, self.now),
            *_UPDATE_NOTICES(notice_updates),
            *arrivals.adding(self._happenings),
            *inbox_signs.adding(self._changed_inboxes()),
            *self._batch_tally().statements(),
            *usage.counting(changed, self.now),
            *self.tally.statements(),
        ]
        if wiping := self._requests_to_wipe(changed):
            statements[:0] = words.locking(wiping)  # Before the counters, as the lock order has it.
        updated = 0
        for update in updating_if_still_as_read(changed):
            updated += database.execute(*statements, update).rowcount
            statements = []
        if statements:
            database.execute(*statements)
        if updated != len(changed):
            raise RuntimeError("a delivery changed without its notice's lock")
        if wiping:
            database.execute(*words.wiping(wiping))

    def _changed_inboxes(self) -> set[str]:
        return {
            inbox_signs.of_person(notice.tenant, notice.recipient.name)
            for id in self._changed_in_inbox | self._leaving
            if (notice := self.notices.get(id)) and notice.recipient.kind == "person"
        }

    def _batch_tally(self) -> BatchTally:
        tally = BatchTally()
        for id in self.new_notices:
            tally.add_notice(self.notices[id])
        for id in self._leaving:
            tally.add_notice(self.notices[id], -1)
        for was in self._read.values():
            tally.add(was, -1)
        for delivery in self.deliveries.values():
            if delivery.notice_id not in self._leaving:
                tally.add(delivery)
        return tally

    def _requests_to_wipe(self, changed: list[tuple[Delivery, Delivery]]) -> set[str]:
        """Those with sensitive words that a delivery has just stopped needing."""
        return {
            self.notice_of(new).request_id
            for was, new in changed
            if new.terms.is_sensitive and was.status in NEED_WORDS and new.status not in NEED_WORDS
        }

    def refresh_notices(self) -> list[tuple[str, str, float | None]]:
        """Gives new notices their status. Returns what must change in stored ones."""
        replaced = {delivery.retry_of for delivery in self.deliveries.values()}
        standing = defaultdict(list)
        for delivery in self.deliveries.values():
            if delivery.id not in replaced:
                standing[delivery.notice_id].append((delivery.status, bool(delivery.attempt)))
        updates = []
        for id, notice in self.notices.items():
            status = notice_status(notice.status, standing[id])
            closed_at = self.now if status in CLOSED else None
            if new := self.new_notices.get(id):
                if status != new.status or closed_at:
                    self.new_notices[id] = new._replace(status=status, closed_at=closed_at)
            elif status is not self._notices_read[id].status:
                updates.append((id, status.value, closed_at))
        return updates


def _locking(ids: list[str], notices: str) -> list[Statement]:
    """Locks the notices that `notices` makes of the ids, and reads the first of them."""
    start = ids[:_IDS_PER_READ]
    # The read is a statement of its own, so that it sees what the locks were waiting for.
    return [notice_locks.locking(ids, notices), (notices_with_deliveries(notices), [start, start])]


@contextmanager
def _changing(notices: str, ids: list[str], first: Sequence[Statement] = ()) -> Iterator[Change]:
    with database.transaction_from(*first, *_locking(ids, notices)) as cursor:
        change = Change()
        change._take_in(cursor.fetchall(), ids, notices)
        yield change
        change.write()


def changing_deliveries(
    ids: Collection[str], first: Sequence[Statement] = ()
) -> AbstractContextManager[Change]:
    """`first` take the locks that come before those on notices."""
    return _changing(NOTICES_OF_DELIVERIES, list(ids), first)


def changing_notices(ids: Collection[str]) -> AbstractContextManager[Change]:
    return _changing("?", list(ids))


def claiming(notice_ids: Collection[str]) -> AbstractContextManager[Change]:
    """As `changing_notices`, for a change that `storage.claims` can wait for."""
    return _changing("?", list(notice_ids), claims.announcing())

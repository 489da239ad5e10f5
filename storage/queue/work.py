"""Work rows and busy lanes, as a change of a delivery sees them. Dispatch's side is `backlog`."""

from collections.abc import Sequence
from typing import NamedTuple

from notices.channel import QUEUE_OF
from notices.delivery import KEEPS_ITS_PLACE, Delivery
from notices.flow import Flow
from notices.status import Status
from notices.terms import Priority
from storage.engine import database
from storage.engine.sql import OverRows, inserting
from storage.engine.statement import Prepared, Statement
from storage.models import BusyLanes, Work

# The flow of exhausted deliveries' last tickets. No pause or hold applies to it.
LAST_TICKETS = f"{Priority.NORMAL}:exhausted"


class _Row(NamedTuple):
    """`models.Work` explains the columns."""

    id: str | None
    delivery_id: str
    tenant: str
    channel: str
    queue: str
    flow: str
    lane: str
    type: str
    due_at: float
    ready: bool
    not_before: float


_INSERT = inserting(Work, _Row._fields)
_DELETE = Prepared("DELETE FROM work WHERE id = ANY(?)")
_END_TURNS = """
    UPDATE busy_lanes SET free_at = ended.free_at + {rest} FROM ({{rows}}) AS ended
    WHERE busy_lanes.lane {{keys}}
      AND busy_lanes.lane = ended.lane AND busy_lanes.ticket = ended.ticket
"""
_FREE_NOW, _FREE_AFTER_GAP = (
    OverRows(BusyLanes, ("lane", "ticket", "free_at"), _END_TURNS.format(rest=rest))
    for rest in ("0", "gap")
)
_TURNS = Prepared("SELECT ticket FROM busy_lanes WHERE lane = ANY(?)")


def queueing(deliveries: Sequence[Delivery], now: float) -> list[Statement]:
    """A work row for each of these that holds a ticket."""
    rows = [_work_row(delivery, now) for delivery in deliveries if delivery.ticket]
    return _INSERT(rows) + database.waking({row.queue for row in rows})


def _work_row(delivery: Delivery, now: float) -> _Row:
    is_last_ticket, is_due = delivery.status is not Status.QUEUED, delivery.due_at <= now
    keeps_its_place = bool(delivery.lane and delivery.waits_for in KEEPS_ITS_PLACE)
    is_in_line = is_last_ticket or is_due or keeps_its_place
    flow = Flow.of(delivery.terms.priority, delivery.channel, delivery.tenant, delivery.lane)
    return _Row(
        id=delivery.ticket,
        delivery_id=delivery.id,
        tenant=delivery.tenant,
        channel=delivery.channel,
        queue=QUEUE_OF[delivery.channel],
        flow=LAST_TICKETS if is_last_ticket else flow.key,
        lane="" if is_last_ticket else delivery.lane,
        type="" if is_last_ticket or delivery.lane else delivery.terms.type,
        due_at=delivery.first_due_at if is_in_line else delivery.due_at,
        ready=is_in_line,
        not_before=delivery.due_at if keeps_its_place and not is_due else 0,
    )


def voiding(deliveries: Sequence[Delivery], now: float) -> list[Statement]:
    """Undoes these deliveries' tickets. A conversation rests for its gap if a call was made.

    The gap counts from the call's end: the provider may have seen it at any time up to then.
    """
    called = [delivery for delivery in deliveries if delivery.status is Status.SENDING]
    unclaimed = [delivery for delivery in deliveries if delivery.status is not Status.SENDING]
    return [
        *deleting([delivery.ticket for delivery in unclaimed]),
        *_FREE_NOW([(d.lane, d.ticket, now) for d in unclaimed if d.lane]),
        *_FREE_AFTER_GAP([(d.lane, d.ticket, now) for d in called if d.lane]),
    ]


def deleting(tickets: list[str | None]) -> list[Statement]:
    return [(_DELETE, [tickets])] if tickets else []


def tickets_whose_turn_it_is(deliveries: Sequence[Delivery]) -> set[str]:
    """Of paced deliveries that are being claimed."""
    if not deliveries:
        return set()
    # An item can outrun its dispatcher's commit. Deleting its work row waits for that.
    read = (_TURNS, [[delivery.lane for delivery in deliveries]])
    cursor = database.execute(*deleting([delivery.ticket for delivery in deliveries]), read)
    return {ticket for (ticket,) in cursor.fetchall()}


def give_up_turn(delivery_id: str) -> None:
    """For a queued delivery that cannot be changed. Its lane goes on without it."""
    sql = """
        UPDATE busy_lanes SET free_at = epoch_now() WHERE free_at IS NULL AND (lane, ticket) IN (
            SELECT lane, ticket FROM deliveries WHERE id = ? AND status = 'queued')
    """
    with database.transaction():
        database.execute((sql, [delivery_id]))


def restart_rests_from_the_future() -> None:
    sql = """
        UPDATE busy_lanes SET free_at = epoch_now() + gap WHERE lane = ANY(ARRAY(
            SELECT lane FROM busy_lanes WHERE free_at - gap > epoch_now()
            FOR UPDATE SKIP LOCKED)) AND free_at - gap > epoch_now()
    """
    with database.transaction():
        database.execute((sql, ()))

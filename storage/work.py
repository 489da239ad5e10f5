"""Work rows and turns, as those who change a delivery see them. Dispatch's side is `backlog`."""

from collections.abc import Sequence

from notices.channel import QUEUE_OF
from notices.delivery import Delivery
from notices.flow import Flow
from notices.status import Status
from storage import database
from storage.models import Turns, Work
from storage.sql import OverRows, inserting
from storage.statement import Prepared, Statement

# The flow of exhausted deliveries' last tickets. No pause or hold applies to it.
LAST_TICKETS = "exhausted"

_INSERT = inserting(
    Work, ("id", "delivery_id", "tenant", "queue", "flow", "lane", "due_at", "ready")
)
_DELETE = Prepared("DELETE FROM work WHERE id = ANY(?)")
_END_TURNS = """
    UPDATE turns SET free_at = ended.free_at + {rest} FROM ({{rows}}) AS ended
    WHERE turns.lane {{keys}} AND turns.lane = ended.lane AND turns.ticket = ended.ticket
"""
_FREE_NOW, _FREE_AFTER_GAP = (
    OverRows(Turns, ("lane", "ticket", "free_at"), _END_TURNS.format(rest=rest))
    for rest in ("0", "gap")
)
_TURNS = Prepared("SELECT ticket FROM turns WHERE lane = ANY(?)")


def queueing(deliveries: Sequence[Delivery], now: float) -> list[Statement]:
    """A work row for each of these that holds a ticket."""
    rows = []
    for delivery in deliveries:
        if not delivery.ticket:
            continue
        flow, lane, due_at = LAST_TICKETS, "", now
        if delivery.status is Status.QUEUED:
            flow = Flow.of(delivery.channel, delivery.tenant, delivery.lane).name
            lane, due_at = delivery.lane, delivery.due_at
        owner = (delivery.ticket, delivery.id, delivery.tenant, QUEUE_OF[delivery.channel])
        rows.append((*owner, flow, lane, due_at, due_at <= now))
    return _INSERT(rows) + database.waking({row[3] for row in rows})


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

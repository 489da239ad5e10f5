"""Work rows and turns, as those who change a delivery see them. Dispatch's side is `backlog`."""

from collections.abc import Sequence

from notices.channel import QUEUE_OF
from notices.delivery import Delivery
from notices.flow import Flow
from notices.status import Status
from storage import database
from storage.database import Statement
from storage.sql import for_ids, for_values, insert, placeholders

# The flow of exhausted deliveries' last tickets. No pause or hold applies to it.
LAST_TICKETS = "exhausted"

_COLUMNS = ("id", "delivery_id", "tenant", "queue", "flow", "lane", "due_at", "ready")
_DELETE = "DELETE FROM work WHERE id IN ({ids})"
_END_TURNS = """
    UPDATE turns SET free_at = ended.column3 + gap * ended.column4 FROM ({values}) AS ended
    WHERE lane = ended.column1 AND ticket = ended.column2
"""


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
    return insert("work", _COLUMNS, rows) + database.wake_dispatchers() if rows else []


def voiding(deliveries: Sequence[Delivery], now: float) -> list[Statement]:
    """Undoes these deliveries' tickets. A conversation rests for its gap if a call was made.

    The gap counts from the call's end: the provider may have seen it at any time up to then.
    """
    unclaimed = [d.ticket for d in deliveries if d.status is not Status.SENDING]
    turns = [(d.lane, d.ticket, now, int(d.status is Status.SENDING)) for d in deliveries if d.lane]
    return deleting(unclaimed) + for_values(_END_TURNS, turns)


def deleting(tickets: Sequence[str | None]) -> list[Statement]:
    return for_ids(_DELETE, tickets)


def tickets_whose_turn_it_is(deliveries: Sequence[Delivery]) -> set[str]:
    """Of paced deliveries that are being claimed."""
    if not deliveries:
        return set()
    # An item can outrun its dispatcher's commit. Deleting its work row waits for that.
    lanes = [delivery.lane for delivery in deliveries]
    read = (f"SELECT ticket FROM turns WHERE lane IN ({placeholders(lanes)})", lanes)
    cursor = database.execute(*deleting([delivery.ticket for delivery in deliveries]), read)
    return {ticket for (ticket,) in cursor.fetchall()}

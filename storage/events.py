"""Writes a delivery's events, and keeps the newest. Only a `Change` calls this."""

from collections.abc import Sequence
from typing import NamedTuple

from notices.delivery import MAX_EVENTS, Delivery, Event
from notices.status import Status
from storage.engine import database
from storage.engine.sql import inserting
from storage.engine.statement import Statement
from storage.models import Events

_INSERT = inserting(Events, ("delivery_id", "number", *Event._fields))
_DROP_OLD = "DELETE FROM events WHERE delivery_id = ? AND number <= ?"
_COUNT_ONE_MORE = """
    UPDATE events SET times = times + 1, at = ?, attempt = ?
    WHERE delivery_id = ? AND number = ? AND kind = ? AND detail = ? AND outcome = ?
      AND (SELECT kind FROM events WHERE delivery_id = ? AND number = ?) = ?
"""
_DROP_ONE = "DELETE FROM events WHERE delivery_id = ? AND number = ?"


class Run(NamedTuple):
    delivery_id: str
    after: int  # How many events the delivery has had.
    events: Sequence[Event]


def appending(runs: Sequence[Run]) -> list[Statement]:
    rows = [
        (run.delivery_id, number, *event)
        for run in runs
        for number, event in enumerate(run.events, start=run.after + 1)
    ]
    trims = [
        (_DROP_OLD, (run.delivery_id, last - MAX_EVENTS))
        for run in runs
        if run.events and (last := run.after + len(run.events)) > MAX_EVENTS
    ]
    return [*_INSERT(rows), *trims]


def count_if_like_the_last(delivery: Delivery, result: Event) -> bool:
    """If only its own claim lies between this result and one like it, that one counts both."""
    claim, earlier = (delivery.id, delivery.event_count), (delivery.id, delivery.event_count - 1)
    alike = (result.kind, result.detail, result.outcome)
    values = (result.at, result.attempt, *earlier, *alike, *claim, Status.SENDING.value)
    if not database.execute((_COUNT_ONE_MORE, values)).rowcount:
        return False
    database.execute((_DROP_ONE, claim))
    return True

"""Stage 5: records outcomes. If the write fails it is tried again; the send never is."""

import logging
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from dramatiq.middleware import CurrentMessage

from actors import messages
from notices import lifecycle
from notices.channel import QUEUE_OF
from notices.delivery import Delivery, Event
from notices.errors import Unavailable
from notices.ids import delivery_of
from notices.outcome import Kind, Outcome, Result
from notices.settings import DeliverySettings
from notices.status import Status
from storage import connections, history
from storage.change import Change, changing_deliveries

if TYPE_CHECKING:
    from actors.pipeline import Pipeline

log = logging.getLogger(__name__)

_OUTAGE_WAIT_SECONDS = 1


def settle(pipeline: "Pipeline", given: Sequence[Sequence[Any]]) -> None:
    results = [Result(attempt, Outcome(Kind(kind), *rest)) for attempt, (kind, *rest) in given]
    came_by_queue = CurrentMessage.get_current_message() is not None
    patience = pipeline.settings.lease_seconds  # Runs down only once the process is stopping.
    while patience > 0:
        try:
            settled = _record(results, pipeline.settings)
            # Only now is it known when their conversations are free again.
            pipeline.wake_dispatch({QUEUE_OF[d.channel] for d in settled if d.lane})
            return
        except Unavailable:
            log.exception("outcomes wait for the database", extra={"stage": "settle"})
        if came_by_queue:
            pipeline.stopping.wait(_OUTAGE_WAIT_SECONDS)
        try:
            pipeline.broker.enqueue(messages.results(results))
            return
        except Unavailable:
            time.sleep(_OUTAGE_WAIT_SECONDS)
            patience -= _OUTAGE_WAIT_SECONDS * pipeline.stopping.is_set()


def _record(results: list[Result], settings: DeliverySettings) -> list[Delivery]:
    calls: list[tuple[Delivery, Result]] = []
    with changing_deliveries([delivery_of(result.attempt) for result in results]) as change:
        for result in results:
            delivery = change.deliveries.get(delivery_of(result.attempt))
            if delivery and _is_news(delivery, result.attempt):
                calls.append((_apply(change, delivery, result, settings), result))
        _judge_connections(calls, change.now, settings)
    each = [
        {
            "delivery": d.id,
            "attempt": attempt,
            "outcome": o.kind,
            "code": o.code,
            "status": d.status,
        }
        for d, (attempt, o) in calls
    ]
    if each:
        log.info("settled", extra={"stage": "settle", "each": each})
    return [delivery for delivery, _ in calls]


def _is_news(delivery: Delivery, attempt: str) -> bool:
    """A result can come twice: by a commit that seemed to fail, or from the broker."""
    in_flight = delivery.status is Status.SENDING and delivery.attempt == attempt
    return in_flight or not history.has_result(delivery.id, attempt)


def _apply(change: Change, was: Delivery, result: Result, settings: DeliverySettings) -> Delivery:
    attempt, outcome = result
    notice = change.notice_of(was).status
    delivery = lifecycle.settled(was, attempt, outcome, notice, change.now, settings)
    kind = outcome.kind.value if delivery.status is was.status else delivery.status.value
    change.save_with(delivery, Event(kind, change.now, outcome.code, None, attempt, outcome.kind))
    if outcome.kind is not Kind.UNSTARTED:
        change.tally.add("attempts", delivery.channel, outcome.kind)
    return delivery


def _judge_connections(
    calls: list[tuple[Delivery, Result]], now: float, settings: DeliverySettings
) -> None:
    # Most calls go well on a connection that is well. Those take no lock.
    states = connections.read({delivery.connection for delivery, _ in calls})
    affected = {
        delivery.connection
        for delivery, (_, outcome) in calls
        if outcome.kind is not Kind.ACCEPTED or not states[delivery.connection].is_well
    }
    with connections.changing(affected) as current:
        for delivery, (_, outcome) in calls:
            if was := current.get(name := delivery.connection):
                backoff = lifecycle.wait_after(delivery, outcome, settings)
                current[name] = was.after_call(outcome, now, backoff)
                if current[name].held != was.held:
                    what = "connection held" if current[name].held else "hold lifted"
                    log.warning(what, extra={"connection": name, "code": outcome.code})

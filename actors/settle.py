"""Stage 5: records outcomes. If the write fails it is tried again; the send never is."""

import logging
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from dramatiq.middleware import CurrentMessage

from actors import blame
from actors.blame import Call
from actors.runtime import messages
from actors.runtime.broker import Broker
from actors.runtime.progress import Progress
from actors.runtime.wakers import Wakers
from notices import lifecycle
from notices.channel import QUEUE_OF
from notices.delivery import Delivery, Event
from notices.errors import Unavailable
from notices.ids import delivery_of
from notices.outcome import Kind, Result
from notices.settings import DeliverySettings
from notices.status import FINAL, Status
from reconcile import suppressing
from reconcile.reports import take_late_acceptance
from storage import conversations
from storage.alone import together_or_alone
from storage.change import Change, changing_deliveries
from storage.queue import daily_segments
from storage.reads import history

log = logging.getLogger(__name__)

_OUTAGE_WAIT_SECONDS = 1


@dataclass(frozen=True, kw_only=True)
class SettleStage:
    settings: DeliverySettings
    broker: Broker
    progress: Progress
    wakers: Wakers
    stopping: threading.Event

    def __call__(self, given: Sequence[Any]) -> None:
        """It takes results from the send stage, or as the settle queue carries them."""
        results = [one if isinstance(one, Result) else messages.result_from(one) for one in given]
        patience = self.settings.lease_seconds
        try:
            while patience > 0 and not (self._record(results) or self._enqueue(results)):
                time.sleep(_OUTAGE_WAIT_SECONDS)
                if self.stopping.is_set():
                    patience -= _OUTAGE_WAIT_SECONDS
        finally:
            self.progress.rest()

    def _record(self, results: list[Result]) -> bool:
        self.progress.report("settle")
        write = partial(_write, settings=self.settings)
        try:
            settled = together_or_alone(results, write, lambda r: delivery_of(r.attempt), "settle")
        except Unavailable:
            log.exception("outcomes wait for the database", extra={"stage": "settle"})
            return False
        # Only now is it known when their conversations are free again.
        self.wakers.wake({QUEUE_OF[delivery.channel] for delivery in settled if delivery.lane})
        return True

    def _enqueue(self, results: list[Result]) -> bool:
        self.progress.report("settle")
        if CurrentMessage.get_current_message():  # They came by the queue, and will come again.
            self.stopping.wait(_OUTAGE_WAIT_SECONDS)
        try:
            self.broker.enqueue(messages.results(results))
        except Unavailable:
            return False
        return True


def _write(results: Sequence[Result], settings: DeliverySettings) -> list[Delivery]:
    with changing_deliveries([delivery_of(result.attempt) for result in results]) as change:
        news = [
            Call(delivery, attempt, outcome)
            for attempt, outcome in dict(results).items()
            if (delivery := change.deliveries.get(delivery_of(attempt)))
            and _is_news(delivery, attempt)
        ]
        grounds = list(filter(None, (suppressing.in_outcome(change, *call) for call in news)))
        daily_segments.give_back([call.delivery for call in news if _did_not_go(call)])
        calls = [_apply(change, one, settings) for one in blame.assign(news, change.now, settings)]
        if grounds:
            suppressing.store(grounds)
    each = [
        {
            "delivery": d.id,
            "attempt": attempt,
            "outcome": o.kind,
            "code": o.code,
            "status": d.status,
        }
        for d, attempt, o in calls
    ]
    if each:
        log.info("settled", extra={"stage": "settle", "each": each})
    return [call.delivery for call in calls]


def _did_not_go(call: Call) -> bool:
    may_have_gone = call.outcome.kind in (Kind.ACCEPTED, Kind.UNKNOWN)
    return not may_have_gone and lifecycle.awaits(call.delivery, call.attempt)


def _is_news(delivery: Delivery, attempt: str) -> bool:
    """A result can come twice: by a commit that seemed to fail, or from the broker."""
    in_flight = delivery.status is Status.SENDING and delivery.attempt_id == attempt
    return in_flight or not history.has_result(delivery.id, attempt)


def _apply(change: Change, call: Call, settings: DeliverySettings) -> Call:
    was, attempt, outcome = change.deliveries[call.delivery.id], call.attempt, call.outcome
    notice = change.notice_of(was).status
    delivery = lifecycle.settled(was, attempt, outcome, notice, change.now, settings)
    kind = outcome.kind.value if delivery.status is was.status else delivery.status.value
    event = Event(
        kind=kind, at=change.now, detail=outcome.code, attempt=attempt, outcome=outcome.kind
    )
    spent_no_attempt = delivery.attempts < was.attempts and delivery.status is Status.QUEUED
    if spent_no_attempt:
        change.save_probe(delivery, event)
    else:
        change.save_with(delivery, event)
    if outcome.kind is Kind.ACCEPTED and was.status in FINAL:
        take_late_acceptance(change, was, outcome, settings)
    if outcome.kind is not Kind.UNSTARTED:
        change.tally.add("attempts", delivery.channel, outcome.kind)
    if (
        outcome.kind is Kind.REFUSED
        and was.address
        and was.latest_attempt.destination != was.address
    ):
        conversations.forget(was.connection, was.address)  # It may be what was refused.
    return call._replace(delivery=delivery)

"""Asks the provider about each send that may have happened."""

import random
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from channels.adapter import Adapter, Doubt
from notices import lifecycle
from notices.backoff import doubling
from notices.channel import Channel
from notices.delivery import Delivery, Event
from notices.outcome import Absent, Answer, CannotTell, Found, Kind, Outcome
from notices.routing import Skip
from notices.status import Status
from reconcile import asking
from reconcile.duty import LONGEST_WAIT_SECONDS, Sweep, repaired
from storage import database, overdue
from storage.change import Change, changing_deliveries
from storage.sql import batches


def run(sweep: Sweep, now: float) -> int:
    def next_time(delivery: Delivery) -> float:
        later = now + doubling(sweep.settings.sweep_seconds, delivery.checks, LONGEST_WAIT_SECONDS)
        provable_at = _provable_at(sweep, delivery)
        return min(later, provable_at) if provable_at > now else later

    done, has_time = 0, sweep.time_allowed()
    while has_time() and (due := asking.take(now, Status.AMBIGUOUS, overdue.to_look_up, next_time)):
        done += asking.ask(sweep, due, partial(_look_up, sweep))
    return done


def bring_forward(sweep: Sweep) -> None:
    """For an operator who has just put access right, and will not wait for the next interval."""
    now = database.now()
    for ids in sweep.batches(lambda: overdue.to_look_up_later(now)):
        with changing_deliveries(ids) as change:
            for delivery in change.among(ids, Status.AMBIGUOUS):
                change.save(delivery._replace(check_at=now))


def _provable_at(sweep: Sweep, delivery: Delivery) -> float:
    """By then the call is over, and a post that it made has had time to show."""
    return (delivery.lease_until or 0) + sweep.settings.lookup_delay_seconds


def _look_up(sweep: Sweep, adapter: Adapter | Skip, deliveries: list[Delivery]) -> Iterator[int]:
    conversations = defaultdict(list)
    for delivery in deliveries:
        conversations[delivery.destination or ""].append(delivery)
    setback = CannotTell(adapter.reason) if isinstance(adapter, Skip) else None
    for destination in random.sample(list(conversations), len(conversations)):
        asked, began_at = conversations[destination], database.now()
        doubts = [Doubt(d.attempt or "", d.tried_at or 0, _provable_at(sweep, d)) for d in asked]
        answers: dict[str, Answer] = {doubt.attempt: setback for doubt in doubts if setback}
        if not answers and isinstance(adapter, Adapter):
            timeout = sweep.settings.call_timeout_seconds
            answers = adapter.look_up(destination, doubts, began_at, timeout)
            unsure = (answer for answer in answers.values() if isinstance(answer, CannotTell))
            setback = next((answer for answer in unsure if answer.whole_connection), None)
        yield _record(sweep, asked, answers, began_at)


def _record(
    sweep: Sweep, asked: list[Delivery], answers: dict[str, Answer], began_at: float
) -> int:
    done = 0
    for batch in batches(asked):
        ids = [delivery.id for delivery in batch]
        with changing_deliveries(ids) as change:
            for delivery in change.among(ids, Status.AMBIGUOUS):
                # Keyed by attempt, so an answer about an earlier one is not found.
                answer = answers.get(delivery.attempt or "")
                is_early = isinstance(answer, Absent) and began_at < _provable_at(sweep, delivery)
                if answer is not None and not is_early:
                    done += _apply(sweep, change, delivery, answer)
    return done


def _apply(sweep: Sweep, change: Change, delivery: Delivery, answer: Answer) -> int:
    if isinstance(answer, CannotTell):
        check_at = max(delivery.check_at or 0, change.now + (answer.delay or 0))
        unsure = delivery._replace(reason=answer.code, check_at=check_at)
        if delivery.reason == answer.code:
            change.save(unsure)
        else:
            event = Event("cannot_tell", change.now, answer.code, attempt=delivery.attempt)
            change.save_with(unsure, event)
        return 0
    if isinstance(answer, Found):
        kind, detail = "found", "The provider has it."
        receipt_follows = delivery.channel is Channel.TEXT
        outcome = Outcome(Kind.ACCEPTED, None, answer.reference, receipt_follows)
    else:
        kind, detail = "absent", "The provider does not have it."
        outcome = Outcome(Kind.RETRY, "not_at_provider")
    notice, attempt = change.notice_of(delivery).status, delivery.attempt or ""
    settled = lifecycle.settled(delivery, attempt, outcome, notice, change.now, sweep.settings)
    change.save(settled, f"Looked up. {detail}")
    return repaired(change, kind, delivery)

"""Asks the provider about each send that may have happened."""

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
from reconcile.duty import Sweep, repaired
from storage import database, overdue
from storage.change import Change, changing_deliveries
from storage.sql import batches

_LONGEST_WAIT_IN_SWEEPS = 120
_LONGEST_WAIT_SECONDS = 3600


def run(sweep: Sweep, now: float) -> int:
    done, has_time = 0, sweep.time_allowed()
    while has_time() and (batch := overdue.to_look_up(now)):
        due = asking.take(sweep, now, Status.AMBIGUOUS, batch)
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
    setback: CannotTell | None = None
    for destination, group in conversations.items():
        began_at = database.now()
        attempts = [delivery.attempt or "" for delivery in group]
        if setback or isinstance(adapter, Skip):
            unsure = CannotTell(adapter.reason) if isinstance(adapter, Skip) else setback
            yield _record(sweep, group, dict.fromkeys(attempts, unsure), began_at, not setback)
            continue
        doubts = [Doubt(d.attempt or "", d.tried_at or 0, _provable_at(sweep, d)) for d in group]
        timeout = sweep.settings.call_timeout_seconds
        answers = adapter.look_up(destination, doubts, began_at, timeout)
        setbacks = (a for a in answers.values() if isinstance(a, CannotTell) and a.whole_connection)
        setback = next(setbacks, None)
        yield _record(sweep, group, {id: answers.get(id) for id in attempts}, began_at, asked=True)


def _record(
    sweep: Sweep,
    group: list[Delivery],
    answers: dict[str, Answer | None],
    began_at: float,
    asked: bool,
) -> int:
    done = 0
    for batch in batches(group):
        ids = [delivery.id for delivery in batch]
        with changing_deliveries(ids) as change:
            for delivery in change.among(ids, Status.AMBIGUOUS):
                if not delivery.attempt or delivery.attempt not in answers:
                    continue  # The answer is about an earlier attempt.
                answer = answers[delivery.attempt]
                is_proof = began_at >= _provable_at(sweep, delivery)
                if isinstance(answer, Found) or (isinstance(answer, Absent) and is_proof):
                    done += _settle(sweep, change, delivery, answer)
                else:
                    _ask_later(sweep, change, delivery, answer, began_at, asked)
    return done


def _ask_later(
    sweep: Sweep,
    change: Change,
    delivery: Delivery,
    answer: Answer | None,
    began_at: float,
    asked: bool,
) -> None:
    base = sweep.settings.sweep_seconds
    longest = min(base * _LONGEST_WAIT_IN_SWEEPS, _LONGEST_WAIT_SECONDS)
    check_at = began_at + doubling(base, delivery.checks, longest)
    if (provable_at := _provable_at(sweep, delivery)) > began_at:
        check_at = min(check_at, provable_at)
    later = delivery._replace(check_at=check_at, checks=delivery.checks + asked)
    if not isinstance(answer, CannotTell):
        change.save(later)
        return
    check_at = max(check_at, change.now + (answer.delay or 0))
    later = later._replace(reason=answer.code, check_at=check_at)
    if delivery.reason == answer.code:
        change.save(later)
    else:
        event = Event("cannot_tell", change.now, answer.code, attempt=delivery.attempt)
        change.save_with(later, event)


def _settle(sweep: Sweep, change: Change, delivery: Delivery, answer: Found | Absent) -> int:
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

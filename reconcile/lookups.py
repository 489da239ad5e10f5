"""Asks the provider about each send that may have happened."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from channels.adapter import Adapter
from notices import lifecycle
from notices.backoff import doubling
from notices.channel import TRAITS
from notices.delivery import Delivery, Event
from notices.outcome import Absent, Answer, CannotTell, Found, Kind, Outcome
from notices.routing import Skip
from notices.status import Status
from reconcile import questions
from reconcile.duty import Sweep, in_one_change, repaired
from reconcile.proof import Reading
from reconcile.reports import take_late_acceptance
from storage import restores, steady_clock
from storage.change import Change
from storage.engine import database
from storage.engine.chunks import chunks
from storage.queue import overdue

_LONGEST_WAIT_IN_SWEEPS = 120
_LONGEST_WAIT_SECONDS = 3600
_SENT_AGAIN = "Still in doubt, so it goes again, once, as its type asks. It may arrive twice."


class _Round(NamedTuple):
    """One question about one conversation."""

    reading: Reading
    answers: dict[str, Answer | None]  # By attempt.
    was_asked: bool


def run(sweep: Sweep, now: float) -> int:
    done, has_time = 0, sweep.time_allowed()
    while has_time():
        found = overdue.to_look_up(now)
        due = questions.take(sweep, now, Status.AMBIGUOUS, found)
        done += questions.ask(sweep, due, partial(_look_up, sweep))
        if not overdue.is_full(found, overdue.MOST_QUESTIONS):
            break
    return done


def bring_forward(sweep: Sweep) -> None:
    """For an operator who has just put access right, and will not wait for the next interval."""
    now = database.now()

    def make_due(change: Change, ids: Sequence[str]) -> list[Delivery]:
        in_doubt = change.among(ids, Status.AMBIGUOUS)
        for delivery in in_doubt:
            change.save(lifecycle.to_revisit(delivery, now))
        return in_doubt

    sweep.repair(lambda: overdue.to_look_up_later(now), make_due)


def _look_up(sweep: Sweep, adapter: Adapter | Skip, deliveries: list[Delivery]) -> Iterator[int]:
    conversations = defaultdict(list)
    for delivery in deliveries:
        conversations[delivery.latest_attempt.destination].append(delivery)
    setback: CannotTell | None = None
    account: str | None = None
    timeout = sweep.settings.call_timeout_seconds
    for destination, group in conversations.items():
        reading = Reading(database.now(), steady_clock.now(), sweep.settings.lookup_delay_seconds)
        attempts = [delivery.latest_attempt.id for delivery in group]
        if setback or isinstance(adapter, Skip):
            unsure = CannotTell(adapter.reason) if isinstance(adapter, Skip) else setback
            yield _record(
                sweep, group, _Round(reading, dict.fromkeys(attempts, unsure), not setback)
            )
            continue
        doubts = [reading.doubt(delivery.latest_attempt) for delivery in group]
        answers = adapter.look_up(destination, doubts, reading.began_at, timeout)
        setbacks = (a for a in answers.values() if isinstance(a, CannotTell) and a.whole_connection)
        setback = next(setbacks, None)
        if not setback and not all(isinstance(answer, Found) for answer in answers.values()):
            account = account or adapter.account(timeout)
        reading = reading._replace(credentials=adapter.credentials_digest, account=account)
        yield _record(sweep, group, _Round(reading, {id: answers.get(id) for id in attempts}, True))


def _record(sweep: Sweep, group: list[Delivery], round: _Round) -> int:
    def record(change: Change, ids: Sequence[str]) -> list[Delivery]:
        settled = []
        # An operator may have given up on it while the provider was being asked.
        for ended in change.among(ids, Status.FAILED):
            if isinstance(found := round.answers.get(ended.latest_attempt.id), Found):
                take_late_acceptance(change, ended, _acceptance(ended, found), sweep.settings)
        for delivery in change.among(ids, Status.AMBIGUOUS):
            attempt = delivery.latest_attempt
            if attempt.id not in round.answers:
                continue  # The answer is about an earlier attempt.
            answer = round.reading.weigh(attempt, round.answers[attempt.id])
            if isinstance(answer, Found | Absent):
                settled += _settle(sweep, change, delivery, answer)
            elif _is_to_go_again(sweep, change, delivery):
                change.save(lifecycle.sent_again(delivery, change.now), _SENT_AGAIN)
                settled += repaired(change, "sent_again", [delivery])
            else:
                _ask_later(sweep, change, delivery, answer, round)
        return settled

    return sum(len(in_one_change([d.id for d in batch], record)) for batch in chunks(group))


def _is_to_go_again(sweep: Sweep, change: Change, delivery: Delivery) -> bool:
    due_at = lifecycle.repeat_due_at(delivery, sweep.settings)
    if due_at is None or due_at > change.now:
        return False
    # One that is no longer wanted stays in doubt: to call it cancelled would say it never went.
    is_unwanted = lifecycle.called_off(delivery, change.notice_of(delivery).status, change.now)
    return not is_unwanted and not restores.kept_back_among([delivery.id])


def _ask_later(
    sweep: Sweep, change: Change, delivery: Delivery, answer: CannotTell | None, round: _Round
) -> None:
    base, reading = sweep.settings.sweep_seconds, round.reading
    longest = min(base * _LONGEST_WAIT_IN_SWEEPS, _LONGEST_WAIT_SECONDS)
    wait = doubling(base, delivery.revisits, longest)
    attempt = delivery.latest_attempt
    if seconds_to_proof := reading.seconds_to_proof(attempt):
        wait = min(wait, seconds_to_proof)
    next_at = min(reading.began_at, change.now) + wait
    if answer:
        next_at = max(next_at, change.now + (answer.delay or 0))
    if change.now < (repeat_at := lifecycle.repeat_due_at(delivery, sweep.settings) or 0):
        next_at = min(next_at, repeat_at)

    reason = answer.code if answer else delivery.reason
    later = lifecycle.still_in_doubt(delivery, reason, reading.account_of(attempt))
    if round.was_asked:
        later = lifecycle.revisited(later, next_at)
    else:
        later = lifecycle.to_revisit(later, next_at)
    if reason == delivery.reason:
        change.save(later)
    else:
        event = Event(kind="cannot_tell", at=change.now, detail=reason, attempt=attempt.id)
        change.save_with(later, event)


def _acceptance(delivery: Delivery, found: Found) -> Outcome:
    receipt_follows = TRAITS[delivery.channel].has_receipts
    return Outcome(Kind.ACCEPTED, reference=found.reference, receipt_follows=receipt_follows)


def _settle(
    sweep: Sweep, change: Change, delivery: Delivery, answer: Found | Absent
) -> list[Delivery]:
    if isinstance(answer, Found):
        kind, detail = "found", "The provider has it."
        outcome = _acceptance(delivery, answer)
    else:
        kind, detail = "absent", "The provider does not have it."
        outcome = Outcome(Kind.RETRY, "not_at_provider")
    notice, attempt = change.notice_of(delivery).status, delivery.latest_attempt.id
    settled = lifecycle.settled(delivery, attempt, outcome, notice, change.now, sweep.settings)
    change.save(settled, f"Looked up. {detail}")
    return repaired(change, kind, [delivery])

"""Suppresses an address for what its provider said of a message to it."""

from collections.abc import Iterable
from typing import NamedTuple

from channels.catalog import DECLARATIONS
from channels.hook import COMPLAINT
from notices import lifecycle
from notices.delivery import Delivery
from notices.happening import ADDRESS_SUPPRESSED, Happening
from notices.late_word import RETRY_NOT_NEEDED
from notices.outcome import Kind, Outcome, Report
from notices.status import Status
from notices.suppression import REFUSAL_SECONDS, Cause, Suppression
from storage import keywords, suppressions
from storage.change import Change
from storage.feed import arrivals
from storage.reads import history

_NOT_SENT = (Kind.RETRY, Kind.REFUSED, Kind.BLOCKED, Kind.UNSTARTED)


class Grounds(NamedTuple):
    digest: str
    suppression: Suppression
    tried_at: float  # No later than the attempt began.
    happening: Happening


def in_outcome(
    change: Change, delivery: Delivery, attempt: str, outcome: Outcome
) -> Grounds | None:
    """`delivery` is as it stood before this word came, here and below."""
    if outcome.kind is not Kind.REFUSED:
        return None
    return _grounds(change, delivery, attempt, outcome.code)


def in_report(
    change: Change, delivery: Delivery, attempt: str | None, report: Report
) -> Grounds | None:
    if report.kind == COMPLAINT:
        return _grounds(change, delivery, attempt, COMPLAINT)
    if report.status is Status.FAILED:
        return _grounds(change, delivery, attempt, report.code)
    return None


def store(found: Iterable[Grounds]) -> None:
    """In the change that records the word, once its connections are locked."""
    in_order = sorted(found, key=lambda one: one.digest)
    suppressions.lock(one.digest for one in in_order)
    for digest, suppression, tried_at, happening in in_order:
        is_refusal = suppression.cause is Cause.REFUSAL
        is_overtaken = is_refusal and keywords.has_started_since(digest, tried_at)
        if not is_overtaken and suppressions.add(digest, suppression):
            arrivals.add([happening])


def _grounds(
    change: Change, delivery: Delivery, attempt: str | None, code: str | None
) -> Grounds | None:
    cause = DECLARATIONS[delivery.channel].suppresses.get(code or "")
    if cause is None or not delivery.address:
        return None
    latest = delivery.attempt
    is_of_latest = attempt == delivery.attempt_id if attempt else _only_latest_went(delivery)
    if latest and is_of_latest and _still_has_its_address(delivery):
        tried_at = latest.tried_at
    elif change.notice_of(delivery).recipient.address_on(delivery.channel):
        tried_at = delivery.first_due_at  # The request gave the address, so every attempt had it.
    else:
        return None  # A stored address may have changed since that attempt.
    suppression = Suppression(
        cause,
        change.now,
        tenant=delivery.tenant if cause is Cause.COMPLAINT else "",
        until=change.now + REFUSAL_SECONDS if cause is Cause.REFUSAL else None,
        code=code,
        delivery_id=delivery.id,
    )
    happening = change.happening_of(delivery)._replace(type=ADDRESS_SUPPRESSED, reason=cause.value)
    return Grounds(suppressions.digest_of(delivery.address), suppression, tried_at, happening)


def _still_has_its_address(delivery: Delivery) -> bool:
    """One that was queued again may have been routed elsewhere since its latest attempt."""
    latest = delivery.latest_attempt
    return latest.destination == delivery.address or lifecycle.awaits(delivery, latest.id)


def _only_latest_went(delivery: Delivery) -> bool:
    """For word that names no attempt, such as a poll's."""
    if delivery.reason == RETRY_NOT_NEEDED:  # It follows another delivery's message.
        return False
    events = history.events(delivery.id)
    made = {event.attempt for event in events if event.attempt}
    not_sent = {event.attempt for event in events if event.outcome in _NOT_SENT}
    return made - not_sent == {delivery.attempt_id}

"""What each happening does to a delivery. Every function returns the delivery as it should be."""

from collections.abc import Iterable

from notices.backoff import MAX_EXTRA_ATTEMPTS, retry_wait
from notices.channel import TRAITS, UNBROKERED
from notices.delivery import (
    ANOTHER_TRY,
    DIGESTED,
    EXHAUSTED,
    NEXT_DAY,
    QUIET_HOURS,
    RATE_LIMIT,
    READING,
    REROUTED,
    SEND_AGAIN,
    SENT_AGAIN,
    WORDS_WIPED,
    AttemptRecord,
    Delivery,
)
from notices.ids import new_attempt_id, new_id
from notices.late_word import RETRY_NOT_NEEDED
from notices.lease import Lease
from notices.outcome import Kind, Outcome, Report
from notices.routing import Route
from notices.settings import DeliverySettings
from notices.status import CLOSED, MOVES, NoticeStatus, Status

_LEASE_EXPIRED = "lease_expired"
_UNSTARTED_WAIT_SECONDS = 2
_HANDOVER_SECONDS = 0.5


def moved(delivery: Delivery, status: Status, reason: str | None = None) -> Delivery:
    return delivery._replace(
        status=status, reason=reason, ticket=None, revisit_at=None, revisits=0, waits_for=None
    )


def requeued(
    delivery: Delivery, now: float, wait: float = 0, waits_for: str | None = None
) -> Delivery:
    """Queued under a fresh ticket. With no wait, it keeps its due time and its place in line."""
    return delivery._replace(
        status=Status.QUEUED,
        ticket=new_id("tkt"),
        due_at=now + wait if wait else min(delivery.due_at, now),
        waits_for=waits_for if wait else None,
        revisit_at=None,
        revisits=0,
    )


def until_quiet_hours_end(delivery: Delivery, until: float, now: float) -> Delivery:
    """If it was never tried, it is not late before then."""
    waiting = requeued(delivery, now)._replace(due_at=until, waits_for=QUIET_HOURS)
    return waiting if delivery.attempt else waiting._replace(first_due_at=until)


def no_longer_quiet(delivery: Delivery, notice_due_at: float, now: float) -> Delivery:
    """The person's hours have changed, so its claim must decide afresh."""
    due_at = max(notice_due_at + delivery.terms.unless_read_seconds, now)
    first_due_at = min(delivery.first_due_at, due_at)
    return requeued(delivery, now)._replace(due_at=due_at, first_due_at=first_due_at)


def until_next_day(delivery: Delivery, next_day_at: float, now: float) -> Delivery:
    return requeued(delivery, now, next_day_at - now, NEXT_DAY)


def until_window_closes(delivery: Delivery, closes_at: float) -> Delivery:
    return delivery._replace(due_at=closes_at, first_due_at=closes_at)


def as_itself(delivery: Delivery, now: float) -> Delivery:
    """Its window has closed, and no digest carries it."""
    return requeued(until_window_closes(delivery, now), now)


def digested(delivery: Delivery, digest_id: str) -> Delivery:
    return moved(delivery, Status.CANCELLED, DIGESTED)._replace(digest=digest_id)


def parked(delivery: Delivery) -> Delivery:
    """Queued with no ticket, so that nothing can claim it."""
    return delivery._replace(ticket=None, revisit_at=None, revisits=0, waits_for=None)


def put_back(delivery: Delivery, address: str, lane: str, now: float, wait: float) -> Delivery:
    """At its claim it had to wait after all, perhaps in another lane."""
    is_rerouted = delivery.lane and lane not in ("", delivery.lane)
    return requeued(delivery, now, wait, ANOTHER_TRY)._replace(
        lane=lane, address=address, reason=REROUTED if is_rerouted else delivery.reason
    )


def handed_over(delivery: Delivery, declined_by: Iterable[str], now: float) -> Delivery:
    """Left for a worker whose config is not among these, which could not route it."""
    left = requeued(delivery, now, _HANDOVER_SECONDS, ANOTHER_TRY)
    return left._replace(declined_by=" ".join(declined_by))


def handed_out_again(delivery: Delivery, now: float) -> Delivery:
    """The broker may have lost its item. A fresh ticket makes that one harmless."""
    # If it was handed out then it was due, whatever the clock says now.
    due_at = min(delivery.due_at, now) if delivery.ticket else delivery.due_at
    return revisited(delivery, None)._replace(ticket=new_id("tkt"), due_at=due_at)


def without_last_ticket(delivery: Delivery) -> Delivery:
    """An exhausted delivery that is owed no dead letter any more."""
    return delivery._replace(ticket=None, revisit_at=None)


def to_revisit(delivery: Delivery, at: float) -> Delivery:
    return delivery._replace(revisit_at=at)


def revisited(delivery: Delivery, next_at: float | None) -> Delivery:
    return delivery._replace(revisit_at=next_at, revisits=delivery.revisits + 1)


def shifted(delivery: Delivery, seconds: float) -> Delivery:
    """With the ends of its waits moved as the clock was. A time that the request set stays."""
    delivery = delivery._replace(revisit_at=delivery.revisit_at and delivery.revisit_at + seconds)
    if delivery.status is Status.SENDING:
        attempt = delivery.latest_attempt
        return delivery._replace(
            attempt=attempt._replace(lease_until=attempt.lease_until + seconds)
        )
    has_begun = delivery.due_at <= delivery.updated_at + delivery.terms.unless_read_seconds
    if delivery.ticket and delivery.waits_for == READING and has_begun:
        due_at = delivery.due_at + seconds
        return delivery._replace(ticket=new_id("tkt"), due_at=due_at, first_due_at=due_at)
    if delivery.ticket and delivery.due_at > delivery.first_due_at:
        return delivery._replace(ticket=new_id("tkt"), due_at=delivery.due_at + seconds)
    return delivery


def called_off(delivery: Delivery, notice: NoticeStatus, now: float) -> Delivery | None:
    """Cancelled or expired, if it is no longer wanted."""
    if notice in CLOSED:
        return moved(delivery, Status.CANCELLED, notice.value)
    if delivery.has_expired(now):
        return moved(delivery, Status.EXPIRED, "expired")
    return None


def claimed(
    delivery: Delivery,
    route: Route,
    destination: str,
    account: str | None,
    lease: Lease,
    now: float,
    awaits_go_ahead: bool = False,
) -> Delivery:
    attempt = AttemptRecord(
        id=new_attempt_id(delivery.id),
        tried_at=now,
        destination=destination,
        account=account,
        lease_until=lease.until,
        steady_lease_until=lease.steady_until,
        awaits_go_ahead=awaits_go_ahead,
    )
    return delivery._replace(
        status=Status.SENDING,
        reason=None,
        address=route.address,
        attempts=delivery.attempts + 1,
        attempt=attempt,
        waits_for=None,
        declined_by=None,
        revisit_at=None,
        revisits=0,
    )


def opened(delivery: Delivery, destination: str, lease: Lease) -> Delivery:
    """With the destination that the provider gave, and a whole lease for the send itself."""
    attempt = delivery.latest_attempt._replace(
        destination=destination, lease_until=lease.until, steady_lease_until=lease.steady_until
    )
    return delivery._replace(attempt=attempt)


def abandoned(
    delivery: Delivery, notice: NoticeStatus, now: float, settings: DeliverySettings
) -> Delivery:
    """Its lease has run out, with no word from its worker."""
    attempt = delivery.latest_attempt
    extra_attempts = min(delivery.extra_attempts + 1, MAX_EXTRA_ATTEMPTS)
    delivery = delivery._replace(extra_attempts=extra_attempts)
    if attempt.awaits_go_ahead:  # And now it will get none.
        not_sent = Outcome(Kind.RETRY, _LEASE_EXPIRED)
        return settled(delivery, attempt.id, not_sent, notice, now, settings)
    return doubted(delivery, _LEASE_EXPIRED, attempt.lease_until)


def doubted(delivery: Delivery, reason: str | None, now: float) -> Delivery:
    attempt = delivery.latest_attempt._replace(doubted_at=now)
    return moved(delivery, Status.AMBIGUOUS, reason)._replace(attempt=attempt, revisit_at=now)


def still_in_doubt(delivery: Delivery, reason: str | None, account: str | None) -> Delivery:
    """With what a look-up that settled nothing has learnt."""
    attempt = delivery.latest_attempt._replace(account=account)
    return delivery._replace(reason=reason, attempt=attempt)


def repeat_due_at(delivery: Delivery, settings: DeliverySettings) -> float | None:
    """When one that is in doubt goes again without proof, if its type asks for that."""
    doubted_at = delivery.latest_attempt.doubted_at
    if delivery.when_unsure != SEND_AGAIN or doubted_at is None:
        return None
    return doubted_at + settings.lookup_delay_seconds


def sent_again(delivery: Delivery, now: float) -> Delivery:
    return requeued(delivery, now)._replace(when_unsure=SENT_AGAIN)


def ended_by(delivery: Delivery, operator: str, status: Status, reason: str) -> Delivery:
    return moved(delivery, status, reason)._replace(operator=operator)


def awaits(delivery: Delivery, attempt: str) -> bool:
    """Whether this attempt is the one whose fate is still open."""
    return delivery.attempt_id == attempt and delivery.status in (Status.SENDING, Status.AMBIGUOUS)


def settled(
    delivery: Delivery,
    attempt: str,
    outcome: Outcome,
    notice: NoticeStatus,
    now: float,
    settings: DeliverySettings,
) -> Delivery:
    if outcome.kind is Kind.ACCEPTED:
        # From any attempt, however late: the message is out.
        status = Status.SENT if outcome.receipt_follows else Status.DELIVERED
        return _advanced(delivery, status, None, outcome.reference, now, settings)
    if not awaits(delivery, attempt):
        return delivery
    if outcome.kind is Kind.REFUSED:
        return moved(delivery, Status.FAILED, outcome.code)
    if outcome.kind is Kind.UNKNOWN:
        in_doubt = delivery.status is Status.AMBIGUOUS
        return delivery if in_doubt else doubted(delivery, outcome.code, now)

    # Certainly not sent, so it may go again if it is still wanted.
    if outcome.kind is not Kind.RETRY:
        delivery = delivery._replace(attempts=delivery.attempts - 1)
    if unwanted := called_off(delivery, notice, now):
        return unwanted
    if delivery.terms.is_sensitive and delivery.status is Status.AMBIGUOUS:
        return moved(delivery, Status.FAILED, WORDS_WIPED)
    delivery = delivery._replace(reason=outcome.code)
    if outcome.kind is Kind.BLOCKED:
        return requeued(delivery, now)
    if outcome.kind is Kind.UNSTARTED:
        wait = min(_UNSTARTED_WAIT_SECONDS, settings.retry_base_seconds)
        return requeued(delivery, now, wait, ANOTHER_TRY)
    if delivery.attempts >= delivery.attempt_limit:
        return _exhausted(delivery)
    waits_for = RATE_LIMIT if outcome.rate_limited else None
    return requeued(delivery, now, wait_after(delivery, outcome, settings), waits_for)


def _exhausted(delivery: Delivery) -> Delivery:
    failed = moved(delivery, Status.FAILED, EXHAUSTED)
    # This last ticket's item is what the gate rejects into the broker's dead-letter queue.
    is_owed_a_letter = delivery.channel not in UNBROKERED
    return failed._replace(ticket=new_id("tkt")) if is_owed_a_letter else failed


def wait_after(delivery: Delivery, outcome: Outcome, settings: DeliverySettings) -> float:
    base, cap = settings.retry_base_seconds, settings.retry_cap_seconds
    return retry_wait(max(delivery.attempts, 1), base, cap, outcome.delay)


def reported(
    delivery: Delivery, report: Report, now: float, settings: DeliverySettings
) -> Delivery:
    if report.status is None:
        return delivery
    reason = (report.code or "reported_failed") if report.status is Status.FAILED else None
    return _advanced(delivery, report.status, reason, report.reference, now, settings)


def following(retry: Delivery, report: Report, now: float, settings: DeliverySettings) -> Delivery:
    """A retry that goes no further, since the delivery before it turned out to have gone."""
    retry = reported(retry, report, now, settings)
    return retry if retry.status is Status.FAILED else retry._replace(reason=RETRY_NOT_NEEDED)


def _advanced(
    delivery: Delivery,
    status: Status,
    reason: str | None,
    reference: str | None,
    now: float,
    settings: DeliverySettings,
) -> Delivery:
    """Move forward only: the provider's words can arrive in any order."""
    reference = delivery.reference or reference
    if status in MOVES.get(delivery.status, ()):
        delivery = moved(delivery, status, reason)
    is_first_sent = delivery.status is Status.SENT and not (
        delivery.revisit_at or delivery.revisits
    )
    if is_first_sent and TRAITS[delivery.channel].is_polled:
        return delivery._replace(reference=reference, revisit_at=now + settings.sweep_seconds)
    return delivery._replace(reference=reference)

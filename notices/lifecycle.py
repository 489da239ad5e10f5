"""What each happening does to a delivery. Every function returns the delivery as it should be."""

from notices.backoff import MAX_ATTEMPTS, retry_wait
from notices.channel import INBOX, Channel
from notices.delivery import ANOTHER_TRY, EXHAUSTED, RATE_LIMIT, Delivery
from notices.ids import new_attempt_id, new_id
from notices.lease import Lease
from notices.outcome import Kind, Outcome, Report
from notices.routing import Resolution, Route, Verdict
from notices.settings import DeliverySettings
from notices.status import CLOSED, MOVES, NoticeStatus, Status

_UNSTARTED_WAIT_SECONDS = 2


def first_status(channel: Channel, resolution: Resolution) -> Status:
    if resolution.resolution is Verdict.SKIPPED:
        return Status.SKIPPED
    return Status.DELIVERED if channel is INBOX else Status.QUEUED


def moved(delivery: Delivery, status: Status, reason: str | None = None) -> Delivery:
    return delivery._replace(
        status=status, reason=reason, ticket=None, check_at=None, checks=0, waits_for=None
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
        check_at=None,
        checks=0,
    )


def parked(delivery: Delivery) -> Delivery:
    """Queued with no ticket, so that nothing can claim it."""
    return delivery._replace(ticket=None, check_at=None, checks=0, waits_for=None)


def shifted(delivery: Delivery, seconds: float) -> Delivery:
    """With the ends of its waits moved as the clock was. A time that the request set stays."""
    delivery = delivery._replace(check_at=delivery.check_at and delivery.check_at + seconds)
    if delivery.status is Status.SENDING:
        return delivery._replace(lease_until=(delivery.lease_until or 0) + seconds)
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


def retried(old: Delivery, route: Route, operator: str, now: float) -> Delivery:
    """A new delivery of the same words. The old one stays as it ended."""
    due_at = max(now, old.first_due_at)
    return Delivery(
        new_id("dlv"),
        old.notice_id,
        old.tenant,
        old.channel,
        old.title,
        old.body,
        first_due_at=due_at,
        expires_at=old.expires_at,
        retry_of=old.id,
        status=Status.QUEUED,
        due_at=due_at,
        updated_at=now,
        ticket=new_id("tkt"),
        lane=route.lane,
        address=route.address,
        operator=operator,
    )


def claimed(
    delivery: Delivery,
    route: Route,
    destination: str,
    account: str | None,
    lease: Lease,
    now: float,
) -> Delivery:
    return delivery._replace(
        status=Status.SENDING,
        reason=None,
        address=route.address,
        destination=destination,
        account=account,
        attempts=delivery.attempts + 1,
        attempt=new_attempt_id(delivery.id),
        tried_at=now,
        lease_until=lease.until,
        steady_lease_until=lease.steady_until,
        waits_for=None,
        declined_by=None,
        check_at=None,
        checks=0,
    )


def opened(delivery: Delivery, destination: str, lease: Lease) -> Delivery:
    """With the destination that the provider gave, and a whole lease for the send itself."""
    return delivery._replace(
        destination=destination, lease_until=lease.until, steady_lease_until=lease.steady_until
    )


def doubted(delivery: Delivery, reason: str | None, now: float) -> Delivery:
    return moved(delivery, Status.AMBIGUOUS, reason)._replace(check_at=now)


def awaits(delivery: Delivery, attempt: str) -> bool:
    """Whether this attempt is the one whose fate is still open."""
    return delivery.attempt == attempt and delivery.status in (Status.SENDING, Status.AMBIGUOUS)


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
    delivery = delivery._replace(reason=outcome.code)
    if outcome.kind is Kind.BLOCKED:
        return requeued(delivery, now)
    if outcome.kind is Kind.UNSTARTED:
        wait = min(_UNSTARTED_WAIT_SECONDS, settings.retry_base_seconds)
        return requeued(delivery, now, wait, ANOTHER_TRY)
    if delivery.attempts >= MAX_ATTEMPTS:
        # This last ticket's item is what the gate rejects into the dead-letter queue.
        return moved(delivery, Status.FAILED, EXHAUSTED)._replace(ticket=new_id("tkt"))
    waits_for = RATE_LIMIT if outcome.rate_limited else None
    return requeued(delivery, now, wait_after(delivery, outcome, settings), waits_for)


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
    if delivery.status is Status.SENT and delivery.check_at is None and not delivery.checks:
        return delivery._replace(reference=reference, check_at=now + settings.sweep_seconds)
    return delivery._replace(reference=reference)

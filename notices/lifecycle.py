"""What each happening does to a delivery. Every function returns the delivery as it should be."""

from notices.backoff import MAX_ATTEMPTS, retry_wait
from notices.channel import Channel
from notices.delivery import EXHAUSTED, Delivery
from notices.ids import new_attempt_id, new_id
from notices.outcome import Kind, Outcome, Report
from notices.routing import Resolution, Verdict
from notices.settings import DeliverySettings
from notices.status import CLOSED, MOVES, NoticeStatus, Status


def first_status(channel: Channel, resolution: Resolution) -> Status:
    if resolution.resolution is Verdict.SKIPPED:
        return Status.SKIPPED
    return Status.DELIVERED if channel is Channel.CONSOLE else Status.QUEUED


def moved(delivery: Delivery, status: Status, reason: str | None = None) -> Delivery:
    return delivery._replace(status=status, reason=reason, ticket=None, check_at=None, checks=0)


def requeued(delivery: Delivery, due_at: float | None = None) -> Delivery:
    """Queued under a fresh ticket. With its old due time it keeps its place in line."""
    return delivery._replace(
        status=Status.QUEUED,
        ticket=new_id("tkt"),
        due_at=due_at or delivery.due_at,
        check_at=None,
        checks=0,
    )


def called_off(delivery: Delivery, notice: NoticeStatus, now: float) -> Delivery | None:
    """Cancelled or expired, if it is no longer wanted."""
    if notice in CLOSED:
        return moved(delivery, Status.CANCELLED, notice.value)
    if delivery.has_expired(now):
        return moved(delivery, Status.EXPIRED, "expired")
    return None


def retried(old: Delivery, lane: str, operator: str, now: float) -> Delivery:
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
        lane=lane,
        operator=operator,
    )


def claimed(delivery: Delivery, destination: str, now: float, lease_seconds: float) -> Delivery:
    return delivery._replace(
        status=Status.SENDING,
        reason=None,
        destination=destination,
        attempts=delivery.attempts + 1,
        attempt=new_attempt_id(delivery.id),
        tried_at=now,
        lease_until=now + lease_seconds,
        check_at=None,
        checks=0,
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
    if outcome.kind is not Kind.RETRY:
        return requeued(delivery)
    if delivery.attempts >= MAX_ATTEMPTS:
        # This last ticket's item is what the gate rejects into the dead-letter queue.
        return moved(delivery, Status.FAILED, EXHAUSTED)._replace(ticket=new_id("tkt"))
    return requeued(delivery, now + wait_after(delivery, outcome, settings))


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

"""How a delivery begins: at intake, or as an operator's retry of another."""

from notices.channel import INBOX, Channel
from notices.delivery import (
    DIGEST,
    QUIET_HOURS,
    READING,
    SEND_AGAIN,
    WAIT,
    Delivery,
)
from notices.ids import new_id
from notices.plan import Plan
from notices.routing import Resolution, Route, Verdict
from notices.status import Status
from notices.terms import Terms


def routed(
    plan: Plan,
    notice_id: str,
    channel: Channel,
    resolution: Resolution,
    words_id: str,
    segments: int | None,
    now: float,
) -> Delivery:
    """A new delivery, as intake stores it."""
    status = Status.DELIVERED if channel is INBOX else Status.QUEUED
    if resolution.resolution is Verdict.SKIPPED:
        status = Status.SKIPPED
    due_at, terms = resolution.goes_at(plan.due_at(now)), plan.terms
    if resolution.delay:
        terms = terms._replace(unless_read_seconds=resolution.delay)
    return Delivery(
        id=new_id("dlv"),
        notice_id=notice_id,
        tenant=plan.request.tenant,
        channel=channel,
        words_id=words_id,
        terms=terms,
        segments=segments,
        first_due_at=due_at,
        expires_at=plan.expires_at(now),
        retry_of=None,
        status=status,
        due_at=due_at,
        updated_at=now,
        reason=resolution.reason,
        ticket=new_id("tkt") if status is Status.QUEUED and not resolution.window else None,
        lane=resolution.lane,
        address=resolution.address,
        waits_for=_first_wait(resolution),
        when_unsure=plan.type.when_unsure,
        batch=plan.request.batch,
    )


def _first_wait(resolution: Resolution) -> str | None:
    if resolution.window:
        return DIGEST
    if resolution.not_before:
        return QUIET_HOURS
    return READING if resolution.delay else None


def retried(old: Delivery, terms: Terms, route: Route, operator: str, now: float) -> Delivery:
    """A new delivery of the same words. The old one stays as it ended."""
    due_at = max(now, old.first_due_at)
    return Delivery(
        id=new_id("dlv"),
        notice_id=old.notice_id,
        tenant=old.tenant,
        channel=old.channel,
        words_id=old.words_id,
        terms=terms._replace(unless_read_seconds=0),  # An operator wants it sent, read or not.
        batch=old.batch,
        segments=old.segments,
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
        when_unsure=WAIT if old.when_unsure == WAIT else SEND_AGAIN,
    )

"""A notice's one sentence. Every answer to a request has it, so it reads nothing from storage."""

from collections.abc import Sequence
from functools import lru_cache

from handbell import answers
from notices import late_word
from notices.channel import INBOX, Channel
from notices.decision import MUTED
from notices.delivery import DIGEST, DIGESTED, OVER_LIMIT, QUIET_HOURS, READ, READING, Delivery
from notices.routing import NO_ADDRESS, NO_CREDENTIALS, NOT_AVAILABLE, NOT_REQUESTED
from notices.status import Status
from notices.times import when
from storage.records import NoticeRecord, RequestRecord

_BY_STATUS = {
    Status.QUEUED: "is queued on {}",
    Status.SENDING: "is being sent on {}",
    Status.SENT: "was sent on {}",
    Status.AMBIGUOUS: "may have been sent on {}",
    Status.DELIVERED: "was delivered on {}",
    Status.FAILED: "failed on {}",
    Status.SKIPPED: "was skipped on {}",
    Status.CANCELLED: "was cancelled on {}",
    Status.EXPIRED: "expired before it was sent on {}",
}
_WHY_QUEUED: dict[str | None, str] = {
    QUIET_HOURS: "is queued on {} for after the person's quiet hours",
    DIGEST: "is queued on {} for a digest",
    READING: "is queued on {} in case it stays unread",
}
_WHY_CANCELLED: dict[str | None, str] = {
    DIGESTED: "was gathered into a digest on {}",
    READ: "was not needed on {} as it was read in time",
}
_WHY_SKIPPED: dict[str | None, str] = {
    NOT_AVAILABLE: "not set up here",
    NO_ADDRESS: "no address",
    NO_CREDENTIALS: "the tenant has not connected it",
    MUTED: "muted",
    OVER_LIMIT: "over the daily limit",
    "bad_address": "the address is not valid",
    "no_mapping": "the room is not mapped",
    "premium_rate": "a premium-rate number",
    "country_not_allowed": "the number's country is not allowed",
    "unsubscribed": "the person unsubscribed",
    "opted_out": "the number has opted out",
    "suppressed": "an earlier mail bounced or was reported as spam",
}

# A delivery's channel, status, reason, and what it waits for.
_Standing = tuple[Channel, Status, str | None, str | None]


def explain_notice(
    request: RequestRecord,
    notice: NoticeRecord,
    deliveries: Sequence[Delivery],
    routing: dict[Channel, answers.Resolution],
) -> str:
    if not deliveries:
        if any(one["reason"] == NOT_REQUESTED.reason for one in routing.values()):
            return f"The request left out every channel that could reach this {notice.kind}."
        return f"The type offers no channel that reaches a {notice.kind}."
    replaced = {d.retry_of for d in deliveries}
    latest = {
        d.channel: (d.channel, d.status, d.reason, d.waits_for)
        for d in deliveries
        if d.id not in replaced
    }
    is_scheduled = notice.due_at > request.created_at
    inbox = _inbox_clause(notice, is_scheduled) if latest.pop(INBOX, None) else None
    clauses = _clauses(inbox, tuple(latest.values()))
    if notice.closed_at is not None:
        return f"It was {notice.status} at {when(notice.closed_at)}: it {clauses}."
    if is_scheduled:
        return f"It was scheduled for {when(notice.due_at)}: it {clauses}."
    return f"It {clauses}."


def apparent_status(delivery: Delivery, notice: NoticeRecord, now: float) -> str:
    """Its status as people are shown it. An inbox's is `delivered` from the moment it is stored."""
    if delivery.channel is not INBOX:
        return delivery.status
    if notice.closed_at is not None and notice.closed_at < notice.due_at:
        return "never shown"
    if notice.withdrawn_at is not None:
        return "withdrawn"
    return "scheduled" if notice.due_at > now else delivery.status


def _inbox_clause(notice: NoticeRecord, is_scheduled: bool) -> str:
    if notice.closed_at is not None and notice.closed_at < notice.due_at:
        return "never shows in the inbox"
    if notice.withdrawn_at is not None:
        return "has left the inbox"
    if notice.closed_at is not None:
        return "shows in the inbox only until its replacement does"
    if notice.read_at:
        return "was read in the inbox"
    return "shows in the inbox from that time" if is_scheduled else "was put in the inbox"


@lru_cache(maxsize=1024)
def _clauses(inbox: str | None, standings: tuple[_Standing, ...]) -> str:
    alike: dict[str, list[str]] = {}
    skips_last = sorted(standings, key=lambda one: (one[1] is Status.SKIPPED, one[0]))
    for channel, status, reason, waits_for in skips_last:
        alike.setdefault(_clause(status, reason, waits_for), []).append(channel)
    clauses = [clause.format(_listed(channels, " and ")) for clause, channels in alike.items()]
    return _listed([inbox, *clauses] if inbox else clauses, ", and ")


def _clause(status: Status, reason: str | None, waits_for: str | None) -> str:
    clause = _BY_STATUS[status]
    if word := late_word.word_in(reason or ""):
        return f"{clause} (but the provider has since reported it {word})"
    if status is Status.QUEUED:
        return _WHY_QUEUED.get(waits_for, clause)
    if status is Status.CANCELLED:
        return _WHY_CANCELLED.get(reason, clause)
    if status is Status.SKIPPED and reason in _WHY_SKIPPED:
        return f"{clause} ({_WHY_SKIPPED[reason]})"
    return clause


def _listed(parts: list[str], last_joint: str) -> str:
    return last_joint.join(filter(None, (", ".join(parts[:-1]), parts[-1])))

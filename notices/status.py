"""The statuses of a delivery, the moves between them, and the notice's status that follows."""

from collections.abc import Iterable
from enum import StrEnum


class Status(StrEnum):
    QUEUED = "queued"
    SENDING = "sending"
    SENT = "sent"
    AMBIGUOUS = "ambiguous"
    DELIVERED = "delivered"
    FAILED = "failed"
    SKIPPED = "skipped"
    CANCELLED = "cancelled"
    EXPIRED = "expired"


class NoticeStatus(StrEnum):
    ROUTED = "routed"
    DELIVERING = "delivering"
    DELIVERED = "delivered"
    PARTIALLY_DELIVERED = "partially_delivered"
    FAILED = "failed"
    NO_CHANNEL = "no_channel"
    SUPERSEDED = "superseded"
    WITHDRAWN = "withdrawn"


OPEN = frozenset({Status.QUEUED, Status.SENDING, Status.AMBIGUOUS})
NEED_WORDS = frozenset({Status.QUEUED, Status.SENDING})
SUCCEEDED = frozenset({Status.DELIVERED, Status.SENT})
CALLED_OFF = frozenset({Status.SKIPPED, Status.CANCELLED, Status.EXPIRED})
FINAL = CALLED_OFF | {Status.DELIVERED, Status.FAILED}
CLOSED = frozenset({NoticeStatus.SUPERSEDED, NoticeStatus.WITHDRAWN})

_SETTLED = SUCCEEDED | {Status.FAILED, Status.CANCELLED, Status.EXPIRED}
MOVES = {
    Status.QUEUED: _SETTLED | {Status.SENDING, Status.SKIPPED},
    Status.SENDING: _SETTLED | {Status.QUEUED, Status.AMBIGUOUS},
    Status.AMBIGUOUS: _SETTLED | {Status.QUEUED},
    Status.SENT: frozenset({Status.DELIVERED, Status.FAILED}),
}


def notice_status(current: NoticeStatus, deliveries: Iterable[tuple[Status, bool]]) -> NoticeStatus:
    """`deliveries` holds the status of each that no retry replaced, and if it was attempted."""
    if current in CLOSED:
        return current
    counted = {(status, tried) for status, tried in deliveries if status not in CALLED_OFF}
    statuses = {status for status, _ in counted}
    if not counted:
        return NoticeStatus.NO_CHANNEL
    if counted == {(Status.QUEUED, False)}:
        return NoticeStatus.ROUTED
    if statuses & OPEN:
        return NoticeStatus.DELIVERING
    if statuses <= SUCCEEDED:
        return NoticeStatus.DELIVERED
    if statuses & SUCCEEDED:
        return NoticeStatus.PARTIALLY_DELIVERED
    return NoticeStatus.FAILED

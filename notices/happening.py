"""What the event feed tells. It holds ids and codes, and never words or addresses."""

import json
from functools import lru_cache
from typing import NamedTuple

from notices.channel import owner_of
from notices.delivery import Delivery
from notices.flow import Connection
from notices.request import Recipient
from notices.status import FINAL, Status

TOLD_STATUSES = FINAL | {Status.SENT, Status.AMBIGUOUS}
NOTICE_READ = "notice.read"
PERSON_UPDATED = "person.updated"
ADDRESS_SUPPRESSED = "address.suppressed"
CONNECTION_HELD = "connection.held"
CONNECTION_FREED = "connection.freed"
TYPES = (
    *(f"delivery.{status}" for status in Status if status in TOLD_STATUSES),
    NOTICE_READ,
    PERSON_UPDATED,
    ADDRESS_SUPPRESSED,
    CONNECTION_HELD,
    CONNECTION_FREED,
)


class Happening(NamedTuple):
    type: str
    at: float
    tenant: str | None  # None: it concerns the platform, and only operators see it.
    person: str | None = None
    request_id: str | None = None
    notice_id: str | None = None
    delivery_id: str | None = None
    channel: str | None = None
    reason: str | None = None
    details: str | None = None  # JSON: what else its type tells.


def of_delivery(delivery: Delivery, request_id: str, recipient: Recipient, now: float) -> Happening:
    return Happening(
        type=f"delivery.{delivery.status}",
        at=now,
        tenant=delivery.tenant,
        person=recipient.name if recipient.kind == "person" else None,
        request_id=request_id,
        notice_id=delivery.notice_id,
        delivery_id=delivery.id,
        channel=delivery.channel,
        reason=delivery.reason,
        details=_details(delivery.terms.type or None, delivery.batch),
    )


def of_preferences(tenant: str, person: str, changed: list[str], now: float) -> Happening:
    return Happening(PERSON_UPDATED, now, tenant, person, details=json.dumps({"changed": changed}))


def of_connection(connection: Connection, now: float) -> Happening:
    channel, tenant = owner_of(connection.name)
    type = CONNECTION_HELD if connection.held else CONNECTION_FREED
    return Happening(type, now, tenant, channel=channel, reason=connection.held_code)


@lru_cache(maxsize=256)
def _details(type: str | None, batch: str | None) -> str:
    return json.dumps({"type": type, "batch": batch}, separators=(",", ":"))

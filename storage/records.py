"""Rows as values."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from notices.channel import Channel
from notices.delivery import Delivery
from notices.request import Recipient
from notices.status import NoticeStatus, Status
from storage.engine.statement import Prepared

NOTICES_OF_DELIVERIES = "ARRAY(SELECT notice_id FROM deliveries WHERE id = ANY(?))"

_DELIVERY_COLUMNS = ", ".join(f"deliveries.{field}" for field in Delivery._fields)
_NOTICE_STATE_COLUMNS = "notices.status, kind, name, phone, slack_user"
_CHANNEL, _STATUS = Delivery._fields.index("channel"), Delivery._fields.index("status")
_CHANNELS = {channel.value: channel for channel in Channel}
_STATUSES = {status.value: status for status in Status}


class RequestRecord(NamedTuple):
    id: str
    tenant: str
    type: str
    key: str | None
    fingerprint: str | None
    topic: str | None
    created_at: float


class NoticeRecord(NamedTuple):
    id: str
    request_id: str
    tenant: str
    kind: str
    name: str
    phone: str | None
    slack_user: str | None
    topic_key: str | None
    channels: str
    status: str
    due_at: float
    in_inbox: bool
    read_at: float | None = None
    closed_at: float | None = None
    withdrawn_at: float | None = None

    def __repr__(self) -> str:
        return f"<Notice {self.id} {self.status}>"


class StoredRequest(NamedTuple):
    """A request with its notices, or some of them, and their deliveries."""

    request: RequestRecord
    notices: list[tuple[NoticeRecord, list[Delivery]]]


class NoticeState(NamedTuple):
    """What the pipeline needs of a notice."""

    status: NoticeStatus
    recipient: Recipient


def notices_with_deliveries(ids: str) -> Prepared:
    """The time, a notice's id, its addressee and a delivery. `ids` takes one list, given twice."""
    return Prepared(f"""
        SELECT epoch_now(), notices.id, {_NOTICE_STATE_COLUMNS}, {_DELIVERY_COLUMNS}
        FROM notices LEFT JOIN deliveries ON notice_id = notices.id AND notice_id = ANY({ids})
        WHERE notices.id = ANY({ids})
    """)


def delivery_from(row: Sequence[Any]) -> Delivery:
    values = list(row)
    values[_CHANNEL] = _CHANNELS[values[_CHANNEL]]
    values[_STATUS] = _STATUSES[values[_STATUS]]
    return Delivery._make(values)


def notice_state_from(row: Sequence[Any]) -> NoticeState:
    return NoticeState(NoticeStatus(row[0]), Recipient(*row[1:]))

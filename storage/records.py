"""Rows as values, and values as rows."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from notices import terms
from notices.channel import Channel
from notices.delivery import AttemptRecord, Delivery
from notices.request import Recipient
from notices.status import NoticeStatus, Status
from storage.engine.statement import Prepared

NOTICES_OF_DELIVERIES = "ARRAY(SELECT notice_id FROM deliveries WHERE id = ANY(?))"

# A delivery's latest attempt is spread over columns of its row.
_ATTEMPT_COLUMNS = ["attempt" if field == "id" else field for field in AttemptRecord._fields]
_NO_ATTEMPT = (None,) * len(_ATTEMPT_COLUMNS)
_ATTEMPT_AT = Delivery._fields.index("attempt")
_ATTEMPT = slice(_ATTEMPT_AT, _ATTEMPT_AT + len(_ATTEMPT_COLUMNS))
DELIVERY_COLUMNS = (
    *Delivery._fields[:_ATTEMPT_AT],
    *_ATTEMPT_COLUMNS,
    *Delivery._fields[_ATTEMPT_AT + 1 :],
)

_CHANNEL_AT, _STATUS_AT = DELIVERY_COLUMNS.index("channel"), DELIVERY_COLUMNS.index("status")
_TERMS_AT = DELIVERY_COLUMNS.index("terms")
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
    batch: str | None = None
    already_in_batch: int = 0


class NoticeRecord(NamedTuple):
    id: str
    request_id: str
    tenant: str
    kind: str
    name: str
    phone: str | None
    slack_user: str | None
    email: str | None
    display_name: str | None
    locale: str | None
    timezone: str | None
    topic_key: str | None
    channels: str
    status: str
    due_at: float
    in_inbox: bool
    read_at: float | None = None
    closed_at: float | None = None
    withdrawn_at: float | None = None
    batch: str | None = None
    archived_at: float | None = None

    @property
    def recipient(self) -> Recipient:
        return Recipient._make(getattr(self, field) for field in Recipient._fields)

    def __repr__(self) -> str:
        return f"<Notice {self.id} {self.status}>"


class StoredRequest(NamedTuple):
    """A request with its notices, or some of them, and their deliveries."""

    request: RequestRecord
    notices: list[tuple[NoticeRecord, list[Delivery]]]


class NoticeState(NamedTuple):
    """What the pipeline needs of a notice."""

    id: str
    request_id: str
    status: NoticeStatus
    recipient: Recipient
    is_read: bool = False
    tenant: str = ""
    batch: str | None = None


class NoticeRow(NamedTuple):
    """A row of `notices_with_deliveries`."""

    now: float
    steady_now: float
    notice: NoticeState
    batch_withdrawn_by: str | None  # Set if its batch was withdrawn, and it has yet to be.
    delivery: Delivery | None


def side_by_side(*groups: Sequence[str]) -> list[slice]:
    """Where each group of columns lies in a row that has them all, in this order."""
    return [slice(*ends) for ends in pairwise(accumulate(map(len, groups), initial=0))]


_STEADY_NOW = "(SELECT seconds FROM steady_clock WHERE id = 1)"
_BATCH_WITHDRAWN_BY = """CASE WHEN notices.batch IS NOT NULL AND notices.withdrawn_at IS NULL THEN (
    SELECT withdrawn_by FROM batches WHERE name = notices.batch AND tenant = notices.tenant) END
"""
_ROW_COLUMNS = (
    ["epoch_now()", _STEADY_NOW, _BATCH_WITHDRAWN_BY],
    ["notices.id", "request_id", "notices.status", "read_at", "notices.tenant", "notices.batch"],
    [f"notices.{field}" for field in Recipient._fields],
    [f"deliveries.{column}" for column in DELIVERY_COLUMNS],
)
_MOMENT, _NOTICE, _RECIPIENT, _DELIVERY = side_by_side(*_ROW_COLUMNS)


@cache
def notices_with_deliveries(ids: str) -> Prepared:
    """`ids` takes one list, given twice."""
    return Prepared(f"""
        SELECT {", ".join(column for group in _ROW_COLUMNS for column in group)}
        FROM notices LEFT JOIN deliveries ON notice_id = notices.id AND notice_id = ANY({ids})
        WHERE notices.id = ANY({ids})
    """)


def notice_row_from(row: Sequence[Any]) -> NoticeRow:
    now, steady_now, batch_withdrawn_by = row[_MOMENT]
    id, request_id, status, read_at, tenant, batch = row[_NOTICE]
    recipient, is_read = Recipient._make(row[_RECIPIENT]), read_at is not None
    notice = NoticeState(id, request_id, NoticeStatus(status), recipient, is_read, tenant, batch)
    return NoticeRow(now, steady_now, notice, batch_withdrawn_by, delivery_from(row[_DELIVERY]))


def delivery_from(row: Sequence[Any]) -> Delivery | None:
    """None for the empty side of an outer join."""
    values = list(row)
    if values[_STATUS_AT] is None:
        return None
    values[_CHANNEL_AT] = _CHANNELS[values[_CHANNEL_AT]]
    values[_STATUS_AT] = _STATUSES[values[_STATUS_AT]]
    values[_TERMS_AT] = terms.from_stored(values[_TERMS_AT])
    attempt = AttemptRecord._make(values[_ATTEMPT])
    values[_ATTEMPT] = [attempt if attempt.id else None]
    return Delivery._make(values)


def delivery_row(delivery: Delivery) -> list[Any]:
    values = list(delivery)
    values[_TERMS_AT] = terms.as_stored(delivery.terms)
    values[_ATTEMPT_AT : _ATTEMPT_AT + 1] = delivery.attempt or _NO_ATTEMPT
    return values

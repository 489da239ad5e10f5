"""The JSON that Handbell takes and gives. At run time these are plain dicts.

In answers, a time is RFC 3339 text in UTC, which `datetime.fromisoformat` reads.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NotRequired, Required, TypedDict

# What you send


class To(TypedDict, total=False):
    """A recipient: either a `person` or a `room`."""

    person: str
    room: str
    name: str | None
    email: str | None
    phone: str | None
    slack_user: str | None
    locale: str | None
    timezone: str | None
    data: Mapping[str, Any] | None
    channels: Sequence[str] | None


class Attachment(TypedDict):
    filename: str
    content_base64: str
    content_type: NotRequired[str | None]


class RequestFields(TypedDict, total=False):
    """All of a request but its type and its tenant."""

    to: Required[Sequence[To]]
    data: Mapping[str, Any] | None
    key: str | None
    channels: Sequence[str] | None
    topic: str | None
    batch: str | None
    send_at: datetime | str | None
    expires_at: datetime | str | None
    attachments: Sequence[Attachment] | None


class PersonFields(TypedDict, total=False):
    name: str | None
    email: str | None
    phone: str | None
    slack_user: str | None
    locale: str | None
    timezone: str | None
    quiet_hours: Sequence[str] | None
    muted: Mapping[str, Sequence[str] | None] | None


class DeliveryFilters(TypedDict, total=False):
    """A list means any of its values."""

    status: str | list[str]
    channel: str | list[str]
    reason: str | list[str]
    key: str | list[str]
    person: str | list[str]
    room: str | list[str]
    reference: str | list[str]
    batch: str | list[str]
    digest: str | list[str]


# What you get


class Delivery(TypedDict):
    """One notice on one channel."""

    id: str
    notice: str
    request: str
    key: str | None
    tenant: str
    type: str
    recipient: dict[str, str]
    channel: str
    status: str
    reason: str | None
    attempts: int
    reference: str | None
    priority: str
    batch: str | None
    digest: str | None
    retry_of: str | None
    segments: int | None
    due_at: str
    expires_at: str | None
    updated_at: str


class DeliveryEvent(TypedDict):
    kind: str
    at: str
    identity: str | None
    detail: str | None
    attempt: str | None
    operator: str | None
    count: int


class DeliveryInFull(Delivery):
    events: list[DeliveryEvent]
    explanation: str
    operator: str | None


class Resolution(TypedDict):
    resolution: str
    reason: str | None
    explanation: str | None


class Notice(TypedDict):
    """One request for one recipient."""

    id: str
    request: str
    recipient: dict[str, str]
    status: str
    channels: dict[str, Resolution]
    deliveries: list[Delivery]
    read_at: str | None
    explanation: str


class Result(TypedDict):
    """A stored request, as it stands now."""

    id: str
    key: str | None
    tenant: str
    type: str
    topic: str | None
    batch: str | None
    already_in_batch: int
    notices: list[Notice]
    created_at: str


class PreviewDelivery(TypedDict):
    channel: str
    title: str | None
    body: str
    url: str | None
    shortened: bool
    segments: int | None
    waits: str | None
    ucs2_character: NotRequired[str | None]
    subject: NotRequired[str]
    text: NotRequired[str]
    html: NotRequired[str]
    from_name: NotRequired[str | None]
    reply_to: NotRequired[str | None]
    footer: NotRequired[str | None]
    attachments: NotRequired[list[str]]


class PreviewNotice(TypedDict):
    recipient: dict[str, str]
    channels: dict[str, Resolution]
    deliveries: list[PreviewDelivery]
    words_left_out: bool


class Preview(TypedDict):
    tenant: str
    type: str
    notices: list[PreviewNotice]


class Withdrawal(TypedDict):
    """Lists of deliveries' ids."""

    cancelled: list[str]
    too_late: list[str]
    hidden: list[str]


class BatchReason(TypedDict):
    channel: str
    status: str
    reason: str
    count: int


class Batch(TypedDict):
    name: str
    tenant: str
    type: str
    notices: int
    deliveries: dict[str, dict[str, int]]
    reasons: list[BatchReason]
    withdrawn: bool
    withdrawn_at: str | None
    created_at: str


class Person(TypedDict):
    id: str
    name: str | None
    email: str | None
    phone: str | None
    slack_user: str | None
    locale: str | None
    timezone: str | None
    quiet_hours: list[str] | None
    muted: dict[str, list[str]]


class ErasedPerson(TypedDict):
    had_record: bool
    notices: int


class InboxItem(TypedDict):
    """`title` and `body` are plain text: escape them for HTML."""

    id: str
    request: str
    type: str
    title: str | None
    body: str
    url: str | None
    status: str
    due_at: str
    read_at: str | None
    archived_at: str | None


class MarkedRead(TypedDict):
    marked: int
    unread: int


class Token(TypedDict):
    token: str
    expires_at: str


class EventData(TypedDict, total=False):
    """Each type of event has the fields that concern it."""

    delivery: str | None
    notice: str | None
    request: str | None
    key: str | None
    channel: str
    reason: str | None
    person: str | None
    type: str | None
    batch: str | None
    changed: list[str]


class Event(TypedDict):
    """Something that happened, from the feed or a webhook."""

    id: str
    type: str
    timestamp: str
    tenant: str | None
    data: EventData


class Events(TypedDict):
    items: list[Event]
    next_cursor: str
    has_more: bool


class Used(TypedDict):
    messages: int
    segments: NotRequired[int]

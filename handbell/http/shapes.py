"""The JSON that routes take and give, for the OpenAPI document. `handbell.views` builds it."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from notices.channel import Channel
from notices.routing import Verdict
from notices.status import NoticeStatus, Status
from notices.validation import Name, Strict


class Resolve(Strict):
    status: Literal["delivered", "failed"]


class ProviderReport(Strict):
    identity: Name = Field(description="Equal for repeats of one report, which are ignored.")
    kind: Name = Field(description="`sent`, `delivered` and `failed` move the status forward.")


class Problem(BaseModel):
    title: str
    status: int
    detail: str = Field(description="The cause, after the field at fault if there is one.")


class Person(BaseModel):
    person: str


class Room(BaseModel):
    room: str


class Delivery(BaseModel):
    """One notice on one channel."""

    id: str
    notice: str
    request: str
    key: str | None
    tenant: str
    channel: Channel
    status: Status
    reason: str | None
    attempts: int
    reference: str | None = Field(description="The provider's id for the message.")
    due_at: datetime
    retry_of: str | None
    recipient: Person | Room
    expires_at: datetime | None
    updated_at: datetime


class Event(BaseModel):
    kind: str
    at: datetime
    identity: str | None = Field(description="Set on a provider's report.")
    detail: str | None
    attempt: str | None
    operator: str | None = Field(description="Who acted. Hidden from tenants.")
    count: int = Field(description="How many like probes in a row it stands for.")


class DeliveryInFull(Delivery):
    events: list[Event] = Field(description="The newest 50, oldest first.")
    explanation: str
    operator: str | None = Field(description="Who retried or resolved it. Hidden from tenants.")


class Deliveries(BaseModel):
    items: list[Delivery]
    next_cursor: str | None


class Resolution(BaseModel):
    resolution: Verdict
    reason: str | None
    explanation: str | None


class Notice(BaseModel):
    """One request for one recipient."""

    id: str
    recipient: Person | Room
    status: NoticeStatus
    channels: dict[Channel, Resolution]
    deliveries: list[Delivery]
    request: str


class Result(BaseModel):
    """A stored request, as it stands now."""

    id: str
    key: str | None
    notices: list[Notice]
    tenant: str
    type: str
    topic: str | None
    created_at: datetime


class Withdrawal(BaseModel):
    cancelled: list[str]
    too_late: list[str] = Field(description="Deliveries that are sent, being sent or in doubt.")
    hidden: list[str] = Field(description="Console deliveries that the inbox will never show.")


class InboxItem(BaseModel):
    id: str = Field(description="The notice's id.")
    request: str
    type: str
    title: str | None
    body: str = Field(description="Plain text: escape it before putting it in HTML.")
    status: NoticeStatus
    due_at: datetime
    read_at: datetime | None
    url: str | None = Field(description="The notice's link: http(s), mailto or a path.")


class Inbox(BaseModel):
    items: list[InboxItem]
    next_cursor: str | None
    unread: int = Field(description="In the whole inbox, at the moment this page was read.")


class Connected(BaseModel):
    tenant: str
    rooms: dict[str, str]


class Health(BaseModel):
    status: Literal["ok"]

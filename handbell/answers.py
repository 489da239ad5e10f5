"""The JSON that `--json` and HTTP answer with, described once.

mypy holds the code that builds an answer to these types, and the OpenAPI document is made from
them, docstrings included. At run time they are plain dicts, and nothing validates them.
"""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict  # Before Python 3.12, pydantic cannot read typing's.

from notices.channel import Channel
from notices.routing import Verdict
from notices.status import NoticeStatus, Status
from notices.terms import Priority
from notices.times import Timestamp
from reconcile.event_json import FeedEventJson

Json = dict[str, Any]  # For an answer that only a command gives.


class Person(TypedDict):
    person: str


class Room(TypedDict):
    room: str


class Delivery(TypedDict):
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
    reference: Annotated[str | None, Field(description="The provider's id for the message.")]
    due_at: Timestamp
    retry_of: str | None
    recipient: Person | Room
    expires_at: Timestamp | None
    updated_at: Timestamp
    segments: Annotated[int | None, Field(description="The SMS segments that a text takes.")]
    type: str
    priority: Priority
    batch: str | None
    digest: Annotated[str | None, Field(description="The id of the notice that carries it.")]


class Event(TypedDict):
    kind: str
    at: Timestamp
    identity: Annotated[str | None, Field(description="Set on a provider's report.")]
    detail: str | None
    attempt: str | None
    operator: Annotated[str | None, Field(description="Who acted. Hidden from tenants.")]
    count: Annotated[int, Field(description="How many like probes in a row it stands for.")]


class DeliveryInFull(Delivery):
    events: Annotated[list[Event], Field(description="The newest 50, oldest first.")]
    explanation: str
    operator: Annotated[
        str | None, Field(description="Who retried or resolved it. Hidden from tenants.")
    ]


class Deliveries(TypedDict):
    items: list[Delivery]
    next_cursor: str | None


class Resolution(TypedDict):
    resolution: Verdict
    reason: str | None
    explanation: str | None


class Notice(TypedDict):
    """One request for one recipient."""

    id: str
    recipient: Person | Room
    status: NoticeStatus
    channels: dict[Channel, Resolution]
    deliveries: list[Delivery]
    request: str
    read_at: Timestamp | None
    explanation: Annotated[str, Field(description="How it stands, in one sentence for people.")]


class MinimalResult(TypedDict):
    """A stored request, without its notices."""

    id: str
    key: str | None
    tenant: str
    type: str
    topic: str | None
    created_at: Timestamp
    batch: str | None
    already_in_batch: Annotated[
        int, Field(description="How many recipients were left out, as the batch has them already.")
    ]


class Result(MinimalResult):
    """A stored request, as it stands now."""

    notices: list[Notice]


class PreviewDelivery(TypedDict):
    """What one channel would say. The fields from `subject` to `attachments` are a mail's.

    A mail has them only if the person has an address. Its `title` and `body` are their beginning.
    """

    channel: Channel
    title: Annotated[str | None, Field(description="Null where the title leads the body.")]
    body: Annotated[str, Field(description="As the provider would get it, in its own markup.")]
    url: str | None
    shortened: Annotated[bool, Field(description="Whether it was cut to fit the channel.")]
    segments: Annotated[int | None, Field(description="The SMS segments that a text takes.")]
    waits: Annotated[str | None, Field(description="For a fallback, a digest or quiet hours.")]
    ucs2_character: NotRequired[
        Annotated[str | None, Field(description="A text's first character that GSM-7 lacks.")]
    ]
    subject: NotRequired[str]
    text: NotRequired[Annotated[str, Field(description="As sent, with the link and the footer.")]]
    html: NotRequired[Annotated[str, Field(description="As sent, with the layout or the footer.")]]
    from_name: NotRequired[str | None]
    reply_to: NotRequired[str | None]
    footer: NotRequired[str | None]
    attachments: NotRequired[Annotated[list[str], Field(description="The files' names.")]]


class PreviewNotice(TypedDict):
    recipient: Person | Room
    channels: dict[Channel, Resolution]
    deliveries: Annotated[list[PreviewDelivery], Field(description="Skipped ones too.")]
    words_left_out: Annotated[
        bool, Field(description="Earlier notices' words came to 8 MiB, so `deliveries` is empty.")
    ]


class Preview(TypedDict):
    """What a request would say, and to whom. Nothing was stored, so nothing has an id."""

    tenant: str
    type: str
    notices: list[PreviewNotice]


class Withdrawal(TypedDict):
    cancelled: list[str]
    too_late: Annotated[
        list[str], Field(description="Deliveries that are sent, being sent or in doubt.")
    ]
    hidden: Annotated[
        list[str], Field(description="Console deliveries that the inbox will never show.")
    ]


class BatchReason(TypedDict):
    """How many of a batch's deliveries ended without going, for one reason."""

    channel: str
    status: Annotated[str, Field(description="`failed`, `expired`, `skipped` or `cancelled`.")]
    reason: str
    count: int


class Batch(TypedDict):
    """How a batch stands. Someone who was skipped and then submitted again counts twice."""

    name: str
    withdrawn: bool
    notices: int
    deliveries: Annotated[
        dict[str, dict[str, int]], Field(description="Counts by channel, and then by status.")
    ]
    tenant: str
    type: str
    created_at: Timestamp
    withdrawn_at: Timestamp | None
    reasons: Annotated[list[BatchReason], Field(description="The commonest first.")]


class InboxItem(TypedDict):
    id: Annotated[str, Field(description="The notice's id.")]
    request: str
    type: str
    title: str | None
    body: Annotated[str, Field(description="Plain text: escape it before putting it in HTML.")]
    status: NoticeStatus
    due_at: Timestamp
    read_at: Timestamp | None
    url: Annotated[str | None, Field(description="The notice's link: http(s), mailto or a path.")]
    archived_at: Timestamp | None


class Inbox(TypedDict):
    items: list[InboxItem]
    next_cursor: str | None
    unread: Annotated[
        int, Field(description="In the whole inbox, at the moment this page was read.")
    ]


class InboxSummary(TypedDict):
    """How an inbox stands, as its stream tells it."""

    unread: int
    newest: InboxItem | None


class MarkedRead(TypedDict):
    marked: Annotated[int, Field(description="How many items this call marked.")]
    unread: Annotated[int, Field(description="How many are still unread.")]


class PersonToken(TypedDict):
    token: str
    expires_at: Timestamp


class Category(TypedDict):
    category: str
    label: Annotated[str, Field(description="Plain text, in the person's language.")]
    channels: Annotated[dict[Channel, bool], Field(description="Whether each is on.")]


class Preferences(TypedDict):
    optional: list[Category]
    required: Annotated[list[Category], Field(description="These cannot be turned off.")]
    blocked: Annotated[
        dict[Channel, str],
        Field(description="Why nothing at all goes to their stored address on a channel."),
    ]


class StoredPerson(TypedDict):
    """A person's record. It can be sent back as it is."""

    id: str
    name: str | None
    email: str | None
    phone: Annotated[str | None, Field(description="In E.164, such as `+12025550143`.")]
    slack_user: str | None
    locale: str | None
    timezone: str | None
    quiet_hours: Annotated[
        list[str] | None,
        Field(description="A start and an end; `[]` for none; null for the config's."),
    ]
    muted: Annotated[
        dict[str, list[Channel]], Field(description="By category, or under `*` for every category.")
    ]


class Events(TypedDict):
    items: list[FeedEventJson]
    next_cursor: Annotated[str, Field(description="Keep it, and give it as `after` next time.")]
    has_more: Annotated[bool, Field(description="False if this page reaches the present.")]


class Used(TypedDict):
    messages: Annotated[int, Field(description="Those that the provider took.")]
    segments: NotRequired[Annotated[int, Field(description="Of texts.")]]


class UsedByTenant(TypedDict):
    month: str
    tenant: str
    channel: str
    messages: int
    segments: int


class UsageOfTenants(TypedDict):
    items: list[UsedByTenant]


class Connected(TypedDict):
    tenant: str
    rooms: dict[str, str]


class ConnectionHealth(TypedDict):
    status: Annotated[
        Literal["ok", "held", "waiting"],
        Field(description="`held` after failures, and `waiting` after a rate limit."),
    ]
    reason: Annotated[str | None, Field(description="Why it is held, such as `invalid_auth`.")]
    held_since: Timestamp | None
    resumes_at: Timestamp | None


class Connection(Connected):
    health: ConnectionHealth


class Health(TypedDict):
    status: Literal["ok"]

"""One notice on one channel, as stored. Times are seconds since the epoch."""

from typing import NamedTuple

from notices.channel import Channel, connection_name
from notices.status import Status

MAX_EVENTS = 50

EXHAUSTED = "attempts_exhausted"
RESTORED = "restored"
RESOLVED = "resolved_by_operator"

# What a queued delivery can wait for and yet keep its place in its conversation.
RATE_LIMIT = "rate_limit"
ANOTHER_TRY = "another_try"  # No call was made this time, and no attempt was spent.


class Item(NamedTuple):
    """All that the broker carries of a delivery."""

    delivery_id: str
    ticket: str


class Delivery(NamedTuple):
    id: str
    notice_id: str
    tenant: str
    channel: Channel
    title: str | None
    body: str
    first_due_at: float
    expires_at: float | None
    retry_of: str | None
    # The fields below change.
    status: Status
    due_at: float
    updated_at: float
    reason: str | None = None
    ticket: str | None = None  # The id of its latest work row. Only that item can claim it.
    lane: str = ""  # Its conversation, if that is paced.
    destination: str | None = None
    attempts: int = 0
    attempt: str | None = None  # The id of the latest attempt.
    tried_at: float | None = None
    lease_until: float | None = None
    check_at: float | None = None  # When the sweep next repairs it, looks it up or polls it.
    checks: int = 0  # How often the sweep did so in this status. The waits grow with it.
    reference: str | None = None
    operator: str | None = None  # Who asked for this retry, or resolved it.
    event_count: int = 0
    address: str | None = None  # Where routing found the recipient. `destination` may differ.
    waits_for: str | None = None  # RATE_LIMIT or ANOTHER_TRY.
    declined_by: str | None = None  # The digests of the configs that could not route it.
    account: str | None = None  # The attempt's credentials' digest; then also their account's id.
    steady_lease_until: float | None = None  # The lease's end on the steady clock.

    @property
    def connection(self) -> str:
        return connection_name(self.channel, self.tenant)

    @property
    def item(self) -> Item:
        return Item(self.id, self.ticket or "")

    def has_expired(self, now: float) -> bool:
        return self.expires_at is not None and self.expires_at <= now

    def __repr__(self) -> str:
        # The default would put the text and the phone number in any log line that shows one.
        return f"<Delivery {self.id} {self.status}>"


class Event(NamedTuple):
    kind: str
    at: float
    detail: str | None = None
    identity: str | None = None  # Set on providers' reports.
    attempt: str | None = None
    outcome: str | None = None  # Set on the event that records an attempt's result.

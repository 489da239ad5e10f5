"""One notice on one channel, as stored. Times are seconds since the epoch."""

from typing import NamedTuple

from notices.backoff import MAX_ATTEMPTS
from notices.channel import Channel, connection_name
from notices.status import Status
from notices.terms import Terms

MAX_EVENTS = 50

EXHAUSTED = "attempts_exhausted"
RESTORED = "restored"
RESOLVED = "resolved_by_operator"
REROUTED = "rerouted"
WORDS_WIPED = "words_wiped"
DIGESTED = "digested"
READ = "read"
OVER_LIMIT = "over_limit"

# What a delivery does when it stays in doubt.
WAIT = "wait"
SEND_AGAIN = "send_again"
SENT_AGAIN = "sent_again"  # It has done so. However it ends, an earlier attempt may have gone.

# What a queued delivery can wait for and yet keep its place in its conversation.
RATE_LIMIT = "rate_limit"
ANOTHER_TRY = "another_try"  # No call was made this time, and no attempt was spent.
KEEPS_ITS_PLACE = (RATE_LIMIT, ANOTHER_TRY)
# What it can wait for while others pass it.
QUIET_HOURS = "quiet_hours"
READING = "reading"  # A fallback gives the person time to read the notice.
NEXT_DAY = "next_day"  # Its tenant's bulk has had its segments for today.
DIGEST = "digest"  # It has no ticket meanwhile: the window's close decides what becomes of it.


class Item(NamedTuple):
    """All that the broker carries of a delivery."""

    delivery_id: str
    ticket: str


class AttemptRecord(NamedTuple):
    """One claim of a delivery, and where its call went."""

    id: str
    tried_at: float
    destination: str  # The route's address, or what the provider opened for it.
    account: str | None  # Its credentials' digest; then also their account's id.
    lease_until: float
    steady_lease_until: float | None  # The lease's end on the steady clock.
    awaits_go_ahead: bool = False  # Its adapter has yet to ask for one, so nothing has left.
    doubted_at: float | None = None  # When its outcome was found to be unknown.

    def __repr__(self) -> str:
        return f"<Attempt {self.id}>"


class Delivery(NamedTuple):
    id: str
    notice_id: str
    tenant: str
    channel: Channel
    words_id: str
    terms: Terms
    first_due_at: float
    expires_at: float | None
    retry_of: str | None
    status: Status
    due_at: float
    updated_at: float
    reason: str | None = None
    ticket: str | None = None  # The id of its latest work row. Only that item can claim it.
    lane: str = ""  # Its conversation, if that is paced.
    address: str | None = None  # Where routing found the recipient.
    attempts: int = 0  # Those that count toward the limit.
    extra_attempts: int = 0  # One for each that its worker did not live to finish.
    attempt: AttemptRecord | None = None  # The latest.
    revisit_at: float | None = None  # When the sweep next comes back to it.
    revisits: int = 0  # How often it did so in this status. The waits grow with it.
    reference: str | None = None
    operator: str | None = None  # Who last retried or resolved it. Its events have each of them.
    event_count: int = 0
    waits_for: str | None = None  # One of the waits above.
    declined_by: str | None = None  # The digests of the configs that could not route it.
    when_unsure: str = WAIT  # Or SEND_AGAIN, as its type said; which becomes SENT_AGAIN.
    segments: int | None = None  # What a text is billed as.
    batch: str | None = None
    digest: str | None = None  # The notice that carries it, if it was digested.

    @property
    def latest_attempt(self) -> AttemptRecord:
        """For a delivery whose status shows that it was claimed."""
        assert self.attempt, self
        return self.attempt

    @property
    def attempt_id(self) -> str | None:
        return self.attempt.id if self.attempt else None

    @property
    def attempt_limit(self) -> int:
        return MAX_ATTEMPTS + self.extra_attempts

    @property
    def connection(self) -> str:
        return connection_name(self.channel, self.tenant)

    @property
    def item(self) -> Item:
        return Item(self.id, self.ticket or "")

    def has_expired(self, now: float) -> bool:
        return self.expires_at is not None and self.expires_at <= now

    def __repr__(self) -> str:
        # The default would put the recipient's address in any log line that shows one.
        return f"<Delivery {self.id} {self.status}>"


class Event(NamedTuple):
    kind: str
    at: float
    detail: str | None = None
    identity: str | None = None  # Set on providers' reports.
    attempt: str | None = None
    outcome: str | None = None  # Set on the event that records an attempt's result.
    operator: str | None = None  # Who acted, on the event of a retry, a resolution or a withdrawal.
    times: int = 1  # How many like probes in a row it stands for. `at` is the last one's.

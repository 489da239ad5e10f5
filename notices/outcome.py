"""What providers say: of a call, of a question about one, and later of their own accord."""

from enum import StrEnum
from typing import NamedTuple

from notices.status import Status


class Kind(StrEnum):
    ACCEPTED = "accepted"  # The provider took it.
    RETRY = "retry"  # Not sent, and the cause may pass.
    REFUSED = "refused"  # Not sent, and the cause will not pass.
    BLOCKED = "blocked"  # Not sent: the connection is at fault.
    UNKNOWN = "unknown"  # It may have been sent.
    UNSTARTED = "unstarted"  # The pipeline made no call. Not for adapters to answer.


class Outcome(NamedTuple):
    kind: Kind
    code: str | None = None  # A code that the adapter recognises; never the provider's prose.
    reference: str | None = None  # The provider's id for an accepted message.
    receipt_follows: bool = False  # Accepted, but only `sent` until a report says more.
    rate_limited: bool = False  # The whole connection must wait.
    delay: float | None = None  # Seconds, where the provider named a wait.
    unanswered: bool = False  # Not sent, as a call before the send ended unknown.

    @property
    def is_clear_answer(self) -> bool:
        """Whether it shows that the connection works."""
        return self.kind in (Kind.ACCEPTED, Kind.REFUSED)

    @property
    def is_unexplained(self) -> bool:
        """Whether it is a failure that could be the connection's or the destination's."""
        return self.unanswered or self.kind in (Kind.UNKNOWN, Kind.BLOCKED)


def before_any_send(outcome: Outcome) -> Outcome:
    """The outcome of a call that only prepares a send, which therefore leaves nothing in doubt."""
    if outcome.kind in (Kind.UNKNOWN, Kind.ACCEPTED):
        return Outcome(Kind.RETRY, outcome.code or "unrecognised_answer", unanswered=True)
    return outcome


class Result(NamedTuple):
    """An attempt's outcome on its way to the database."""

    attempt: str
    outcome: Outcome


class Found(NamedTuple):
    reference: str


class Absent(NamedTuple):
    """A complete read of the provider's record shows no trace of the attempt."""


class CannotTell(NamedTuple):
    code: str
    delay: float | None = None
    whole_connection: bool = False  # Asking about other destinations now would go the same way.


Answer = Found | Absent | CannotTell


class Report(NamedTuple):
    identity: str  # Equal for repeats of one report.
    kind: str
    status: Status | None  # Where it moves the delivery, if that is forward.
    code: str | None = None
    reference: str | None = None
    blames_sender: bool = False  # The account or the sender is at fault, and others will fail too.

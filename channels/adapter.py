"""What Handbell asks of the code that speaks to a provider."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from channels.proving import Step
from notices.errors import SetupError
from notices.flow import Pace
from notices.outcome import Answer, CannotTell, Kind, Outcome, Report
from notices.request import Recipient
from notices.routing import Skip
from notices.words import Attachment

MAX_DELAY_SECONDS = 24 * 3600  # A provider that asks for a longer wait is taken to be mistaken.
# `look_up` and `check` may make several requests, and their timeout is for each.
TIMEOUTS_PER_ERRAND = 10


@dataclass(frozen=True, kw_only=True, repr=False)
class Mail:
    """A mail as it is to be read. No subject, name or address here holds a control character."""

    subject: str
    text: str
    html: str
    to_name: str | None = None
    from_name: str | None = None  # In place of the name that goes with the sender's address.
    reply_to: str | None = None  # One address, in ASCII.
    attachments: Sequence[Attachment] = ()
    # For a one-click `List-Unsubscribe` header. The text and the HTML already link to it.
    unsubscribe_url: str | None = None


@dataclass(frozen=True, slots=True)
class Attempt:
    id: str  # Send it along, so that the provider can be asked about this attempt later.
    destination: str = field(repr=False)
    text: str = field(repr=False)
    deadline: float  # On `time.monotonic()`. The call must return by then, and send nothing after.
    seconds_to_expiry: float | None = None
    mail: Mail | None = None  # Set on the `email` channel.
    # Records that the message is about to leave, and says whether it still may.
    go_ahead: Callable[[], bool] = field(default=lambda: True, repr=False, compare=False)
    literal: str | None = None  # Which marks in `text` came from data. For built-in adapters.


@dataclass(frozen=True, slots=True)
class Doubt:
    """An attempt that may have been sent, between these two times since the epoch."""

    attempt: str
    earliest: float
    latest: float


class CallFailed(Exception):
    """For use inside an adapter, between its HTTP code and the method that answers."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome.code)
        self.outcome = outcome
        self.code = outcome.code or outcome.kind.value
        self.may_pass = outcome.kind in (Kind.RETRY, Kind.UNKNOWN)

    def finding(self, provider: str, secret: str) -> "Finding":
        """For a check whose first call failed."""
        what = "gave no usable answer" if self.may_pass else f"did not take the {secret}"
        if self.code == "proxy_login_refused":
            what = "was not reached, since the proxy refused its login"
        return Finding("error", f"{provider} {what}: {self.code}")


class NothingWritten(CallFailed):
    """The transport could not begin this request. An earlier one of the same send may have left."""


class Finding(NamedTuple):
    level: str  # "ok", "warning" or "error"
    message: str


class Adapter(ABC):
    """One connection to a provider. Many threads use it at once."""

    pace = Pace()
    # It calls `Attempt.go_ahead` before the write that sends. A worker that dies before that
    # leaves no doubt. It costs a transaction, which is worth it where no one can be asked later.
    asks_go_ahead = False

    @abstractmethod
    def address_of(self, recipient: Recipient) -> str | Skip:
        """Where this recipient is reached, or why not. Calls no provider and needs no secret."""

    @abstractmethod
    def send(self, attempt: Attempt) -> Outcome:
        """Makes one request, and never a second.

        An exception counts as "not sent". Once the request may have left, answer unknown instead.
        """

    def open(self, address: str, deadline: float) -> str | Outcome:
        """The destination, where the provider must be asked for it. It is stored before `send`."""
        return address

    def opens_once(self, address: str) -> bool:
        """Whether what `open` gives for this address may be remembered, and given to it instead."""
        return False

    def look_up(
        self, destination: str, doubts: Sequence[Doubt], now: float, timeout: float
    ) -> dict[str, Answer]:
        """An answer for each attempt. Absent means that it will be sent again: be sure."""
        return {doubt.attempt: CannotTell("no_look_up") for doubt in doubts}

    def poll(self, reference: str, deadline: float) -> Report | None:
        """The latest word on a message that was accepted with a receipt to follow."""
        return None

    def credentials(self) -> str:
        """The secret. Workers read it at start-up, to stop if it is missing or see if it is new."""
        return ""

    @cached_property
    def credentials_digest(self) -> str | None:
        """Safe to store. None if they cannot be read."""
        try:
            return hashlib.sha256(self.credentials().encode()).hexdigest()[:16]
        except SetupError:
            return None

    def account(self, timeout: float) -> str | None:
        """The provider's id for what the credentials open. It stays when they are replaced."""
        return None

    def check(self, timeout: float) -> list[Finding]:
        """Tries the credentials for `handbell check`, sending nothing."""
        return []

    def inspect(self, destination: str, reference: str, timeout: float) -> list[Step]:
        """Further steps that `check --send-to` takes on its message. For built-in adapters."""
        return []

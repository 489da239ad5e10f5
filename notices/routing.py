"""Which channels a notice takes, and why not the others."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from notices.channel import Channel
from notices.request import Recipient
from notices.window import Window

NOT_AVAILABLE = "not_available"
NO_ADDRESS = "no_address"
NO_CREDENTIALS = "no_credentials"


class Route(NamedTuple):
    """A recipient can be reached at this address."""

    address: str = ""
    lane: str = ""


class Skip(NamedTuple):
    reason: str
    explanation: str


class Verdict(StrEnum):
    SELECTED = "selected"
    SKIPPED = "skipped"
    UNSUPPORTED = "unsupported"


class Resolution(NamedTuple):
    resolution: Verdict
    reason: str | None = None
    explanation: str | None = None
    lane: str = ""
    address: str | None = None
    delay: float = 0  # The seconds that a fallback waits after its notice is due.
    window: Window | None = None  # The digest that it joins when it comes due.
    not_before: float = 0  # The end of the quiet hours that it would go in.

    def goes_at(self, notice_due_at: float) -> float:
        due_at = notice_due_at + self.delay
        return max(self.window.closes_after(due_at) if self.window else due_at, self.not_before)


Reach = Callable[[Channel, str, Recipient], Route | Skip]

NOT_OFFERED = Resolution(Verdict.UNSUPPORTED, "not_offered", "The type does not offer it.")
NOT_REQUESTED = Resolution(Verdict.UNSUPPORTED, "not_requested", "The request left it out.")
NOT_FOR = {
    "person": Resolution(Verdict.UNSUPPORTED, "not_applicable", "It reaches rooms only."),
    "room": Resolution(Verdict.UNSUPPORTED, "not_applicable", "It reaches people only."),
}

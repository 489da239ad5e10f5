"""Which channels a notice takes, and why not the others."""

from collections.abc import Callable, Collection
from enum import StrEnum
from typing import NamedTuple

from notices.channel import INBOX, TRAITS, Channel
from notices.request import Recipient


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


Reach = Callable[[Channel, str, Recipient], Route | Skip]

_NOT_OFFERED = Resolution(Verdict.UNSUPPORTED, "not_offered", "The type does not offer it.")
_NONE_OFFERED = dict.fromkeys(Channel, _NOT_OFFERED)
_NOT_FOR = {
    "person": Resolution(Verdict.UNSUPPORTED, "not_applicable", "It reaches rooms only."),
    "room": Resolution(Verdict.UNSUPPORTED, "not_applicable", "It reaches people only."),
}


def decide(channel: Channel, tenant: str, recipient: Recipient, reach: Reach) -> Route | Skip:
    """Whether it goes, and where. Routing asks this, and so do each claim and each retry."""
    return Route() if channel is INBOX else reach(channel, tenant, recipient)


def route(
    offered: Collection[Channel], tenant: str, recipient: Recipient, reach: Reach
) -> dict[Channel, Resolution]:
    def resolve(channel: Channel) -> Resolution:
        if recipient.kind not in TRAITS[channel].reaches:
            return _NOT_FOR[recipient.kind]
        found = decide(channel, tenant, recipient, reach)
        if isinstance(found, Skip):
            return Resolution(Verdict.SKIPPED, found.reason, found.explanation)
        return Resolution(Verdict.SELECTED, lane=found.lane, address=found.address or None)

    return _NONE_OFFERED | {channel: resolve(channel) for channel in offered}

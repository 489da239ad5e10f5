"""What an operator can see and lift of an address's suppressions."""

from typing import NamedTuple

from channels.installed import InstalledChannels
from notices.channel import TRAITS
from notices.errors import Refusal
from notices.request import Recipient
from notices.routing import Skip
from notices.suppression import Cause, Suppression
from storage import suppressions
from storage.engine import database

# The others are the person's own word.
_PROVIDERS_WORD = (Cause.NO_MAILBOX, Cause.REFUSAL)


class Selection(NamedTuple):
    """What to lift. The person's own word is lifted only if something here picks it out."""

    cause: Cause | None = None
    tenant: str | None = None
    category: str | None = None

    def covers(self, one: Suppression) -> bool:
        if not any(self):
            return one.cause in _PROVIDERS_WORD
        return (
            self.cause in (None, one.cause)
            and self.tenant in (None, one.tenant)
            and self.category in (None, one.category)
        )


def digests_of(typed: str, installed: InstalledChannels) -> list[str]:
    """Of the address as each channel that can read it would spell it."""
    readings: dict[str, str | Skip] = {}
    for channel, adapter in installed.native.items():
        if field := TRAITS[channel].address:
            recipient = Recipient("person", "anyone", **{field: typed})
            readings[channel] = adapter.address_of(recipient)
    if spellings := [one for one in readings.values() if isinstance(one, str)]:
        return sorted(set(map(suppressions.digest_of, spellings)))
    causes = [f"For {c}: {one.explanation}" for c, one in readings.items() if isinstance(one, Skip)]
    raise Refusal(" ".join(["no channel in the config takes that address.", *causes]))


def standing(digests: list[str]) -> list[Suppression]:
    return [one for found in suppressions.by_digest(digests).values() for one in found]


def lift(digests: list[str], selection: Selection) -> list[Suppression]:
    """Returns what it lifted."""
    with database.transaction():
        suppressions.lock(digests)
        return [
            one
            for digest, found in suppressions.by_digest(digests).items()
            for one in found
            if selection.covers(one)
            and suppressions.lift(digest, one.cause, one.tenant, one.category)
        ]

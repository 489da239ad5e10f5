"""The one decision: whether a delivery goes now, waits, or is skipped.

Routing asks it, and so do each claim and each retry. It runs no adapter's code and reads nothing,
so it can be asked under a lock.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import time
from typing import NamedTuple

from notices.channel import INBOX, TRAITS, Channel
from notices.locales import zone_named
from notices.people import EVERY_CATEGORY, MutedBy, People, Person, stored_as
from notices.quiet_hours import QuietHours
from notices.request import Recipient
from notices.routing import Route, Skip
from notices.settings import PeopleSettings
from notices.suppression import Cause, Suppression, Suppressions
from notices.terms import Priority, Terms
from notices.times import when
from notices.validation import quoted

MUTED = "muted"

_MUTERS = {
    MutedBy.APPLICATION: "The application",
    MutedBy.OPERATOR: "An operator",
    MutedBy.PERSON: "The person",
}
_SUPPRESSED = {
    Cause.STOP: ("opted_out", "The number's owner texted STOP at {at}. Their START undoes it."),
    Cause.REFUSAL: (
        "opted_out",
        "The provider said at {at} that the number has opted out ({code}). "
        "Texts to it are tried again from {until}.",
    ),
    Cause.NO_MAILBOX: (
        "suppressed",
        "A mail to this address bounced at {at}, as there is no such mailbox ({code}). "
        "An operator can lift that.",
    ),
    Cause.COMPLAINT: (
        "suppressed",
        "The person reported a mail as spam at {at}. An operator can lift that.",
    ),
    Cause.UNSUBSCRIBE: ("unsubscribed", "The person unsubscribed from {category} at {at}."),
}
# A time or a code would tell one tenant of another's message.
_SUPPRESSED_ELSEWHERE = {
    Cause.REFUSAL: "The provider says that the number has opted out. That holds for up to a day.",
    Cause.NO_MAILBOX: "There is no such mailbox. An operator can lift that.",
}


class Wait(NamedTuple):
    until: float
    route: Route


Decision = Route | Wait | Skip


@dataclass(frozen=True)
class Wishes:
    """What is stored about some people and their addresses, read for all of them at once."""

    defaults: PeopleSettings
    people: People = field(default_factory=dict)
    suppressions: Suppressions = field(default_factory=dict)

    def decide(
        self,
        tenant: str,
        recipient: Recipient,
        channel: Channel,
        terms: Terms,
        route: Route | Skip,
        due_at: float,
    ) -> Decision:
        """`route` is where the channel's adapter would reach them."""
        if isinstance(route, Skip) or channel is INBOX or recipient.kind != "person":
            return route
        for suppression in self.suppressions.get(route.address, ()):
            if suppression.stops(tenant, terms):
                return _skip_as_told_to(tenant, suppression)
        person = stored_as(recipient, tenant, self.people)
        if person and not terms.is_required and (muted := _muted(person, channel, terms)):
            return muted
        if TRAITS[channel].can_disturb and terms.priority is not Priority.URGENT:
            quiet = self.quiet_hours(recipient, person)
            if quiet and quiet.cover(due_at):
                return Wait(quiet.end_after(due_at), route)
        return route

    def may_have_quiet_hours(self) -> bool:
        return any([self.defaults.quiet_hours, *(one.quiet_hours for one in self.people.values())])

    def quiet_hours(self, recipient: Recipient, person: Person | None) -> QuietHours | None:
        hours: Sequence[str] | None = person.quiet_hours if person else None
        if hours is None:
            hours = self.defaults.quiet_hours
        zone = recipient.timezone or (person.timezone if person else None) or self.defaults.timezone
        if not hours or not zone:
            return None
        start, end = map(time.fromisoformat, hours)
        return QuietHours(start, end, zone_named(zone))


def skip_for(suppression: Suppression) -> Skip:
    reason, words = _SUPPRESSED[suppression.cause]
    explanation = words.format(
        at=when(suppression.at),
        until=when(suppression.until or 0),
        code=suppression.code,
        category=quoted(suppression.category),
    )
    return Skip(reason, explanation)


def _skip_as_told_to(tenant: str, suppression: Suppression) -> Skip:
    skip, in_short = skip_for(suppression), _SUPPRESSED_ELSEWHERE.get(suppression.cause)
    is_anothers = suppression.delivery_id and suppression.caused_by != tenant
    return Skip(skip.reason, in_short) if in_short and is_anothers else skip


def _muted(person: Person, channel: Channel, terms: Terms) -> Skip | None:
    for category in (terms.category, EVERY_CATEGORY):
        if mute := person.muted.get(category, {}).get(channel):
            what = "everything" if category == EVERY_CATEGORY else quoted(category)
            return Skip(MUTED, f"{_MUTERS[mute.by]} muted {channel} for {what} at {when(mute.at)}.")
    return None

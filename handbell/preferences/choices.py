"""Reads and changes what a person gets.

They turn mail off by unsubscribing their address, and any other channel by a mute on their record.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from actors.service import Service
from handbell.preferences.menu import MAIL, Menu
from notices.channel import Channel
from notices.happening import of_preferences
from notices.people import EVERY_CATEGORY, Mute, MutedBy, Mutes, Person, completed
from notices.request import Recipient
from notices.routing import Route
from notices.suppression import Cause, Suppression
from notices.terms import Terms
from storage import people, suppressions
from storage.feed import arrivals


class Owner(NamedTuple):
    tenant: str
    person: str
    digest: str  # Of their mail's address. Empty if none is known.

    def __repr__(self) -> str:
        return "<Owner>"


class Choice(NamedTuple):
    category: str
    channel: Channel


class Standing(NamedTuple):
    """What keeps messages from one person now."""

    tenant: str
    muted: Mutes
    suppressed: Mapping[Channel, Sequence[Suppression]]

    def is_on(self, choice: Choice) -> bool:
        """Whatever `blocks` says, since that is not theirs to change here."""
        return not self.is_muted(choice) and not self.causes(choice)

    def is_muted(self, choice: Choice) -> bool:
        categories = (choice.category, EVERY_CATEGORY)
        return any(choice.channel in self.muted.get(one, {}) for one in categories)

    def causes(self, choice: Choice) -> set[Cause]:
        terms = Terms(type="", category=choice.category)
        found = self.suppressed.get(choice.channel, ())
        return {one.cause for one in found if one.tenant and one.stops(self.tenant, terms)}

    def blocks(self) -> dict[Channel, Cause]:
        """The channels on which nothing at all is sent to them."""
        return {
            channel: one.cause
            for channel, found in self.suppressed.items()
            for one in reversed(found)
            if not one.tenant
        }


def standing_of(service: Service, owner: Owner, menu: Menu) -> Standing:
    person = people.get(owner.tenant, owner.person) or Person(owner.person)
    others = [channel for channel in menu.channels() if channel is not MAIL]
    digests = {MAIL: owner.digest} | address_digests(service, owner.tenant, person, others)
    found = suppressions.by_digest(digests.values())
    suppressed = {channel: found.get(digest, []) for channel, digest in digests.items()}
    return Standing(owner.tenant, person.muted, suppressed)


def address_digests(
    service: Service, tenant: str, person: Person, channels: Collection[Channel]
) -> dict[Channel, str]:
    """Of the person's address on each of these channels that can reach them."""
    recipient = completed(Recipient("person", person.id), person)
    adapters = service.installed.for_tenants([tenant])
    digests = {}
    for channel in filter(recipient.address_on, channels):
        if isinstance(route := adapters.reach(channel, tenant, recipient), Route):
            digests[channel] = suppressions.digest_of(route.address)
    return digests


def unsubscribe(owner: Owner, category: str) -> bool:
    """Returns whether that is news. From then on, no such mail is claimed."""
    with _editing(owner) as edited:
        return _unsubscribe(owner, category, edited.now)


def undo_unsubscribe(owner: Owner, category: str) -> None:
    """Leaves any mute or complaint as it is."""
    with _editing(owner):
        suppressions.lift(owner.digest, Cause.UNSUBSCRIBE, owner.tenant, category)


def change(
    owner: Owner,
    menu: Menu,
    wanted: Mapping[Choice, bool],
    mutes_mail: bool = False,
    check: Callable[[], None] = lambda: None,
) -> None:
    """Turns each on or off, if the menu has it. Every other choice on the menu stays as it is.

    `mutes_mail` is for a person who came by no mail, so that any address may be theirs.
    """
    offered = {Choice(entry.category, one) for entry in menu.optional for one in entry.channels}
    on = [choice for choice, is_on in wanted.items() if is_on and choice in offered]
    off = [choice for choice, is_on in wanted.items() if not is_on and choice in offered]
    with _editing(owner) as edited:
        check()
        _resubscribe(owner, menu, [one.category for one in on if one.channel is MAIL], edited.now)
        person = edited.people.get(owner.person, Person(owner.person))
        muted = _without(person.muted, menu, on)
        for category, channel in off:
            if channel is MAIL and not mutes_mail:
                _unsubscribe(owner, category, edited.now)
            else:
                muted.setdefault(category, {}).setdefault(channel, Mute(MutedBy.PERSON, edited.now))
        if muted != person.muted:
            edited.people[owner.person] = person._replace(muted=muted)


@contextmanager
def _editing(owner: Owner) -> Iterator[people.Editing]:
    """Unsubscribes are kept by address, so the feed is told of them here."""
    with people.editing(owner.tenant, [owner.person]) as edited:
        before = suppressions.by_digest([owner.digest])
        yield edited
        if suppressions.by_digest([owner.digest]) != before:
            changed = ["unsubscribed"]
            arrivals.add([of_preferences(owner.tenant, owner.person, changed, edited.now)])


def _without(were: Mutes, menu: Menu, on: Collection[Choice]) -> dict[str, dict[Channel, Mute]]:
    muted = {category: dict(channels) for category, channels in were.items()}
    for channel in {choice.channel for choice in on}:
        # A mute of everything can have no exception, so it becomes one for each category.
        if of_everything := muted.get(EVERY_CATEGORY, {}).pop(channel, None):
            for category in menu.categories_on(channel):
                muted.setdefault(category, {}).setdefault(channel, of_everything)
    for category, channel in on:
        muted.get(category, {}).pop(channel, None)
    return {category: channels for category, channels in muted.items() if channels}


def _resubscribe(owner: Owner, menu: Menu, categories: Collection[str], now: float) -> None:
    # A complaint stopped every category. Those that they did not ask for again stay off.
    if categories and suppressions.lift(owner.digest, Cause.COMPLAINT, owner.tenant):
        for other in menu.categories_on(MAIL):
            if other not in categories:
                _unsubscribe(owner, other, now)
    for category in categories:
        suppressions.lift(owner.digest, Cause.UNSUBSCRIBE, owner.tenant, category)


def _unsubscribe(owner: Owner, category: str, now: float) -> bool:
    unsubscribe = Suppression(Cause.UNSUBSCRIBE, now, owner.tenant, category)
    return suppressions.add(owner.digest, unsubscribe)

"""A person whom a tenant has stored. Storing is optional: a request may give all that it needs."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from types import MappingProxyType
from typing import NamedTuple

from notices.channel import Channel
from notices.request import Recipient

EVERY_CATEGORY = "*"

PersonKey = tuple[str, str]  # A tenant, and the id that it knows the person by.


class MutedBy(StrEnum):
    APPLICATION = "application"
    OPERATOR = "operator"
    PERSON = "person"


class Mute(NamedTuple):
    by: MutedBy
    at: float


Mutes = Mapping[str, Mapping[Channel, Mute]]  # By category.


class Person(NamedTuple):
    id: str
    name: str | None = None
    email: str | None = None
    phone: str | None = None
    slack_user: str | None = None
    locale: str | None = None
    timezone: str | None = None
    quiet_hours: Sequence[str] | None = None  # A start and an end; empty; or None for the config's.
    muted: Mutes = MappingProxyType({})

    def __repr__(self) -> str:
        return "<Person>"


People = Mapping[PersonKey, Person]


def stored_as(recipient: Recipient, tenant: str, people: People) -> Person | None:
    return people.get((tenant, recipient.name)) if recipient.kind == "person" else None


def completed(recipient: Recipient, person: Person | None) -> Recipient:
    """What the request gave wins."""
    if person is None:
        return recipient
    return Recipient(
        kind=recipient.kind,
        name=recipient.name,
        phone=recipient.phone or person.phone,
        slack_user=recipient.slack_user or person.slack_user,
        email=recipient.email or person.email,
        display_name=recipient.display_name or person.name,
        locale=recipient.locale or person.locale,
        timezone=recipient.timezone or person.timezone,
    )


def with_mutes(
    person: Person, wanted: Mapping[str, Sequence[Channel]], by: MutedBy, now: float
) -> Person:
    """With exactly these. One that was there already keeps who set it, and when."""
    fresh = Mute(by, now)
    muted = {
        category: {one: person.muted.get(category, {}).get(one, fresh) for one in channels}
        for category, channels in wanted.items()
        if channels
    }
    return person._replace(muted=muted)

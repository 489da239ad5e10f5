"""Checks and stores people's records. HTTP, the commands and imports all come through here."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Annotated, Any, NamedTuple

from pydantic import Field, StringConstraints, ValidationError

from channels.address_checks import CHANNEL_OF, AddressChecks
from channels.config import Settings
from handbell import tenant_names
from notices.channel import INBOX, TRAITS, Channel
from notices.errors import NotFound, Refusal
from notices.locales import LocaleName, ZoneName
from notices.people import EVERY_CATEGORY, MutedBy, Person, with_mutes
from notices.quiet_hours import NEEDS_A_ZONE, StartAndEnd
from notices.request import Address
from notices.settings import ChannelName
from notices.validation import (
    Name,
    Strict,
    field_path,
    quoted,
    refusal_for,
    suggestion,
)
from storage import people

Muted = Mapping[str, Sequence[Channel] | None]  # By category.

_NO_MUTES: Muted = MappingProxyType({})
_CLEARED = dict.fromkeys(Person._fields[1:])


class PersonFields(Strict):
    """A person's record, or the part of it that is to change."""

    meant_by = MappingProxyType({"person": "id", "mutes": "muted", "language": "locale"})

    id: Name | None = Field(default=None, description="If given, the same as in the path.")
    name: Annotated[str, StringConstraints(max_length=200)] | None = None
    email: Annotated[str, StringConstraints(max_length=1000)] | None = None
    phone: Address | None = None
    slack_user: Address | None = None
    locale: LocaleName | None = None
    timezone: ZoneName | None = None
    quiet_hours: StartAndEnd | None = Field(
        default=None, description="A start and an end; `[]` for none; null for the config's."
    )
    muted: dict[Name, list[ChannelName] | None] | None = Field(
        default=None, description="Channels by category, or under `*` for every category."
    )


class PersonChange(NamedTuple):
    """What was given for one person, checked as far as it can be without their record."""

    id: str
    fields: dict[str, Any]  # None clears one.
    is_whole: bool = False  # What it leaves out is cleared.
    mute: Muted = _NO_MUTES  # Beside those that they have.
    unmute: Muted = _NO_MUTES


def get(tenant: str, id: str) -> Person:
    if person := people.get(tenant, id):
        return person
    raise NotFound(f"the tenant {quoted(tenant)} has stored no person with the id {quoted(id)}")


def typed_hours(text: str) -> list[str]:
    """Quiet hours as a cell or an option has them."""
    if text.strip().lower() == "none":
        return []
    hours = re.split("[-\u2013]", text)
    if len(hours) != 2:
        raise Refusal.at("quiet_hours", "must be a start and an end, such as 21:00-08:00; or none")
    return hours


class Records:
    """One tenant's people, as someone changes them under a config."""

    def __init__(self, settings: Settings, tenant: str, by: MutedBy) -> None:
        tenant_names.require_storable(tenant)
        self._settings = settings
        self._tenant = tenant
        self._by = by
        self._addresses = AddressChecks(settings.channels)

    def checked(self, id: str, given: Any, is_whole: bool = False) -> PersonChange:
        if not isinstance(given, dict):
            raise Refusal("a person must be a JSON object")
        try:
            read = vars(PersonFields.model_validate(given))
        except ValidationError as error:
            raise refusal_for(error) from None
        if read["id"] not in (None, id):
            raise Refusal.at("id", "differs from the one in the path")
        fields = {name: read[name] if read[name] != "" else None for name in given if name != "id"}
        for name, channel in CHANNEL_OF.items():
            if address := fields.get(name):
                try:
                    fields[name] = self._addresses.read(channel, address)
                except ValueError as error:
                    raise Refusal.at(name, str(error)) from None
        for category, channels in (fields.get("muted") or {}).items():
            _require_mutable(category, channels or ())
        return PersonChange(id, fields, is_whole)

    def store(self, change: PersonChange) -> Person:
        [answer] = self.store_many([change])
        if isinstance(answer, Refusal):
            raise answer
        return answer

    def store_many(self, changes: Sequence[PersonChange]) -> list[Person | Refusal]:
        """Stores the good ones in one transaction, and answers for each in order."""
        answers: list[Person | Refusal] = []
        with people.editing(self._tenant, {change.id for change in changes}) as edit:
            for change in changes:
                was = edit.people.get(change.id) or Person(change.id)
                try:
                    person = edit.people[change.id] = self._applied(change, was, edit.now)
                    answers.append(person)
                except Refusal as refusal:
                    answers.append(refusal)
        return answers

    def without_effect(self, change: PersonChange, stored: Person) -> Iterator[str]:
        """Warnings of the mutes and unmutes that were stored, but change nothing that is sent."""
        all_terms = [one.terms(name) for name, one in self._settings.types.items()]
        optional = {terms.category for terms in all_terms if not terms.is_required}
        required = {terms.category for terms in all_terms} - optional
        for category in change.mute:
            if category in required:
                yield f"every type in {quoted(category)} is required, so it is still sent"
        for category, channels in change.unmute.items():
            for channel in channels or ():
                if channel in stored.muted.get(EVERY_CATEGORY, {}):
                    yield (
                        f"{channel} is still muted for {quoted(category)}, "
                        f"because it is muted under {EVERY_CATEGORY!r}"
                    )

    def _applied(self, change: PersonChange, was: Person, now: float) -> Person:
        fields = _CLEARED | change.fields if change.is_whole else change.fields
        person = was._replace(**fields)
        lacks_zone = person.quiet_hours and not (person.timezone or self._settings.people.timezone)
        # A record that the config has left without a zone can still be changed in other ways.
        if lacks_zone and (was.timezone or person.quiet_hours != was.quiet_hours):
            raise Refusal(
                f"{NEEDS_A_ZONE}; give the person one, or set one in [people]", field="quiet_hours"
            )
        if "muted" not in fields and not change.mute and not change.unmute:
            return person
        self._require_known([*(fields.get("muted") or ()), *change.mute, *change.unmute], was)
        wanted = _wanted_mutes(change, was)
        return with_mutes(person._replace(muted=was.muted), wanted, self._by, now)

    def _require_known(self, categories: Collection[str], was: Person) -> None:
        of_type = {name: one.terms(name).category for name, one in self._settings.types.items()}
        known = {EVERY_CATEGORY, *of_type.values(), *was.muted}
        for category in categories:
            if category not in known:
                hint = suggestion(category, known)
                if category in of_type:
                    hint = f"; that type's category is {quoted(of_type[category])}"
                raise Refusal.at("muted", f"no type has the category {quoted(category)}{hint}")


def _require_mutable(category: str, channels: Sequence[Channel]) -> None:
    for channel in channels:
        if channel is INBOX or "person" not in TRAITS[channel].reaches:
            cause = "cannot be muted" if channel is INBOX else "reaches no person"
            raise Refusal.at(field_path(["muted", category]), f"{channel} {cause}")


def _wanted_mutes(change: PersonChange, was: Person) -> dict[str, list[Channel]]:
    given = change.fields.get("muted", {})
    kept = {} if change.is_whole or given is None else was.muted
    wanted = {name: list(channels or ()) for name, channels in {**kept, **(given or {})}.items()}
    for category, channels in change.mute.items():
        wanted.setdefault(category, []).extend(channels or ())
    for category, channels in change.unmute.items():
        wanted[category] = [one for one in wanted.get(category, ()) if one not in (channels or ())]
    return wanted

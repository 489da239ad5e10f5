"""The categories and channels that a person is offered, and what they are called."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from actors.service import Service
from channels.adapter import Adapter
from channels.catalog import DECLARATIONS
from notices.channel import TRAITS, Channel
from notices.notice_type import NoticeType

# Turned off for an address, where the others are muted for a person.
[MAIL] = [channel for channel, declared in DECLARATIONS.items() if declared.as_mail]


class Entry(NamedTuple):
    category: str
    label: str
    channels: Sequence[Channel]


class Menu(NamedTuple):
    optional: Sequence[Entry]
    required: Sequence[Entry]

    def channels(self) -> list[Channel]:
        return _in_order(
            one for entry in (*self.optional, *self.required) for one in entry.channels
        )

    def categories_on(self, channel: Channel) -> list[str]:
        """Those that can be turned off there."""
        return [entry.category for entry in self.optional if channel in entry.channels]


def menu_for(service: Service, tenant: str, locale: str) -> Menu:
    adapters = service.installed.for_tenants([tenant])
    usable = {
        channel
        for channel, traits in TRAITS.items()
        if traits.address and isinstance(adapters.get(channel, tenant), Adapter)
    }
    optional: dict[str, dict[str, NoticeType]] = defaultdict(dict)
    required: dict[str, dict[str, NoticeType]] = defaultdict(dict)
    for name, notice_type in service.settings.types.items():
        if usable.intersection(notice_type.channels):
            terms = notice_type.terms(name)
            (required if terms.is_required else optional)[terms.category][name] = notice_type

    def entry(category: str, types: dict[str, NoticeType], names: Iterable[str]) -> Entry:
        labels = [one.wording_in(one.locales_for(locale)).label for one in types.values()]
        label = ", ".join(dict.fromkeys(filter(None, labels))) or ", ".join(map(readable, names))
        offered = {channel for one in types.values() for channel in one.channels}
        return Entry(category, label, _in_order(offered & usable))

    return Menu(
        [entry(category, types, [category]) for category, types in optional.items()],
        # One name must not stand both for what can be turned off and for what cannot.
        [
            entry(category, types, types if category in optional else [category])
            for category, types in required.items()
        ],
    )


def readable(name: str) -> str:
    """`weekly_digest` and `weeklyDigest` are both `Weekly digest`."""
    parted = re.sub(r"(?<=[a-z])[A-Z](?=[a-z])", lambda found: f" {found[0].lower()}", name)
    words = re.sub(r"[\s_.:/-]+", " ", parted).strip() or name
    return words[0].upper() + words[1:]


def _in_order(channels: Iterable[Channel]) -> list[Channel]:
    return sorted(set(channels), key=list(Channel).index)

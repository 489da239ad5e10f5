"""Writes each recipient's words. Recipients who get the same ones share one rendering."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from notices.budget import Budget
from notices.channel import Channel
from notices.errors import Code, OverBudget, Refusal
from notices.locales import Conventions
from notices.rendering import Draft, Render
from notices.request import Listed
from notices.settings import PeopleSettings
from notices.validation import quoted
from notices.wording import Translated, Wording
from notices.words import Words

MAX_DISTINCT_BYTES = 32 * 1024 * 1024
_TOO_MANY_WORDS = "to: the recipients' own words are past the limit of 32 MiB; split the request"
_RECIPIENT = "recipient"


class _Version(NamedTuple):
    """All that one recipient's words can differ in from another's."""

    locales: tuple[str, ...]
    conventions: Conventions | None
    position: int | None  # Set if the words are this recipient's alone.


class Writer:
    """For one request, whose recipients all share one budget."""

    def __init__(
        self,
        translated: Translated,
        data: Mapping[str, Any],
        defaults: PeopleSettings,
        listed: list[Listed],
    ) -> None:
        self._translated = translated
        self._data = data
        self._defaults = defaults
        self._budget = Budget()
        self._wordings: dict[tuple[str, ...], Wording] = {(): translated}
        self._versions = {one.position: self._version_for(one) for one in listed}
        self._do_all_read_alike = len(set(self._versions.values())) == 1
        self._latest: tuple[_Version, Draft] | None = None
        self._written: dict[tuple[_Version, Channel, Render], Words] = {}
        self._distinct: dict[Words, Words] = {}
        self._distinct_bytes = 0

    def words(self, listed: Listed, channel: Channel, render: Render) -> Words:
        version = self._versions[listed.position]
        if words := self._written.get((version, channel, render)):
            return words
        self._budget.check_time()
        try:
            words = render(self._draft(listed, version), channel)
        except OverBudget:
            raise
        except Refusal as refusal:
            if self._do_all_read_alike and version.position is None:
                raise
            whom = f"{listed.recipient.kind} {quoted(listed.recipient.name)}"
            cause = f"for the {whom}, {refusal}"
            raise Refusal.at(f"to[{listed.position}]", cause, refusal.code) from None
        words = self._written[version, channel, render] = self._kept_once(words)
        return words

    def _version_for(self, listed: Listed) -> _Version:
        recipient = listed.recipient
        locale = recipient.locale or self._defaults.locale
        locales = self._translated.locales_for(locale)
        if locales not in self._wordings:
            self._wordings[locales] = self._translated.wording_in(locales)
        variables, has_conventions = self._wordings[locales].needs
        conventions = None
        if has_conventions:
            zone = recipient.timezone or self._defaults.timezone
            conventions = Conventions(locale, zone or "UTC")
        is_named = _RECIPIENT in variables and _RECIPIENT not in self._data
        is_personal = is_named or not variables.isdisjoint(listed.data)
        return _Version(locales, conventions, listed.position if is_personal else None)

    def _draft(self, listed: Listed, version: _Version) -> Draft:
        """Only the latest is kept, since a draft holds all that its templates printed."""
        if self._latest and self._latest[0] == version:
            return self._latest[1]
        wording = self._wordings[version.locales]
        recipient = {"id": listed.recipient.name, "name": listed.recipient.display_name}
        data = {
            name: layer[name]
            for layer in ({_RECIPIENT: recipient}, self._data, listed.data)
            for name in wording.needs.variables
            if name in layer
        }
        self._latest = version, Draft(wording, data, version.conventions, self._budget)
        return self._latest[1]

    def _kept_once(self, words: Words) -> Words:
        if words not in self._distinct:
            self._distinct[words] = words
            self._distinct_bytes += words.size()
            if self._distinct_bytes > MAX_DISTINCT_BYTES:
                raise Refusal(_TOO_MANY_WORDS, field="to", code=Code.TOO_LARGE)
        return self._distinct[words]

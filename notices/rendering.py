"""Runs a type's templates on a recipient's data. Each channel makes its words of the results."""

from collections.abc import Callable, Mapping
from typing import Any

from notices.budget import MAX_PRINTED, MAX_PRINTED_WHOLE, Budget
from notices.channel import Channel
from notices.documents import is_storable
from notices.errors import Refusal
from notices.links import notice_url
from notices.locales import Conventions
from notices.notice_type import Wording
from notices.shorten import LINKS, MARK, shorten
from notices.templates import Rendered, run_template
from notices.words import MAX_PAYLOAD_BYTES, Words

TITLE_BYTES = 1024
EMPTY_MESSAGE = "data: the template renders to an empty message"

_NOTHING = Rendered([], "")


class Draft:
    """The templates for recipients who get the same words. Channels share their results."""

    def __init__(
        self,
        wording: Wording,
        data: Mapping[str, Any],
        conventions: Conventions | None = None,
        budget: Budget | None = None,
    ) -> None:
        self.wording = wording
        self._data = data
        self._conventions = conventions or Conventions()
        self._budget = budget or Budget()
        self._rendered: dict[str, Rendered] = {}

    def within(self, alphabet: frozenset[str]) -> "Draft":
        """The same, with its dates and numbers written in these characters alone."""
        conventions = self._conventions._replace(alphabet=alphabet)
        return Draft(self.wording, self._data, conventions, self._budget)

    def run(self, source: str | None) -> Rendered:
        if not source:
            return _NOTHING
        if source not in self._rendered:
            self._rendered[source] = self._run(source, MAX_PRINTED)
        return self._rendered[source]

    def run_whole(self, source: str | None, is_html: bool = False) -> Rendered:
        """For words that are never shortened. It is cut only far past what those may hold."""
        if not source:
            return _NOTHING
        earlier = None if is_html else self._rendered.get(source)
        if earlier and not earlier.is_cut and not earlier.clipped:
            return earlier
        return self._run(source, MAX_PRINTED_WHOLE, is_html)

    def url(self) -> str | None:
        if not self.wording.url:
            return None
        rendered = self.run(self.wording.url)
        return None if rendered.is_cut or rendered.clipped else notice_url(rendered.plain)

    def title_and_body(self, channel: Channel) -> tuple[Rendered, Rendered]:
        title, body = self.run(self.wording.title), self.run(self.wording.body_for(channel))
        if not title.plain and not body.plain:
            raise Refusal(EMPTY_MESSAGE)
        return title, body

    def _run(self, source: str, room_to_print: int, is_html: bool = False) -> Rendered:
        rendered = run_template(
            source, self._data, self._conventions, self._budget, room_to_print, is_html
        )
        if not is_storable(rendered.plain):
            raise Refusal("data: the template renders a lone surrogate")
        return rendered


Render = Callable[[Draft, Channel], Words]


def plain_words(draft: Draft, channel: Channel) -> Words:
    """A title and a body, as plain text."""
    title, body = draft.title_and_body(channel)
    heading, text = marked_if_cut(title.plain, title), marked_if_cut(body.plain, body)
    fitted_heading = shorten(heading, TITLE_BYTES, TITLE_BYTES)
    room = MAX_PAYLOAD_BYTES - len(fitted_heading.encode())
    fitted = shorten(text, room, room)
    shortened = title.is_cut or body.is_cut or (fitted_heading, fitted) != (heading, text)
    return Words(title=fitted_heading or None, body=fitted, url=draft.url(), shortened=shortened)


def one_text(lead: str, text: str, is_cut: bool, max_units: int, wholes: str = LINKS) -> Words:
    """For a channel whose messages have no title."""
    whole = f"{lead}\n{text}".strip()
    fitted = shorten(whole, max_units, MAX_PAYLOAD_BYTES, wholes)
    return Words(title=None, body=fitted, shortened=is_cut or fitted != whole)


def marked_if_cut(text: str, rendered: Rendered) -> str:
    return f"{text} {MARK}" if rendered.is_cut else text

"""Runs a type's templates for one request. Each channel makes its own words of the results."""

from collections.abc import Callable, Mapping
from typing import Any

from notices.budget import Budget
from notices.channel import Channel
from notices.documents import is_storable
from notices.errors import Refusal
from notices.settings import NoticeType
from notices.shorten import LINKS, MARK, shorten
from notices.templates import Rendered, run_template
from notices.words import MAX_PAYLOAD_BYTES, Words

TITLE_BYTES = 1024

_NOTHING = Rendered([], "")


class Draft:
    """One request's templates. Each runs at most once, and all share one budget."""

    def __init__(self, notice_type: NoticeType, data: Mapping[str, Any]) -> None:
        self.type = notice_type
        self._data = data
        self._budget = Budget()
        self._rendered: dict[str, Rendered] = {}

    def run(self, source: str | None) -> Rendered:
        if not source:
            return _NOTHING
        if source not in self._rendered:
            rendered = self._rendered[source] = run_template(source, self._data, self._budget)
            if not is_storable(rendered.plain):
                raise Refusal("data: the template renders a lone surrogate")
        return self._rendered[source]

    def title_and_body(self, channel: Channel) -> tuple[Rendered, Rendered]:
        title, body = self.run(self.type.title), self.run(self.type.body_for(channel))
        if not title.plain and not body.plain:
            raise Refusal("data: the template renders to an empty message")
        return title, body


Render = Callable[[Draft, Channel], Words]


def plain_words(draft: Draft, channel: Channel) -> Words:
    """A title and a body, as plain text."""
    title, body = draft.title_and_body(channel)
    heading, text = marked_if_cut(title.plain, title), marked_if_cut(body.plain, body)
    fitted_heading = shorten(heading, TITLE_BYTES, TITLE_BYTES)
    room = MAX_PAYLOAD_BYTES - len(fitted_heading.encode())
    fitted = shorten(text, room, room)
    shortened = title.is_cut or body.is_cut or (fitted_heading, fitted) != (heading, text)
    return Words(title=fitted_heading or None, body=fitted, shortened=shortened)


def one_text(lead: str, text: str, is_cut: bool, max_units: int, wholes: str = LINKS) -> Words:
    """For a channel whose messages have no title."""
    whole = f"{lead}\n{text}".strip()
    fitted = shorten(whole, max_units, MAX_PAYLOAD_BYTES, wholes)
    return Words(title=None, body=fitted, shortened=is_cut or fitted != whole)


def marked_if_cut(text: str, rendered: Rendered) -> str:
    return f"{text} {MARK}" if rendered.is_cut else text

"""Runs a type's templates on a recipient's data. Each channel makes its words of the results."""

from collections.abc import Callable, Mapping
from typing import Any

from notices.budget import MAX_PRINTED, MAX_PRINTED_WHOLE, Budget
from notices.channel import Channel
from notices.documents import is_storable
from notices.errors import Refusal
from notices.fitting import fit, stripped
from notices.links import notice_url
from notices.locales import Conventions
from notices.printout import Rendered
from notices.shorten import Limit
from notices.templates import run_template
from notices.wording import Wording
from notices.words import MAX_PAYLOAD_BYTES, Words

TITLE_LIMIT = Limit(units=1024, size=1024)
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
            raise Refusal(EMPTY_MESSAGE, field="data")
        return title, body

    def _run(self, source: str, room_to_print: int, is_html: bool = False) -> Rendered:
        rendered = run_template(
            source, self._data, self._conventions, self._budget, room_to_print, is_html
        )
        if not is_storable(rendered.plain):
            raise Refusal.at("data", "the template renders a lone surrogate")
        return rendered


Render = Callable[[Draft, Channel], Words]


def plain_words(draft: Draft, channel: Channel) -> Words:
    """A title and a body, as plain text."""
    title, body = draft.title_and_body(channel)
    title = fitted(title, TITLE_LIMIT)
    room = MAX_PAYLOAD_BYTES - len(title.plain.encode())
    body = fitted(body, Limit(units=room, size=room))
    shortened = title.is_cut or body.is_cut
    return Words(title=title.plain or None, body=body.plain, url=draft.url(), shortened=shortened)


def fitted(rendered: Rendered, limit: Limit) -> Rendered:
    """Within the limit. Its `is_cut` says whether anything is missing, and a mark shows where."""
    if not rendered.is_cut and not rendered.clipped and limit.holds(rendered.plain):
        return rendered
    parts = _closed(rendered)
    if rendered.is_cut:
        parts[-1] += f" {limit.mark}"
    parts = fit(parts, rendered.clipped, rendered.loops, rendered.is_cut, limit)
    return Rendered(parts, "".join(parts), is_cut=True, formatting=rendered.formatting)


def under_title(title: Rendered, body: Rendered, around_title: str = "") -> Rendered:
    """For a channel whose messages have no title: it becomes their first line."""
    if not title.plain:
        return body
    parts, below = _closed(title), _closed(body)
    offset = len(parts) - 1
    parts[0] = around_title + parts[0]
    parts[-1] += around_title + ("\n" if body.plain else "") + below[0]
    parts += below[1:]
    return Rendered(
        parts,
        "".join(parts),
        is_cut=title.is_cut or body.is_cut,
        clipped=title.clipped.union([offset + place for place in body.clipped]),
        formatting=title.formatting.union([offset + place for place in body.formatting]),
        loops=(*title.loops, *(loop.moved(offset) for loop in body.loops)),
    )


def _closed(rendered: Rendered) -> list[str]:
    """Its parts, with no space around them, and with one of the template's own for the last."""
    parts = stripped(rendered.parts)
    return parts if len(parts) % 2 else [*parts, ""]

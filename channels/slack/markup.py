"""Slack's message syntax: what a template wrote is live, and what data brought is not."""

import re
from urllib.parse import quote

from channels.slack import literals
from notices.channel import Channel
from notices.errors import Refusal
from notices.fitting import stripped
from notices.printout import FENCE, Rendered
from notices.rendering import EMPTY_MESSAGE, Draft, fitted, under_title
from notices.shorten import LINKS, Limit
from notices.words import MAX_PAYLOAD_BYTES, Words

LIMIT = Limit(
    units=4000,  # Slack splits a longer text into several messages.
    size=MAX_PAYLOAD_BYTES,
    links=re.compile(rf"<[^<>|]*(?:\|(?P<label>[^<>]*))?>?|{LINKS.pattern}"),
    escapes=re.compile("&(?:amp|lt|gt);"),
)

# Data is fenced while the template's own angle brackets are found.
_CONTROL = re.compile(r"<([@#!\0]|[a-zA-Z][a-zA-Z0-9+.-]*:)[^<>]*>|<|&(?!(?:amp|lt|gt);)")
_UP_TO_OWN_BAR = re.compile(r"(?:[^|\0]+|\0[^\0]*\0)*")
_ADDRESS = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*://|mailto:|tel:")
_NO_ADDRESS = ("", "mailto:", "tel:")
_BEFORE_A_NAME = ("mailto:", "tel:", "@", "#", "!subteam^")
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt);)")
_BOLD_LINE = re.compile(r"\*([^*]+)\*$", re.MULTILINE)
_SPACE = re.compile(r"\s+")


def render(draft: Draft, channel: Channel) -> Words:
    title, body = draft.title_and_body(channel)
    whole = under_title(_escaped(title), _escaped(body), around_title="*")
    if not whole.plain:  # All that it had was a link with neither address nor label.
        raise Refusal(EMPTY_MESSAGE, field="data")
    message = fitted(whole, LIMIT)
    return Words(
        title=None, body=message.plain, literal=literals.note(message), shortened=message.is_cut
    )


def title_in(post: Words) -> str | None:
    """Its first line, if that is bold. Stars that came from data are text, and make no title."""
    own = literals.own_markup(post.body, post.literal) if post.literal else post.body
    found = _BOLD_LINE.match(own)
    return post.body[found.start(1) : found.end(1)] if found else None


def unescape(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _escaped(rendered: Rendered) -> Rendered:
    if "<" not in rendered.plain and ">" not in rendered.plain and "&" not in rendered.plain:
        return rendered
    parts = list(rendered.parts)
    parts[1::2] = map(escape, parts[1::2])
    parts = _CONTROL.sub(_vetted, FENCE.join(parts)).split(FENCE)
    return rendered._replace(parts=parts, plain="".join(parts).strip())


def _vetted(found: re.Match[str]) -> str:
    """Keeps every fence, so that each value keeps its place among the parts."""
    if not found[1]:
        return escape(found[0])
    inside = _BARE_AMPERSAND.sub("&amp;", found[0][1:-1])
    bar = _UP_TO_OWN_BAR.match(inside).end()  # type: ignore[union-attr]
    parts = stripped(inside[:bar].split(FENCE))
    target = "".join(parts)
    if target in _NO_ADDRESS:
        return FENCE * (len(parts) - 1) + inside[bar + 1 :]
    if parts[0] in _BEFORE_A_NAME:
        parts[1:] = stripped(parts[1:])
    if _ADDRESS.match(target):
        parts = [_SPACE.sub(lambda space: quote(space[0]), part) for part in parts]
    elif found[1] == FENCE:
        # In `<{{ url }}|Open>` data may supply the address, but not a mention or a label.
        return f"&lt;{inside}&gt;"
    parts[1::2] = [data.replace("|", "%7C") for data in parts[1::2]]
    return f"<{FENCE.join(parts)}{inside[bar:]}>"

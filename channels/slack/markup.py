"""Slack's message syntax: what a template wrote is live, and what data brought is not."""

import re

from notices.channel import Channel
from notices.rendering import Draft, marked_if_cut, one_text
from notices.shorten import LINKS
from notices.words import Words

MAX_UNITS = 4000  # Slack splits a longer text into several messages.
WHOLES = rf"<[^<>]*>|&(?:amp|lt|gt);|{LINKS}"

# Data is fenced while the template's own angle brackets are found.
_FENCE = "\0"
_CONTROL = re.compile(r"<([@#!\0]|[a-zA-Z][a-zA-Z0-9+.-]*:)[^<>]*>|<|&(?!(?:amp|lt|gt);)")
_ADDRESS = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*://|mailto:|tel:")
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt);)")


def render(draft: Draft, channel: Channel) -> Words:
    title, body = draft.title_and_body(channel)
    heading, text = (marked_if_cut(slack_text(one.parts).strip(), one) for one in (title, body))
    lead = f"*{heading}*" if heading else ""
    return one_text(lead, text, title.is_cut or body.is_cut, MAX_UNITS, WHOLES)


def unescape(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def slack_text(parts: list[str]) -> str:
    """Every second part is data."""
    fenced = list(parts)
    fenced[1::2] = [data and f"{_FENCE}{escape(data)}{_FENCE}" for data in parts[1::2]]
    return _CONTROL.sub(_vetted, "".join(fenced)).replace(_FENCE, "")


def _vetted(found: re.Match[str]) -> str:
    if not found[1]:
        return escape(found[0])
    inside = _BARE_AMPERSAND.sub("&amp;", found[0][1:-1])
    # In `<{{ url }}|Open>` data may supply the address, but not a mention or a label.
    if found[1] == _FENCE and not _ADDRESS.match(inside.replace(_FENCE, "")):
        return f"&lt;{inside}&gt;"
    parts = inside.split(_FENCE)
    for index, part in enumerate(parts):
        if index % 2:
            parts[index] = part.replace("|", "%7C")
        elif "|" in part:
            break
    return f"<{''.join(parts)}>"

"""A request's words for each channel that its type offers. They are fixed at intake."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from notices.channel import Channel
from notices.delivery import MAX_PAYLOAD_BYTES
from notices.documents import is_storable
from notices.errors import Refusal
from notices.settings import NoticeType
from notices.shorten import shorten
from notices.slack_text import slack_text
from notices.templates import Span, render_spans

SLACK_UNITS = 4000  # Slack splits a longer text into several messages.
TEXT_UNITS = 1600
TITLE_BYTES = 1024


class Message(NamedTuple):
    title: str | None  # Slack and SMS have no title of their own: it leads the body.
    body: str
    shortened: bool


def render(notice_type: NoticeType, data: Mapping[str, Any]) -> dict[Channel, Message]:
    title = render_spans(notice_type.title, data) if notice_type.title else []
    if not _plain(title):
        title = []
    sources = {channel: notice_type.body_for(channel) for channel in notice_type.channels}
    bodies = {source: render_spans(source, data) for source in set(sources.values())}
    for body in bodies.values():
        if not title and not _plain(body):
            raise Refusal("data: the template renders to an empty message")
        if not is_storable(_plain(title + body)):
            raise Refusal("data: the template renders a lone surrogate")
    return {
        channel: _message(channel, title, bodies[source]) for channel, source in sources.items()
    }


def _message(channel: Channel, title: list[Span], body: list[Span]) -> Message:
    if channel in (Channel.HQ, Channel.SLACK):
        heading = f"*{slack_text(title).strip()}*\n" if title else ""
        whole = (heading + slack_text(body)).strip()
        fitted = shorten(whole, SLACK_UNITS, MAX_PAYLOAD_BYTES, slack=True)
        return Message(None, fitted, fitted != whole)
    if channel is Channel.TEXT:
        whole = f"{_plain(title)}\n{_plain(body)}".strip()
        fitted = shorten(whole, TEXT_UNITS, MAX_PAYLOAD_BYTES)
        return Message(None, fitted, fitted != whole)
    heading = shorten(_plain(title), TITLE_BYTES, TITLE_BYTES)
    room = MAX_PAYLOAD_BYTES - len(heading.encode())
    fitted = shorten(_plain(body), room, room)
    return Message(heading or None, fitted, (heading, fitted) != (_plain(title), _plain(body)))


def _plain(spans: list[Span]) -> str:
    return "".join(span.text for span in spans).strip()

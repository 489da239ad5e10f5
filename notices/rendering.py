"""A request's words for each channel that its type offers. They are fixed at intake."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from notices.budget import Budget
from notices.channel import Channel
from notices.delivery import MAX_PAYLOAD_BYTES
from notices.documents import is_storable
from notices.errors import Refusal
from notices.settings import NoticeType
from notices.shorten import MARK, shorten
from notices.slack_text import slack_text
from notices.templates import Rendered, run_template

SLACK_UNITS = 4000  # Slack splits a longer text into several messages.
TEXT_UNITS = 1600
TITLE_BYTES = 1024
_UNITS = {Channel.HQ: SLACK_UNITS, Channel.SLACK: SLACK_UNITS, Channel.TEXT: TEXT_UNITS}


class Message(NamedTuple):
    title: str | None  # Slack and SMS have no title of their own: it leads the body.
    body: str
    shortened: bool


def render(notice_type: NoticeType, data: Mapping[str, Any]) -> dict[Channel, Message]:
    budget = Budget()
    title = run_template(notice_type.title, data, budget) if notice_type.title else Rendered([], "")
    sources = {channel: notice_type.body_for(channel) for channel in notice_type.channels}
    bodies = {source: run_template(source, data, budget) for source in set(sources.values())}
    for body in bodies.values():
        words = title.plain + body.plain
        if not words:
            raise Refusal("data: the template renders to an empty message")
        if not is_storable(words):
            raise Refusal("data: the template renders a lone surrogate")
    return {
        channel: _message(channel, title, bodies[source]) for channel, source in sources.items()
    }


def _message(channel: Channel, title: Rendered, body: Rendered) -> Message:
    slack = channel in (Channel.HQ, Channel.SLACK)
    heading, text = _words(title, slack), _words(body, slack)
    if slack or channel is Channel.TEXT:
        lead = f"*{heading}*" if slack and heading else heading
        heading, text = "", f"{lead}\n{text}".strip()
    fitted_heading = shorten(heading, TITLE_BYTES, TITLE_BYTES)
    room = MAX_PAYLOAD_BYTES - len(fitted_heading.encode())
    fitted = shorten(text, _UNITS.get(channel, room), room, slack)
    shortened = title.is_cut or body.is_cut or (fitted_heading, fitted) != (heading, text)
    return Message(fitted_heading or None, fitted, shortened)


def _words(rendered: Rendered, slack: bool) -> str:
    words = slack_text(rendered.parts).strip() if slack else rendered.plain
    return f"{words} {MARK}" if rendered.is_cut else words

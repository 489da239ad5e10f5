"""A request made ready to store: rendered, routed, and waiting only for ids and a time."""

from collections.abc import Mapping
from typing import NamedTuple

from notices.channel import TRAITS, Channel
from notices.errors import Refusal
from notices.rendering import Draft, Render, plain_words
from notices.request import Recipient, Request
from notices.routing import Reach, Resolution, Verdict, route
from notices.settings import NoticeType
from notices.validation import quoted, suggestion
from notices.words import Words


class Plan(NamedTuple):
    request: Request
    type: NoticeType
    words: dict[Channel, Words]
    routes: dict[Recipient, dict[Channel, Resolution]]

    def due_at(self, now: float) -> float:
        return max(now, self.request.send_at.timestamp()) if self.request.send_at else now

    def expires_at(self, now: float) -> float | None:
        if self.request.expires_at:
            return self.request.expires_at.timestamp()
        seconds = self.type.expires_after_seconds
        return seconds and self.due_at(now) + seconds


def plan(request: Request, types: Mapping[str, NoticeType], reach: Reach, render: Render) -> Plan:
    notice_type = types.get(request.type)
    if notice_type is None:
        remedy = "define it under [types] in the config"
        if not types:
            remedy = "no config with [types] was found: run `handbell init` or set HANDBELL_CONFIG"
        hint = suggestion(request.type, types) or f"; {remedy}"
        raise Refusal(f"type: unknown type {quoted(request.type)}{hint}")
    if request.attachments and not any(TRAITS[one].has_parts for one in notice_type.channels):
        carriers = " or ".join(channel for channel in Channel if TRAITS[channel].has_parts)
        raise Refusal(f"attachments: only {carriers} carries them, and the type does not offer it")
    routes = {
        recipient: route(notice_type.channels, request.tenant, recipient, reach)
        for recipient in request.recipients()
    }
    draft = Draft(notice_type, request.data)
    words = {}
    for channel in notice_type.channels:
        if _has_no_use_for_parts(channel, routes):
            words[channel] = plain_words(draft, channel)
        else:
            words[channel] = render(draft, channel)
    return Plan(request=request, type=notice_type, words=words, routes=routes)


def _has_no_use_for_parts(
    channel: Channel, routes: dict[Recipient, dict[Channel, Resolution]]
) -> bool:
    """Parts are large, and can refuse a request. With no address, not even a retry sends them."""
    traits = TRAITS[channel]
    return traits.has_parts and not any(
        resolutions[channel].resolution is Verdict.SELECTED
        or (traits.address and getattr(recipient, traits.address))
        for recipient, resolutions in routes.items()
    )

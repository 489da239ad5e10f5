"""A request made ready to store: rendered, routed, and waiting only for ids and a time."""

from collections.abc import Mapping
from typing import NamedTuple

from notices.channel import Channel
from notices.errors import Refusal
from notices.rendering import Draft, Render
from notices.request import Recipient, Request
from notices.routing import Reach, Resolution, route
from notices.settings import NoticeType
from notices.validation import quoted, suggestion
from notices.words import Words


class Plan(NamedTuple):
    request: Request
    words: dict[Channel, Words]
    routes: dict[Recipient, dict[Channel, Resolution]]
    expires_after: float | None

    def due_at(self, now: float) -> float:
        return max(now, self.request.send_at.timestamp()) if self.request.send_at else now

    def expires_at(self, now: float) -> float | None:
        if self.request.expires_at:
            return self.request.expires_at.timestamp()
        return self.expires_after and self.due_at(now) + self.expires_after


def plan(request: Request, types: Mapping[str, NoticeType], reach: Reach, render: Render) -> Plan:
    notice_type = types.get(request.type)
    if notice_type is None:
        remedy = "define it under [types] in the config"
        if not types:
            remedy = "no config with [types] was found: run `handbell init` or set HANDBELL_CONFIG"
        hint = suggestion(request.type, types) or f"; {remedy}"
        raise Refusal(f"type: unknown type {quoted(request.type)}{hint}")
    routes = {
        recipient: route(notice_type.channels, request.tenant, recipient, reach)
        for recipient in request.recipients()
    }
    draft = Draft(notice_type, request.data)
    words = {channel: render(draft, channel) for channel in notice_type.channels}
    return Plan(request, words, routes, notice_type.expires_after_seconds)

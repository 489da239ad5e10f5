"""A request made ready to store: rendered, routed, and waiting only for ids and a time."""

from typing import NamedTuple

from notices.channel import Channel
from notices.errors import Refusal
from notices.rendering import Message, render
from notices.request import Recipient, Request
from notices.routing import Reach, Resolution, route
from notices.settings import Settings
from notices.validation import quoted, suggestion


class Plan(NamedTuple):
    request: Request
    messages: dict[Channel, Message]
    routes: dict[Recipient, dict[Channel, Resolution]]
    expires_after: float | None

    def due_at(self, now: float) -> float:
        return max(now, self.request.send_at.timestamp()) if self.request.send_at else now

    def expires_at(self, now: float) -> float | None:
        if self.request.expires_at:
            return self.request.expires_at.timestamp()
        return self.expires_after and self.due_at(now) + self.expires_after


def plan(request: Request, settings: Settings, reach: Reach) -> Plan:
    notice_type = settings.types.get(request.type)
    if notice_type is None:
        remedy = "define it under [types] in the config"
        if not settings.types:
            remedy = "no config with [types] was found: run `handbell init` or set HANDBELL_CONFIG"
        hint = suggestion(request.type, settings.types) or f"; {remedy}"
        raise Refusal(f"type: unknown type {quoted(request.type)}{hint}")
    routes = {
        recipient: route(notice_type.channels, request.tenant, recipient, reach)
        for recipient in request.recipients()
    }
    messages = render(notice_type, request.data)
    return Plan(request, messages, routes, notice_type.expires_after_seconds)

"""A request made ready to store: rendered, routed, and waiting only for ids and a time."""

from collections.abc import Mapping
from typing import NamedTuple

from notices.channel import TRAITS, Channel
from notices.errors import Refusal
from notices.notice_type import NoticeType
from notices.rendering import Render, plain_words
from notices.request import Recipient, Request
from notices.routing import Reach, Resolution, Verdict, route
from notices.settings import PeopleSettings
from notices.validation import quoted, suggestion
from notices.words import Words
from notices.writing import Writer


class PlannedNotice(NamedTuple):
    recipient: Recipient
    resolutions: dict[Channel, Resolution]
    words: dict[Channel, Words]  # For each channel that gets a delivery.


class Plan(NamedTuple):
    request: Request
    type: NoticeType
    notices: list[PlannedNotice]

    def due_at(self, now: float) -> float:
        return max(now, self.request.send_at.timestamp()) if self.request.send_at else now

    def expires_at(self, now: float) -> float | None:
        if self.request.expires_at:
            return self.request.expires_at.timestamp()
        seconds = self.type.expires_after_seconds
        return seconds and self.due_at(now) + seconds


def plan(
    request: Request,
    types: Mapping[str, NoticeType],
    defaults: PeopleSettings,
    reach: Reach,
    render: Render,
) -> Plan:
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
    listed = request.listed()
    routes = [route(notice_type.channels, request.tenant, one.recipient, reach) for one in listed]
    writer = Writer(notice_type, request.data, defaults, listed)
    notices = []
    for one, resolutions in zip(listed, routes, strict=True):
        words = {}
        for channel in notice_type.channels:
            if resolutions[channel].resolution is Verdict.UNSUPPORTED:
                continue
            is_plain = _has_no_use_for_parts(channel, one.recipient, resolutions[channel])
            words[channel] = writer.words(one, channel, plain_words if is_plain else render)
        notices.append(PlannedNotice(one.recipient, resolutions, words))
    return Plan(request=request, type=notice_type, notices=notices)


def _has_no_use_for_parts(channel: Channel, recipient: Recipient, resolution: Resolution) -> bool:
    """Parts are large, and can refuse a request. With no address, not even a retry sends them."""
    traits = TRAITS[channel]
    if not traits.has_parts or resolution.resolution is Verdict.SELECTED:
        return False
    return not (traits.address and getattr(recipient, traits.address))

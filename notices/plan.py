"""A request made ready to store: rendered, routed, and waiting only for ids and a time."""

from collections import ChainMap
from typing import Any, NamedTuple

from notices.audience import Audience, Member
from notices.channel import INBOX, TRAITS, Channel
from notices.decision import Decision, Wait, Wishes
from notices.notice_type import NoticeType
from notices.rendering import Render, plain_words
from notices.request import Recipient, Request
from notices.routing import NOT_AVAILABLE, NOT_OFFERED, Resolution, Route, Skip, Verdict
from notices.terms import Terms
from notices.words import Words
from notices.writing import Writer

_NONE_OFFERED = dict.fromkeys(Channel, NOT_OFFERED)
_AT_ONCE = Resolution(Verdict.SELECTED)


class PlannedNotice(NamedTuple):
    recipient: Recipient  # As the request has them.
    resolutions: dict[Channel, Resolution]
    words: dict[Channel, Words]  # For each channel that gets a delivery.
    own_data: dict[str, Any]


class Plan(NamedTuple):
    request: Request
    type: NoticeType
    terms: Terms
    notices: list[PlannedNotice]

    def due_at(self, now: float) -> float:
        return self.request.due_at(now)

    def expires_at(self, now: float) -> float | None:
        if self.request.expires_at:
            return self.request.expires_at.timestamp()
        seconds = self.type.expires_after_seconds
        return seconds and self.due_at(now) + seconds


def plan(audience: Audience, wishes: Wishes, now: float, render: Render) -> Plan:
    request, notice_type, members = audience
    terms, due_at = notice_type.terms(request.type, bool(request.batch)), request.due_at(now)
    writer = Writer(notice_type, request.data, wishes.defaults, [one.listed for one in members])
    notices = []
    for member in members:
        given, listed, routes, unsupported = member
        notice = PlannedNotice(given, _NONE_OFFERED | unsupported, {}, listed.data)
        for channel, route in routes.items():
            timed = _timing(audience, member, channel, wishes)
            goes_at = timed.goes_at(due_at)
            decision = wishes.decide(request.tenant, given, channel, terms, route, goes_at)
            notice.resolutions[channel] = _resolution(decision, timed)
            is_plain = _has_no_use_for_parts(channel, listed.recipient, route)
            notice.words[channel] = writer.words(
                listed, channel, plain_words if is_plain else render
            )
        notices.append(notice)
    return Plan(request=request, type=notice_type, terms=terms, notices=notices)


def _timing(audience: Audience, member: Member, channel: Channel, wishes: Wishes) -> Resolution:
    """Selected, with what it would wait for: the person to read it, and then its digest."""
    request, notice_type, _ = audience
    timed = _AT_ONCE
    if channel in notice_type.unless_read_within_seconds and INBOX in member.routes:
        timed = timed._replace(delay=notice_type.unless_read_within_seconds[channel])
    if notice_type.digest and channel is not INBOX and not request.attachments:
        zone = member.listed.recipient.timezone or wishes.defaults.timezone
        data = ChainMap(member.listed.data, request.data)
        timed = timed._replace(window=notice_type.digest.window_for(data, zone))
    return timed


def _resolution(decision: Decision, timed: Resolution) -> Resolution:
    if isinstance(decision, Skip):
        return Resolution(Verdict.SKIPPED, decision.reason, decision.explanation)
    if isinstance(decision, Wait):
        return _resolution(decision.route, timed._replace(not_before=decision.until))
    return timed._replace(lane=decision.lane, address=decision.address or None)


def _has_no_use_for_parts(channel: Channel, recipient: Recipient, route: Route | Skip) -> bool:
    """Parts are large, and can refuse a request. None are made with no adapter and no address."""
    has_no_adapter = isinstance(route, Skip) and route.reason == NOT_AVAILABLE
    return has_no_adapter and TRAITS[channel].has_parts and not recipient.address_on(channel)

"""A request made ready to store: rendered, routed, and waiting only for ids and a time."""

from typing import NamedTuple

from notices.audience import Audience
from notices.channel import TRAITS, Channel
from notices.decision import Decision, Wait, Wishes
from notices.notice_type import NoticeType
from notices.rendering import Render, plain_words
from notices.request import Recipient, Request
from notices.routing import NOT_AVAILABLE, NOT_OFFERED, Resolution, Route, Skip, Verdict
from notices.terms import Terms
from notices.words import Words
from notices.writing import Writer

_NONE_OFFERED = dict.fromkeys(Channel, NOT_OFFERED)


class PlannedNotice(NamedTuple):
    recipient: Recipient  # As the request has them.
    resolutions: dict[Channel, Resolution]
    words: dict[Channel, Words]  # For each channel that gets a delivery.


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
    terms, due_at = notice_type.terms(request.type), request.due_at(now)
    writer = Writer(notice_type, request.data, wishes.defaults, [one.listed for one in members])
    notices = []
    for given, listed, routes, unsupported in members:
        notice = PlannedNotice(given, _NONE_OFFERED | unsupported, {})
        for channel, route in routes.items():
            decision = wishes.decide(request.tenant, given, channel, terms, route, due_at)
            notice.resolutions[channel] = _resolution(decision)
            is_plain = _has_no_use_for_parts(channel, listed.recipient, route)
            notice.words[channel] = writer.words(
                listed, channel, plain_words if is_plain else render
            )
        notices.append(notice)
    return Plan(request=request, type=notice_type, terms=terms, notices=notices)


def _resolution(decision: Decision) -> Resolution:
    if isinstance(decision, Skip):
        return Resolution(Verdict.SKIPPED, decision.reason, decision.explanation)
    if isinstance(decision, Wait):
        return _resolution(decision.route)._replace(not_before=decision.until)
    return Resolution(Verdict.SELECTED, lane=decision.lane, address=decision.address or None)


def _has_no_use_for_parts(channel: Channel, recipient: Recipient, route: Route | Skip) -> bool:
    """Parts are large, and can refuse a request. None are made with no adapter and no address."""
    has_no_adapter = isinstance(route, Skip) and route.reason == NOT_AVAILABLE
    return has_no_adapter and TRAITS[channel].has_parts and not recipient.address_on(channel)

"""A request's recipients, each with what is stored of them and where they can be reached."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from notices.channel import INBOX, TRAITS, Channel
from notices.errors import Code, Refusal
from notices.notice_type import NoticeType
from notices.people import People, completed, stored_as
from notices.request import Listed, Recipient, Request
from notices.routing import NOT_FOR, NOT_REQUESTED, Reach, Resolution, Route, Skip
from notices.validation import quoted, suggestion

_TO_THE_INBOX = Route()


class Member(NamedTuple):
    given: Recipient  # As the request has them. Only this is stored with the notice.
    listed: Listed  # With what their stored record adds.
    routes: dict[Channel, Route | Skip]
    unsupported: dict[Channel, Resolution]  # The other channels that the type offers.


class Audience(NamedTuple):
    request: Request
    type: NoticeType
    members: list[Member]

    def addresses(self) -> Iterator[str]:
        """Those that could be suppressed."""
        for member in self.members:
            if member.given.kind == "person":
                routes = member.routes.values()
                yield from (one.address for one in routes if isinstance(one, Route) and one.address)


def audience_of(
    request: Request, types: Mapping[str, NoticeType], people: People, reach: Reach
) -> Audience:
    notice_type = _type_of(request, types)
    members = []
    for listed in request.listed():
        given = listed.recipient
        if person := stored_as(given, request.tenant, people):
            listed = listed._replace(recipient=completed(given, person))
        member = Member(given, listed, {}, {})
        for channel in notice_type.channels:
            if given.kind not in TRAITS[channel].reaches:
                member.unsupported[channel] = NOT_FOR[given.kind]
            elif _leaves_out(request.channels, channel) or _leaves_out(listed.channels, channel):
                member.unsupported[channel] = NOT_REQUESTED
            elif channel is INBOX:
                member.routes[channel] = _TO_THE_INBOX
            else:
                member.routes[channel] = reach(channel, request.tenant, listed.recipient)
        members.append(member)
    return Audience(request, notice_type, members)


def _leaves_out(requested: list[Channel] | None, channel: Channel) -> bool:
    return requested is not None and channel not in requested


def _type_of(request: Request, types: Mapping[str, NoticeType]) -> NoticeType:
    notice_type = types.get(request.type)
    if notice_type is None:
        remedy = "define it under [types] in the config"
        if not types:
            remedy = "no config with [types] was found: run `handbell init` or set HANDBELL_CONFIG"
        hint = suggestion(request.type, types) or f"; {remedy}"
        raise Refusal.at("type", f"unknown type {quoted(request.type)}{hint}", Code.UNKNOWN_TYPE)
    if request.attachments and not any(TRAITS[one].has_parts for one in notice_type.channels):
        carriers = " or ".join(channel for channel in Channel if TRAITS[channel].has_parts)
        raise Refusal.at(
            "attachments", f"only {carriers} carries them, and the type does not offer it"
        )
    return notice_type

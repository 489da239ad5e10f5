"""Makes the one notice that carries a window's."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

from notices.channel import Channel
from notices.delivery import Delivery
from notices.errors import Refusal
from notices.notice_type import NoticeType
from notices.plan import Plan, PlannedNotice
from notices.rendering import Render
from notices.request import Listed, Recipient, Request
from notices.routing import NOT_REQUESTED, Resolution, Route, Verdict
from notices.settings import PeopleSettings
from notices.words import Words
from notices.writing import Writer

_ANOTHERS = NOT_REQUESTED._replace(explanation="A digest is for one channel.")


class Gathered(NamedTuple):
    deliveries: Sequence[Delivery]  # In the order that they came due.
    items: list[dict[str, Any]]  # The data of the first of them.
    first_words: Words
    given: Recipient  # As their request has them.
    recipient: Recipient  # With what their stored record adds.
    route: Route


def plan_digest(
    gathered: Gathered, notice_type: NoticeType | None, defaults: PeopleSettings, render: Render
) -> Plan:
    """Raises Refusal if it cannot be rendered."""
    if notice_type is None or notice_type.digest is None:
        raise Refusal("the type has no digest in the config any more")
    first, route = gathered.deliveries[0], gathered.route
    listed = Listed(position=0, recipient=gathered.recipient, data={})
    data = {"count": len(gathered.deliveries), "items": gathered.items}
    words = Writer(notice_type.digest, data, defaults, [listed]).words(
        listed, first.channel, render
    )
    selected = Resolution(Verdict.SELECTED, lane=route.lane, address=route.address)
    notice = PlannedNotice(
        recipient=gathered.given,
        resolutions=dict.fromkeys(Channel, _ANOTHERS) | {first.channel: selected},
        words={first.channel: _from_the_same_sender(words, gathered.first_words)},
        own_data={},
    )
    request = Request.model_construct(
        type=first.terms.type, tenant=first.tenant, to=[], expires_at=_expiry(gathered.deliveries)
    )
    return Plan(request, notice_type, notice_type.terms(request.type), [notice])


def _from_the_same_sender(words: Words, first: Words) -> Words:
    """A tenant's name and postal address belong on its digests too."""
    if not words.parts or not first.parts:
        return words
    parts = replace(
        words.parts,
        from_name=words.parts.from_name or first.parts.from_name,
        reply_to=words.parts.reply_to or first.parts.reply_to,
        footer=words.parts.footer or first.parts.footer,
    )
    return words._replace(parts=parts)


def _expiry(deliveries: Sequence[Delivery]) -> datetime | None:
    """It is of use for as long as any of them is."""
    ends = [one.expires_at for one in deliveries if one.expires_at]
    return datetime.fromtimestamp(max(ends), UTC) if len(ends) == len(deliveries) else None

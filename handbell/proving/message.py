"""The test message, and the destination that a user names for it."""

import json
import time
from dataclasses import replace
from typing import NamedTuple

from actors.service import Service
from channels.proving import SAMPLE
from handbell import intake
from notices.channel import INBOX, TRAITS, Channel
from notices.notice_type import NoticeType
from notices.plan import Plan
from notices.request import parse_request
from notices.times import timestamp
from notices.validation import quoted

NAME = "handbell_check"  # Of its type, and of the person that it goes to.

_TITLE = "Handbell test"
_BODY = "Someone ran handbell check to test this connection. You need do nothing."
# It expires only in case the command is killed. A provider may keep it no longer than this.
_SPARE_SECONDS = 600


class Destination(NamedTuple):
    given: str
    channel: Channel
    to: dict[str, str]


def parse_destination(given: str) -> Destination:
    """Raises ValueError. Where a channel reaches both rooms and people, `@` marks a person."""
    name, _, target = given.partition(":")
    channels = [channel.value for channel in Channel if channel is not INBOX]
    if name not in channels or not target.strip("@ "):
        raise ValueError(
            f"{quoted(given)} must be CHANNEL:ROOM or CHANNEL:ADDRESS, "
            f"where the channel is one of {', '.join(channels)}"
        )
    channel = Channel(name)
    traits = TRAITS[channel]
    if not traits.address or ("room" in traits.reaches and not target.startswith("@")):
        return Destination(given, channel, {"room": target})
    return Destination(given, channel, {"person": NAME, traits.address: target.removeprefix("@")})


def plan(service: Service, destination: Destination, tenant: str, seconds: float) -> Plan:
    """Workers need not know the type, since a delivery is stored with its words and terms.

    It is urgent, to pass queues and quiet hours. It is not required, so every suppression holds.
    """
    is_chat = "room" in TRAITS[destination.channel].reaches
    table = {
        "channels": [destination.channel.value],
        "priority": "urgent",
        "title": _TITLE,
        # The sample shows that data formats nothing, and only a chat has such formatting.
        "body": _BODY + " {{ sample }}" if is_chat else _BODY,
    }
    settings = service.settings.model_copy(
        update={"types": {NAME: NoticeType.model_validate(table)}}
    )
    request = {
        "type": NAME,
        "tenant": tenant,
        "to": [destination.to],
        "data": {"sample": SAMPLE},
        "expires_at": timestamp(time.time() + seconds + _SPARE_SECONDS),
    }
    parsed = parse_request(json.dumps(request).encode())
    return intake.plan_only(replace(service, settings=settings), parsed)

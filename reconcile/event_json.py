"""An event as JSON. The feed's pages and webhooks give the very same."""

import json
from typing import Annotated, Any, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from notices.happening import (
    ADDRESS_SUPPRESSED,
    CONNECTION_FREED,
    CONNECTION_HELD,
    NOTICE_READ,
    PERSON_UPDATED,
    TYPES,
)
from notices.times import Timestamp, timestamp
from storage.feed.reading import FeedEvent

_OF_DELIVERY = ("delivery", "notice", "request", "key", "channel", "reason", "person")
_FIELDS = {
    NOTICE_READ: ("notice", "request", "key", "person"),
    PERSON_UPDATED: ("person",),
    ADDRESS_SUPPRESSED: _OF_DELIVERY,
    CONNECTION_HELD: ("channel", "reason"),
    CONNECTION_FREED: ("channel",),
}


class EventData(TypedDict):
    """Each type of event has those that concern it. An erasure blanks `person` and `key`."""

    delivery: NotRequired[str | None]
    notice: NotRequired[str | None]
    request: NotRequired[str | None]
    key: NotRequired[str | None]
    channel: NotRequired[str]
    reason: NotRequired[str | None]
    person: NotRequired[str | None]
    type: NotRequired[Annotated[str | None, Field(description="The notice's type.")]]
    batch: NotRequired[str | None]
    changed: NotRequired[
        Annotated[list[str], Field(description="`muted`, `quiet_hours` or `unsubscribed`.")]
    ]


class FeedEventJson(TypedDict):
    id: str
    type: Annotated[str, Field(json_schema_extra={"enum": list(TYPES)})]
    timestamp: Timestamp
    tenant: Annotated[str | None, Field(description="Null if it concerns the platform.")]
    data: EventData


def as_json(event: FeedEvent) -> FeedEventJson:
    what = event.what
    known = {
        "delivery": what.delivery_id,
        "notice": what.notice_id,
        "request": what.request_id,
        "key": event.key,
        "channel": what.channel,
        "reason": what.reason,
        "person": what.person,
    }
    data: Any = {field: known[field] for field in _FIELDS.get(what.type, _OF_DELIVERY)}
    return {
        "id": event.id,
        "type": what.type,
        "timestamp": timestamp(what.at),
        "tenant": what.tenant,
        "data": data | json.loads(what.details or "{}"),
    }

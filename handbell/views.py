"""Stored things as the JSON that `--json` and HTTP answer with.

Only a person's own record holds a phone number.
"""

import json
from functools import lru_cache

from handbell import answers
from handbell.explaining.notices import explain_notice
from notices.channel import Channel
from notices.delivery import Delivery, Event
from notices.people import Person
from notices.request import Recipient
from notices.routing import NOT_OFFERED
from notices.status import NoticeStatus
from notices.times import timestamp
from storage.reads.history import Entry
from storage.records import NoticeRecord, RequestRecord, StoredRequest


def request_view(stored: StoredRequest) -> answers.Result:
    notices = [notice_view(stored.request, *notice) for notice in stored.notices]
    return {**minimal_view(stored.request), "notices": notices}


def minimal_view(request: RequestRecord) -> answers.MinimalResult:
    return {
        "id": request.id,
        "key": request.key,
        "tenant": request.tenant,
        "type": request.type,
        "topic": request.topic,
        "created_at": timestamp(request.created_at),
        "batch": request.batch,
        "already_in_batch": request.already_in_batch,
    }


def notice_view(
    request: RequestRecord, notice: NoticeRecord, deliveries: list[Delivery]
) -> answers.Notice:
    routing = channels_view(notice.channels)
    return {
        "id": notice.id,
        "recipient": recipient_view(notice),
        "status": NoticeStatus(notice.status),
        "channels": routing,
        "deliveries": [delivery_view(Entry(delivery, notice, request)) for delivery in deliveries],
        "request": request.id,
        "read_at": timestamp(notice.read_at),
        "explanation": explain_notice(request, notice, deliveries, routing),
    }


@lru_cache(maxsize=256)
def channels_view(stored: str) -> dict[Channel, answers.Resolution]:
    each = dict.fromkeys(Channel, NOT_OFFERED[:3]) | json.loads(stored)
    return {
        channel: {"resolution": resolution, "reason": reason, "explanation": explanation}
        for channel, (resolution, reason, explanation) in each.items()
    }


def delivery_view(entry: Entry) -> answers.Delivery:
    delivery, notice, request = entry
    return {
        "id": delivery.id,
        "notice": notice.id,
        "request": request.id,
        "key": request.key,
        "tenant": delivery.tenant,
        "channel": delivery.channel,
        "status": delivery.status,
        "reason": delivery.reason,
        "attempts": delivery.attempts,
        "reference": delivery.reference,
        "due_at": timestamp(delivery.due_at),
        "retry_of": delivery.retry_of,
        "recipient": recipient_view(notice),
        "expires_at": timestamp(delivery.expires_at),
        "updated_at": timestamp(delivery.updated_at),
        "segments": delivery.segments,
        "type": request.type,
        "priority": delivery.terms.priority,
        "batch": delivery.batch,
        "digest": delivery.digest,
    }


def event_view(event: Event, for_operator: bool) -> answers.Event:
    return {
        "kind": event.kind,
        "at": timestamp(event.at),
        "identity": event.identity,
        "detail": event.detail,
        "attempt": event.attempt,
        "operator": event.operator if for_operator else None,
        "count": event.times,
    }


def recipient_view(whom: NoticeRecord | Recipient) -> answers.Person | answers.Room:
    return {"person": whom.name} if whom.kind == "person" else {"room": whom.name}


def person_view(person: Person) -> answers.StoredPerson:
    return {
        "id": person.id,
        "name": person.name,
        "email": person.email,
        "phone": person.phone,
        "slack_user": person.slack_user,
        "locale": person.locale,
        "timezone": person.timezone,
        "quiet_hours": None if person.quiet_hours is None else list(person.quiet_hours),
        "muted": {category: list(channels) for category, channels in person.muted.items()},
    }

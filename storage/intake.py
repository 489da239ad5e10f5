"""Stores requests, whole or not at all."""

import hashlib
import json
import zlib
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from notices import lifecycle
from notices.channel import INBOX, Channel
from notices.delivery import Delivery, Event
from notices.ids import new_id
from notices.plan import Plan
from notices.request import Recipient, Request
from notices.routing import Resolution, Verdict
from notices.status import NoticeStatus, Status, notice_status
from storage.change import INSERT_DELIVERIES, INSERT_EVENTS, changing_notices
from storage.counters import Tally
from storage.engine import database
from storage.engine.sql import inserting
from storage.models import Notices, Requests
from storage.queue import work
from storage.records import NoticeRecord, RequestRecord, StoredRequest

_TOPIC_LOCK = 2
_TOPIC_LOCKS = 64  # Topics share locks: PostgreSQL's table of them is small.
_INSERT_UNLESS_KEY_IS_TAKEN = inserting(
    Requests,
    RequestRecord._fields,
    "ON CONFLICT (key, tenant) WHERE key IS NOT NULL DO NOTHING RETURNING id",
)
_INSERT_NOTICES = inserting(Notices, NoticeRecord._fields)
_STANDING_NOTICES = """
    SELECT topic_key, id, due_at FROM notices
    WHERE topic_key = ANY(?) AND topic_key IS NOT NULL AND closed_at IS NULL
"""


def store(plans: Sequence[Plan]) -> list[StoredRequest | None]:
    """In one transaction. None stands for a request whose key is taken."""
    topics = [f"{p.request.tenant}/{p.request.topic}" for p in plans if p.request.topic]
    locks = [zlib.crc32(topic.encode()) % _TOPIC_LOCKS for topic in topics]
    with database.transaction():
        clock = ("SELECT epoch_now()", ())
        now = database.execute(*database.exclusive(_TOPIC_LOCK, locks), clock).fetchall()[0][0]
        records = [_request_record(plan.request, now) for plan in plans]
        inserted = _insert_requests(records)
        batch = _Batch(now)
        stored = [
            batch.add(record, plan) if record.id in inserted else None
            for record, plan in zip(records, plans, strict=True)
        ]
        batch.write()
    return stored


def preview(plan: Plan, now: float) -> StoredRequest:
    """What `store` would store."""
    return _Batch(now).add(_request_record(plan.request, now), plan)


def _request_record(request: Request, now: float) -> RequestRecord:
    fingerprint = request.fingerprint() if request.key else None
    return RequestRecord(
        new_id("req"), request.tenant, request.type, request.key, fingerprint, request.topic, now
    )


def _insert_requests(records: list[RequestRecord]) -> set[str]:
    # In key order, so that two batches with keys in common cannot deadlock.
    ordered = sorted(records, key=lambda record: (record.key or "", record.tenant))
    statements = _INSERT_UNLESS_KEY_IS_TAKEN(ordered)
    return {id for statement in statements for (id,) in database.execute(statement).fetchall()}


class _Batch:
    def __init__(self, now: float) -> None:
        self.now = now
        self.notices: list[NoticeRecord] = []
        self.deliveries: list[Delivery] = []
        self.events: list[tuple[object, ...]] = []
        self.tally = Tally()

    def add(self, request: RequestRecord, plan: Plan) -> StoredRequest:
        return StoredRequest(request, [self._notice(request, plan, to) for to in plan.routes])

    def write(self) -> None:
        if not self.notices:
            return
        superseded = self._superseded()
        statements = [
            *_INSERT_NOTICES(self.notices),
            *INSERT_DELIVERIES(self.deliveries),
            *INSERT_EVENTS(self.events),
            *work.queueing(self.deliveries, self.now),
        ]
        if not superseded:
            database.execute(*statements, *self.tally.statements())
            return
        database.execute(*statements)
        with changing_notices(superseded) as change:
            change.tally = self.tally
            change.call_off(NoticeStatus.SUPERSEDED)

    def _notice(
        self, request: RequestRecord, plan: Plan, recipient: Recipient
    ) -> tuple[NoticeRecord, list[Delivery]]:
        id, resolutions = new_id("ntc"), plan.routes[recipient]
        deliveries = [
            self._delivery(id, plan, channel, resolution)
            for channel, resolution in resolutions.items()
            if resolution.resolution is not Verdict.UNSUPPORTED
        ]
        notice = NoticeRecord(
            id,
            request.id,
            request.tenant,
            recipient.kind,
            recipient.name,
            recipient.phone,
            recipient.slack_user,
            topic_key=_topic_key(request, recipient),
            channels=_channels_json(tuple((c, *r[:3]) for c, r in resolutions.items())),
            status=notice_status(NoticeStatus.ROUTED, [(d.status, False) for d in deliveries]),
            due_at=plan.due_at(self.now),
            in_inbox=resolutions[INBOX].resolution is Verdict.SELECTED,
        )
        self.notices.append(notice)
        return notice, deliveries

    def _delivery(
        self, notice_id: str, plan: Plan, channel: Channel, resolution: Resolution
    ) -> Delivery:
        message, due_at = plan.words[channel], plan.due_at(self.now)
        status = lifecycle.first_status(channel, resolution)
        events = [Event(status.value, self.now, resolution.explanation)]
        if message.shortened:
            events.append(Event("shortened", self.now, "The text was cut to fit the channel."))
        delivery = Delivery(
            new_id("dlv"),
            notice_id,
            plan.request.tenant,
            channel,
            message.title,
            message.body,
            first_due_at=due_at,
            expires_at=plan.expires_at(self.now),
            retry_of=None,
            status=status,
            due_at=due_at,
            updated_at=self.now,
            reason=resolution.reason,
            ticket=new_id("tkt") if status is Status.QUEUED else None,
            lane=resolution.lane,
            event_count=len(events),
            address=resolution.address,
        )
        self.deliveries.append(delivery)
        self.events += [(delivery.id, n, *event) for n, event in enumerate(events, start=1)]
        self.tally.add_move(None, delivery, self.now)
        return delivery

    def _superseded(self) -> list[str]:
        """Notices, stored or earlier in this batch, that a later one here replaces."""
        with_topic = [notice for notice in self.notices if notice.topic_key]
        standing: defaultdict[str | None, dict[str, float]] = defaultdict(dict)
        if topic_keys := list({notice.topic_key for notice in with_topic}):
            for topic_key, id, due_at in database.rows(_STANDING_NOTICES, topic_keys):
                standing[topic_key][id] = due_at
        superseded = []
        for notice in with_topic:
            earlier = standing[notice.topic_key]
            for id in [id for id, due_at in earlier.items() if due_at <= notice.due_at]:
                del earlier[id]
                superseded.append(id)
            earlier[notice.id] = notice.due_at
        return superseded


def _topic_key(request: RequestRecord, recipient: Recipient) -> str | None:
    if request.topic is None:
        return None
    whose = json.dumps([request.tenant, request.topic, recipient.kind, recipient.name])
    return hashlib.sha256(whose.encode()).hexdigest()[:32]


@lru_cache(maxsize=256)
def _channels_json(resolutions: tuple[tuple[str | None, ...], ...]) -> str:
    return json.dumps({channel: rest for channel, *rest in resolutions}, separators=(",", ":"))

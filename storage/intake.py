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
from notices.plan import Plan, PlannedNotice
from notices.request import Recipient
from notices.routing import Verdict
from notices.status import NoticeStatus, Status
from notices.words import Words
from storage import request_keys
from storage.change import Change
from storage.engine import database
from storage.engine.sql import inserting
from storage.models import Requests
from storage.records import NoticeRecord, RequestRecord, StoredRequest
from storage.words import NewWords, wiping

_SHORTENED = "The text was cut to fit the channel."
_TOPIC_LOCK = 2
_TOPIC_LOCKS = 64  # Topics share locks: PostgreSQL's table of them is small.
_INSERT_UNLESS_KEY_IS_TAKEN = inserting(
    Requests, (*RequestRecord._fields, "key_digest"), "ON CONFLICT DO NOTHING RETURNING id"
)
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
        records = [_request_record(plan, now) for plan in plans]
        inserted = _insert_requests(records)
        change, words = Change(now), NewWords()
        for record, plan in zip(records, plans, strict=True):
            if record.id in inserted:
                _add(change, words, record, plan)
        _supersede(change)
        change.write(*words.statements())
        if superseded_secrets := _sensitive_and_superseded(change):
            database.execute(*wiping(superseded_secrets))
    notices = _notices_by_request(change)
    return [StoredRequest(one, notices[one.id]) if one.id in inserted else None for one in records]


def preview(plan: Plan, now: float) -> StoredRequest:
    """What `store` would store."""
    change, record = Change(now), _request_record(plan, now)
    _add(change, NewWords(), record, plan)
    change.refresh_notices()
    return StoredRequest(record, _notices_by_request(change)[record.id])


def _request_record(plan: Plan, now: float) -> RequestRecord:
    request = plan.request
    fingerprint = request.fingerprint(plan.terms.is_sensitive) if request.key else None
    return RequestRecord(
        id=new_id("req"),
        tenant=request.tenant,
        type=request.type,
        key=request.key,
        fingerprint=fingerprint,
        topic=request.topic,
        created_at=now,
    )


def _insert_requests(records: list[RequestRecord]) -> set[str]:
    # In key order, so that two batches with keys in common cannot deadlock.
    ordered = sorted(records, key=lambda record: (record.key or "", record.tenant))
    # The digest takes the key also where an erasure has left nothing else of it.
    rows = [(*one, one.key and request_keys.digest_of(one.tenant, one.key)) for one in ordered]
    statements = _INSERT_UNLESS_KEY_IS_TAKEN(rows)
    return {id for statement in statements for (id,) in database.execute(statement).fetchall()}


def _add(change: Change, new_words: NewWords, request: RequestRecord, plan: Plan) -> None:
    ids: dict[Words, str] = {}  # Deliveries that say the same share a row.
    kept: dict[str, Words] = {}
    for planned in plan.notices:
        notice = _notice_record(request, plan, planned)
        change.add_notice(notice)
        for channel, resolution in planned.resolutions.items():
            if resolution.resolution is Verdict.UNSUPPORTED:
                continue
            words = planned.words[channel]
            words_id = ids.setdefault(words, f"{request.id}.{len(ids)}")
            delivery = lifecycle.routed(
                plan, notice.id, channel, resolution, words_id, words.segments, change.now
            )
            explanation = resolution.explanation
            change.save_with(delivery, Event(delivery.status.value, change.now, explanation))
            if words.shortened:
                change.save_with(delivery, Event("shortened", change.now, _SHORTENED))
            if delivery.status is Status.QUEUED or not plan.terms.is_sensitive:
                kept[words_id] = words
    new_words.add(request.id, kept)
    if plan.request.attachments and any(words.parts for words in kept.values()):
        new_words.attach(request.id, [one.attachment() for one in plan.request.attachments])


def _notice_record(request: RequestRecord, plan: Plan, planned: PlannedNotice) -> NoticeRecord:
    recipient, resolutions = planned.recipient, planned.resolutions
    routing = [one[:3] for one in resolutions.values()]  # Without the address and its lane.
    return NoticeRecord(
        id=new_id("ntc"),
        request_id=request.id,
        tenant=request.tenant,
        **recipient._asdict(),
        topic_key=_topic_key(request, recipient),
        channels=_channels_json(tuple(routing)),
        status=NoticeStatus.ROUTED,
        due_at=plan.due_at(request.created_at),
        in_inbox=resolutions[INBOX].resolution is Verdict.SELECTED,
    )


def _supersede(change: Change) -> None:
    """Calls off the notices, stored or new, that a later one among the new replaces."""
    with_topic = [notice for notice in change.new_notices.values() if notice.topic_key]
    if not with_topic:
        return
    standing: defaultdict[str | None, dict[str, float]] = defaultdict(dict)
    topic_keys = list({notice.topic_key for notice in with_topic})
    for topic_key, id, due_at in database.rows(_STANDING_NOTICES, topic_keys):
        standing[topic_key][id] = due_at
    superseded = []
    for notice in with_topic:
        earlier = standing[notice.topic_key]
        for id in [id for id, due_at in earlier.items() if due_at <= notice.due_at]:
            del earlier[id]
            superseded.append(id)
        earlier[notice.id] = notice.due_at
    if stored := [id for id in superseded if id not in change.new_notices]:
        change.lock(stored)
    change.call_off(superseded, NoticeStatus.SUPERSEDED)


def _sensitive_and_superseded(change: Change) -> set[str]:
    """New requests that a later one in the same transaction has already made needless."""
    return {
        change.notice_of(one).request_id
        for one in change.deliveries.values()
        if one.terms.is_sensitive
        and one.status is Status.CANCELLED
        and one.notice_id in change.new_notices
    }


def _notices_by_request(change: Change) -> dict[str, list[tuple[NoticeRecord, list[Delivery]]]]:
    deliveries, notices = defaultdict(list), defaultdict(list)
    for delivery in change.deliveries.values():
        deliveries[delivery.notice_id].append(delivery)
    for notice in change.new_notices.values():
        notices[notice.request_id].append((notice, deliveries[notice.id]))
    return notices


def _topic_key(request: RequestRecord, recipient: Recipient) -> str | None:
    if request.topic is None:
        return None
    whose = json.dumps([request.tenant, request.topic, recipient.kind, recipient.name])
    return hashlib.sha256(whose.encode()).hexdigest()[:32]


@lru_cache(maxsize=256)
def _channels_json(resolutions: tuple[tuple[str | None, ...], ...]) -> str:
    return json.dumps(dict(zip(Channel, resolutions, strict=True)), separators=(",", ":"))

"""Stores requests, whole or not at all."""

import zlib
from collections import defaultdict
from collections.abc import Sequence

from notices.delivery import Delivery
from notices.errors import Conflict
from notices.ids import new_id
from notices.plan import Plan
from notices.request import key_conflict
from notices.status import NoticeStatus, Status
from storage import lock_spaces
from storage.batching import batch_intake, batches
from storage.change import Change
from storage.deleting import request_keys
from storage.engine import database
from storage.engine.sql import inserting
from storage.engine.statement import Prepared
from storage.models import Requests
from storage.new_notices import NewNotices
from storage.records import NoticeRecord, RequestRecord, StoredRequest
from storage.words import wiping

_TOPIC_LOCKS = 64  # Topics share locks: PostgreSQL's table of them is small.
_COLUMNS = (*RequestRecord._fields, "key_digest")
# Rows that were returned but never read would keep SQLite's connection from its next commit.
_INSERT = inserting(Requests, _COLUMNS)
_INSERT_UNLESS_KEY_IS_TAKEN = inserting(Requests, _COLUMNS, "ON CONFLICT DO NOTHING RETURNING id")
_NOW = Prepared("SELECT epoch_now()")
_NOTE_LEFT_OUT = "UPDATE requests SET already_in_batch = ? WHERE id = ?"
_TAKE_BACK = "DELETE FROM requests WHERE id = ?"
_KEEP_NO_NAMES = "UPDATE requests SET key = NULL, topic = NULL WHERE id = ?"
_STANDING_NOTICES = """
    SELECT topic_key, id, due_at FROM notices
    WHERE topic_key = ANY(?) AND topic_key IS NOT NULL AND closed_at IS NULL
"""


def store(plans: Sequence[Plan], is_impatient: bool = False) -> list[StoredRequest | Conflict]:
    """In one transaction."""
    topics = [f"{p.request.tenant}/{p.request.topic}" for p in plans if p.request.topic]
    locks = [
        *(database.impatience() if is_impatient else []),
        *batches.locking(batch_intake.keys_of(plans)),
        *database.exclusive(
            lock_spaces.TOPICS, [zlib.crc32(t.encode()) % _TOPIC_LOCKS for t in topics]
        ),
    ]
    with database.transaction_from(*locks, (_NOW, ())) as clock:
        [(now,)] = clock.fetchall()
        admission, new = batch_intake.Admission(plans, now), NewNotices(Change(now))
        records = [_request_record(plan, now) for plan in plans]
        answers: Sequence[RequestRecord | Conflict]
        if any(one.key or one.batch or one.topic for one in records):
            answers, with_the_rest = _admit(records, plans, admission, new), []
        else:
            # Nothing can refuse these or reads them back, so they need no round trip of their own.
            answers, with_the_rest = records, _INSERT(_rows_of(records))
            for record, plan in zip(records, plans, strict=True):
                new.add(record, plan)
        new.join_open_windows()
        _supersede(new.change)
        new.write(*with_the_rest, *admission.statements())
        if superseded_secrets := _sensitive_and_superseded(new.change):
            database.execute(*wiping(superseded_secrets))
    notices = _notices_by_request(new.change)
    return [
        one if isinstance(one, Conflict) else StoredRequest(one, notices[one.id]) for one in answers
    ]


def preview(plan: Plan, now: float) -> StoredRequest:
    """What `store` would store."""
    change, record = Change(now), _request_record(plan, now)
    NewNotices(change).add(record, plan)
    change.refresh_notices()
    return StoredRequest(record, _notices_by_request(change)[record.id])


def add_digest(change: Change, plan: Plan) -> str:
    """Within the change that cancels what it carries. Returns its notice's id."""
    record, new = _request_record(plan, change.now), NewNotices(change)
    [notice_id] = new.add(record, plan)
    _insert_requests([record])
    database.execute(*new.words.statements())
    return notice_id


def _admit(
    records: Sequence[RequestRecord],
    plans: Sequence[Plan],
    admission: batch_intake.Admission,
    new: NewNotices,
) -> list[RequestRecord | Conflict]:
    """Answers each as if it had come alone, in order, although their keys are all taken first."""
    pairs = list(zip(records, plans, strict=True))
    inserted = _insert_requests([record for record, plan in pairs if not admission.conflict(plan)])
    freed_keys: set[str | None] = set()
    answers: list[RequestRecord | Conflict] = []
    for record, plan in pairs:
        # Asked again, since an earlier one may have opened its batch with another type.
        if conflict := admission.conflict(plan):
            if record.id in inserted:
                database.execute((_TAKE_BACK, [record.id]))
                freed_keys.add(record.key)
            answers.append(conflict)
            continue
        if record.id not in inserted and record.key in freed_keys:
            inserted |= _insert_requests([record])
        is_stored = record.id in inserted
        answers.append(
            _add_newcomers(record, plan, admission, new) if is_stored else key_conflict()
        )
    return answers


def _add_newcomers(
    record: RequestRecord, plan: Plan, admission: batch_intake.Admission, new: NewNotices
) -> RequestRecord:
    newcomers = admission.newcomers(plan)
    admission.record(newcomers, new.add(record, newcomers))
    left_out = len(plan.notices) - len(newcomers.notices)
    return _leaving_out(record, left_out, is_all=not newcomers.notices) if left_out else record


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
        batch=request.batch,
    )


def _insert_requests(records: list[RequestRecord]) -> set[str]:
    statements = _INSERT_UNLESS_KEY_IS_TAKEN(_rows_of(records))
    return {id for statement in statements for (id,) in database.execute(statement).fetchall()}


def _rows_of(records: list[RequestRecord]) -> list[tuple[object, ...]]:
    # In key order, so that two batches with keys in common cannot deadlock.
    ordered = sorted(records, key=lambda record: (record.key or "", record.tenant))
    # The digest takes the key also where an erasure has left nothing else of it.
    return [(*one, one.key and request_keys.digest_of(one.tenant, one.key)) for one in ordered]


def _leaving_out(record: RequestRecord, recipients: int, is_all: bool) -> RequestRecord:
    database.execute((_NOTE_LEFT_OUT, [recipients, record.id]))
    if is_all:  # No one's erasure would find what these say of them.
        database.execute((_KEEP_NO_NAMES, [record.id]))
    return record._replace(already_in_batch=recipients)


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

"""Turns plans into the rows of their notices, deliveries, words and digest items."""

import hashlib
import json
from functools import lru_cache

from notices import lifecycle, new_deliveries
from notices.channel import INBOX, Channel
from notices.delivery import Event
from notices.ids import new_id
from notices.plan import Plan, PlannedNotice
from notices.request import Recipient
from notices.routing import NOT_OFFERED, Verdict
from notices.status import NoticeStatus, Status
from notices.words import Words
from storage.change import Change
from storage.digest_windows import NewItems
from storage.engine import database
from storage.engine.statement import Statement
from storage.records import NoticeRecord, RequestRecord
from storage.words import NewWords

_SHORTENED = "The text was cut to fit the channel."


class NewNotices:
    def __init__(self, change: Change) -> None:
        self.change = change
        self.words = NewWords()
        self._items = NewItems()

    def add(self, request: RequestRecord, plan: Plan) -> list[str]:
        """Returns the notices' ids."""
        change, notice_ids = self.change, []
        ids: dict[Words, str] = {}  # Deliveries that say the same share a row.
        kept: dict[str, Words] = {}
        for planned in plan.notices:
            notice = _notice_record(request, plan, planned)
            change.add_notice(notice)
            notice_ids.append(notice.id)
            for channel, resolution in planned.resolutions.items():
                if resolution.resolution is Verdict.UNSUPPORTED:
                    continue
                words = planned.words[channel]
                words_id = ids.setdefault(words, f"{request.id}.{len(ids)}")
                delivery = new_deliveries.routed(
                    plan, notice.id, channel, resolution, words_id, words.segments, change.now
                )
                explanation = resolution.explanation
                change.save_with(delivery, Event(delivery.status.value, change.now, explanation))
                if words.shortened:
                    change.save_with(delivery, Event("shortened", change.now, _SHORTENED))
                if delivery.status is Status.QUEUED or not plan.terms.is_sensitive:
                    kept[words_id] = words
                if resolution.window:
                    self._items.add(
                        delivery, notice, resolution, plan.request.data, planned.own_data
                    )
        self.words.add(request.id, kept)
        if plan.request.attachments and any(words.parts for words in kept.values()):
            self.words.attach(request.id, [one.attachment() for one in plan.request.attachments])
        return notice_ids

    def join_open_windows(self) -> None:
        for id, closes_at in self._items.closes_of_their_windows().items():
            self.change.save(lifecycle.until_window_closes(self.change.deliveries[id], closes_at))

    def write(self, *first: Statement) -> None:
        self.change.write(*first, *self.words.statements())
        if items := self._items.statements():
            database.execute(*items)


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
        batch=request.batch,
    )


def _topic_key(request: RequestRecord, recipient: Recipient) -> str | None:
    if request.topic is None:
        return None
    whose = json.dumps([request.tenant, request.topic, recipient.kind, recipient.name])
    return hashlib.sha256(whose.encode()).hexdigest()[:32]


@lru_cache(maxsize=256)
def _channels_json(resolutions: tuple[tuple[str | None, ...], ...]) -> str:
    each = zip(Channel, resolutions, strict=True)
    offered = {channel: one for channel, one in each if one != NOT_OFFERED[:3]}
    return json.dumps(offered, separators=(",", ":"))

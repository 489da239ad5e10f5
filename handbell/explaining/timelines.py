"""A delivery's events, with what befell it from outside: pauses, and the retry that replaced it."""

from collections.abc import Iterator

from handbell.explaining.circumstances import Circumstances
from handbell.explaining.reasons import Reader, skip_in_words
from notices import late_word
from notices.channel import QUEUE_OF
from notices.delivery import Delivery, Event
from notices.routing import Skip
from notices.status import NoticeStatus, Status
from storage.records import NoticeRecord

_UNNAMED = "an operator"
_ON_ITS_WAY = (Status.QUEUED, Status.SENDING, Status.SENT)


def timeline(
    delivery: Delivery, notice: NoticeRecord, retry: Delivery | None, circumstances: Circumstances
) -> list[Event]:
    stored = circumstances.events[delivery.id]
    events = list(_without_echoes(stored))
    outside = list(_pauses(delivery, stored, circumstances))
    if retry and (asked := circumstances.events[retry.id]) and len(asked) == retry.event_count:
        outside.append(Event("retried", asked[0].at, operator=asked[0].operator))
    if notice.withdrawn_at and notice.status == NoticeStatus.SUPERSEDED:
        outside.append(Event(NoticeStatus.WITHDRAWN, notice.withdrawn_at))
    for event in outside:
        # The stored ones keep their order, whatever the clock did between them.
        events.insert(sum(one.at <= event.at for one in events), event)
    return [_as_told(event, delivery, circumstances.reader) for event in events]


def adds_to(explanation: str, event: Event) -> bool:
    """Whether its detail is worth showing. A skip's is the explanation's own beginning."""
    is_repeated = event.kind == Status.SKIPPED and explanation.startswith(event.detail or "")
    return bool(event.detail) and not is_repeated


def _without_echoes(events: list[Event]) -> Iterator[Event]:
    """Once it is sent, a report that it is on its way tells the reader nothing."""
    is_sent = False
    for event in events:
        if not (is_sent and event.identity and event.kind in _ON_ITS_WAY and not event.detail):
            yield event
        is_sent = is_sent or event.kind == Status.SENT


def _pauses(
    delivery: Delivery, events: list[Event], circumstances: Circumstances
) -> Iterator[Event]:
    """Those that were in force at some time between its coming due and its last attempt."""
    if delivery.channel not in QUEUE_OF or not events or events[0].kind == Status.SKIPPED:
        return
    if delivery.status is Status.QUEUED:
        waited_until = circumstances.now
    elif delivery.attempt and delivery.status not in (Status.CANCELLED, Status.EXPIRED):
        waited_until = delivery.attempt.tried_at
    else:
        waited_until = delivery.updated_at
    if waited_until < delivery.first_due_at:
        return
    in_force = [(pause, None, None) for pause in circumstances.pauses]
    for pause, lifted_at, lifted_by in [*circumstances.past_pauses(delivery.tenant), *in_force]:
        was_over = lifted_at is not None and lifted_at <= delivery.first_due_at
        covers_it = pause.covers(delivery.tenant, delivery.channel)
        if covers_it and pause.since < waited_until and not was_over:
            detail = "Sending was already paused." if pause.since < events[0].at else None
            yield Event("paused", max(pause.since, events[0].at), detail, operator=pause.operator)
            if lifted_at is not None and lifted_at <= waited_until:
                yield Event("resumed", lifted_at, operator=lifted_by)


def _as_told(event: Event, delivery: Delivery, reader: Reader) -> Event:
    if event.kind == Status.SKIPPED and event.detail:
        skip = Skip(late_word.first_reason(delivery), event.detail)
        event = event._replace(detail=skip_in_words(skip, reader))
    if event.identity:
        cause = f": {event.detail}" if event.detail else ""
        event = event._replace(detail=f"Reported by the provider{cause}")
    if event.operator and reader is Reader.TENANT:
        event = event._replace(operator=_UNNAMED)
    return event

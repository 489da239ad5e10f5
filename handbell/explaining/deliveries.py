"""Says in a sentence or two why a delivery stands as it does, and what to do about it."""

from collections.abc import Sequence

from actors.service import Service
from channels.catalog import DECLARATIONS
from handbell import answers, views
from handbell.explaining.circumstances import Circumstances
from handbell.explaining.reasons import Reader, of_failure, remedy, sentences, skip_in_words
from handbell.explaining.waits import forecast
from notices import late_word
from notices.channel import INBOX, TRAITS
from notices.delivery import (
    DIGESTED,
    READ,
    RESOLVED,
    SEND_AGAIN,
    SENT_AGAIN,
    Delivery,
)
from notices.meaning import Fault
from notices.routing import Skip
from notices.status import CALLED_OFF, CLOSED, NoticeStatus, Status
from notices.times import when
from storage.reads.history import Entry
from storage.records import NoticeRecord

_DOUBTS = {
    "other_credentials": "The credentials have changed since, so the record that can be read "
    "may be another account's.",
    "account_not_recorded": "It is not in the provider's record, but nothing says which account "
    "it went to.",
    "too_long_ago": "It is not in the provider's record, but that may have been trimmed by now.",
    "no_look_up": "Its adapter cannot ask the provider.",
}
_CONTRADICTIONS = {
    Status.DELIVERED: "But the provider has since reported it delivered, so it is never retried.",
    Status.SENT: "But the provider has since reported it sent, so it cannot be retried unless "
    "the provider reports that it failed.",
    Status.FAILED: "But the provider has since reported that it failed. "
    "To send it again, make a new request.",
}


def delivery_in_full(
    service: Service, entry: Entry, reader: Reader = Reader.SHELL
) -> answers.DeliveryInFull:
    """A delivery as it is shown alone."""
    return deliveries_in_full(service, [entry], reader)[0]


def deliveries_in_full(
    service: Service, entries: Sequence[Entry], reader: Reader = Reader.SHELL
) -> list[answers.DeliveryInFull]:
    circumstances = Circumstances(service, reader, [entry.delivery for entry in entries])
    events, for_operator = circumstances.events, reader is not Reader.TENANT
    return [
        {
            **views.delivery_view(entry),
            "events": [
                views.event_view(event, for_operator) for event in events[entry.delivery.id]
            ],
            "explanation": explain(entry.delivery, entry.notice, circumstances),
            "operator": entry.delivery.operator if for_operator else None,
        }
        for entry in entries
    ]


def explain(delivery: Delivery, notice: NoticeRecord, circumstances: Circumstances) -> str:
    if word := late_word.contradiction(delivery):
        return _contradicted(delivery, word)
    standing = _standing(delivery, notice, circumstances)
    if late_reading := _read_too_late(delivery, notice):
        standing = f"{standing} {late_reading}"
    if delivery.when_unsure == SENT_AGAIN and delivery.reason != RESOLVED:
        return f"An earlier attempt may have been sent, so this is a repeat. {standing}"
    return standing


def _standing(delivery: Delivery, notice: NoticeRecord, circumstances: Circumstances) -> str:
    reason, reader = delivery.reason or "", circumstances.reader
    match delivery.status:
        case Status.DELIVERED if reason == RESOLVED:
            return _resolved(delivery)
        case _ if reason == late_word.RETRY_NOT_NEEDED:
            return (
                "This retry was stopped: the provider reported an earlier delivery of the "
                f"message as {delivery.status}."
            )
        case Status.DELIVERED if delivery.channel is INBOX:
            withdrawn_at = circumstances.batch_withdrawn_at(delivery) or notice.withdrawn_at
            return _in_inbox(notice, withdrawn_at, circumstances.now)
        case Status.DELIVERED:
            return "The provider confirmed it."
        case Status.SENT if not TRAITS[delivery.channel].is_polled:
            return "The provider took it. It stays sent unless a report says more."
        case Status.SENT:
            return "The provider took it, and has sent no receipt yet."
        case Status.SENDING:
            lease_ends = when(delivery.latest_attempt.lease_until)
            return f"A worker is sending it, under a lease until {lease_ends}."
        case Status.QUEUED:
            return forecast(delivery, notice, circumstances).words
        case Status.AMBIGUOUS if _will_go_again(delivery, notice, circumstances):
            soon = "soon" if reader is Reader.TENANT else "within lookup_delay_seconds"
            return (
                f"It may have been sent ({reason}). Unless proof comes {soon}, it is sent again, "
                "once, as its type asks."
            )
        case Status.AMBIGUOUS:
            return _in_doubt(delivery, reader)
        case Status.FAILED:
            return _failed(delivery, circumstances)
        case Status.SKIPPED:
            why = skip_in_words(_skip_of(delivery, notice, circumstances), reader)
            return sentences(why, _offer_of_retry(delivery, circumstances))
        case Status.CANCELLED:
            return _cancelled(delivery, notice, reader)
        case Status.EXPIRED:
            return f"Its request expired at {when(delivery.expires_at or 0)}, before it was sent."


def _in_doubt(delivery: Delivery, reader: Reader) -> str:
    by_hand = reader.pick(
        shell=f"If you can tell whether it arrived, run `handbell resolve {delivery.id} "
        "--as delivered` (or `--as failed`).",
        operator="If you can tell whether it arrived, it can be resolved by hand.",
        tenant="If you can tell whether it arrived, ask an operator to resolve it.",
    )
    doubt = f"It may have been sent ({delivery.reason}), so it is not sent again without proof."
    return sentences(doubt, _why_no_proof(delivery, reader), by_hand)


def _why_no_proof(delivery: Delivery, reader: Reader) -> str:
    reason, declared = delivery.reason or "", DECLARATIONS[delivery.channel]
    if meaning := declared.doubts.get(reason):
        return sentences(meaning.cause, remedy(meaning, delivery.channel, reader))
    if reason in _DOUBTS:
        return _DOUBTS[reason]
    said = []
    # The code is the send's, or that of a look-up that the provider refused.
    if meaning := declared.failures.get(reason):
        said += [meaning.cause, remedy(meaning, delivery.channel, reader)]
    if delivery.revisit_at:
        said.append(f"The provider is next asked after {when(delivery.revisit_at)}.")
    return sentences(*said)


def _failed(delivery: Delivery, circumstances: Circumstances) -> str:
    reader, meaning = circumstances.reader, of_failure(delivery.channel, delivery.reason or "")
    if delivery.id not in circumstances.retry_obstacles:
        return sentences(meaning.cause, "A retry has replaced it.")
    said = sentences(meaning.cause, remedy(meaning, delivery.channel, reader))
    if meaning.fault is Fault.REQUEST:
        return said
    match circumstances.retry_obstacles[delivery.id]:
        case Skip() as skip:
            return sentences(said, "A retry would be skipped.", skip_in_words(skip, reader))
        case str(clause):
            return sentences(said, f"It cannot be retried: {clause}.")
    return sentences(said, _offer_of_retry(delivery, circumstances))


def _offer_of_retry(delivery: Delivery, circumstances: Circumstances) -> str | None:
    if not circumstances.can_retry(delivery):
        return None
    return circumstances.reader.pick(
        shell=f"To send it again, run `handbell retry {delivery.id}`.",
        operator="It can be retried.",
        tenant="An operator can retry it.",
    )


def _cancelled(delivery: Delivery, notice: NoticeRecord, reader: Reader) -> str:
    if delivery.reason == DIGESTED:
        step = f"`handbell show {delivery.digest}` says what became of that."
        return sentences(
            "It was gathered into a digest, which goes in its place.",
            step if reader is Reader.SHELL else None,
        )
    if delivery.reason == READ and notice.read_at:
        needless = "tried again" if delivery.attempt else "sent"
        return (
            f"The notice was read at {when(notice.read_at)}, so this fallback was not {needless}."
        )
    return f"Its notice was {delivery.reason} before it was sent."


def _read_too_late(delivery: Delivery, notice: NoticeRecord) -> str | None:
    """A claim and a reading each take their time under the notice's lock, so the order is true."""
    attempt, read_at = delivery.attempt, notice.read_at
    if not delivery.terms.unless_read_seconds or delivery.status in CALLED_OFF:
        return None
    if not attempt or not read_at or read_at < attempt.tried_at:
        return None
    later = "less than a second later" if read_at - attempt.tried_at < 1 else f"at {when(read_at)}"
    return (
        f"Sending began at {when(attempt.tried_at)}, while the notice was unread. "
        f"It was read {later}, too late to stop this fallback."
    )


def _skip_of(delivery: Delivery, notice: NoticeRecord, circumstances: Circumstances) -> Skip:
    """In the words of whoever skipped it: routing, or later the gate or the claim."""
    reason, routed = delivery.reason or "", views.channels_view(notice.channels)[delivery.channel]
    if routed["explanation"] and not delivery.retry_of:
        return Skip(reason, routed["explanation"])
    events = circumstances.events[delivery.id]
    details = (one.detail for one in events if one.kind == Status.SKIPPED and one.detail)
    return Skip(reason, next(details, f"It could not be routed: {reason}."))


def _will_go_again(delivery: Delivery, notice: NoticeRecord, circumstances: Circumstances) -> bool:
    is_wanted = notice.status not in CLOSED and not delivery.has_expired(circumstances.now)
    return bool(
        delivery.when_unsure == SEND_AGAIN
        and is_wanted
        and not circumstances.is_kept_back(delivery)
    )


def _contradicted(delivery: Delivery, word: Status) -> str:
    reason = late_word.first_reason(delivery)
    ending = _resolved(delivery) if reason == RESOLVED else f"It ended {delivery.status}: {reason}."
    return f"{ending} {_CONTRADICTIONS[word]}"


def _resolved(delivery: Delivery) -> str:
    return f"It was in doubt, and an operator resolved it as {delivery.status}."


def _in_inbox(notice: NoticeRecord, withdrawn_at: float | None, now: float) -> str:
    if notice.closed_at is not None and notice.closed_at < notice.due_at:
        return _never_shown(notice.status, notice.closed_at)
    if withdrawn_at is not None and withdrawn_at < notice.due_at:
        return _never_shown(NoticeStatus.WITHDRAWN, withdrawn_at)
    if withdrawn_at is not None:
        return f"It left the inbox when it was withdrawn, at {when(withdrawn_at)}."
    if notice.closed_at is not None:
        return "It was superseded, so the inbox shows it only until its replacement."
    if notice.due_at > now:
        return f"The inbox shows it from {when(notice.due_at)}."
    if notice.archived_at:
        return f"It left the inbox when it was archived, at {when(notice.archived_at)}."
    return "It is in the inbox, " + ("read." if notice.read_at else "unread.")


def _never_shown(how: str, at: float) -> str:
    return f"It was {how} at {when(at)}, before it was due, so the inbox never shows it."

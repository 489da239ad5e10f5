"""Says in a sentence or two why a delivery stands as it does, and what to do about it."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from channels.catalog import DECLARATIONS
from handbell import answers, views
from notices import late_word
from notices.backoff import MAX_ATTEMPTS
from notices.channel import INBOX, TRAITS
from notices.delivery import (
    ANOTHER_TRY,
    EXHAUSTED,
    QUIET_HOURS,
    RESOLVED,
    RESTORED,
    SEND_AGAIN,
    SENT_AGAIN,
    WORDS_WIPED,
    Delivery,
    Event,
)
from notices.destination import may_have_failing_destinations
from notices.flow import Connection, Pause, is_paused
from notices.status import CLOSED, Status
from notices.times import when
from storage import restores, workers
from storage.engine import database
from storage.queue import connections, destinations, pauses
from storage.reads import history
from storage.reads.history import Entry
from storage.records import NoticeRecord

_FAILURES = {
    RESTORED: "The database was restored from a backup, and it may have been sent since. "
    "Retry it if you know that it was not.",
    WORDS_WIPED: "It was in doubt, and then proved not to have been sent. Its type is sensitive, "
    "so its words were gone by then. Make a new request.",
    EXHAUSTED: f"All {MAX_ATTEMPTS} attempts failed. Put the cause right, then retry it.",
}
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


class Circumstances:
    """What explanations depend on beside their delivery, read once for any number of them."""

    def __init__(self, events: Mapping[str, list[Event]] | None = None) -> None:
        self._connections: dict[str, Connection] = {}
        self._events = dict(events or {})

    @cached_property
    def now(self) -> float:
        return database.now()

    @cached_property
    def pauses(self) -> list[Pause]:
        return pauses.current()

    @cached_property
    def has_worker(self) -> bool:
        return bool(workers.live())

    @cached_property
    def restored_at(self) -> float | None:
        return restores.noticed_at()

    def connection(self, name: str) -> Connection:
        if name not in self._connections:
            self._connections |= connections.read([name])
        return self._connections[name]

    def events(self, delivery: Delivery) -> list[Event]:
        if delivery.id not in self._events:
            self._events[delivery.id] = history.events(delivery.id)
        return self._events[delivery.id]

    def is_at_fault(self, delivery: Delivery) -> bool:
        """Whether its destination fails by itself."""
        connection = self.connection(delivery.connection)
        if not may_have_failing_destinations(connection, self.now):
            return False
        failing = destinations.read([(connection.name, delivery.address or "")])
        return any(one.is_at_fault(connection) for one in failing.values())


def delivery_in_full(entry: Entry, for_operator: bool = True) -> answers.DeliveryInFull:
    """A delivery as it is shown alone."""
    return deliveries_in_full([entry], for_operator)[0]


def deliveries_in_full(
    entries: Sequence[Entry], for_operator: bool = True
) -> list[answers.DeliveryInFull]:
    events = history.events_of([entry.delivery.id for entry in entries])
    circumstances = Circumstances(events)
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


def explain(
    delivery: Delivery, notice: NoticeRecord, circumstances: Circumstances | None = None
) -> str:
    if word := late_word.contradiction(delivery):
        return _contradicted(delivery, word)
    standing = _standing(delivery, notice, circumstances or Circumstances())
    if delivery.when_unsure == SENT_AGAIN and delivery.reason != RESOLVED:
        return f"An earlier attempt may have been sent, so this is a repeat. {standing}"
    return standing


def _standing(delivery: Delivery, notice: NoticeRecord, circumstances: Circumstances) -> str:
    reason = delivery.reason or ""
    declared = DECLARATIONS[delivery.channel]
    match delivery.status:
        case _ if reason == RESOLVED:
            return _resolved(delivery)
        case _ if reason == late_word.RETRY_NOT_NEEDED:
            return (
                "This retry was stopped: the provider reported an earlier delivery of the "
                f"message as {delivery.status}."
            )
        case Status.DELIVERED if delivery.channel is INBOX:
            return _in_inbox(notice, circumstances.now)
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
            return _waiting(delivery, circumstances)
        case Status.AMBIGUOUS if _will_go_again(delivery, notice, circumstances):
            return (
                f"It may have been sent ({reason}). Unless proof comes within "
                "`lookup_delay_seconds`, it is sent again, once, as its type asks."
            )
        case Status.AMBIGUOUS:
            asking = f"The provider is next asked after {when(delivery.revisit_at or 0)}."
            obstacle = declared.doubts.get(reason) or _DOUBTS.get(reason, asking)
            return (
                f"It may have been sent ({reason}), so it is not sent again without proof. "
                f"{obstacle} Or look for yourself, and run "
                f"`handbell resolve {delivery.id} --as delivered` (or `--as failed`)."
            )
        case Status.FAILED:
            cause = declared.failures.get(reason) or _FAILURES.get(
                reason, f"The provider did not deliver it: {reason}."
            )
            if delivery.terms.is_sensitive and reason != WORDS_WIPED:
                return f"{cause} Its type is sensitive, so make a new request in place of a retry."
            return cause
        case Status.SKIPPED:
            return _skipped(delivery, notice, circumstances)
        case Status.CANCELLED:
            return f"Its notice was {reason} before it was sent."
        case Status.EXPIRED:
            return f"Its request expired at {when(delivery.expires_at or 0)}, before it was sent."


def _skipped(delivery: Delivery, notice: NoticeRecord, circumstances: Circumstances) -> str:
    """In the words of whoever skipped it: routing, or later the gate or the claim."""
    routed = views.channels_view(notice.channels)[delivery.channel]
    if routed["explanation"] and not delivery.retry_of:
        return routed["explanation"]
    events = circumstances.events(delivery)
    details = (one.detail for one in events if one.kind == Status.SKIPPED and one.detail)
    return next(details, f"It could not be routed: {delivery.reason}.")


def _will_go_again(delivery: Delivery, notice: NoticeRecord, circumstances: Circumstances) -> bool:
    is_wanted = notice.status not in CLOSED and not delivery.has_expired(circumstances.now)
    return bool(
        delivery.when_unsure == SEND_AGAIN
        and is_wanted
        and not _is_kept_back(delivery, circumstances)
    )


def _is_kept_back(delivery: Delivery, circumstances: Circumstances) -> bool:
    return bool(circumstances.restored_at and restores.kept_back_among([delivery.id]))


def _contradicted(delivery: Delivery, word: Status) -> str:
    reason = late_word.first_reason(delivery)
    ending = _resolved(delivery) if reason == RESOLVED else f"It ended {delivery.status}: {reason}."
    return f"{ending} {_CONTRADICTIONS[word]}"


def _resolved(delivery: Delivery) -> str:
    return f"It was in doubt, and an operator resolved it as {delivery.status}."


def _in_inbox(notice: NoticeRecord, now: float) -> str:
    if notice.closed_at is not None and notice.closed_at < notice.due_at:
        return f"It was {notice.status} before it was due, so the inbox never shows it."
    if notice.withdrawn_at is not None:
        return f"It left the inbox when it was withdrawn, at {when(notice.withdrawn_at)}."
    if notice.closed_at is not None:
        return "It was superseded, so the inbox shows it only until its replacement."
    if notice.due_at > now:
        return f"The inbox shows it from {when(notice.due_at)}."
    return "It is in the inbox, " + ("read." if notice.read_at else "unread.")


def _waiting(delivery: Delivery, circumstances: Circumstances) -> str:
    now, connection = circumstances.now, circumstances.connection(delivery.connection)
    if _is_kept_back(delivery, circumstances):
        return (
            "The database was restored from a backup, and it may have been sent since, so it is "
            "kept back. `handbell restored` settles that."
        )
    if delivery.waits_for == QUIET_HOURS and delivery.due_at > now:
        waits = f"It waits for the person's quiet hours to end, at {when(delivery.due_at)}."
        return (
            f"{waits} It will expire before then."
            if delivery.has_expired(delivery.due_at)
            else waits
        )
    if is_paused(circumstances.pauses, delivery.tenant, delivery.channel):
        return "An operator has paused its tenant or channel. `handbell resume` lets it go."
    if connection.held:
        return (
            f"Its connection is held ({connection.held_code}). "
            "It goes when a probe gets through, or the credentials are replaced."
        )
    if circumstances.is_at_fault(delivery):
        return "Calls to its destination keep failing while others succeed, so they are spaced out."
    if delivery.waits_for == ANOTHER_TRY:
        return "A worker could not start it, and it is tried again in a moment."
    if delivery.due_at > now and delivery.attempts:
        return (
            f"Attempt {delivery.attempts} of {MAX_ATTEMPTS} failed ({delivery.reason}). "
            f"The next attempt is at {when(delivery.due_at)}."
        )
    if delivery.due_at > now:
        return f"It is scheduled for {when(delivery.due_at)}."
    if connection.resume_at > now:
        return (
            f"The provider has asked for a wait until {when(connection.resume_at)}. "
            "`handbell resume` ends it sooner."
        )
    if not circumstances.has_worker:
        return "It is due, but no worker is running. Start one with `handbell run`."
    return "It is due, and waits for its turn."

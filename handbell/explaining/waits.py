"""Says what a queued delivery is waiting for, and what will become of it."""

from typing import NamedTuple

from channels.catalog import DECLARATIONS
from handbell.explaining.circumstances import Circumstances
from handbell.explaining.reasons import Reader, remedy, sentences, skip_in_words
from notices.decision import Wait
from notices.delivery import ANOTHER_TRY, DIGEST, NEXT_DAY, QUIET_HOURS, READING, Delivery
from notices.flow import is_paused
from notices.routing import Skip
from notices.status import Status
from notices.terms import Priority
from notices.times import when
from storage.records import NoticeRecord

_UNTIL_A_SET_TIME: dict[str | None, str] = {
    QUIET_HOURS: "It waits for the person's quiet hours to end, at {}.",
    DIGEST: "It waits for a digest, whose window closes at {}.",
    READING: "It is a fallback, and waits until {}.",
    NEXT_DAY: "Its tenant's bulk texts have used their share of the daily limit, so it waits for "
    "the next day, at {}.",
}


class Coming(NamedTuple):
    what: str
    at: float


class Forecast(NamedTuple):
    words: str
    coming: Coming | None = None  # None where nobody can tell when.


def forecast(delivery: Delivery, notice: NoticeRecord, circumstances: Circumstances) -> Forecast:
    if stopped := _stopped(delivery, notice, circumstances):
        return Forecast(stopped)
    now, is_gathered = circumstances.now, delivery.waits_for == DIGEST
    said = _own_wait(delivery, circumstances)
    goes_at = max(delivery.due_at, now)

    resume_at = circumstances.connection(delivery.connection).resume_at
    if resume_at > goes_at and not is_gathered:
        goes_at = resume_at
        said.append(f"The provider has asked for a wait until {when(resume_at)}.")
        said.append(_in_shell("`handbell resume` ends it sooner.", circumstances))
    decision = circumstances.decision_at(delivery, goes_at)
    if isinstance(decision, Wait) and not is_gathered:
        goes_at = decision.until
        said.append(f"The person's quiet hours keep it back until {when(goes_at)}.")

    if delivery.expires_at is not None and delivery.has_expired(goes_at):
        ending = f"It will expire before then, at {when(delivery.expires_at)}, and not be sent."
        return Forecast(sentences(*said, ending), Coming("expires", delivery.expires_at))
    if isinstance(decision, Skip):
        why = skip_in_words(decision, circumstances.reader)
        return Forecast(sentences(*said, "As things stand, it will be skipped.", why))
    if blocked := _blocked(delivery, circumstances):
        if delivery.expires_at is None:
            return Forecast(sentences(*said, blocked))
        ending = f"If it is still waiting at {when(delivery.expires_at)}, it expires."
        return Forecast(sentences(*said, blocked, ending), Coming("expires", delivery.expires_at))
    if goes_at <= now:
        said.append(_due(delivery, circumstances))
        return Forecast(sentences(*said), Coming("due", delivery.due_at))
    if delivery.attempts:
        said.append(f"The next attempt is at {when(goes_at)}.")
    coming = Coming("window closes" if is_gathered else "next attempt", goes_at)
    return Forecast(sentences(*said), coming)


def _stopped(delivery: Delivery, notice: NoticeRecord, circumstances: Circumstances) -> str | None:
    """Why it is going nowhere, though it is still queued."""
    if withdrawn_at := circumstances.batch_withdrawn_at(delivery):
        return _yet_to_end(f"Its batch was withdrawn at {when(withdrawn_at)}", Status.CANCELLED)
    if circumstances.is_kept_back(delivery):
        step = circumstances.reader.pick(
            shell="`handbell restored` settles that.",
            operator="That is settled at the command line.",
            tenant="An operator must settle that.",
        )
        return (
            "The database was restored from a backup, and it may have been sent since, so it is "
            f"kept back. {step}"
        )
    if delivery.has_expired(circumstances.now):
        expired_at = when(delivery.expires_at or 0)
        return _yet_to_end(f"Its request expired at {expired_at}", Status.EXPIRED)
    if delivery.terms.unless_read_seconds and notice.read_at:
        return _yet_to_end("It is a fallback, and the notice has been read", Status.CANCELLED)
    return None


def _yet_to_end(cause: str, ending: Status) -> str:
    return f"{cause}, so it will not be sent. It has yet to be marked as {ending}."


def _own_wait(delivery: Delivery, circumstances: Circumstances) -> list[str]:
    if delivery.due_at <= circumstances.now:
        return []
    if delivery.waits_for in _UNTIL_A_SET_TIME:
        said = [_UNTIL_A_SET_TIME[delivery.waits_for].format(when(delivery.due_at))]
        if delivery.waits_for == NEXT_DAY:
            step = "If the limit has been raised, `handbell resume` ends the wait."
            said.append(_in_shell(step, circumstances))
        if delivery.terms.unless_read_seconds:
            said.append("It is cancelled if the notice is read first.")
        return said
    if delivery.waits_for == ANOTHER_TRY:
        return ["A worker could not start it, and it is tried again in a moment."]
    if not delivery.attempts:
        return [f"It is scheduled for {when(delivery.due_at)}."]
    meaning = DECLARATIONS[delivery.channel].failures.get(delivery.reason or "")
    failed = f"Attempt {delivery.attempts} of {delivery.attempt_limit} failed ({delivery.reason})."
    said = [failed, meaning.cause if meaning else ""]
    if delivery.has_expired(delivery.due_at):
        said.append(f"It cannot be tried again until {when(delivery.due_at)}.")
    return said


def _blocked(delivery: Delivery, circumstances: Circumstances) -> str | None:
    """What keeps it back for a time that nobody knows."""
    reader, connection = circumstances.reader, circumstances.connection(delivery.connection)
    if is_paused(circumstances.pauses, delivery.tenant, delivery.channel):
        step = reader.pick(
            shell="`handbell resume` lets it go.",
            operator="It cannot go until the pause is lifted.",
            tenant="It cannot go until they lift the pause.",
        )
        return f"An operator has paused its tenant or channel. {step}"
    if connection.held:
        meaning = DECLARATIONS[delivery.channel].failures.get(connection.held_code or "")
        return sentences(
            f"Its connection is held ({connection.held_code}).",
            meaning and sentences(meaning.cause, remedy(meaning, delivery.channel, reader)),
            "It goes when a probe gets through, or the credentials are replaced.",
        )
    if circumstances.is_at_fault(delivery):
        return "Calls to its destination keep failing while others succeed, so they are spaced out."
    return None


def _due(delivery: Delivery, circumstances: Circumstances) -> str:
    if not circumstances.has_worker:
        step = _in_shell("Start one with `handbell run`.", circumstances)
        return sentences("It is due, but no worker is running.", step)
    if delivery.waits_for == DIGEST:
        return "Its digest's window is about to close."
    if delivery.terms.priority is Priority.BULK:
        return (
            "It is due, and waits for its turn. It is bulk, so urgent and normal messages go "
            "first, though bulk keeps a tenth of the calls."
        )
    return "It is due, and waits for its turn."


def _in_shell(step: str, circumstances: Circumstances) -> str:
    return step if circumstances.reader is Reader.SHELL else ""

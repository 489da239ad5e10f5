"""Says what a queued delivery is waiting for."""

from handbell.circumstances import Circumstances
from notices.backoff import MAX_ATTEMPTS
from notices.delivery import ANOTHER_TRY, DIGEST, NEXT_DAY, QUIET_HOURS, READING, Delivery
from notices.flow import is_paused
from notices.terms import Priority
from notices.times import when

_UNTIL_A_SET_TIME: dict[str | None, str] = {
    QUIET_HOURS: "It waits for the person's quiet hours to end, at {}.",
    DIGEST: "It waits for a digest, whose window closes at {}.",
    READING: "It is a fallback, and waits until {}.",
    NEXT_DAY: "Its tenant's bulk texts have used their share of the daily limit, so it waits for "
    "the next day, at {}. If the limit has been raised, `handbell resume` ends the wait.",
}
_NO_WORKER = "It is due, but no worker is running. Start one with `handbell run`."


def explain_wait(delivery: Delivery, circumstances: Circumstances) -> str:
    now, connection = circumstances.now, circumstances.connection(delivery.connection)
    if withdrawn_at := circumstances.batch_withdrawn_at(delivery):
        return (
            f"Its batch was withdrawn at {when(withdrawn_at)}, so it will not be sent. "
            "It has yet to be marked as cancelled."
        )
    if circumstances.is_kept_back(delivery):
        return (
            "The database was restored from a backup, and it may have been sent since, so it is "
            "kept back. `handbell restored` settles that."
        )
    if delivery.waits_for in _UNTIL_A_SET_TIME and delivery.due_at > now:
        return _until_a_set_time(delivery)
    if delivery.waits_for == DIGEST:
        return "Its digest's window is about to close." if circumstances.has_worker else _NO_WORKER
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
        return _NO_WORKER
    if delivery.terms.priority is Priority.BULK:
        return (
            "It is due, and waits for its turn. It is bulk, so urgent and normal messages go "
            "first, though bulk keeps a tenth of the calls."
        )
    return "It is due, and waits for its turn."


def _until_a_set_time(delivery: Delivery) -> str:
    sentences = [_UNTIL_A_SET_TIME[delivery.waits_for].format(when(delivery.due_at))]
    if delivery.terms.unless_read_seconds:
        sentences.append("It is cancelled if the notice is read first.")
    if delivery.has_expired(delivery.due_at):
        sentences.append("It will expire before then.")
    return " ".join(sentences)

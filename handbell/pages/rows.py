"""What a row of a list says about a delivery: which message it is, and why it stands so."""

from collections.abc import Sequence
from typing import NamedTuple

from channels.catalog import DECLARATIONS
from handbell.explaining.reasons import in_plain_words
from handbell.pages.wording import WAITS
from notices.delivery import Delivery
from notices.late_word import first_reason
from notices.status import CALLED_OFF, Status
from notices.words import Words
from storage import words
from storage.engine import database

_LONGEST_TITLE = 80


class Row(NamedTuple):
    title: str | None  # None if it is sensitive, or was purged a moment ago.
    why: str
    due_at: float


def of(deliveries: Sequence[Delivery]) -> dict[str, Row]:
    """By delivery."""
    now = database.now()
    said = words.read({one.words_id for one in deliveries if not one.terms.is_sensitive})
    return {
        one.id: Row(
            title=_title(one, said.get(one.words_id)),
            why=_why(one, now),
            due_at=one.due_at if one.status is Status.QUEUED else one.first_due_at,
        )
        for one in deliveries
    }


def _title(delivery: Delivery, said: Words | None) -> str | None:
    if said is None:
        return None
    declared = DECLARATIONS[delivery.channel]
    lines = (said.title or declared.as_typed(declared.title_in(said) or said.body)).splitlines()
    text = " · ".join(" ".join(line.split()) for line in lines if line.strip())
    return text if len(text) <= _LONGEST_TITLE else text[: _LONGEST_TITLE - 1].rstrip(" ·") + "…"


def _why(delivery: Delivery, now: float) -> str:
    if delivery.status is Status.FAILED or delivery.status in CALLED_OFF:
        reason = first_reason(delivery) or delivery.status
        return in_plain_words(delivery.channel, delivery.status, reason)
    if delivery.status is Status.AMBIGUOUS:
        return "It may have been sent."
    if delivery.status is not Status.QUEUED:
        return ""
    if delivery.due_at <= now:
        return "It is due."
    if delivery.waits_for in WAITS:
        return f"It waits for {WAITS[delivery.waits_for]}."
    if delivery.attempts:
        return f"Attempt {delivery.attempts} of {delivery.attempt_limit} failed."
    return "It is scheduled."

"""A provider's word on a delivery that had already ended otherwise.

The status is final, so the word is kept in the reason: `restored` becomes
`restored_but_reported_delivered`. There it shows beside the status, and outlives the events.
"""

from notices.delivery import RESOLVED, Delivery
from notices.outcome import Report
from notices.status import SUCCEEDED, Status

# The reason of a retry that was stopped, since the delivery before it turned out to have gone.
RETRY_NOT_NEEDED = "retry_not_needed"

_BUT = "_but_reported_"
_WORDS = (Status.SENT, Status.DELIVERED, Status.FAILED)
WENT_OUT_ENDINGS = (_BUT + Status.SENT, _BUT + Status.DELIVERED)


def contradiction(delivery: Delivery) -> Status | None:
    """What the provider says became of it, if that is not how it ended."""
    return word_in(delivery.reason or "")


def word_in(reason: str) -> Status | None:
    return next((word for word in _WORDS if reason.endswith(_BUT + word)), None)


def first_reason(delivery: Delivery) -> str:
    """The reason that it ended with."""
    return without_word(delivery.reason or "")


def without_word(reason: str) -> str:
    """The reverse of `spellings`."""
    word = word_in(reason)
    return reason.removesuffix(_BUT + word) if word else reason


def spellings(reason: str) -> list[str]:
    """The reason, and all that late word can make of it."""
    return [reason, *(reason + _BUT + word for word in _WORDS)]


def went_out(delivery: Delivery) -> bool:
    """Whether it was given up on, though the provider says that it has gone."""
    return contradiction(delivery) in SUCCEEDED


def heard(ended: Delivery, report: Report) -> Delivery:
    """The delivery with this report taken into its reason."""
    if ended.status in (Status.FAILED, Status.SKIPPED):
        word = _against_failure(ended, report)
    elif ended.status is Status.DELIVERED and first_reason(ended) == RESOLVED:
        word = _against_success(ended, report)
    else:
        return ended
    if word is contradiction(ended):
        return ended._replace(reference=ended.reference or report.reference)
    return ended._replace(
        reason=first_reason(ended) + (_BUT + word if word else ""),
        reference=report.reference or ended.reference,
    )


def _against_failure(ended: Delivery, report: Report) -> Status | None:
    so_far = contradiction(ended)
    if Status.DELIVERED in (so_far, report.status):
        return Status.DELIVERED
    # Each attempt that reaches the provider has a reference, and a fate, of its own.
    if ended.reference and report.reference not in (None, ended.reference):
        return Status.SENT if report.status is Status.SENT else so_far
    if report.status is Status.FAILED:
        return None
    if report.status is Status.SENT and not _provider_said_failed(ended):
        return Status.SENT
    return so_far


def _provider_said_failed(ended: Delivery) -> bool:
    """Then a `sent` is only out of order. Any other word that gave a reference contradicts it."""
    return not contradiction(ended) and bool(ended.reference or ended.reason == "reported_failed")


def _against_success(ended: Delivery, report: Report) -> Status | None:
    if report.status is Status.DELIVERED:
        return None
    return Status.FAILED if report.status is Status.FAILED else contradiction(ended)

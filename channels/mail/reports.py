"""What a report on a mail can say, whichever relay it comes from."""

import json
import re
from typing import Any

from channels.hook import COMPLAINT, Heard
from channels.mail import bounces
from notices.outcome import Report
from notices.status import Status

FAILED = "failed"

_ATTEMPT = re.compile(r"dlv_[0-9a-f]{24}\.[0-9a-f]{10}")
# Even a delay proves that the relay took the mail, which is all that `sent` says.
_STATUS_OF = {
    "delivered": Status.DELIVERED,
    FAILED: Status.FAILED,
    **dict.fromkeys(
        ("sent", "relayed", "expanded", "delayed", "soft_bounce", "auto_reply", COMPLAINT),
        Status.SENT,
    ),
}


def heard(
    attempt: str | None, kind: str | None, code: str | None = None, reference: str | None = None
) -> Heard:
    """An attempt has one report of each kind, so a second is a repeat, whoever sends it."""
    if not attempt or not kind:
        return Heard()
    report = Report(
        identity=f"{attempt}:{kind}",
        kind=kind,
        status=_STATUS_OF[kind],
        code=code,
        reference=reference,
        blames_sender=code in bounces.SENDERS_FAULTS,
    )
    return Heard(attempt, report)


def attempt_in(*places: str) -> str | None:
    """From the first that holds one, bare or within a Message-ID."""
    return next((found[0] for place in places if (found := _ATTEMPT.search(place))), None)


def is_complaint(feedback_type: str) -> bool:
    """The same format also carries reports that are none."""
    return feedback_type.lower() not in ("not-spam", "auth-failure")


def json_object(given: bytes | str) -> dict[str, Any]:
    """Empty if it is anything else."""
    try:
        document = json.loads(given)
    except (ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}


def at(document: Any, *path: str | int) -> Any:
    """None where the document has another shape."""
    for step in path:
        try:
            document = document[step]
        except (LookupError, TypeError):
            return None
    return document


def text_at(document: Any, *path: str | int) -> str:
    found = at(document, *path)
    return found if isinstance(found, str) else ""

"""Postmark's webhooks."""

from typing import Any

from channels.hook import COMPLAINT, Heard
from channels.mail import bounces
from channels.mail.providers import ATTEMPT_LABEL
from channels.mail.reports import FAILED, attempt_in, heard, text_at

_KINDS = {"Delivery": "delivered", "SpamComplaint": COMPLAINT}
# Postmark calls whatever comes back a bounce. These types do not say that the mail has failed.
_NOT_FAILURES = {
    "Transient": "delayed",
    "DnsError": "soft_bounce",
    "SoftBounce": "soft_bounce",
    "Unknown": "soft_bounce",
    "AutoResponder": "auto_reply",
    "AddressChange": "auto_reply",
    "ChallengeVerification": "auto_reply",
    "SpamComplaint": COMPLAINT,
}
_FAILURES = {
    "BadEmailAddress": bounces.BAD_ADDRESS,
    "ManuallyDeactivated": bounces.SUPPRESSED_BY_RELAY,
    "SpamNotification": bounces.BLOCKED,  # A filter's verdict, and not a person's.
    "VirusNotification": bounces.CONTENT_REFUSED,
    "Blocked": bounces.BLOCKED,
    "DMARCPolicy": bounces.DMARC_FAILED,
    "SMTPApiError": bounces.DROPPED_BY_RELAY,
}


def read(event: dict[str, Any]) -> Heard:
    attempt = attempt_in(text_at(event, "Metadata", ATTEMPT_LABEL))
    record, bounce = text_at(event, "RecordType"), text_at(event, "Type")
    if record != "Bounce":
        return heard(attempt, _KINDS.get(record))
    if bounce == "HardBounce":
        return heard(attempt, FAILED, bounces.code_for(text_at(event, "Details")))
    if bounce in _FAILURES:
        return heard(attempt, FAILED, _FAILURES[bounce])
    return heard(attempt, _NOT_FAILURES.get(bounce))

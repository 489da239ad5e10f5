"""Amazon SES's events, bare or in the envelope that SNS puts around them."""

import re
from typing import Any

from channels.hook import COMPLAINT, Heard
from channels.mail import bounces, mailboxes
from channels.mail.providers import ATTEMPT_LABEL, attempt_in_ses_tag
from channels.mail.reports import FAILED, at, attempt_in, heard, is_complaint, json_object, text_at

# An operator will follow it. The region is spelt out, as other hosts there are anyone's to rent.
_CONFIRMATION_URL = re.compile(
    r"https://sns\.[a-z]{2}(-[a-z]{1,20}){1,3}-[0-9]\.amazonaws\.com/[A-Za-z0-9?=&:%._~/+-]{1,2000}"
)
_MESSAGE_ID = re.compile(r"[0-9A-Za-z-]{1,100}")
_KINDS = {"Send": "sent", "Delivery": "delivered", "DeliveryDelay": "delayed"}
_BOUNCE_CODES = {
    "Suppressed": bounces.SUPPRESSED_BY_RELAY,
    "OnAccountSuppressionList": bounces.SUPPRESSED_BY_RELAY,
    "MailboxFull": bounces.MAILBOX_FULL,
    "MessageTooLarge": bounces.TOO_LARGE,
    "ContentRejected": bounces.CONTENT_REFUSED,
    "AttachmentRejected": bounces.CONTENT_REFUSED,
}


def read(document: dict[str, Any]) -> Heard:
    match document.get("Type"):
        case "SubscriptionConfirmation":
            url = text_at(document, "SubscribeURL")
            return Heard(confirmation_url=url if _CONFIRMATION_URL.fullmatch(url) else None)
        case "Notification":
            event = json_object(text_at(document, "Message"))
            return _from_event(event)._replace(is_confirmed=True)
        case _:
            return _from_event(document)._replace(is_confirmed="mail" in document)


def _from_event(event: dict[str, Any]) -> Heard:
    reference = text_at(event, "mail", "messageId")
    kind, code = _verdict(event)
    return heard(
        _attempt(event), kind, code, reference if _MESSAGE_ID.fullmatch(reference) else None
    )


def _attempt(event: dict[str, Any]) -> str | None:
    """An identity's own notifications have no tags, but can have the mail's first headers."""
    tag = text_at(event, "mail", "tags", ATTEMPT_LABEL, 0)
    headers = at(event, "mail", "headers")
    message_ids = [
        text_at(header, "value")
        for header in (headers if isinstance(headers, list) else [])
        if text_at(header, "name").lower() == "message-id"
    ]
    return attempt_in(attempt_in_ses_tag(tag), *message_ids)


def _verdict(event: dict[str, Any]) -> tuple[str | None, str | None]:
    match text_at(event, "eventType") or text_at(event, "notificationType"):
        case "Bounce":
            return _bounce(event.get("bounce"), text_at(event, "mail", "destination", 0))
        case "Complaint":
            return _complaint(event.get("complaint"))
        case "Reject":
            return FAILED, bounces.CONTENT_REFUSED
        case other:
            return _KINDS.get(other), None


def _bounce(bounce: Any, addressed: str) -> tuple[str, str | None]:
    """SES tells of a transient bounce only once it has given up. But it also calls an auto-reply
    one, and then gives neither a cause nor a failure."""
    recipient = at(bounce, "bouncedRecipients", 0)
    subtype = text_at(bounce, "bounceSubType")
    is_permanent = text_at(bounce, "bounceType") == "Permanent"
    if code := _BOUNCE_CODES.get(subtype):
        return FAILED, code
    if not is_permanent and text_at(recipient, "action") != FAILED:
        return "soft_bounce", None
    status, diagnosis = text_at(recipient, "status"), text_at(recipient, "diagnosticCode")
    # The recipient's server knows better than SES's summary.
    summary = bounces.UNKNOWN_RECIPIENT if subtype == "NoEmail" else ""
    code = bounces.code_for(status, diagnosis, summary)
    is_of_another = mailboxes.are_different(text_at(recipient, "emailAddress"), addressed)
    return FAILED, code if is_permanent and not is_of_another else mailboxes.doubted(code)


def _complaint(complaint: Any) -> tuple[str | None, str | None]:
    if text_at(complaint, "complaintSubType").endswith("SuppressionList"):
        # Nobody complained of this mail: SES kept it back, for a complaint about an earlier one.
        return FAILED, bounces.SUPPRESSED_BY_RELAY
    kind = COMPLAINT if is_complaint(text_at(complaint, "complaintFeedbackType")) else None
    return kind, None

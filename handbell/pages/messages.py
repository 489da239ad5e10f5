"""What deliveries say, loaded for a page to show."""

from collections.abc import Sequence
from typing import NamedTuple

from channels.adapter import Mail
from channels.catalog import DECLARATIONS
from notices.channel import TRAITS
from notices.delivery import Delivery
from notices.words import Words
from storage import words
from storage.reads import attachments
from storage.reads.attachments import Attached
from storage.reads.history import Entry
from storage.records import NoticeRecord


class Message(NamedTuple):
    words: Words
    mail: Mail | None
    attached: Sequence[Attached]


def of_notice(notice: NoticeRecord, deliveries: Sequence[Delivery]) -> dict[str, Message]:
    """By delivery. Without any that is sensitive, or whose request was purged a moment ago."""
    deliveries = [one for one in deliveries if not one.terms.is_sensitive]
    has_parts = any(TRAITS[one.channel].has_parts for one in deliveries)
    said = words.read({one.words_id for one in deliveries}, with_parts=has_parts)
    attached = attachments.of_request(notice.request_id) if has_parts else []
    messages = {}
    for delivery in deliveries:
        if stored := said.get(delivery.words_id):
            declared = DECLARATIONS[delivery.channel]
            typed = stored._replace(body=declared.as_typed(stored.body))
            mail = declared.as_mail(stored, notice.recipient, ()) if declared.as_mail else None
            messages[delivery.id] = Message(typed, mail, attached)
    return messages


def of_entry(entry: Entry) -> Message | None:
    return of_notice(entry.notice, [entry.delivery]).get(entry.delivery.id)

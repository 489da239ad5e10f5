"""Loads what a wave is to say. No earlier stage reads any words."""

from collections.abc import Sequence
from typing import NamedTuple

from channels.adapter import Mail
from channels.catalog import DECLARATIONS
from notices.channel import TRAITS, Channel
from notices.people import People, completed, stored_as
from notices.request import Recipient
from notices.words import Attachment, Words
from storage import words
from storage.reads.history import DeliverySnapshot


class Content(NamedTuple):
    words: Words
    recipient: Recipient
    attachments: Sequence[Attachment] = ()

    def naming(self, tenant: str, people: People) -> "Content":
        """With the stored name, if the request gave none."""
        person = stored_as(self.recipient, tenant, people)
        return self._replace(recipient=completed(self.recipient, person)) if person else self

    def as_mail(self, channel: Channel) -> Mail | None:
        lay_out = DECLARATIONS[channel].as_mail
        return lay_out(self.words, self.recipient, self.attachments) if lay_out else None


def of_wave(wave: Sequence[DeliverySnapshot]) -> dict[str, Content]:
    """By delivery. Without any whose request has been purged."""
    with_parts = {one.notice.request_id for one in wave if TRAITS[one.delivery.channel].has_parts}
    said = words.read({one.delivery.words_id for one in wave}, with_parts=bool(with_parts))
    attachments = words.attachments_of(with_parts) if with_parts else {}
    return {
        delivery.id: Content(
            said[delivery.words_id], notice.recipient, attachments.get(notice.request_id, ())
        )
        for delivery, notice, _, _ in wave
        if delivery.words_id in said
    }

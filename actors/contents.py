"""Loads what a wave is to say. No earlier stage reads any words."""

from collections.abc import Sequence
from typing import NamedTuple

from channels.adapter import Mail
from channels.catalog import DECLARATIONS
from channels.mail.words import with_unsubscribe_link
from notices.channel import TRAITS
from notices.delivery import Delivery
from notices.people import People, completed, stored_as
from notices.request import Recipient
from notices.words import Attachment, Words
from storage import suppressions, words
from storage.access import links
from storage.reads.history import DeliverySnapshot


class Linking(NamedTuple):
    """What the config says of unsubscribe links."""

    public_url: str | None
    locale: str  # For a recipient who has none.


class Content(NamedTuple):
    words: Words
    recipient: Recipient
    attachments: Sequence[Attachment] = ()

    def naming(self, tenant: str, people: People) -> "Content":
        """With the stored name, if the request gave none."""
        person = stored_as(self.recipient, tenant, people)
        return self._replace(recipient=completed(self.recipient, person)) if person else self

    def as_mail(self, delivery: Delivery, linking: Linking) -> Mail | None:
        """As it is sent. No other copy has the unsubscribe link."""
        lay_out, terms = DECLARATIONS[delivery.channel].as_mail, delivery.terms
        if not lay_out:
            return None
        mail = lay_out(self.words, self.recipient, self.attachments)
        if not linking.public_url or terms.is_required or not terms.category:
            return mail
        assert delivery.address  # It has been claimed.
        link = links.Link(
            digest=suppressions.digest_of(delivery.address),
            tenant=delivery.tenant,
            person=self.recipient.name,
            category=terms.category,
            locale=self.recipient.locale or linking.locale,
        )
        return with_unsubscribe_link(mail, links.url_of(link, linking.public_url))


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

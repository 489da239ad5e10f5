"""What a request says on one channel. It is fixed at intake, so every attempt says the same."""

from dataclasses import dataclass
from typing import NamedTuple

MAX_PAYLOAD_BYTES = 8192  # Of a title and a body together.
MAX_PARTS_BYTES = 512 * 1024  # Of all that `Parts` holds.


@dataclass(frozen=True, kw_only=True, repr=False)
class Parts:
    """A mail's words in full. They are never shortened."""

    subject: str
    text: str
    html: str | None = None  # None: the text goes in the layout, when it is sent.
    from_name: str | None = None
    reply_to: str | None = None
    footer: str | None = None

    def size(self) -> int:
        """In bytes, as stored."""
        return _size_of(*vars(self).values())


class Words(NamedTuple):
    title: str | None  # Slack and SMS have no title of their own: it leads the body.
    body: str
    url: str | None = None
    parts: Parts | None = None  # With these, the title and the body are only their beginning.
    literal: str | None = None  # Which of the body's marks came from data, as its channel notes it.
    segments: int | None = None  # What it is billed as. Stored with each delivery.
    shortened: bool = False  # Told in the delivery's events, and not stored with the words.

    def size(self) -> int:
        """In bytes, as stored."""
        own = _size_of(self.title, self.body, self.url, self.literal)
        return own + self.parts.size() if self.parts else own

    def __repr__(self) -> str:
        return "<Words>"


class Attachment(NamedTuple):
    filename: str
    content_type: str
    content: bytes

    def __repr__(self) -> str:
        return "<Attachment>"


def _size_of(*texts: str | None) -> int:
    return sum(len(text.encode()) for text in texts if text)

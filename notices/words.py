"""What a request says on one channel. It is fixed at intake, so every attempt says the same."""

from typing import NamedTuple

MAX_PAYLOAD_BYTES = 8192


class Words(NamedTuple):
    title: str | None  # Slack and SMS have no title of their own: it leads the body.
    body: str
    shortened: bool = False  # Told in the delivery's events, and not stored with the words.

    def __repr__(self) -> str:
        return "<Words>"

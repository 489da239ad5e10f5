"""What the stages ask of either broker."""

from typing import Protocol

from dramatiq import Message


class Broker(Protocol):
    def enqueue(self, message: Message[None]) -> object:
        """Raises Unavailable unless the broker has confirmed it."""

    def depth(self, queue: str, /) -> int:
        """Messages that no consumer holds."""

"""The providers that rows send to. They run in the benchmark's own process, which only waits."""

import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from handbell.standins import SlackStandIn, TwilioStandIn
from handbell.standins.http import Request
from handbell.standins.server import Call, Exchange

_STALLED_SECONDS = 90


class BrokenRound(Exception):
    """The round's figures would mean nothing."""


class Counting(ABC):
    calls: list[Call]

    @abstractmethod
    def arrivals(self) -> list[Any]:
        """The messages that it has stored. Each has the time at which it came."""

    @abstractmethod
    def texts(self) -> list[str]: ...

    def wait_for(self, count: int, meanwhile: Callable[[], object] = lambda: None) -> None:
        """Messages carry their own times, so polling slowly costs no precision."""
        seen, seen_at = 0, time.monotonic()
        while len(self.arrivals()) < count:
            meanwhile()
            if len(self.arrivals()) > seen:
                seen, seen_at = len(self.arrivals()), time.monotonic()
            elif time.monotonic() > seen_at + _STALLED_SECONDS:
                raise BrokenRound(f"messages stopped at {seen:,} of {count:,}")
            time.sleep(0.05)

    def require_once_each(self, texts: Sequence[str]) -> None:
        time.sleep(0.3)  # For a repeat that is on its way.
        expected, arrived = Counter(texts), Counter(self.texts())
        missing, extra = (expected - arrived).total(), (arrived - expected).total()
        other_calls = len(self.calls) - len(self.arrivals())
        if missing or extra or other_calls:
            raise BrokenRound(f"{missing} missing, {extra} extra, {other_calls} other calls")

    def rate(self, since: float | None = None) -> float:
        """Messages a second up to the last one, by default from the first call."""
        last_at: float = self.arrivals()[-1].at
        return len(self.arrivals()) / (last_at - (since or self.calls[0].at))

    def forget(self) -> None:
        self.arrivals().clear()
        self.calls.clear()


class Provider(SlackStandIn, Counting):
    def arrivals(self) -> list[Any]:
        return self.posts

    def texts(self) -> list[str]:
        return [post.text for post in self.posts]

    def _read(self, request: Request) -> Exchange:
        exchange = super()._read(request)
        if attachments := exchange.arguments.get("attachments"):  # Where Apprise puts the text.
            exchange.call = replace(exchange.call, text=attachments[0]["text"])
        return exchange


class TextProvider(TwilioStandIn, Counting):
    def arrivals(self) -> list[Any]:
        return self.messages

    def texts(self) -> list[str]:
        return [message.body for message in self.messages]

"""The Slack that every row posts to. It runs in the benchmark's own process, which only waits."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from handbell.standins import SlackStandIn
from handbell.standins.http import Request
from handbell.standins.server import Exchange

_STALLED_SECONDS = 90


class BrokenRound(Exception):
    """The round's figures would mean nothing."""


class Provider(SlackStandIn):
    def _read(self, request: Request) -> Exchange:
        exchange = super()._read(request)
        if attachments := exchange.arguments.get("attachments"):  # Where Apprise puts the text.
            exchange.call = replace(exchange.call, text=attachments[0]["text"])
        return exchange

    def wait_for(self, count: int, meanwhile: Callable[[], object] = lambda: None) -> None:
        """Posts carry their own times, so polling slowly costs no precision."""
        seen, seen_at = 0, time.monotonic()
        while len(self.posts) < count:
            meanwhile()
            if len(self.posts) > seen:
                seen, seen_at = len(self.posts), time.monotonic()
            elif time.monotonic() > seen_at + _STALLED_SECONDS:
                raise BrokenRound(f"posts stopped at {seen:,} of {count:,}")
            time.sleep(0.05)

    def require_once_each(self, texts: Sequence[str]) -> None:
        time.sleep(0.3)  # For a repeat that is on its way.
        expected, arrived = Counter(texts), Counter(post.text for post in self.posts)
        missing, extra = (expected - arrived).total(), (arrived - expected).total()
        other_calls = len(self.calls) - len(self.posts)
        if missing or extra or other_calls:
            raise BrokenRound(f"{missing} missing, {extra} extra, {other_calls} other calls")

    def rate(self, since: float | None = None) -> float:
        """Posts a second up to the last one, by default from the first call."""
        return len(self.posts) / (self.posts[-1].at - (since or self.calls[0].at))

    def forget(self) -> None:
        self.posts.clear()
        self.calls.clear()

"""The Slack stand-in's memory: one workspace's conversations, searchable by time."""

import hashlib
from bisect import bisect_left, bisect_right
from collections import defaultdict
from operator import itemgetter
from typing import Any

Message = dict[str, Any]

_time_of = itemgetter(0)


class Workspace:
    """Times are whole microseconds, which a float could not hold exactly."""

    def __init__(self, token: str) -> None:
        suffix = hashlib.sha256(token.encode()).hexdigest()[:10].upper()
        self.team_id = f"T{suffix}"
        self.user_id = f"U{suffix}"
        self.bot_id = f"B{suffix}"
        self._conversations: dict[str, list[tuple[int, Message]]] = defaultdict(list)

    def add(self, channel: str, micros: int, message: Message) -> None:
        """Messages must be added in order of time."""
        self._conversations[channel].append((micros, message))

    def page(self, channel: str, after: int, before: int, size: int) -> tuple[list[Message], bool]:
        """The newest messages strictly between two times, and whether older ones remain."""
        entries = self._conversations.get(channel, [])
        low = bisect_right(entries, after, key=_time_of)
        high = bisect_left(entries, before, key=_time_of)
        first = max(low, high - size)
        return [message for _, message in reversed(entries[first:high])], first > low


def format_ts(micros: int) -> str:
    return f"{micros // 1_000_000}.{micros % 1_000_000:06d}"


def parse_ts(ts: str) -> int:
    """Like Slack, read a seventh decimal as a shift of the point, far into the future."""
    seconds, _, fraction = ts.partition(".")
    return int(seconds + fraction.ljust(6, "0"))

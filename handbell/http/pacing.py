"""Slows the answers to callers who showed no key, so that they cannot take the processor.

It is the answer that waits, not the call. So a good key or signature is never held up in a queue
of bad ones, and an answer that waits holds no thread and no database connection.
"""

import asyncio
import math
import time
from collections.abc import Mapping
from typing import Any

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_ANSWERS_A_SECOND = 50
# Every page that shows the bell makes a few small calls that can carry no token.
PAGES_ANSWERS_A_SECOND = 500
_BURST_SECONDS = 2
_LONGEST_WAIT_SECONDS = 2
# A large call counts as several, since it takes longer to read.
_PARSED_BYTES_IN_A_CALL = 4 * 1024
_SKIPPED_BYTES_IN_A_CALL = 1024 * 1024
_HEAVIEST = 16
_PROBES = ("/healthz", "/readyz")


def trust(request: Request) -> None:
    """The call showed a good key, session or signature."""
    request.state.is_trusted = True


def is_trusted(scope: Mapping[str, Any]) -> bool:
    return "is_trusted" in scope["state"]


class Turns:
    def __init__(self, answers_a_second: int = _ANSWERS_A_SECOND) -> None:
        self._answers_a_second = answers_a_second
        self._next_at = -math.inf

    def take(self, calls: int) -> float:
        """Returns the seconds until the turn."""
        now = time.monotonic()
        turn = min(max(self._next_at, now - _BURST_SECONDS), now + _LONGEST_WAIT_SECONDS)
        self._next_at = turn + calls / self._answers_a_second
        return max(turn - now, 0)


class PaceStrangers:
    def __init__(self, app: ASGIApp, turns: Turns) -> None:
        self._app = app
        self._turns = turns
        # Apart, so that a flood elsewhere cannot make a healthy process look dead.
        self._own_turns = dict.fromkeys(_PROBES, Turns())
        self._own_turns["/inbox.js"] = Turns(PAGES_ANSWERS_A_SECOND)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        bytes_read = 0

        async def counting_receive() -> Message:
            nonlocal bytes_read
            message = await receive()
            bytes_read += len(message.get("body", b""))
            return message

        async def send_in_turn(message: Message) -> None:
            if message["type"] == "http.response.start" and not is_trusted(scope):
                turns = self._own_turns.get(scope["path"], self._turns)
                if seconds := turns.take(weight_of(scope, bytes_read)):
                    await asyncio.sleep(seconds)
            await send(message)

        await self._app(scope, counting_receive, send_in_turn)


def weight_of(scope: Scope, bytes_read: int = 0) -> int:
    parsed = len(scope["raw_path"]) + len(scope["query_string"]) + bytes_read
    declared = int(Headers(scope=scope).get("content-length", 0))
    extra = parsed // _PARSED_BYTES_IN_A_CALL + declared // _SKIPPED_BYTES_IN_A_CALL
    return min(1 + extra, _HEAVIEST)

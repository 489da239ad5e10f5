"""The open streams of one process. One task looks for changes on behalf of them all."""

import asyncio
import logging
import resource
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import Context
from math import inf
from typing import TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import HTTPException

from notices.errors import Unavailable
from storage import inbox, inbox_signs
from storage.access import person_tokens
from storage.access.person_tokens import Token
from storage.engine.chunks import chunks
from storage.inbox import Summary

log = logging.getLogger(__name__)

T = TypeVar("T")

MOST_FOR_A_PERSON = 16
_MOST_FOR_A_PROCESS = 5000
_LOOK_SECONDS = 0.2
_READ_AT_ONCE = 100
_COME_BACK = {"Retry-After": "30"}


class Stream:
    """It holds only the latest news, so a slow reader makes nothing pile up."""

    def __init__(self, token: Token) -> None:
        self.token = token
        self.names: set[str] = set()  # Of the signs that concern it, once it has been read.
        self.read_at = -inf  # When it must be read again, if no sign comes first.
        self.has_expired = False
        self._latest: Summary | None = None
        self._has_ended = False
        self._has_news = asyncio.Event()

    async def next(self) -> Summary | None:
        """None at the end."""
        await self._has_news.wait()
        if self._has_ended:
            return None
        self._has_news.clear()
        return self._latest

    def tell(self, summary: Summary) -> None:
        self._latest = summary
        self.read_at = min(summary.next_due_at or inf, self.token.expires_at)
        self._has_news.set()

    def end(self, has_expired: bool) -> None:
        self._has_ended, self.has_expired, self.read_at = True, has_expired, inf
        self._has_news.set()


class Streams:
    def __init__(self) -> None:
        self._open: set[Stream] = set()
        self._of_each: Counter[tuple[str, str]] = Counter()
        self._watcher: asyncio.Task[None] | None = None
        self._is_closed = False
        # Half of the files may go to callers with no key, and those with one need some too.
        open_files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        is_unlimited = open_files == resource.RLIM_INFINITY
        self._room = min(_MOST_FOR_A_PROCESS, inf if is_unlimited else open_files // 3)

    @contextmanager
    def opened(self, token: Token) -> Iterator[Stream]:
        whose = (token.tenant, token.person)
        if self._of_each[whose] >= MOST_FOR_A_PERSON:
            cause = f"a person may hold {MOST_FOR_A_PERSON} streams; close one"
            raise HTTPException(429, cause, _COME_BACK)
        if self._is_closed or len(self._open) >= self._room:
            raise HTTPException(503, "this process can take no more streams", _COME_BACK)
        stream = Stream(token)
        self._open.add(stream)
        self._of_each[whose] += 1
        if self._watcher is None or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch(), context=Context())
        try:
            yield stream
        finally:
            self._open.remove(stream)
            self._of_each[whose] -= 1
            if not self._of_each[whose]:
                del self._of_each[whose]

    def close(self) -> None:
        """Ends them all, or the server would wait for them before it stops."""
        self._is_closed = True
        if self._watcher:
            self._watcher.cancel()
        for stream in self._open:
            stream.end(has_expired=False)

    async def _watch(self) -> None:
        reader, is_failing = inbox_signs.Reader(), False
        thread = CapacityLimiter(1)  # Its own, so that it never waits behind calls.
        while self._open:
            try:
                await self._look(reader, thread)
                is_failing = False
            except Exception as error:
                if not is_failing:
                    is_a_bug = not isinstance(error, Unavailable)
                    log.warning("inbox streams cannot be brought up to date", exc_info=is_a_bug)
                # A new reader has every inbox read again, so no change is lost.
                reader, is_failing = inbox_signs.Reader(), True
            await asyncio.sleep(_LOOK_SECONDS)

    async def _look(self, reader: inbox_signs.Reader, thread: CapacityLimiter) -> None:
        now, names = await _on(thread, reader.news)
        stale = [
            one
            for one in self._open
            if one.read_at <= now or (names and not one.names.isdisjoint(names))
        ]
        for some in chunks(stale, _READ_AT_ONCE):
            found = await _on(thread, _read, [stream.token for stream in some])
            for stream in some:
                if stream.token in found:
                    stream.names, summary = found[stream.token]
                    stream.tell(summary)
                else:
                    stream.end(has_expired=True)


async def _on(thread: CapacityLimiter, function: Callable[..., T], *arguments: object) -> T:
    return await to_thread.run_sync(function, *arguments, limiter=thread, abandon_on_cancel=True)


def _read(tokens: Sequence[Token]) -> dict[Token, tuple[set[str], Summary]]:
    """For each token that is alive, the names of its signs and how its inbox stands."""
    people = defaultdict(set)
    for token in tokens:
        people[token.tenant].add(token.person)
    summaries = {tenant: inbox.summaries(tenant, list(ids)) for tenant, ids in people.items()}
    # Asked last, so that nothing is told that was stored after a token died.
    return {
        token: (_names_for(token), summaries[token.tenant][token.person])
        for token in person_tokens.alive_among(tokens)
    }


def _names_for(token: Token) -> set[str]:
    own = inbox_signs.of_person(token.tenant, token.person)
    return {own, inbox_signs.of_tenant(token.tenant), inbox_signs.EVERYONE}

"""Looks up keys and sessions, without letting wrong ones crowd out those that were good before."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TypeVar, cast

from anyio import CapacityLimiter, to_thread
from starlette.requests import Request

from handbell.http.pacing import trust
from handbell.http.sharing import SharedWork
from notices.errors import Unavailable
from storage.access.keys import Key, authenticate, authenticate_each, digest

T = TypeVar("T")

_THREADS_FOR_UNFAMILIAR = 2
_MOST_WAITING = 2000
_MOST_REMEMBERED = 50_000


class KeyChecks:
    """What it remembers only decides who waits. Every call is checked in the database."""

    def __init__(self) -> None:
        self._familiar: dict[str, None] = {}  # Digests, the longest unused first.
        self._threads = CapacityLimiter(_THREADS_FOR_UNFAMILIAR)
        self._shared = SharedWork("keys", authenticate_each)

    def running(self) -> AbstractContextManager[None]:
        return self._shared.running()

    async def check(
        self, request: Request, look_up: Callable[[str], T | None], secret: str
    ) -> T | None:
        name = digest(secret)
        if name in self._familiar:
            trust(request)  # Already, so that it keeps its connection while it waits for a thread.
            if look_up is authenticate:
                key = cast("T | None", await self._shared.answer(secret))
            else:
                key = await to_thread.run_sync(look_up, secret)
        elif self._threads.statistics().tasks_waiting < _MOST_WAITING:
            key = await to_thread.run_sync(look_up, secret, limiter=self._threads)
        else:
            raise Unavailable("too many keys are waiting to be checked")
        self._familiar.pop(name, None)
        if key:
            trust(request)
            self._familiar[name] = None
            if len(self._familiar) > _MOST_REMEMBERED:
                del self._familiar[next(iter(self._familiar))]
        return key


async def check_key(
    request: Request, look_up: Callable[[str], Key | None], secret: str
) -> Key | None:
    checks: KeyChecks = request.state.key_checks
    return await checks.check(request, look_up, secret)

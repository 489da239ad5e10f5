"""Decides how each posted request is stored: with the others that are waiting, or alone."""

import asyncio
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from weakref import WeakValueDictionary

from anyio import to_thread

from actors.service import Service
from handbell import intake
from handbell.http.sharing import SharedWork
from handbell.intake import Submission
from handbell.shared_intake import SharedIntake
from notices.errors import Refusal, Unavailable
from notices.request import Request

_SMALL_BYTES = 8 * 1024  # So much can be parsed without holding up the server's loop.
_MOST_WAITING_FOR_A_KEY = 1000
# Of the routes' threads. Requests that are slow for one reason leave some for their tenant's
# others, and a tenant leaves some for other tenants.
_THREADS_FOR_ONE_REASON = 2
_THREADS_FOR_A_TENANT = 3


class Submissions:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._intake = SharedIntake(service)
        self._shared = SharedWork("intake", self._intake.submit)
        self._waiting: Counter[str] = Counter()
        self._turns: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()

    def running(self) -> AbstractContextManager[None]:
        return self._shared.running()

    async def submit(
        self, key_id: str, tenant: str | None, body: bytes, parse: Callable[[bytes], Request]
    ) -> Submission:
        """`tenant` is the one that the call names outside its body."""
        with self._place(key_id):
            if len(body) > _SMALL_BYTES:
                return await self._alone(tenant or key_id, "large", lambda: parse(body))
            request = parse(body)
            outcome = await self._shared.answer(request) if self._intake.takes(request) else None
            if isinstance(outcome, Refusal):
                return await self._unless_a_repeat(request, outcome)
            if outcome:
                return Submission(outcome, is_new=True)
            reason = request.batch or request.topic or request.type
            return await self._alone(request.tenant, reason, lambda: request)

    async def _unless_a_repeat(self, request: Request, refusal: Refusal) -> Submission:
        if not request.key:
            raise refusal
        answer = await to_thread.run_sync(intake.repeat_or_refusal, request, refusal)
        if isinstance(answer, Refusal):
            raise answer
        return answer

    async def _alone(self, tenant: str, reason: str, parse: Callable[[], Request]) -> Submission:
        async with (
            self._turns.setdefault((tenant, reason), asyncio.Semaphore(_THREADS_FOR_ONE_REASON)),
            self._turns.setdefault(tenant, asyncio.Semaphore(_THREADS_FOR_A_TENANT)),
        ):
            return await to_thread.run_sync(lambda: intake.submit(self._service, parse()))

    @contextmanager
    def _place(self, key_id: str) -> Iterator[None]:
        if self._waiting[key_id] >= _MOST_WAITING_FOR_A_KEY:
            raise Unavailable("too many of this key's requests are waiting to be stored")
        self._waiting[key_id] += 1
        try:
            yield
        finally:
            self._waiting[key_id] -= 1
            if not self._waiting[key_id]:
                del self._waiting[key_id]

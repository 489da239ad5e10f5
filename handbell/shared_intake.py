"""Stores unrelated callers' requests in one transaction, so that none suffers for another."""

import time
from collections.abc import Sequence

from actors.service import Service
from handbell import intake
from notices.errors import Contended, Refusal, Unavailable
from notices.plan import Plan
from notices.request import Request
from storage.intake import store
from storage.records import StoredRequest

_MOST_RECIPIENTS = 10
_SLOW_SECONDS = 0.005
# A tenant's type that was twice slow to render stays out for this many times as long as it took.
_TIMES_AS_LONG = 20

# None says that nothing of the request was stored, and that it must be submitted alone.
Outcome = StoredRequest | Refusal | None
_Kind = tuple[str, str]  # A tenant and a type.


class SharedIntake:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._slow_until: dict[_Kind, float] = {}
        self._suspect_until: dict[_Kind, float] = {}

    def takes(self, request: Request) -> bool:
        """A batch or a topic has a lock, which another may hold for long."""
        if request.batch or request.topic or len(request.to) > _MOST_RECIPIENTS:
            return False
        return time.monotonic() >= self._slow_until.get((request.tenant, request.type), 0)

    def submit(self, requests: Sequence[Request]) -> list[Outcome]:
        """For one thread at a time. A refusal may yet prove to be of a repeat."""
        try:
            intake.look_for_a_restore()
            plans = self._plans(requests)
            good = [one for one in plans if isinstance(one, Plan)]
            stored = store(good, is_impatient=True) if good else []
        except Exception as error:
            if isinstance(error, Unavailable) and not isinstance(error, Contended):
                raise  # The commit may have gone through, so a second try could store them twice.
            return [None] * len(requests)  # The one that caused it will meet it again.
        pairs = zip(good, stored, strict=True)
        intake.warn_of_skips([plan for plan, one in pairs if isinstance(one, StoredRequest)])
        each_stored = iter(stored)
        return [next(each_stored) if isinstance(one, Plan) else one for one in plans]

    def _plans(self, requests: Sequence[Request]) -> list[Plan | Refusal | None]:
        plans: list[Plan | Refusal | None] = []
        for request, plan in zip(requests, intake.planners(self._service, requests), strict=True):
            began_at = time.thread_time()
            plans.append(plan() if self.takes(request) else None)
            if (seconds := time.thread_time() - began_at) > _SLOW_SECONDS:
                self._note_slow(request, seconds)
        return plans

    def _note_slow(self, request: Request, seconds: float) -> None:
        """Once may be chance: a template was compiled, or garbage was collected."""
        now, kind = time.monotonic(), (request.tenant, request.type)
        until = {kind: now + seconds * _TIMES_AS_LONG}
        if now < self._suspect_until.get(kind, 0):
            self._slow_until = _still_to_come(self._slow_until, now) | until
        self._suspect_until = _still_to_come(self._suspect_until, now) | until


def _still_to_come(times: dict[_Kind, float], now: float) -> dict[_Kind, float]:
    return {kind: until for kind, until in times.items() if until > now}

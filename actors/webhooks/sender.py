"""Every worker has a sender for each webhook. The one that has the lease sends."""

import secrets
import time
from threading import Lock

from actors.service import Service
from actors.webhooks.breaker import Breaker
from actors.webhooks.calls import Callers
from actors.webhooks.ledger import Ledger
from actors.webhooks.turn import Turn
from channels.webhook import Endpoint
from storage.feed import reading
from storage.webhooks import places

# Short, since a lease that is lost too soon only repeats some events.
_LONGEST_LEASE_SECONDS = 15
_BUSY_SECONDS = 0.1
_IDLE_SECONDS = 0.5
_STANDBY_SECONDS = 1.0
_DRAIN_SECONDS = 2


class Sender:
    def __init__(self, service: Service, name: str) -> None:
        self.name = name
        self._webhook, self._settings = service.settings.webhooks[name], service.settings.delivery
        endpoint = Endpoint(name, self._webhook, service.environment)
        self._callers = Callers(endpoint, self._settings.call_timeout_seconds)
        self._lease_seconds = min(self._settings.lease_seconds, _LONGEST_LEASE_SECONDS)
        self._holder = secrets.token_hex(8)
        self._turn: Turn | None = None
        self._era = ""
        self._renew_at = 0.0
        self._stepping = Lock()

    def step(self) -> float:
        """Returns the seconds until the next."""
        with self._stepping:
            turn = self._turn = self._turn or self._take_turn()
            if not turn:
                return _STANDBY_SECONDS
            end = reading.head()
            turn.collect()
            # After a restore, what is in memory may be of other events than the database's.
            if end.era != self._era or not self._save(turn):
                self._turn = None
                return _BUSY_SECONDS
            if turn.send_some(end):
                return 0
            return _BUSY_SECONDS if turn.is_busy() else _IDLE_SECONDS

    def finish(self) -> None:
        """Calls that outlast a short wait are made again by the next holder."""
        self._callers.close()
        if self._turn and self._stepping.acquire(blocking=False):
            self._turn.collect(_DRAIN_SECONDS)
            self._turn.save()
            places.release(self.name, self._holder)

    def _take_turn(self) -> Turn | None:
        place = places.take(self.name, self._holder, self._lease_seconds)
        if place is None:
            return None
        self._era, self._renew_at = reading.head().era, 0
        breaker = Breaker(self._settings, place.down_code)
        ledger = Ledger(self.name, self._holder, self._settings, place)
        return Turn(self.name, self._webhook.events, self._callers, breaker, ledger)

    def _save(self, turn: Turn) -> bool:
        now = time.monotonic()
        if not turn.has_news() and now < self._renew_at:
            return True
        is_held = turn.save()
        self._renew_at = now + self._lease_seconds / 3
        return is_held


def senders_for(service: Service) -> list[Sender]:
    """Call it before the worker does anything, so that a new webhook misses none of that."""
    senders = [Sender(service, name) for name in service.settings.webhooks]
    for sender in senders:
        places.register(sender.name)
    if senders:
        places.forget_unused(but=service.settings.webhooks)
    return senders

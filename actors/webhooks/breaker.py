"""Tells an endpoint that is down from events that it will not take, and paces the probes."""

import time

from actors.webhooks.calls import Call
from channels.webhook import Failure
from notices.backoff import retry_wait
from notices.settings import DeliverySettings

EVENTS_TO_BE_DOWN = 5

_FIRST_PROBE_SECONDS = 1
_LONGEST_PROBE_SECONDS = 10


class Breaker:
    def __init__(self, settings: DeliverySettings, down_code: str | None) -> None:
        self.down_code = down_code
        self._settings = settings
        self._failed: set[int] = set()  # Positions, since an event was last accepted.
        self._newest_accepted = 0
        self._probes = 0
        self._probe_at = 0.0
        self._probing: int | None = None

    def may_probe(self) -> bool:
        """One at a time. Calls from before may still hang, and are not waited for."""
        return self._probing is None and time.monotonic() >= self._probe_at

    def note_probe(self, call: Call) -> None:
        self._probing = call.event.position
        self._probes += 1

    def note_accepted(self, call: Call) -> None:
        self.down_code, self._probes, self._probing = None, 0, None
        self._failed.clear()
        self._newest_accepted = max(self._newest_accepted, call.event.position)

    def note_failed(self, call: Call, failure: Failure) -> None:
        if call.event.position == self._probing:
            self._probing = None
        # An event is itself suspect if it has failed before, or a later one was accepted.
        is_suspect = call.retry or call.event.position < self._newest_accepted
        if not self.down_code and (failure.blames_endpoint or not is_suspect):
            self._failed.add(call.event.position)
        if self.down_code or len(self._failed) >= EVENTS_TO_BE_DOWN:
            self.down_code = failure.code
            base = min(self._settings.retry_base_seconds, _FIRST_PROBE_SECONDS)
            cap = min(self._settings.retry_cap_seconds, _LONGEST_PROBE_SECONDS)
            wait = retry_wait(self._probes + 1, base, cap, asked_wait(failure, self._settings))
            self._probe_at = time.monotonic() + wait


def asked_wait(failure: Failure, settings: DeliverySettings) -> float:
    return min(failure.retry_after or 0, settings.retry_cap_seconds)

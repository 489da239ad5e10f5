"""What has become of a webhook's events, until it is saved together with the position."""

import logging

from actors.webhooks.breaker import asked_wait
from actors.webhooks.calls import Call
from channels.webhook import Failure
from notices.backoff import JITTER, MAX_ATTEMPTS, retry_wait
from notices.settings import DeliverySettings
from storage import counters
from storage.engine import database
from storage.webhooks import places, retries
from storage.webhooks.places import Place
from storage.webhooks.retries import Retry
from storage.webhooks.standing import GIVEN_UP

log = logging.getLogger(__name__)

RETRY_SECONDS = 3 * 86400


class Ledger:
    def __init__(self, name: str, holder: str, settings: DeliverySettings, place: Place) -> None:
        self.saved = place
        self._name, self._holder, self._settings = name, holder, settings
        self._clear()

    def has_news(self) -> bool:
        return bool(self._has_accepted or self._failures or self._ended or self._deleted)

    def note_accepted(self, call: Call, was_down: bool) -> None:
        self._has_accepted = True
        self._was_down |= was_down
        if call.retry:
            self._ended.append(call.retry.position)

    def note_failed(self, call: Call, failure: Failure) -> None:
        self._failures.append((call, failure))

    def note_unwanted(self, retry: Retry) -> None:
        self._ended.append(retry.position)

    def note_deleted(self, events: int, retry: Retry | None = None) -> None:
        self._deleted += events
        if retry:
            self._ended.append(retry.position)

    def save(self, place: Place) -> bool:
        """False if the lease is lost. Whoever has it now sends these events again."""
        with database.transaction():
            if not places.move(self._name, self._holder, self.saved, place):
                return False
            now = database.now()
            failed = {call.event.id: self._retry(call, why, now) for call, why in self._failures}
            given_up = {id: one for id, one in failed.items() if _is_exhausted(one, now)}
            ended = self._ended + [one.position for one in given_up.values()]
            in_outage = [one.position for one in failed.values()] if place.down_code else []
            longest_wait = self._settings.retry_cap_seconds * (1 + JITTER)
            tally = counters.Tally()
            if given_up or self._deleted:
                tally.add(GIVEN_UP, self._name, amount=len(given_up) + self._deleted)
            database.execute(
                *retries.storing(self._name, failed.values()),
                *retries.deleting(self._name, ended),
                *([retries.recovering(self._name, self._was_down)] if self._has_accepted else []),
                *retries.awaiting_recovery(self._name, in_outage),
                retries.bringing_back(self._name, now + longest_wait),
                *tally.statements(),
            )
        self._log(place, failed, given_up)
        self.saved = place
        self._clear()
        return True

    def _retry(self, call: Call, failure: Failure, now: float) -> Retry:
        settings = self._settings
        attempts = call.retry.attempts + 1 if call.retry else 1
        base, cap = settings.retry_base_seconds, settings.retry_cap_seconds
        due_at = now + retry_wait(attempts, base, cap, asked_wait(failure, settings))
        first_failed_at = call.retry.first_failed_at if call.retry else now
        return Retry(call.event.position, attempts, first_failed_at, due_at, failure.code)

    def _log(self, place: Place, failed: dict[str, Retry], given_up: dict[str, Retry]) -> None:
        about = {"stage": "webhook", "webhook": self._name}
        for id, retry in failed.items():
            fields = {**about, "event": id, "code": retry.code, "attempts": retry.attempts}
            if id in given_up:
                log.error("gave up an event", extra=fields)
            else:
                log.info("an event was not accepted", extra=fields)
        if self._deleted:
            fields = {**about, "events": self._deleted}
            log.error("gave up events that were deleted before they were accepted", extra=fields)
        if place.down_code and not self.saved.down_code:
            log.warning("the endpoint is down", extra={**about, "code": place.down_code})
        elif self.saved.down_code and not place.down_code:
            log.info("the endpoint is back", extra=about)

    def _clear(self) -> None:
        self._has_accepted = self._was_down = False
        self._failures: list[tuple[Call, Failure]] = []
        self._ended: list[int] = []
        self._deleted = 0


def _is_exhausted(retry: Retry, now: float) -> bool:
    """The attempts count too, so that a clock that leaps cannot end it at its second failure."""
    return now - retry.first_failed_at >= RETRY_SECONDS and retry.attempts >= MAX_ATTEMPTS

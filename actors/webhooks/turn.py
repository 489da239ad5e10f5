"""One worker's turn at a webhook, for as long as it has the lease. One thread runs it."""

import time
from collections import deque
from queue import Empty

from actors.webhooks.breaker import Breaker
from actors.webhooks.calls import AT_ONCE, Answers, Call, Callers
from actors.webhooks.ledger import Ledger
from notices.settings import TEN_YEARS
from storage.feed import reading
from storage.feed.reading import Cursor
from storage.webhooks import retries
from storage.webhooks.places import Place

# An event that has not left this soon after it was read is read again, so that an erasure holds.
_FRESH_SECONDS = 0.25
_MOST_READ = 500
_POSITIONS_SEARCHED = 20_000
# Retries that hang leave the other calls to new events.
_RETRIES_AT_ONCE = AT_ONCE // 2


class Turn:
    def __init__(
        self, name: str, types: list[str], callers: Callers, breaker: Breaker, ledger: Ledger
    ) -> None:
        self._name, self._types = name, types
        self._callers, self._breaker, self._ledger = callers, breaker, ledger
        self._begun_up_to = ledger.saved.position
        self._under_way: dict[int, Call] = {}
        self._retries_under_way = 0
        self._answers = Answers()
        self._last_tried_ahead = 0
        self._accepted_ahead: set[int] = set()
        self._to_read = AT_ONCE

    def send_some(self, end: Cursor) -> bool:
        """Call it just after a `save`. Returns whether there is more to do at once."""
        if not self._breaker.down_code:
            return self._flow(end)
        if len(self._under_way) < AT_ONCE and self._breaker.may_probe():
            self._probe(end)
        return self._collect_one(time.monotonic() + _FRESH_SECONDS)

    def collect(self, within_seconds: float = 0) -> None:
        ends = time.monotonic() + within_seconds
        while self._collect_one(ends):
            pass

    def is_busy(self) -> bool:
        return bool(self._under_way) or self.has_news()

    def has_news(self) -> bool:
        return self._ledger.has_news() or self._place() != self._ledger.saved

    def save(self) -> bool:
        """False if the lease is lost."""
        return self._ledger.save(self._place())

    def _place(self) -> Place:
        """It stays before any first attempt that is under way, in case this process dies."""
        firsts = [at for at, call in self._under_way.items() if not call.retry]
        position = min([self._begun_up_to, *(at - 1 for at in firsts)])
        return Place(position, self._breaker.down_code)

    def _flow(self, end: Cursor) -> bool:
        again = deque(self._due_retries(self._to_read))
        new, read_up_to = self._new_events(end, self._to_read)
        found, stale_at = len(again) + len(new), time.monotonic() + _FRESH_SECONDS
        while (again or new) and not self._breaker.down_code and time.monotonic() < stale_at:
            has_room = len(self._under_way) < AT_ONCE
            if has_room and again and self._retries_under_way < _RETRIES_AT_ONCE:
                self._begin(again.popleft())
            elif has_room and new:
                self._begin(new.popleft())
            elif has_room and read_up_to < end.position:
                break  # Only retries are left, and new events must not wait for them.
            else:
                self._collect_one(stale_at)
        if not new:
            self._begun_up_to = read_up_to
        was_full = found >= self._to_read
        # So that a slow endpoint does not have hundreds read for each that it takes.
        self._to_read = min(AT_ONCE + 2 * (found - len(again) - len(new)), _MOST_READ)
        return bool(again or new) or was_full or read_up_to < end.position

    def _probe(self, end: Cursor) -> None:
        """The newest event goes first: those in line may all be of a kind that it refuses."""
        new, read_up_to = self._new_events(end, 1)
        if not new:
            self._begun_up_to = read_up_to
        after = max(read_up_to, self._last_tried_ahead, end.position - _POSITIONS_SEARCHED)
        if newest := reading.newest_of_types(self._types, after, end.position):
            self._last_tried_ahead = newest.position
            calls = [Call(newest, is_ahead=True)]
        else:
            calls = list(new) or self._due_retries(1, within_seconds=TEN_YEARS)
        if calls:
            self._breaker.note_probe(calls[0])
            self._begin(calls[0])

    def _new_events(self, end: Cursor, limit: int) -> tuple[deque[Call], int]:
        """With the position up to which there are no others."""
        after = self._begun_up_to
        if after >= end.position:
            return deque(), after
        up_to = min(end.position, after + _POSITIONS_SEARCHED)
        events = reading.of_types(self._types, after, up_to, limit)
        # After the read, or events could be deleted unnoticed between the two.
        if (last_deleted := reading.last_deleted(end)) > after:
            self._ledger.note_deleted(last_deleted - after)
            self._begun_up_to = last_deleted
            return deque(), last_deleted
        calls = deque(Call(one) for one in events if one.position not in self._accepted_ahead)
        self._accepted_ahead = {at for at in self._accepted_ahead if at > after}
        return calls, events[-1].position if len(events) == limit else up_to

    def _due_retries(self, limit: int, within_seconds: float = 0) -> list[Call]:
        due = retries.due(self._name, limit + self._retries_under_way, within_seconds)
        due = [retry for retry in due if retry.position not in self._under_way]
        events, calls = reading.at_positions([retry.position for retry in due]), []
        for retry in due:
            if not (event := events.get(retry.position)):
                self._ledger.note_deleted(1, retry)
            elif event.what.type not in self._types:
                self._ledger.note_unwanted(retry)
            else:
                calls.append(Call(event, retry))
        return calls

    def _begin(self, call: Call) -> None:
        if call.event.position not in self._under_way:  # Else it went ahead, and now has its turn.
            self._callers.begin(call, self._answers)
        self._under_way[call.event.position] = call
        if call.retry:
            self._retries_under_way += 1
        elif not call.is_ahead:
            self._begun_up_to = call.event.position

    def _collect_one(self, deadline: float) -> bool:
        if not self._under_way:
            return False
        try:
            call, failure = self._answers.get(timeout=max(deadline - time.monotonic(), 0))
        except Empty:
            return False
        call = self._under_way.pop(call.event.position)
        self._retries_under_way -= bool(call.retry)
        if failure:
            self._breaker.note_failed(call, failure)
            if not call.is_ahead:  # That one still has its turn to come.
                self._ledger.note_failed(call, failure)
        else:
            self._ledger.note_accepted(call, was_down=bool(self._breaker.down_code))
            self._breaker.note_accepted(call)
            if call.is_ahead:
                self._accepted_ahead.add(call.event.position)
        return True

"""Stage 1: hands a small window of due work to the broker, or for mail straight to the gate.

The backlog stays in the database, where it can still be reordered, paused and withdrawn.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from actors.fairness import Choice, Fairness
from actors.runtime import messages
from actors.runtime.broker import Broker
from actors.runtime.slots import Slots
from notices.channel import BROKER_QUEUES
from notices.delivery import Item
from notices.errors import Unavailable
from storage.queue.backlog import Backlog, open_backlog

WINDOW_WAVES = 4
_LONGEST_SLEEP_SECONDS = 1.0
_SHORTEST_SLEEP_SECONDS = 0.01
_SECONDS_TO_REACH_A_WORKER = 0.02


@dataclass(frozen=True, kw_only=True)
class DispatchStage:
    wave_size: int
    broker: Broker
    fairness: Mapping[str, Fairness]
    slots: Mapping[str, Slots]
    gate: Callable[[Sequence[Item]], None]

    def __call__(self, queue: str) -> float:
        """Returns the seconds until the next run, unless something wakes it sooner."""
        return self._publish(queue) if queue in BROKER_QUEUES else self._take(queue)

    def _publish(self, queue: str) -> float:
        # Urgent work waits behind all that is handed out. While calls are slow, one wave in
        # each worker's hand keeps its slots busy; quick ones need a few more in the broker.
        is_slow = self.slots[queue].are_calls_slow
        if (is_slow and self.slots[queue].has_wave_in_hand) or self.broker.depth(queue):
            return _LONGEST_SLEEP_SECONDS

        window, outage = (1 if is_slow else WINDOW_WAVES) * self.wave_size, None
        with open_backlog(queue) as backlog:
            chosen = self.fairness[queue].choose(backlog, window, self.wave_size)
            confirmed: list[Choice] = []
            try:
                for wave in _waves(chosen, self.wave_size):
                    self.broker.enqueue(messages.wave(queue, _items(wave)))
                    confirmed += wave
            except Unavailable as error:
                outage = error
            backlog.handed_out([(choice.row, choice.gap) for choice in confirmed])
        if outage:
            raise outage
        if is_slow and chosen:
            return _SECONDS_TO_REACH_A_WORKER
        return 0 if len(chosen) == window else _until_a_change(backlog)

    def _take(self, queue: str) -> float:
        """No more than this process can start now. The rest is for whoever is free first."""
        room = self.slots[queue].free_within(_LONGEST_SLEEP_SECONDS)
        if not room:
            return 0
        with open_backlog(queue) as backlog:
            chosen = self.fairness[queue].choose(backlog, room, room)
            backlog.handed_out([(choice.row, choice.gap) for choice in chosen])
        if chosen:
            self.gate(_items(chosen))
        return 0 if chosen else _until_a_change(backlog)


def _until_a_change(backlog: Backlog) -> float:
    sleep = min([_LONGEST_SLEEP_SECONDS, *(moment - backlog.now for moment in backlog.changes_at)])
    return max(sleep, _SHORTEST_SLEEP_SECONDS)


def _items(wave: list[Choice]) -> list[Item]:
    return [Item(choice.row.delivery_id, choice.row.ticket) for choice in wave]


def _waves(chosen: list[Choice], size: int) -> Iterator[list[Choice]]:
    together = [choice for choice in chosen if not choice.travels_alone]
    yield from (together[start : start + size] for start in range(0, len(together), size))
    yield from ([choice] for choice in chosen if choice.travels_alone)

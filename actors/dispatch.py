"""Stage 1: hands a small window of due work to the broker, or for mail straight to the gate.

The backlog stays in the database, where it can still be reordered, paused and withdrawn.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from actors.fairness import Choice, Fairness
from actors.runtime import messages
from actors.runtime.broker import Broker
from actors.runtime.slots import Slots
from notices.channel import BROKER_QUEUES
from notices.delivery import Item
from notices.errors import Unavailable
from storage.queue.backlog import Backlog, open_backlog


class _Handout(NamedTuple):
    messages: int
    waves_in_each: int


# Urgent work waits behind all that is handed out, and one wave in a worker's hand keeps its slots
# busy. Only a provider that answers sooner than the broker does needs more.
_WHILE_CALLS_ARE_SLOW = _Handout(messages=1, waves_in_each=1)
_WHILE_CALLS_ARE_QUICK = _Handout(messages=2, waves_in_each=4)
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
        is_slow = self.slots[queue].are_calls_slow
        if (is_slow and self.slots[queue].has_wave_in_hand) or self.broker.depth(queue):
            return _LONGEST_SLEEP_SECONDS

        handout, outage = _WHILE_CALLS_ARE_SLOW if is_slow else _WHILE_CALLS_ARE_QUICK, None
        message_size = handout.waves_in_each * self.wave_size
        window = handout.messages * message_size
        with open_backlog(queue) as backlog:
            chosen = self.fairness[queue].choose(backlog, window, self.wave_size)
            confirmed: list[Choice] = []
            try:
                for some in _in_messages(chosen, message_size):
                    self.broker.enqueue(messages.wave(queue, _items(some)))
                    confirmed += some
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


def _in_messages(chosen: list[Choice], size: int) -> Iterator[list[Choice]]:
    together = [choice for choice in chosen if not choice.travels_alone]
    yield from (together[start : start + size] for start in range(0, len(together), size))
    yield from ([choice] for choice in chosen if choice.travels_alone)

"""RabbitMQ's dead letters, as the sweep and an operator read them.

To read a queue is to take its messages out, and no one else sees them meanwhile. So readers take
turns, and each puts back what it keeps before the next begins.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from pika.exceptions import ChannelClosedByBroker
from pika.spec import RESOURCE_LOCKED

from actors.runtime import messages
from actors.runtime.topology import DEAD_LETTER_EXCHANGE, dead_letter_queue, declared, depth
from notices.errors import Contended
from storage.queue.dead_letters import Chooser, DeadLetter

# An exclusive queue serves as the lock. The broker deletes it if its holder dies or goes silent.
_TURN = f"{DEAD_LETTER_EXCHANGE}.reader"
# With 32 acknowledgements on their way to a quorum queue, RabbitMQ holds further ones back, and
# forgets those if the channel closes. Reading the next batch lets the last one's arrive.
_LETTERS_A_BATCH = 16
_SECONDS_TO_GO_BACK = 5
_FIRST_PAUSE_SECONDS = 0.02
_LONGEST_PAUSE_SECONDS = 2  # The broker logs an error for each try that it refuses.


class RabbitDeadLetters:
    def __init__(self, url: str) -> None:
        self._url = url

    def counts(self) -> dict[str, int]:
        with declared(self._url) as channel:
            return dict(_depths(channel))

    def sift(self, choose: Chooser, wait_seconds: float) -> int:
        with declared(self._url) as channel, _turn(channel.connection, wait_seconds):
            # Closing a channel puts back every letter that was not acknowledged, a moment later.
            with channel.connection.channel() as reading:
                removed, kept = _sift(reading, choose)
            _within(_SECONDS_TO_GO_BACK, lambda: _depths(channel) >= kept)
        return removed


def _sift(channel: Any, choose: Chooser) -> tuple[int, Counter[str]]:
    """Returns how many it removed, and how many it kept of each queue."""
    removed, kept, letters = 0, Counter[str](), _letters(channel)
    while batch := dict(islice(letters, _LETTERS_A_BATCH)):
        chosen = set(choose(batch.values()))
        for tag, letter in batch.items():
            if letter in chosen:
                channel.basic_ack(tag)
                removed += 1
            else:
                kept[letter.queue] += 1
    return removed, kept


def _letters(channel: Any) -> Iterator[tuple[int, DeadLetter]]:
    for queue in messages.ALL_QUEUES:
        while (got := channel.basic_get(dead_letter_queue(queue)))[0]:
            yield got[0].delivery_tag, DeadLetter(queue, messages.delivery_in(queue, got[2]))


def _depths(channel: Any) -> Counter[str]:
    return Counter({one: depth(channel, dead_letter_queue(one)) for one in messages.ALL_QUEUES})


@contextmanager
def _turn(connection: Any, wait_seconds: float) -> Iterator[None]:
    if not _within(wait_seconds, lambda: _takes_turn(connection)):
        raise Contended("another process is reading the dead letters; try again")
    yield
    connection.channel().queue_delete(_TURN)


def _takes_turn(connection: Any) -> bool:
    try:
        connection.channel().queue_declare(_TURN, exclusive=True)
    except ChannelClosedByBroker as refusal:
        if refusal.reply_code == RESOURCE_LOCKED:
            return False
        raise
    return True


def _within(seconds: float, condition: Callable[[], bool]) -> bool:
    """Whether it comes true in that time."""
    ends, pause = time.monotonic() + seconds, _FIRST_PAUSE_SECONDS
    while not condition():
        if time.monotonic() >= ends:
            return False
        time.sleep(pause)  # pika's own sleep would raise an earlier refusal again.
        pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
    return True

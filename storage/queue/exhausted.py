"""Exhausted deliveries that went through no broker, and so left no dead letter.

They wait for an operator just as dead letters do: until they are retried, purged or cleared.
"""

from notices.channel import QUEUE_OF, UNBROKERED, Channel
from notices.delivery import EXHAUSTED
from storage import last_times
from storage.engine import database
from storage.queue.dead_letters import DeadLetter
from storage.reads.search import UNRETRIED

_CHANNELS = [channel.value for channel in UNBROKERED]
_CLEARED = "exhausted_cleared"
# `updated_at` only spares the look at the events: anything that happens later moves it too.
# The channel is written so that its index, which holds all its history, is not used.
_FAILED_BETWEEN = f"""
    FROM deliveries
    WHERE reason = ? AND channel || '' = ANY(?) AND updated_at > ? AND {UNRETRIED} AND (
        SELECT min(at) > ? AND min(at) <= ? FROM events
        WHERE delivery_id = deliveries.id AND kind = 'failed'
    )
"""


def counts() -> dict[str, int]:
    """By queue."""
    found = {QUEUE_OF[Channel(channel)]: 0 for channel in _CHANNELS}
    sql = f"SELECT channel || '', count(*) {_FAILED_BETWEEN} GROUP BY 1"
    for channel, count in database.rows(sql, *_values(_cleared_at(), database.now())):
        found[QUEUE_OF[Channel(channel)]] += count
    return found


def waiting() -> list[DeadLetter]:
    return _between(_cleared_at(), database.now())


def clear() -> list[DeadLetter]:
    """Returns those that were waiting. It changes no delivery."""
    before = _cleared_at()
    last_times.set_now(_CLEARED)
    return _between(before, _cleared_at())


def _cleared_at() -> float:
    return last_times.get(_CLEARED) or 0.0


def _between(start: float, end: float) -> list[DeadLetter]:
    sql = f"SELECT channel, id {_FAILED_BETWEEN} ORDER BY id"
    found = database.rows(sql, *_values(start, end))
    return [DeadLetter(QUEUE_OF[Channel(channel)], id) for channel, id in found]


def _values(start: float, end: float) -> tuple[object, ...]:
    return EXHAUSTED, _CHANNELS, start, start, end

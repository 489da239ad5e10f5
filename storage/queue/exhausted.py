"""Exhausted deliveries. They wait for an operator until they are retried, cleared or past help.

Those that went through no broker left no dead letter, so they are counted and listed from here.
`but_not` is what `reconcile.unwanted` finds, which the database cannot tell by itself.
"""

from collections.abc import Collection

from notices.channel import QUEUE_OF, UNBROKERED, Channel
from notices.delivery import EXHAUSTED
from notices.late_word import spellings
from storage import last_times
from storage.engine import database
from storage.queue.dead_letters import DeadLetter
from storage.reads import conditions, search
from storage.reads.search import Filter

AWAITING_RETRY = Filter(reason=(EXHAUSTED,), awaits_retry=True)

_PAGE = 1000


def counts(but_not: Collection[str] = ()) -> dict[str, int]:
    """By queue."""
    found = {QUEUE_OF[channel]: 0 for channel in UNBROKERED}
    for channel in UNBROKERED:
        found[QUEUE_OF[channel]] += search.count(_on(channel, but_not))
    return found


def waiting(but_not: Collection[str] = ()) -> list[DeadLetter]:
    return [
        DeadLetter(QUEUE_OF[channel], id)
        for channel in sorted(UNBROKERED)
        for id in search.oldest_first(_on(channel, but_not), _PAGE)
    ]


def clear(but_not: Collection[str] = ()) -> list[DeadLetter]:
    """Returns those that were waiting. It changes no delivery."""
    # Up to the moment before the reading, so that none is cleared without being shown.
    now, found = database.now(), waiting(but_not)
    last_times.set_to(last_times.EXHAUSTED_CLEARED, now)
    return found


def past_retrying() -> set[str]:
    """The ids of those that no one has retried, and no one can."""
    is_open = conditions.retry_is_open()
    sql = f"""
        SELECT id FROM deliveries
        WHERE reason = ANY(?) AND {conditions.UNRETRIED} AND NOT ({is_open.text})
    """
    return {id for (id,) in database.rows(sql, spellings(EXHAUSTED), *is_open.values)}


def _on(channel: Channel, but_not: Collection[str]) -> Filter:
    return AWAITING_RETRY._replace(channel=(channel.value,), but_not=frozenset(but_not))

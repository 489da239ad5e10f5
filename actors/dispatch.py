"""Stage 1: hands a small window of due work to the broker.

The backlog stays in the database, where it can still be reordered, paused and withdrawn.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from actors.fairness import Choice
from actors.runtime import messages
from notices.delivery import Item
from notices.errors import Unavailable
from storage.queue.backlog import open_backlog

if TYPE_CHECKING:
    from actors.pipeline import Pipeline

WINDOW_WAVES = 4
_LONGEST_SLEEP_SECONDS = 1.0
_SHORTEST_SLEEP_SECONDS = 0.01


def dispatch(pipeline: "Pipeline", queue: str) -> float:
    """Returns the seconds until the next run, unless something wakes it sooner."""
    if pipeline.broker.depth(queue):
        return _LONGEST_SLEEP_SECONDS

    size = pipeline.settings.concurrency
    outage = None
    with open_backlog(queue) as backlog:
        chosen = pipeline.fairness[queue].choose(backlog, WINDOW_WAVES * size, size)
        confirmed: list[Choice] = []
        try:
            for wave in _waves(chosen, size):
                items = [Item(choice.row.delivery_id, choice.row.ticket) for choice in wave]
                pipeline.broker.enqueue(messages.wave(queue, items))
                confirmed += wave
        except Unavailable as error:
            outage = error
        backlog.handed_out([(choice.row, choice.gap) for choice in confirmed])
    if outage:
        raise outage

    if len(chosen) == WINDOW_WAVES * size:
        return 0
    sleep = min([_LONGEST_SLEEP_SECONDS, *(moment - backlog.now for moment in backlog.changes_at)])
    return max(sleep, _SHORTEST_SLEEP_SECONDS)


def _waves(chosen: list[Choice], size: int) -> Iterator[list[Choice]]:
    together = [choice for choice in chosen if not choice.travels_alone]
    yield from (together[start : start + size] for start in range(0, len(together), size))
    yield from ([choice] for choice in chosen if choice.travels_alone)

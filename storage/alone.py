"""Work is done in sets, and one bad row must not spoil its set."""

import logging
from collections.abc import Callable, Sequence
from typing import TypeVar

from notices.errors import Unavailable
from storage.queue import work

log = logging.getLogger(__name__)

T = TypeVar("T")
Done = TypeVar("Done")


def together_or_alone(
    items: Sequence[T],
    act: Callable[[Sequence[T]], list[Done]],
    delivery_of: Callable[[T], str],
    stage: str,
) -> list[Done]:
    """`act` is one transaction. If a bug stops it, it is tried on each half, down to one item.

    That item is logged and left as it was, for the sweep to find, and its conversation goes on.
    An outage is not caught.
    """
    try:
        return act(items)
    except Unavailable:
        raise
    except Exception:
        if len(items) == 1:
            fields = {"stage": stage, "delivery": delivery_of(items[0])}
            log.exception("a delivery was left out", extra=fields)
            work.give_up_turn(fields["delivery"])
        if len(items) <= 1:
            return []
    middle = len(items) // 2
    return [
        *together_or_alone(items[:middle], act, delivery_of, stage),
        *together_or_alone(items[middle:], act, delivery_of, stage),
    ]

"""What look-ups and receipt polls share: whose turn it is, and a thread for each connection."""

import logging
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from threading import Thread

from channels.adapter import Adapter
from notices import lifecycle
from notices.delivery import Delivery
from notices.routing import Skip
from notices.status import Status
from reconcile.duty import Sweep, in_one_change
from storage.change import Change
from storage.queue import connections, overdue

log = logging.getLogger(__name__)

_CONNECTIONS_AT_ONCE = 8


def take(sweep: Sweep, now: float, status: Status, found: overdue.Batches) -> list[Delivery]:
    """Reserves those that are due for one lease, so that other sweeps keep away.

    Only a question that was really put lengthens a delivery's wait. One that a crash or the time
    limit passed over comes up again when its reservation ends.
    """

    def reserve(change: Change, ids: Sequence[str]) -> list[Delivery]:
        due = [
            d for d in change.among(ids, status) if d.revisit_at is not None and d.revisit_at <= now
        ]
        states = connections.read({delivery.connection for delivery in due})
        taken = []
        for delivery in due:
            if (resume_at := states[delivery.connection].as_of(change.now).resume_at) > change.now:
                change.save(lifecycle.to_revisit(delivery, resume_at))  # It answered 429.
            else:
                reserved_until = change.now + sweep.settings.lease_seconds
                change.save(lifecycle.to_revisit(delivery, reserved_until))
                taken.append(delivery)
        return taken

    return [delivery for ids in found for delivery in in_one_change(ids, reserve)]


def ask(
    sweep: Sweep,
    deliveries: list[Delivery],
    questions: Callable[[Adapter | Skip, list[Delivery]], Iterator[int]],
) -> int:
    """`questions` yields its count of repairs after each call, and is stopped when time is up."""
    groups = defaultdict(list)
    for delivery in sorted(deliveries, key=lambda one: (one.revisits, one.revisit_at)):
        groups[delivery.connection].append(delivery)
    waiting = random.sample(list(groups.values()), len(groups))
    adapters = sweep.installed.for_deliveries(deliveries)
    has_time = sweep.time_allowed()
    repairs: list[int] = []

    def work() -> None:
        while group := _next_of(waiting):
            answers = questions(adapters.get(group[0].channel, group[0].tenant), group)
            try:
                while has_time() and (count := next(answers, None)) is not None:
                    repairs.append(count)
            except Exception:
                log.exception("asking a provider failed", extra={"stage": "sweep"})

    # Daemons, unlike an executor's threads: a slow read must not keep the process from exiting.
    threads = [Thread(target=work, daemon=True) for _ in waiting[:_CONNECTIONS_AT_ONCE]]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return sum(repairs)


def _next_of(waiting: list[list[Delivery]]) -> list[Delivery] | None:
    with suppress(IndexError):
        return waiting.pop()
    return None

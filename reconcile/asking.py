"""What look-ups and receipt polls share: whose turn it is, and one thread for each connection."""

import logging
import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from channels.adapter import Adapter
from notices.delivery import Delivery
from notices.routing import Skip
from notices.status import Status
from reconcile.duty import Sweep
from storage import overdue
from storage.change import changing_deliveries

log = logging.getLogger(__name__)

_CONNECTIONS_AT_ONCE = 8


def take(
    now: float,
    status: Status,
    find: Callable[[float], overdue.Batch],
    next_time: Callable[[Delivery], float | None],
) -> list[Delivery]:
    """Books the next time first. So other sweeps keep away, and a crash loses no question."""
    taken = []
    for ids in find(now):
        with changing_deliveries(ids) as change:
            for delivery in change.among(ids, status):
                if delivery.check_at is not None and delivery.check_at <= now:
                    booked = next_time(delivery)
                    change.save(delivery._replace(check_at=booked, checks=delivery.checks + 1))
                    taken.append(delivery)
    return taken


def ask(
    sweep: Sweep,
    deliveries: list[Delivery],
    questions: Callable[[Adapter | Skip, list[Delivery]], Iterator[int]],
) -> int:
    """`questions` yields its count of repairs after each call, and is stopped when time is up."""
    groups = defaultdict(list)
    for delivery in deliveries:
        groups[delivery.connection].append(delivery)
    adapters = sweep.installed.for_deliveries(deliveries)
    has_time = sweep.time_allowed()

    def ask_one(group: list[Delivery]) -> int:
        done, answers = 0, questions(adapters.get(group[0].channel, group[0].tenant), group)
        try:
            while has_time() and (repairs := next(answers, None)) is not None:
                done += repairs
        except Exception:
            log.exception("asking a provider failed", extra={"stage": "sweep"})
        return done

    with ThreadPoolExecutor(_CONNECTIONS_AT_ONCE) as pool:
        return sum(pool.map(ask_one, random.sample(list(groups.values()), len(groups))))

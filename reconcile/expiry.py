"""Expires queued deliveries that the gate will not meet in time: paused, held or backing off."""

from collections.abc import Sequence

from notices import lifecycle
from notices.delivery import Delivery
from notices.status import Status
from reconcile.duty import Sweep, repaired
from storage.change import Change
from storage.queue import overdue


def run(sweep: Sweep, now: float) -> int:
    return sweep.repair(lambda: overdue.past_expiry(now), _expire)


def _expire(change: Change, ids: Sequence[str]) -> list[Delivery]:
    queued = change.among(ids, Status.QUEUED)
    for delivery in queued:
        change.save(lifecycle.moved(delivery, Status.EXPIRED, "expired"))
    return repaired(change, "expired", queued)

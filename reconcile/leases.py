"""A send whose worker never reported back may have happened: it becomes ambiguous."""

from collections.abc import Sequence

from notices import lifecycle
from notices.delivery import Delivery
from notices.status import Status
from reconcile.duty import Sweep, repaired
from storage.change import Change
from storage.queue import overdue


def run(sweep: Sweep, now: float) -> int:
    return sweep.repair(lambda: overdue.past_lease(now), _doubt)


def _doubt(change: Change, ids: Sequence[str]) -> list[Delivery]:
    over = [d for d in change.among(ids, Status.SENDING) if (d.lease_until or 0) <= change.now]
    for delivery in over:
        change.save(lifecycle.doubted(delivery, "lease_expired", delivery.lease_until or 0))
    return repaired(change, "lease_expired", over)

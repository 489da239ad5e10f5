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
    sending = change.among(ids, Status.SENDING)
    over = [one for one in sending if one.latest_attempt.lease_until <= change.now]
    for delivery in over:
        ended_at = delivery.latest_attempt.lease_until
        change.save(lifecycle.doubted(delivery, "lease_expired", ended_at))
    return repaired(change, "lease_expired", over)

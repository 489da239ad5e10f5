"""A send whose worker never reported back may have happened: it becomes ambiguous."""

from notices import lifecycle
from notices.status import Status
from reconcile.duty import Sweep, repaired
from storage import overdue
from storage.change import changing_deliveries


def run(sweep: Sweep, now: float) -> int:
    done = 0
    for ids in sweep.batches(lambda: overdue.past_lease(now)):
        with changing_deliveries(ids) as change:
            for delivery in change.among(ids, Status.SENDING):
                if (delivery.lease_until or 0) <= now:
                    change.save(lifecycle.doubted(delivery, "lease_expired", now))
                    done += repaired(change, "lease_expired", delivery)
    return done

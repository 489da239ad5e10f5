"""Expires queued deliveries that the gate will not meet in time: paused, held or backing off."""

from notices import lifecycle
from notices.status import Status
from reconcile.duty import Sweep, repaired
from storage import overdue
from storage.change import changing_deliveries


def run(sweep: Sweep, now: float) -> int:
    done = 0
    for ids in sweep.batches(lambda: overdue.past_expiry(now)):
        with changing_deliveries(ids) as change:
            for delivery in change.among(ids, Status.QUEUED):
                change.save(lifecycle.moved(delivery, Status.EXPIRED, "expired"))
                done += repaired(change, "expired", delivery)
    return done

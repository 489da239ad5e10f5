"""Queues a delivery again when the broker may have lost its item.

Dispatch does not write to deliveries. So one sweep notes that a delivery has no work row, and a
later one acts if no worker has taken it since. The fresh ticket makes the old item harmless.
"""

from notices import lifecycle
from notices.backoff import doubling
from notices.delivery import Delivery, Event
from notices.status import Status
from reconcile.duty import LONGEST_WAIT_SECONDS, Sweep, repaired
from storage import overdue
from storage.change import Change, changing_deliveries


def run(sweep: Sweep, now: float) -> int:
    done, lease = 0, sweep.settings.lease_seconds
    for ids in sweep.batches(lambda: overdue.without_work_row(now)):
        with changing_deliveries(ids) as change:
            for delivery in change.among(overdue.still_without_work_row(ids), Status.QUEUED):
                if delivery.check_at is None:
                    wait = doubling(lease, delivery.checks, max(lease, LONGEST_WAIT_SECONDS))
                    change.save(delivery._replace(check_at=change.now + wait))
                elif delivery.check_at <= now:
                    done += _queue_again(change, delivery)
    return done


def run_for_an_empty_broker(sweep: Sweep) -> int:
    """The in-process broker starts with nothing, so there is no item to wait for."""
    done = 0
    for ids in sweep.batches(lambda: overdue.without_work_row(1e18)):
        with changing_deliveries(ids) as change:
            done += sum(_queue_again(change, d) for d in change.among(ids, Status.QUEUED))
    return done


def _queue_again(change: Change, delivery: Delivery) -> int:
    event = Event("repaired", change.now, "No worker took it from the broker.")
    change.save_with(lifecycle.requeued(delivery)._replace(checks=delivery.checks + 1), event)
    return repaired(change, "requeued", delivery)

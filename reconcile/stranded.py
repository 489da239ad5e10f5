"""Queues a delivery again when the broker may have lost its item.

Dispatch does not write to deliveries. So one sweep notes that a delivery has no work row, and a
later one acts if no worker has taken it since. The fresh ticket makes the old item harmless.
"""

from collections.abc import Iterator
from functools import partial

from notices.backoff import doubling
from notices.delivery import Delivery, Event
from notices.ids import new_id
from notices.status import Status
from reconcile.duty import Sweep, repaired
from storage import overdue
from storage.change import Change, changing_deliveries

_LONGEST_WAIT_SECONDS = 3600
_NO_WAIT = 1e18


def run(sweep: Sweep, now: float) -> int:
    done, lease = 0, sweep.settings.lease_seconds
    for change, delivery in _handed_out(sweep, now):
        if delivery.check_at is None:
            wait = doubling(lease, delivery.checks, max(lease, _LONGEST_WAIT_SECONDS))
            change.save(delivery._replace(check_at=change.now + wait))
        elif delivery.check_at <= now:
            done += _hand_out_again(change, delivery)
    return done


def run_for_an_empty_broker(sweep: Sweep) -> int:
    """The in-process broker starts with nothing, so there is no item to wait for."""
    return sum(_hand_out_again(*found) for found in _handed_out(sweep, _NO_WAIT))


def _handed_out(sweep: Sweep, now: float) -> Iterator[tuple[Change, Delivery]]:
    # An exhausted delivery's last item can be lost too, and with it the dead letter.
    for status, find in (
        (Status.QUEUED, overdue.without_work_row),
        (Status.FAILED, overdue.last_tickets_without_work_row),
    ):
        for ids in sweep.batches(partial(find, now)):
            with changing_deliveries(ids) as change:
                found = change.among(overdue.still_without_work_row(ids), status)
                yield from ((change, delivery) for delivery in found if delivery.ticket)


def _hand_out_again(change: Change, delivery: Delivery) -> int:
    again = delivery._replace(ticket=new_id("tkt"), check_at=None, checks=delivery.checks + 1)
    change.save_with(again, Event("repaired", change.now, "No worker took it from the broker."))
    return repaired(change, "requeued", delivery)

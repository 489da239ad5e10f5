"""Queues a delivery again when the broker may have lost its item.

Dispatch does not write to deliveries. So one sweep notes that a delivery has no work row, and a
later one acts if no worker has taken it since. The fresh ticket makes the old item harmless.
"""

from collections.abc import Sequence
from functools import partial

from notices import lifecycle
from notices.backoff import doubling
from notices.delivery import Delivery, Event
from notices.status import Status
from reconcile.duty import Repair, Sweep, repaired
from storage.change import Change
from storage.queue import overdue

_LONGEST_WAIT_SECONDS = 3600
_NO_WAIT = 1e18


def run(sweep: Sweep, now: float) -> int:
    return _repair(sweep, now, partial(_note_or_hand_out, sweep.settings.lease_seconds))


def run_for_an_empty_broker(sweep: Sweep) -> int:
    """The in-process broker starts with nothing, so there is no item to wait for."""
    return _repair(sweep, _NO_WAIT, lambda change, ids: _hand_out(change, _stranded(change, ids)))


def _repair(sweep: Sweep, now: float, repair: Repair) -> int:
    queued = partial(overdue.without_work_row, now)
    # An exhausted delivery's last item can be lost too, and with it the dead letter.
    exhausted = partial(overdue.last_tickets_without_work_row, now)
    return sweep.repair(queued, repair) + sweep.repair(exhausted, repair)


def _stranded(change: Change, ids: Sequence[str]) -> list[Delivery]:
    still = overdue.still_without_work_row(ids)
    owed_a_letter = [one for one in change.among(still, Status.FAILED) if one.ticket]
    return change.among(still, Status.QUEUED) + owed_a_letter


def _note_or_hand_out(lease: float, change: Change, ids: Sequence[str]) -> list[Delivery]:
    lost = []
    for delivery in _stranded(change, ids):
        if delivery.revisit_at is None:
            wait = doubling(lease, delivery.revisits, max(lease, _LONGEST_WAIT_SECONDS))
            change.save(lifecycle.to_revisit(delivery, change.now + wait))
        elif delivery.revisit_at <= change.now:
            lost.append(delivery)
    return _hand_out(change, lost)


def _hand_out(change: Change, lost: list[Delivery]) -> list[Delivery]:
    for delivery in lost:
        again = lifecycle.handed_out_again(delivery, change.now)
        change.save_with(
            again, Event("repaired", change.now, "It was handed out, and no worker took it.")
        )
    return repaired(change, "requeued", lost)

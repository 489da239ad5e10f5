"""Takes what a restored backup holds as queued out of the line, so that new requests flow.

A claim would refuse each of them as well, but only when its turn came.
"""

from collections.abc import Sequence

from notices import lifecycle
from notices.delivery import Delivery
from notices.status import Status
from reconcile.duty import Sweep
from storage import restores
from storage.change import Change
from storage.queue import overdue


def run(sweep: Sweep, now: float) -> int:
    if restores.noticed_at() is None:
        return 0
    return sweep.repair(overdue.kept_back_but_in_line, _park)


def _park(change: Change, ids: Sequence[str]) -> list[Delivery]:
    queued = change.among(ids, Status.QUEUED)
    for delivery in queued:
        change.save(lifecycle.parked(delivery))
    return queued
